// Moments that know why they came no sooner, from which the critical path is read backwards.
//
// A moment points to the stretch that ends there, and that to the moment at which it started.
// Chains that lead nowhere are freed with their last moment. Past the cut, a long chain is folded
// into one sum for each statement, so memory does not grow with the run.
#pragma once

#include <limits>
#include <memory>

#include "model/profile.h"

namespace tw::model {

struct Cause;

struct Moment {
  double time = 0;
  /// Null at the start of the run.
  std::shared_ptr<Cause> cause;
};

/// Of two at one time, the first.
inline Moment later(const Moment& first, const Moment& second) {
  return second.time > first.time ? second : first;
}

/// What goes on between two moments.
struct Activity {
  Profile::Stretch::Kind kind;
  Profile::Lane lane;
  Profile::StatementIndex statement;

  bool operator==(const Activity&) const = default;
};

/// The time for which a pipe has stood idle at a wait.
struct Stall {
  double cycles = 0;
  /// At a barrier on one pipe, which holds up nothing but the next instruction.
  bool is_for_own_pipe = false;
};

class Causes {
 public:
  /// Stretches that start at this time or later need only be summed. It never moves up.
  void cut_at(double time) { cut_ = time; }

  /// The moment `until`, reached from `from`. `stall` is that of a wait that ends then.
  Moment extend(const Moment& from, const Activity& activity, double until, Stall stall = {});

  /// Fills in the critical path that ends there, and the statements' parts of it.
  void trace_back(const Moment& end, Profile& profile) const;

 private:
  void fold(Cause& cause) const;

  double cut_ = std::numeric_limits<double>::infinity();
  size_t statements_ = 0;
};

}  // namespace tw::model

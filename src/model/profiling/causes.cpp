#include "model/profiling/causes.h"

namespace tw::model {
namespace {

/// A fold copies a sum for each statement, so it comes no more often than there are statements.
constexpr size_t min_fold_depth = 256;

struct Share {
  double cycles = 0;
  double wait_cost = 0;
};

/// What a chain does after a stall could have been done during it, for as long as the stall lasted.
struct Delay {
  Profile::StatementIndex wait = 0;
  double until = 0;
};

/// By statement.
using Shares = std::vector<Share>;

}  // namespace

struct Cause {
  Cause() = default;
  Cause(const Cause&) = delete;
  Cause& operator=(const Cause&) = delete;
  /// A long chain would overflow the stack if each freed the next.
  ~Cause() {
    for (auto next = std::move(before.cause); next.use_count() == 1;) {
      next = std::move(next->before.cause);
    }
  }

  /// Adds its stretch up to `end`, and all that is folded into it.
  void add_to(Shares& shares, double end) const {
    shares[activity.statement].cycles += end - start;
    shares[activity.statement].wait_cost += own_stall;
    shares[delay.wait].wait_cost += std::max(std::min(end, delay.until) - start, 0.0);
    for (size_t i = 0; i < folded.size(); ++i) {
      shares[i].cycles += folded[i].cycles;
      shares[i].wait_cost += folded[i].wait_cost;
    }
  }

  Activity activity{};
  double start = 0;
  /// That of a barrier on one pipe, which costs all of it.
  double own_stall = 0;
  /// That of the last other stall.
  Delay delay;
  /// At `start`, unless `folded` stands for the time between the two.
  Moment before;
  Shares folded;
  /// How many causes lie between it and the last fold.
  size_t depth = 0;
};

Moment Causes::extend(const Moment& from, const Activity& activity, double until, Stall stall) {
  Cause* last = from.cause.get();
  if (last != nullptr && last->activity == activity && stall.cycles == 0)
    return {until, from.cause};
  statements_ = std::max<size_t>(statements_, activity.statement + 1);
  if (last != nullptr && last->depth >= std::max(min_fold_depth, statements_) &&
      last->start >= cut_) {
    fold(*last);
  }
  auto cause = std::make_shared<Cause>();
  cause->activity = activity;
  cause->start = from.time;
  if (last != nullptr) cause->delay = last->delay;
  if (stall.is_for_own_pipe) {
    cause->own_stall = stall.cycles;
  } else if (stall.cycles > 0) {
    cause->delay = {activity.statement, from.time + stall.cycles};
  }
  cause->before = from;
  cause->depth = last != nullptr ? last->depth + 1 : 0;
  return {until, std::move(cause)};
}

void Causes::fold(Cause& cause) const {
  cause.folded.resize(statements_);
  const Moment* moment = &cause.before;
  for (; moment->cause && moment->cause->start >= cut_; moment = &moment->cause->before) {
    moment->cause->add_to(cause.folded, moment->time);
  }
  cause.before = Moment(*moment);
  cause.depth = 0;
}

void Causes::trace_back(const Moment& end, Profile& profile) const {
  Shares shares(profile.statements.size());
  std::vector<Profile::Stretch>& path = profile.critical_path;
  for (const Moment* moment = &end; moment->cause; moment = &moment->cause->before) {
    const Cause& cause = *moment->cause;
    cause.add_to(shares, moment->time);
    if (cause.start >= cut_ || cause.start == moment->time) continue;
    const auto [kind, lane, statement] = cause.activity;
    path.push_back({kind, lane, statement, cause.start, moment->time});
  }
  std::ranges::reverse(path);
  for (size_t i = 0; i < shares.size(); ++i) {
    profile.statements[i].critical_cycles = shares[i].cycles;
    profile.statements[i].wait_cost = shares[i].wait_cost;
  }
}

}  // namespace tw::model

// Places the statements that an earlier run's findings name, as a replay of that run passes them.
#pragma once

#include <map>

#include "model/checks/finding_log.h"
#include "model/profiling/statements.h"

namespace tw::model {

class Marks {
 public:
  /// Gives the profile its marks, with no times yet.
  Marks(const Evidence& evidence, Statements& statements, Profile& profile);

  /// The scalar unit stands at `now`, with this many steps behind it.
  void reach(int core, int64_t steps, double now);
  /// A pipe has run the instruction of this epoch. Earlier ones that had no step are at its start.
  void pass(Profile::Lane lane, Epoch epoch, double start, double end);

 private:
  using Open = std::multimap<int64_t, Profile::Mark*>;

  /// By core and steps, and by lane and epoch.
  std::map<int, Open> on_scalar_units_;
  std::map<Profile::Lane, Open> on_pipes_;
};

}  // namespace tw::model

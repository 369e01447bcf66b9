// Is told of each step as it gets its times. Calls come in the order of cause and effect, which
// between pipes and cores is not that of time.
#pragma once

#include "model/timing/core_clock.h"

namespace tw::model {

class Witness {
 public:
  using Task = CoreClock::Task;

  /// Those of `CoreClock`'s pipe, once a step has left its queue.
  struct PipeTimes {
    double left_at;
    double open_at;
    double free_at;
    double done_at;
  };

  virtual ~Witness() = default;

  /// The core has been handed a further block.
  virtual void dispatched(int core, double now) = 0;
  /// The scalar unit has waited for all pipes: at a barrier, which it issues next, or at the end
  /// of a block.
  virtual void drained(int core, const Task& task) = 0;
  virtual void issued(int core, int pipe, const Task& task, double now) = 0;
  virtual void left(int core, int pipe, const Task& task, const PipeTimes& times) = 0;
};

}  // namespace tw::model

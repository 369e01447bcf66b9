// Places the instructions of all cores in model time.
//
// Cores run ahead of the timeline, and hand it their steps in program order, a batch at a time. The
// result does not depend on where the batches end.
#pragma once

#include <memory>
#include <span>

#include "model/isa/contract.h"
#include "model/timing/timing.h"
#include "model/topology.h"

namespace tw::model {

/// One instruction, as far as time is concerned.
struct Step {
  enum class Kind : uint8_t {
    Work,
    SetFlag,   ///< On `pipe`, for `peer`.
    WaitFlag,  ///< On `pipe`, from `peer`. A flag that is set twice serves two waits.
    Barrier,   ///< `pipe` may be `All`.
    Signal,    ///< `id` is as `Switchboard::send` takes it.
    Await,     ///< `id` is the counter.
    EndBlock,  ///< Drains every pipe and lowers every flag. Another block may follow.
  };

  Kind kind = Kind::Work;
  chip::Pipe pipe = chip::Pipe::S;
  chip::Pipe peer = chip::Pipe::S;
  SignalScope scope = SignalScope::AllOfKind;
  uint16_t id = 0;
  /// Its pipe is waiting for something that may come later in the program. So the scalar unit must
  /// not stall for room in that queue.
  bool may_overfill_queue = false;
  /// A later part of the same operation as the step before it.
  bool continues = false;
  bool follows_barrier = false;
  const Site* site = nullptr;

  // The rest is for work.
  Cost cost;
  /// Where it reads and writes, and how many bytes it writes.
  Space from = Space::Ub;
  Space to = Space::Ub;
  int64_t bytes = 0;
  /// What it touches of global memory, if `from` or `to` is that. Simplified.
  Region global;
  bool is_atomic = false;
};

class Witness;

class Timeline {
 public:
  Timeline(const chip::Chip& chip, const Topology& topology, bool keeps_trace,
           Witness* witness = nullptr);
  ~Timeline();

  void add(int core, std::span<const Step> steps);
  /// The core has ended, or is stuck for good: it will add no more.
  void close(int core);

  /// Goes as far as it can without knowing the steps that are still to come.
  void advance();
  /// How many of a core's steps it holds that its scalar unit has yet to issue.
  size_t backlog(int core) const;

  /// Each core's atomic steps count from 0, in program order.
  struct AtomicStep {
    int core;
    int64_t number;
  };
  /// The atomic steps that have started since the last call, in model time, ties by core.
  std::vector<AtomicStep> take_atomics();

  /// Once all cores are closed. Steps that wait for ever are left out.
  Timing finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tw::model

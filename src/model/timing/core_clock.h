// One core in model time: a scalar unit that issues steps, and pipes that take them from queues.
//
// There is no clock that ticks. A step gets its times as soon as those that it depends on have
// theirs, so each pipe runs ahead until it meets a wait that is not yet served, or a step that is
// shared: one that other cores can feel. The timeline starts those, in their order.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "chip/rules.h"
#include "chip/timing.h"
#include "model/timing/fifo.h"
#include "model/timing/memory_channels.h"
#include "model/timing/rises.h"
#include "model/timing/timeline.h"

namespace tw::model {

/// A shared step that stands at the head of its pipe.
struct SharedStart {
  double time;
  int core;
  int pipe;

  auto operator<=>(const SharedStart&) const = default;
};

/// What a pipe has done.
struct PipeRecord {
  double busy_cycles = 0;
  std::vector<Slice> slices;
  /// The start of the first slice for which there was no room.
  std::optional<double> cut_at;
};

class CoreClock {
 public:
  /// What the queues keep of a step: one line of the host's cache.
  struct Task {
    Step::Kind kind = Step::Kind::Work;
    chip::Pipe pipe = chip::Pipe::S;
    chip::Pipe peer = chip::Pipe::S;
    SignalScope scope = SignalScope::AllOfKind;
    uint16_t id = 0;
    Space from = Space::Ub;
    Space to = Space::Ub;
    bool may_overfill_queue = false;
    bool continues = false;
    bool follows_barrier = false;
    bool is_shared = false;
    const Site* site = nullptr;
    Cost cost;
    int64_t moved_bytes = 0;
    double issued_at = 0;
  };

  /// Keeps up to `max_slices` for each pipe. The witness may be null.
  CoreClock(int core, const chip::Chip& chip, size_t max_slices, Witness* witness);

  void add(std::span<const Step> steps);
  void close() { is_closed_ = true; }
  size_t backlog() const { return unissued_.size(); }

  /// Goes as far as it can alone, and appends the shared steps that it reaches.
  void run(std::vector<SharedStart>& reached);
  /// No step that is still to be added starts before this. Infinite if none can be issued yet.
  double horizon() const;

  const Task& shared_task(int pipe) const { return pipes_[pipe].queue.front(); }
  /// Returns its number among the core's atomic steps, if it is one.
  std::optional<int64_t> start_transfer(int pipe, MemoryChannels& memory);
  /// Returns when the signal leaves.
  double start_signal(int pipe);
  void receive(int counter, double time);

  /// When all that has started has landed. The core starts at 0.
  double end() const;
  PipeRecord& record(int pipe) { return pipes_[pipe].record; }
  int64_t moved(int from, int to) const { return moved_[from][to]; }

 private:
  /// When each came.
  using Rises = model::Rises<double>;

  struct GlobalAccess {
    Region region;
    std::optional<int64_t> atomic_number;
  };

  struct Pipe {
    Fifo<Task> queue;
    /// For each of its tasks that touches global memory, issued or not.
    Fifo<GlobalAccess> accesses;
    /// When each of the last steps left the queue, by its number modulo the depth.
    std::array<double, chip::queue_depth> left_at{};
    size_t left = 0;
    /// When it passed its last wait or barrier.
    double open_at = 0;
    /// When its unit can take more work.
    double free_at = 0;
    /// When all of its results have landed.
    double done_at = 0;
    bool is_at_shared_step = false;
    PipeRecord record;
  };

  bool issue(const Task& task);
  bool drain(const Task& task);
  void run_pipes(std::vector<SharedStart>& reached);
  bool run_local(int index, const Task& task);
  bool pass_wait(Pipe& pipe, const Task& task, Rises& rises);
  static double ready_time(const Pipe& pipe, const Task& task);
  static double start_time(const Pipe& pipe, const Task& task);
  void do_work(int index, const Task& task, double end, double tail);
  void record_work(Pipe& pipe, const Task& task, double start, double end) const;
  void leave(int index, double time);
  double element_cycles(const Task& task);
  Rises& flag(chip::Pipe from, chip::Pipe to, int id);

  int core_;
  chip::Delays delays_;
  double scalar_miss_cycles_;
  size_t max_slices_;
  Witness* witness_;

  Fifo<Task> unissued_;
  /// The scalar unit's time.
  double now_ = 0;
  int64_t atomics_ = 0;
  bool is_closed_ = false;
  bool is_between_blocks_ = false;

  /// The scalar unit is also the first pipe, and issues nothing while that has a step.
  std::array<Pipe, pipe_count> pipes_;
  /// A bit for each pipe that may be able to go on.
  unsigned woken_ = 0;
  /// By pair of pipes and id. Few are ever used, so `flag_slots_` counts from 1 into `flags_`.
  std::array<uint16_t, size_t{pipe_count} * pipe_count * chip::flags_per_pair> flag_slots_{};
  std::vector<Rises> flags_;
  std::map<int, Rises> counters_;
  /// The lines in the scalar unit's cache, mapped directly.
  std::vector<uint64_t> scalar_lines_;
  std::array<std::array<int64_t, space_count>, space_count> moved_{};
};

}  // namespace tw::model

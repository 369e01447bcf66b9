// Each core runs ahead alone. The steps that other cores can feel wait in one heap, and the first
// of them starts once no core that has run out of steps could still put one before it.

#include "model/timing/timeline.h"

#include <algorithm>
#include <limits>
#include <queue>
#include <utility>

#include "model/switchboard.h"
#include "model/timing/core_clock.h"

namespace tw::model {
namespace {

/// About what Perfetto opens in a few seconds. A core uses three or four of its pipes.
constexpr size_t max_slices_on_all_cores_of_a_pipe = 150'000;

/// When the last of a signal's senders sent it.
struct Sent {
  double time;

  void join(const Sent& other) { time = std::max(time, other.time); }
};

}  // namespace

class Timeline::State {
 public:
  State(const chip::Chip& chip, const Topology& topology, bool keeps_trace, Witness* witness)
      : chip_(chip),
        topology_(topology),
        memory_(chip::memory_system_of(chip)),
        switchboard_(topology) {
    const size_t max_slices =
        keeps_trace ? max_slices_on_all_cores_of_a_pipe / topology.cores() : 0;
    cores_.reserve(topology.cores());
    for (int core = 0; core < topology.cores(); ++core) {
      cores_.emplace_back(core, chip, max_slices, witness);
    }
  }

  CoreClock& core(int number) { return cores_[number]; }
  std::vector<AtomicStep> take_atomics() { return std::exchange(atomics_, {}); }

  void advance() {
    horizon_ = std::numeric_limits<double>::infinity();
    for (CoreClock& core : cores_) run(core);
    while (!waiting_.empty() && waiting_.top().time < horizon_) {
      const SharedStart next = waiting_.top();
      waiting_.pop();
      start(next);
    }
  }

  Timing finish() {
    for (CoreClock& core : cores_) core.close();
    advance();

    Timing timing;
    const chip::Delays delays = chip::delays_of(chip_);
    timing.launch_cycles = delays.dispatch + (delays.core_start * topology_.cores());
    for (const CoreClock& core : cores_) timing.cycles = std::max(timing.cycles, core.end());
    timing.cycles += timing.launch_cycles;
    timing.microseconds = timing.cycles / chip_.clock_mhz;
    for (const CoreKind kind : {CoreKind::Whole, CoreKind::Cube, CoreKind::Vector}) {
      add_pipe_use(kind, timing.pipes);
    }
    if (!timing.pipes.empty()) {
      timing.limiting_pipe = std::ranges::max(timing.pipes, {}, &PipeUse::busy_cycles);
    }
    timing.traffic = traffic();
    timing.l2 = memory_.use();
    timing.trace = take_trace();
    return timing;
  }

 private:
  void run(CoreClock& core) {
    core.run(reached_);
    for (const SharedStart& step : reached_) waiting_.push(step);
    reached_.clear();
    horizon_ = std::min(horizon_, core.horizon());
  }

  void start(const SharedStart& next) {
    CoreClock& core = cores_[next.core];
    const CoreClock::Task& task = core.shared_task(next.pipe);
    if (task.kind == Step::Kind::Signal) {
      const SignalScope scope = task.scope;
      const int id = task.id;
      switchboard_.send(next.core, scope, id, {core.start_signal(next.pipe)},
                        [&](int receiver, int counter, const Sent& sent) {
                          if (receiver >= topology_.cores()) return;
                          cores_[receiver].receive(counter, sent.time);
                          run(cores_[receiver]);
                        });
    } else if (const auto atomic_number = core.start_transfer(next.pipe, memory_)) {
      atomics_.push_back({next.core, *atomic_number});
    }
    run(core);
  }

  void add_pipe_use(CoreKind kind, std::vector<PipeUse>& uses) {
    std::array<double, pipe_count> busy{};
    double cycles = 0;
    int active = 0;
    for (int number = 0; number < topology_.cores(); ++number) {
      CoreClock& core = cores_[number];
      if (topology_.kind_of(number) != kind || core.record(0).busy_cycles == 0) continue;
      ++active;
      cycles += core.end();
      for (int pipe = 0; pipe < pipe_count; ++pipe) busy[pipe] += core.record(pipe).busy_cycles;
    }
    for (int pipe = 0; pipe < pipe_count; ++pipe) {
      if (busy[pipe] == 0) continue;
      uses.push_back(
          {kind, static_cast<chip::Pipe>(pipe), busy[pipe] / active, busy[pipe] / cycles});
    }
  }

  std::vector<Traffic> traffic() const {
    std::vector<Traffic> paths;
    // From global memory first, so that the paths follow the data.
    for (int i = 0; i < space_count; ++i) {
      const int from = (i + static_cast<int>(Space::Global)) % space_count;
      for (int to = 0; to < space_count; ++to) {
        int64_t bytes = 0;
        for (const CoreClock& core : cores_) bytes += core.moved(from, to);
        if (bytes > 0) paths.push_back({static_cast<Space>(from), static_cast<Space>(to), bytes});
      }
    }
    return paths;
  }

  /// Cuts all tracks where the first is full, so that none looks idle for want of room.
  Trace take_trace() {
    Trace trace{topology_};
    for (int core = 0; core < topology_.cores(); ++core) {
      for (int pipe = 0; pipe < pipe_count; ++pipe) {
        PipeRecord& record = cores_[core].record(pipe);
        if (record.slices.empty()) continue;
        trace.tracks.push_back({core, static_cast<chip::Pipe>(pipe), std::move(record.slices)});
        if (record.cut_at && (!trace.cut_at || record.cut_at < trace.cut_at)) {
          trace.cut_at = record.cut_at;
        }
      }
    }
    if (!trace.cut_at) return trace;
    for (Track& track : trace.tracks) {
      std::erase_if(track.slices, [&](const Slice& slice) { return slice.start >= trace.cut_at; });
    }
    return trace;
  }

  const chip::Chip& chip_;
  Topology topology_;
  std::vector<CoreClock> cores_;
  MemoryChannels memory_;
  Switchboard<Sent> switchboard_;
  std::priority_queue<SharedStart, std::vector<SharedStart>, std::greater<>> waiting_;
  std::vector<SharedStart> reached_;
  double horizon_ = 0;
  std::vector<AtomicStep> atomics_;
};

Timeline::Timeline(const chip::Chip& chip, const Topology& topology, bool keeps_trace,
                   Witness* witness)
    : state_(std::make_unique<State>(chip, topology, keeps_trace, witness)) {}

Timeline::~Timeline() = default;

void Timeline::add(int core, std::span<const Step> steps) { state_->core(core).add(steps); }
void Timeline::close(int core) { state_->core(core).close(); }
void Timeline::advance() { state_->advance(); }
size_t Timeline::backlog(int core) const { return state_->core(core).backlog(); }
std::vector<Timeline::AtomicStep> Timeline::take_atomics() { return state_->take_atomics(); }
Timing Timeline::finish() { return state_->finish(); }

}  // namespace tw::model

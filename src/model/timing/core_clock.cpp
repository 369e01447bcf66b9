#include "model/timing/core_clock.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "model/timing/witness.h"

namespace tw::model {
namespace {

using enum Step::Kind;

constexpr int scalar = static_cast<int>(chip::Pipe::S);

/// A step for all pipes is the scalar unit's, once they have drained.
int index_of(chip::Pipe pipe) { return pipe == chip::Pipe::All ? scalar : static_cast<int>(pipe); }

bool touches_global(const CoreClock::Task& task) {
  return task.kind == Work && (task.from == Space::Global || task.to == Space::Global);
}

bool moves_data(chip::Pipe pipe) { return pipe >= chip::Pipe::Mte1 && pipe <= chip::Pipe::Fix; }

}  // namespace

CoreClock::CoreClock(int core, const chip::Chip& chip, size_t max_slices, Witness* witness)
    : core_(core),
      delays_(chip::delays_of(chip)),
      scalar_miss_cycles_(chip::memory_system_of(chip).hit_latency),
      max_slices_(max_slices),
      witness_(witness) {}

void CoreClock::add(std::span<const Step> steps) {
  for (const Step& step : steps) {
    Task& task =
        unissued_.push({step.kind, step.pipe, step.peer, step.scope, step.id, step.from, step.to,
                        step.may_overfill_queue, step.continues, step.follows_barrier,
                        step.kind == Signal, step.site, step.cost, step.bytes});
    if (!touches_global(task)) continue;
    task.is_shared = step.is_atomic || step.pipe != chip::Pipe::S;
    task.moved_bytes = step.global.bytes();
    pipes_[index_of(step.pipe)].accesses.push(
        {step.global, step.is_atomic ? std::optional(atomics_++) : std::nullopt});
  }
}

void CoreClock::run(std::vector<SharedStart>& reached) {
  run_pipes(reached);
  while (!unissued_.empty() && pipes_[scalar].queue.empty() && issue(unissued_.front())) {
    unissued_.pop();
    run_pipes(reached);
  }
}

double CoreClock::horizon() const {
  const bool is_starved = !is_closed_ && unissued_.empty() && pipes_[scalar].queue.empty();
  return is_starved ? now_ : std::numeric_limits<double>::infinity();
}

double CoreClock::end() const {
  double end = now_;
  for (const Pipe& pipe : pipes_) end = std::max({end, pipe.open_at, pipe.done_at});
  return end;
}

/// False if the scalar unit has to stall, and does not yet know for how long.
bool CoreClock::issue(const Task& task) {
  if (std::exchange(is_between_blocks_, false)) {
    now_ += delays_.dispatch;
    if (witness_ != nullptr) witness_->dispatched(core_, now_);
  }
  if ((task.kind == EndBlock || task.pipe == chip::Pipe::All) && !drain(task)) return false;
  if (task.kind == EndBlock) {
    for (Rises& rises : flags_) rises.clear();
    is_between_blocks_ = true;
    return true;
  }

  const int index = index_of(task.pipe);
  Pipe& pipe = pipes_[index];
  if (!task.may_overfill_queue) {
    if (pipe.queue.size() >= chip::queue_depth) return false;
    now_ = std::max(now_, pipe.left_at[(pipe.left + pipe.queue.size()) % chip::queue_depth]);
  }
  now_ += delays_.issue;
  pipes_[scalar].record.busy_cycles += delays_.issue;
  pipe.queue.push(task).issued_at = now_;
  if (witness_ != nullptr) witness_->issued(core_, index, task, now_);
  if (pipe.queue.size() == 1) woken_ |= 1U << index;
  return true;
}

bool CoreClock::drain(const Task& task) {
  if (!std::ranges::all_of(pipes_, [](const Pipe& pipe) { return pipe.queue.empty(); })) {
    return false;
  }
  now_ = end();
  if (witness_ != nullptr) witness_->drained(core_, task);
  return true;
}

void CoreClock::run_pipes(std::vector<SharedStart>& reached) {
  while (woken_ != 0) {
    const int index = std::countr_zero(woken_);
    Pipe& pipe = pipes_[index];
    while (!pipe.queue.empty() && !pipe.is_at_shared_step) {
      const Task& task = pipe.queue.front();
      if (task.is_shared) {
        pipe.is_at_shared_step = true;
        reached.push_back({start_time(pipe, task), core_, index});
      } else if (!run_local(index, task)) {
        break;
      }
    }
    woken_ &= ~(1U << index);
  }
}

/// When no wait or barrier holds the step back any more.
double CoreClock::ready_time(const Pipe& pipe, const Task& task) {
  return std::max({task.issued_at, pipe.open_at, task.follows_barrier ? pipe.done_at : 0});
}

/// A head overlaps the work before it, so only a pipe that has run dry pays all of it.
double CoreClock::start_time(const Pipe& pipe, const Task& task) {
  return std::max(ready_time(pipe, task) + task.cost.head, pipe.free_at);
}

/// False for a wait that is not yet served.
bool CoreClock::run_local(int index, const Task& task) {
  Pipe& pipe = pipes_[index];
  const double start = start_time(pipe, task);
  switch (task.kind) {
    case Work: {
      const double busy = task.cost.busy + (index == scalar ? element_cycles(task) : 0);
      do_work(index, task, start + busy, task.cost.tail);
      break;
    }
    case SetFlag:
      flag(task.pipe, task.peer, task.id).add(std::max(start, pipe.done_at) + delays_.flag);
      woken_ |= 1U << index_of(task.peer);
      break;
    case WaitFlag:
      if (!pass_wait(pipe, task, flag(task.peer, task.pipe, task.id))) return false;
      break;
    case Await:
      if (!pass_wait(pipe, task, counters_[task.id])) return false;
      break;
    case Barrier: pipe.open_at = std::max(start, pipe.done_at); break;
    case Signal:
    case EndBlock: break;
  }
  leave(index, std::max(start, pipe.open_at));
  return true;
}

bool CoreClock::pass_wait(Pipe& pipe, const Task& task, Rises& rises) {
  const std::optional<double> risen_at = rises.take();
  if (risen_at) pipe.open_at = std::max(ready_time(pipe, task), *risen_at);
  return risen_at.has_value();
}

std::optional<int64_t> CoreClock::start_transfer(int pipe, MemoryChannels& memory) {
  const Task& task = shared_task(pipe);
  const auto [region, atomic_number] = pipes_[pipe].accesses.take();
  const double start = start_time(pipes_[pipe], task);
  const auto [end, latency] =
      memory.transfer(region, task.from, task.to, atomic_number.has_value(), start);
  do_work(pipe, task, std::max(end, start + task.cost.busy), latency + task.cost.tail);
  leave(pipe, start);
  return atomic_number;
}

double CoreClock::start_signal(int pipe) {
  const double start = start_time(pipes_[pipe], shared_task(pipe));
  leave(pipe, start);
  return std::max(start, pipes_[pipe].done_at);
}

void CoreClock::receive(int counter, double time) {
  counters_[counter].add(time + delays_.signal);
  woken_ = (1U << pipe_count) - 1;
}

void CoreClock::do_work(int index, const Task& task, double end, double tail) {
  Pipe& pipe = pipes_[index];
  pipe.open_at = ready_time(pipe, task);
  const double busy_from = std::max(pipe.open_at, pipe.done_at);
  pipe.free_at = end;
  pipe.done_at = std::max(pipe.done_at, end + tail);
  record_work(pipe, task, busy_from, pipe.done_at);
  if (moves_data(task.pipe)) {
    moved_[static_cast<int>(task.from)][static_cast<int>(task.to)] += task.moved_bytes;
  }
}

void CoreClock::record_work(Pipe& pipe, const Task& task, double start, double end) const {
  PipeRecord& record = pipe.record;
  record.busy_cycles += end - start;
  if (max_slices_ == 0 || record.cut_at) return;
  if (task.continues && !record.slices.empty() && record.slices.back().site == task.site) {
    record.slices.back().end = end;
  } else if (record.slices.size() < max_slices_) {
    record.slices.push_back({task.site, start, end});
  } else {
    record.cut_at = start;
  }
}

/// Takes the step at the head of a queue out of it.
void CoreClock::leave(int index, double time) {
  Pipe& pipe = pipes_[index];
  if (witness_ != nullptr) {
    witness_->left(core_, index, pipe.queue.front(),
                   {time, pipe.open_at, pipe.free_at, pipe.done_at});
  }
  pipe.left_at[pipe.left++ % chip::queue_depth] = time;
  pipe.queue.pop();
  pipe.is_at_shared_step = false;
  woken_ |= 1U << index;
  if (index == scalar) now_ = std::max({now_, time, pipe.done_at});
}

/// The scalar unit stalls for a line that its cache lacks. So few bytes burden no channel.
double CoreClock::element_cycles(const Task& task) {
  if (!touches_global(task)) return delays_.element;
  scalar_lines_.resize(chip::scalar_cache_bytes / chip::scalar_cache_line);
  const Address address = pipes_[scalar].accesses.take().region.start;
  // Odd, so that the first lines of the tensors do not all fall in one place.
  constexpr uint64_t lines_between_tensors = 0x9e37'79b9'7f4a'7c15;
  const uint64_t line = (static_cast<uint64_t>(address.tensor + 1) * lines_between_tensors) +
                        static_cast<uint64_t>(address.offset / chip::scalar_cache_line);
  const bool is_cached = std::exchange(scalar_lines_[line % scalar_lines_.size()], line) == line;
  return delays_.element + (is_cached ? 0 : scalar_miss_cycles_);
}

CoreClock::Rises& CoreClock::flag(chip::Pipe from, chip::Pipe to, int id) {
  const int pair = (index_of(from) * pipe_count) + index_of(to);
  uint16_t& slot = flag_slots_[(pair * chip::flags_per_pair) + (id % chip::flags_per_pair)];
  if (slot == 0) {
    flags_.emplace_back();
    slot = static_cast<uint16_t>(flags_.size());
  }
  return flags_[slot - 1];
}

}  // namespace tw::model

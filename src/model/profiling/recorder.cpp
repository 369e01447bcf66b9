#include "model/profiling/recorder.h"

#include "model/profiling/stays.h"

namespace tw::model {
namespace {

using enum Step::Kind;
using StretchKind = Profile::Stretch::Kind;
using WaitKind = Profile::Wait::Kind;

/// Sets and the parts of an operation are no events, but their causes take memory until the cut.
constexpr size_t max_steps_per_event = 8;

}  // namespace

void Recorder::Meeting::join(const Meeting& other) {
  if (other.last.sent.time > last.sent.time) last = other.last;
  if (std::ranges::count(sites, other.last.site) == 0) sites.push_back(other.last.site);
}

Moment Recorder::CoreRecord::end() const {
  Moment end = scalar;
  for (const PipeMoments& pipe : pipes) end = later(end, later(pipe.done, pipe.open));
  return end;
}

Recorder::Recorder(const Evidence& evidence, size_t max_events)
    : evidence_(evidence), max_events_(max_events), events_(max_events) {}

void Recorder::start(const Launch& launch, const Topology& topology) {
  chip_ = launch.chip;
  entry_ = launch.entry;
  profile_.topology = topology;
  // The kernel's head is the first statement.
  statements_.index_of(*entry_);
  marks_.emplace(evidence_, statements_, profile_);
  switchboard_.emplace(topology);
  for (int number = 0; number < topology.cores(); ++number) {
    CoreRecord& core = cores_.emplace_back();
    for (int pipe = 0; pipe < pipe_count; ++pipe) {
      core.pipes[pipe].lane = {static_cast<int16_t>(number), static_cast<Pipe>(pipe)};
    }
  }
}

void Recorder::dispatched(int number, double now) {
  CoreRecord& core = cores_[number];
  const Activity dispatch{StretchKind::Issue, core.pipes[0].lane,
                          statements_.statement_of(*entry_)};
  core.scalar = causes_.extend(core.scalar, dispatch, now);
}

void Recorder::drained(int number, const Task& task) {
  CoreRecord& core = cores_[number];
  marks_->reach(number, core.steps, core.scalar.time);
  const Moment end = core.end();
  if (task.kind == EndBlock) {
    ++core.steps;
    core.flags.clear();
    core.scalar = end;
    return;
  }
  const PipeMoments& last = *std::ranges::max_element(
      core.pipes, {}, [](const PipeMoments& pipe) { return pipe.idle_at({}); });
  const Profile::StatementIndex statement = statements_.statement_of(*task.site);
  core.scalar = add_wait(
      {WaitKind::Barrier, core.pipes[0].lane, last.lane, statement,
       last.last_statement.value_or(statement), last.idle_at({}), core.scalar.time, end.time},
      end, end.time);
}

void Recorder::issued(int number, int index, const Task& task, double now) {
  CoreRecord& core = cores_[number];
  PipeMoments& pipe = core.pipes[index];
  marks_->reach(number, core.steps++, core.scalar.time);
  if (++steps_ == max_steps_per_event * max_events_ && now < events_.cut()) events_.cut_at(now);
  causes_.cut_at(events_.cut());

  const SiteIndex site = statements_.index_of(*task.site);
  const Moment& room = pipe.left[pipe.issued_count++ % chip::queue_depth];
  core.scalar =
      causes_.extend(task.may_overfill_queue ? core.scalar : later(core.scalar, room),
                     {StretchKind::Issue, core.pipes[0].lane, statements_.statement_of(site)}, now);
  pipe.queue.push_back(
      {core.scalar, site, task.continues ? Journal::Entry() : core.journal.take_entry()});
}

void Recorder::left(int number, int index, const Task& task, const PipeTimes& times) {
  CoreRecord& core = cores_[number];
  PipeMoments& pipe = core.pipes[index];
  Queued step = std::move(pipe.queue.front());
  pipe.queue.pop_front();
  const Profile::StatementIndex statement = statements_.statement_of(step.site);

  Moment ready = later(pipe.open, step.issued);
  if (task.follows_barrier) ready = later(ready, pipe.done);
  Moment start = later(ready, pipe.free);
  if (!task.continues) {
    close_slice(pipe);
    ++profile_.statements[statement].count;
    profile_.statements[statement].pipes |= 1U << index;
    statements_.note_run(step.site, task.kind == Work);
    const double reached = pipe.idle_at(step.issued);
    if (task.kind == Work) {
      pipe.working = {{reached, reached, statement}, std::move(step.entry)};
    } else {
      marks_->pass(pipe.lane, step.entry.epoch, reached, reached);
    }
  }

  switch (task.kind) {
    case Work:
      // Its head may make it start after the unit is free, though it was ready before.
      start = causes_.extend(times.left_at > pipe.free.time ? ready : start,
                             {StretchKind::Work, pipe.lane, statement}, times.left_at);
      pipe.open = ready;
      pipe.free = {times.free_at, start.cause};
      if (times.done_at > pipe.done.time) pipe.done = {times.done_at, start.cause};
      pipe.working->slice.end = times.done_at;
      break;
    case SetFlag:
      core.flags[{task.pipe, task.peer, task.id}].add(
          {later(start, pipe.done), pipe.lane, step.site});
      break;
    case Signal: send_signal({later(start, pipe.done), pipe.lane, step.site}, task); break;
    case WaitFlag:
    case Await: pass_wait(pipe, step, task, ready, times.open_at); break;
    case Barrier:
      if (task.pipe == Pipe::All) {
        pipe.open = later(start, pipe.done);
      } else {
        pass_barrier(pipe, step, start);
      }
      break;
    case EndBlock: break;
  }
  if (task.kind == Work || !pipe.last_statement) pipe.last_statement = statement;
  const Moment& left = pipe.left[pipe.left_count++ % chip::queue_depth] = later(pipe.open, start);
  if (index == 0) core.scalar = later(core.scalar, later(left, pipe.done));
}

void Recorder::pass_wait(PipeMoments& pipe, const Queued& step, const Task& task,
                         const Moment& ready, double open_at) {
  CoreRecord& core = cores_[pipe.lane.core];
  const bool is_flag = task.kind == WaitFlag;
  const Rise rise =
      *(is_flag ? core.flags[{task.peer, task.pipe, task.id}] : core.counters[task.id]).take();
  statements_.join(rise.site, step.site);
  const double start = pipe.idle_at(step.issued);
  if (task.pipe == Pipe::S) {
    marks_->pass({pipe.lane.core, wait_lane(Pipe::S)}, ++core.scalar_waits, start, start);
  }
  const Moment over =
      add_wait({is_flag ? WaitKind::Flag : WaitKind::Signal, pipe.lane, rise.lane,
                statements_.statement_of(step.site), statements_.statement_of(rise.site),
                rise.sent.time, start, std::max(start, open_at)},
               rise.sent, open_at);
  pipe.open = later(ready, over);
}

void Recorder::pass_barrier(PipeMoments& pipe, const Queued& step, const Moment& start) {
  const Profile::StatementIndex statement = statements_.statement_of(step.site);
  const Moment end = later(start, pipe.done);
  pipe.open =
      add_wait({WaitKind::Barrier, pipe.lane, pipe.lane, statement,
                pipe.last_statement.value_or(statement), pipe.done.time, start.time, end.time},
               end, end.time);
}

void Recorder::send_signal(const Rise& rise, const Task& task) {
  switchboard_->send(rise.lane.core, task.scope, task.id, {rise, {rise.site}},
                     [&](int receiver, int counter, const Meeting& meeting) {
                       for (const SiteIndex site : meeting.sites) statements_.join(site, rise.site);
                       if (receiver >= std::ssize(cores_)) return;
                       cores_[receiver].counters[counter].add(meeting.last);
                     });
}

Moment Recorder::add_wait(const Profile::Wait& wait, const Moment& cause, double until) {
  const double stall = wait.end - wait.start;
  profile_.statements[wait.statement].stall_cycles += stall;
  events_.add(wait);
  return causes_.extend(cause, {StretchKind::Sync, wait.lane, wait.statement}, until,
                        {stall, wait.from == wait.lane});
}

void Recorder::close_slice(PipeMoments& pipe) {
  if (!pipe.working) return;
  const auto& [slice, entry] = *pipe.working;
  profile_.statements[slice.statement].busy_cycles += slice.end - slice.start;
  marks_->pass(pipe.lane, entry.epoch, slice.start, slice.end);
  touches_.clear();
  if (slice.start < events_.cut()) {
    const int first_core = pipe.lane.core - (pipe.lane.core % profile_.topology.shape.cores());
    for (const auto& [neighbour, space, writes, name, bytes] : entry.touches) {
      const auto owner = static_cast<int16_t>(neighbour ? first_core + *neighbour : pipe.lane.core);
      touches_.push_back({pipe.lane, owner, space, writes, statements_.name_of(name),
                          slice.statement, bytes, slice.start, slice.end});
    }
  }
  events_.add(pipe.lane, slice, touches_);
  pipe.working.reset();
}

void Recorder::finish() {
  constexpr int64_t all = std::numeric_limits<int64_t>::max();
  Moment end;
  for (CoreRecord& core : cores_) {
    marks_->reach(core.pipes[0].lane.core, all, core.scalar.time);
    for (PipeMoments& pipe : core.pipes) {
      close_slice(pipe);
      const double stood_at =
          pipe.idle_at(pipe.queue.empty() ? core.scalar : pipe.queue.front().issued);
      marks_->pass(pipe.lane, all, stood_at, stood_at);
    }
    end = later(end, core.end());
  }
  profile_.cycles = end.time;
  add_totals();
  std::move(events_).move_to(profile_);
  if (profile_.cut_at) causes_.cut_at(*profile_.cut_at);
  causes_.trace_back(end, profile_);
  profile_.stays = stays_of(profile_.touches);
}

void Recorder::add_totals() {
  Journal::Operations operations;
  // Statements are numbered as they come up, so those that the timeline never reached must not
  // come up in the order of their addresses.
  std::vector<const Journal::Transfers::value_type*> counted;
  for (const CoreRecord& core : cores_) {
    for (const auto& [unit, count] : core.journal.operations()) operations[unit] += count;
    for (const auto& each : core.journal.transfers()) counted.push_back(&each);
  }
  std::ranges::sort(counted, {}, [](const auto* each) {
    const Site& site = *std::get<0>(each->first);
    return std::tie(site.location.file, site.location.line, site.location.column, site.name);
  });

  std::map<std::tuple<Profile::StatementIndex, Space, Space>, Profile::Transfers> transfers;
  for (const auto* each : counted) {
    const auto& [site, from, to] = each->first;
    const Profile::StatementIndex statement = statements_.statement_of(*site);
    Profile::Transfers& sum =
        transfers.try_emplace({statement, from, to}, statement, from, to).first->second;
    sum.count += each->second.count;
    sum.bytes += each->second.bytes;
    sum.runs += each->second.runs;
    sum.carried_bytes += each->second.carried_bytes;
  }
  for (const auto& [key, sum] : transfers) profile_.transfers.push_back(sum);
  for (const auto& [unit, count] : operations) {
    const auto [pipe, type] = unit;
    profile_.arithmetic.push_back(
        {pipe, type, count, peak_operations(pipe, type, *chip_, profile_.topology.shape)});
  }
}

}  // namespace tw::model

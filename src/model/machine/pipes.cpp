#include "model/machine/pipes.h"

#include "model/profiling/journal.h"
#include "model/profiling/probe.h"

namespace tw::model {
namespace {

using enum Step::Kind;

/// Far deeper than the hardware's queues. It only keeps a stuck pipe from filling the host.
constexpr size_t max_queue_length = 16384;

}  // namespace

int Pipes::flag_index(Pipe from, Pipe to, int id) {
  return (((static_cast<int>(from) * pipe_count) + static_cast<int>(to)) * chip::flags_per_pair) +
         id;
}

int Pipes::flag_index(const Command& command) {
  return command.kind == SetFlag ? flag_index(command.actor.pipe, command.peer, command.id)
                                 : flag_index(command.peer, command.actor.pipe, command.id);
}

Pipes::Flag& Pipes::flag(const Command& command) {
  const int index = flag_index(command);
  if (!flags_[index]) {
    flags_[index] = std::make_unique<Flag>();
    flags_in_use_.push_back(index);
  }
  return *flags_[index];
}

bool Pipes::are_all_queues_empty() const {
  return std::ranges::all_of(queues_, [](const auto& each) { return each.empty(); });
}

Actor Pipes::next_scalar_actor(const Site& site) {
  Actor actor = context_.actor(site);
  actor.epoch = ++issued_[Pipe::S];
  return actor;
}

void Pipes::issue(const Operation& operation) {
  const Pipe pipe = operation.pipe;
  Actor actor = context_.actor(*operation.site, pipe);
  actor.epoch = ++issued_[pipe];
  const bool must_queue = !queue(pipe).empty();
  const int64_t atomic_number = executor_.next_atomic_number();
  executor_.prepare(operation);
  executor_.account(operation, actor, must_queue);
  if (must_queue) {
    enqueue({Work, actor}, operation, atomic_number);
    return;
  }
  clock(pipe).join(scalar_clock());
  executor_.run(operation, actor, clock(pipe), atomic_number);
}

void Pipes::issue(Command command) {
  const Probe* probe = context_.options().probe;
  if (probe != nullptr && probe->omitted.contains(command.actor.site)) return;
  const Pipe pipe = command.actor.pipe;
  add_step(command);
  if (context_.journal != nullptr)
    context_.journal->add_entry(pipe == Pipe::All ? 0 : issued_[pipe] + 1);
  if (pipe == Pipe::All) {
    drain(command);
    return;
  }
  command.actor.epoch = ++issued_[pipe];
  if (pipe == Pipe::S) {
    stall_until(command, [&] { return try_run(command); });
  } else if (queue(pipe).empty()) {
    clock(pipe).join(scalar_clock());
    if (!try_run(command)) enqueue(command, {}, 0);
  } else {
    enqueue(command, {}, 0);
  }
  poll();
}

void Pipes::add_step(const Command& command) {
  if (!context_.options().timing) return;
  const Pipe pipe = command.actor.pipe;
  context_.outbox.steps.push_back({.kind = command.kind,
                                   .pipe = pipe,
                                   .peer = command.peer,
                                   .scope = command.scope,
                                   .id = static_cast<uint16_t>(command.id),
                                   .may_overfill_queue = pipe != Pipe::All && !queue(pipe).empty(),
                                   .site = command.actor.site});
}

void Pipes::enqueue(const Command& command, const Operation& operation, int64_t atomic_number) {
  std::deque<Queued>& waiting = queue(command.actor.pipe);
  waiting.push_back({command, scalar_clock(), ++serial_, operation, atomic_number});
  const Command overflow{Work, command.actor};
  stall_until(overflow, [&] { return waiting.size() < max_queue_length; });
}

template <class Condition>
void Pipes::stall_until(const Command& command, Condition is_over) {
  while (!is_over()) {
    if (!may_advance_) {
      stalled_at_ = &command;
      context_.pause(CoreContext::Status::NeedsSignal);
      stalled_at_ = nullptr;
    }
    advance();
  }
}

void Pipes::advance() {
  while (std::exchange(may_advance_, false)) {
    for (std::deque<Queued>& waiting : queues_) {
      for (; !waiting.empty(); waiting.pop_front()) {
        const Queued& next = waiting.front();
        const Actor& actor = next.command.actor;
        clock(actor.pipe).join(next.clock);
        if (next.command.kind == Work) {
          executor_.prepare(next.operation);
          executor_.run(next.operation, actor, clock(actor.pipe), next.atomic_number);
        } else if (!try_run(next.command)) {
          break;
        }
      }
    }
  }
}

void Pipes::drain(const Command& command) {
  stall_until(command, [&] { return are_all_queues_empty(); });
  Clock& scalar = clock(Pipe::S);
  for (const Clock& each : clocks_) scalar.join(each);
  scalar.own = issued_;
}

bool Pipes::try_run(const Command& command) {
  const Actor& actor = command.actor;
  switch (command.kind) {
    case SetFlag: set(command); break;
    case WaitFlag: return try_wait(command);
    case Await: return try_await(command);
    case Barrier: clock(actor.pipe).own[actor.pipe] = actor.epoch; break;
    case Signal: signal(command); break;
    case Work:
    case EndBlock: break;
  }
  return true;
}

/// What a set or a signal hands on. Its own pipe learns nothing, since later work is not held back.
Clock Pipes::farewell(const Actor& actor) {
  Clock known = clock(actor.pipe);
  known.own[actor.pipe] = actor.epoch;
  return known;
}

void Pipes::set(const Command& command) {
  Flag& state = flag(command);
  const Actor& actor = command.actor;
  // Even if the flag is down now, nothing may keep this set from overtaking the wait.
  const bool follows_wait = state.last_wait.epoch <= clock(actor.pipe).own[wait_lane(command.peer)];
  if (!command.takes_turns && (state.rises > 0 || !follows_wait)) report_double_set(command, state);
  (state.rises++ == 0 ? state.oldest : state.newest) = {actor, farewell(actor)};
  may_advance_ |= !queue(command.peer).empty();
}

bool Pipes::try_wait(const Command& command) {
  Flag& state = flag(command);
  if (state.rises == 0) return false;
  clock(command.actor.pipe).join(state.oldest.clock);
  if (--state.rises > 0) state.oldest = state.newest;
  state.last_wait = pass(command);
  return true;
}

void Pipes::signal(const Command& command) {
  const Actor& actor = command.actor;
  // A counter does not say which signal raised it, so the waits take them in the order that they
  // have here. Only one pipe is sure to keep that order.
  const Actor earlier = std::exchange(last_signals_[{command.scope, command.id}], actor);
  if (earlier.pipe != actor.pipe && earlier.epoch > clock(actor.pipe).own[earlier.pipe]) {
    report_overtaking(command, earlier);
  }
  context_.outbox.signals.push_back({command.scope, command.id, actor, farewell(actor)});
}

bool Pipes::try_await(const Command& command) {
  Counter& counter = counters_[command.id];
  if (counter.unread.empty()) return false;
  const ChipEpochs& epochs = counter.unread.front().epochs;
  clock(command.actor.pipe).join({(*epochs)[context_.index], epochs});
  counter.unread.pop_front();
  const Actor wait = pass(command);
  if (!counter.has_overflowed && command.id < counter_count) counter.waits.push_back(wait);
  return true;
}

/// Stamps a wait that is over, in the lane that counts its pipe's waits.
Actor Pipes::pass(const Command& wait) {
  Actor actor = wait.actor;
  const Pipe lane = wait_lane(actor.pipe);
  if (actor.pipe == Pipe::S) clock(Pipe::S).own[lane] = actor.epoch = ++issued_[lane];
  return actor;
}

void Pipes::deliver(int index, const Tidings& tidings) {
  Counter& counter = counters_[index];
  counter.unread.push_back(tidings);
  may_advance_ = true;
  if (context_.status == CoreContext::Status::NeedsSignal) {
    context_.status = CoreContext::Status::Ready;
  }
  if (index >= counter_count) return;

  bool may_overflow = counter.unread.size() > max_held_signals;
  if (++counter.deliveries > chip::max_pending_signals && !counter.has_overflowed) {
    // The wait that makes room for this signal must come before it is sent.
    const Epochs& known = (*tidings.epochs)[context_.index];
    may_overflow = counter.waits.empty() ||
                   counter.waits.front().epoch > known[wait_lane(counter.waits.front().pipe)];
    if (!may_overflow) counter.waits.pop_front();
  }
  if (may_overflow) report_overflow(index, tidings);
}

void Pipes::end_block(const Site& site) {
  const Command end{EndBlock, context_.actor(site, Pipe::All)};
  add_step(end);
  drain(end);
  for (const int index : flags_in_use_) {
    Flag& state = *flags_[index];
    if (state.rises > 0 && state.culprit == nullptr) report_left_set(index, state);
    state = {};
  }
}

void Pipes::add_flags_in_use(FlagsInUse& in_use) const {
  for (const int index : flags_in_use_) {
    const int pair = index / chip::flags_per_pair;
    in_use[pair / pipe_count][pair % pipe_count] |= 1U << (index % chip::flags_per_pair);
  }
}

}  // namespace tw::model

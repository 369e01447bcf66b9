// Flags, barriers and races, by the rules of docs/model.md.
//
// Commands run in the order of issue, except that those behind a wait whose flag is down stay
// queued until its set comes. That is one interleaving, and the ledger speaks for all the others.

#include "ascend/check/walker.h"
#include "support/text.h"

namespace tw::ascend::checking {
namespace {

using Kind = Step::Kind;
using chip::Verdict;

/// As deep as the model's queues. A proof gives up sooner.
constexpr size_t max_queued_in_trial = 16384;
constexpr size_t max_queued = 2048;

Flag flag_of(const Step& step, int64_t id) {
  return step.kind == Kind::SetFlag ? Flag{step.pipe, step.peer, id}
                                    : Flag{step.peer, step.pipe, id};
}

Flag flag_of(const Command& command) { return flag_of(*command.step, command.flag_id); }

bool may_conflict(const Ledger::Entry& earlier, const Access& later, bool may_alias) {
  if (earlier.memory == later.memory && earlier.memory != any_tensor_memory) {
    return earlier.hull.overlaps(later.hull);
  }
  return earlier.memory >= any_tensor_memory && later.is_global() &&
         (may_alias || earlier.memory == any_tensor_memory || later.memory == any_tensor_memory);
}

/// Whether all that conflicts with `earlier` conflicts with `later` too.
bool replaces(const Access& later, const Access& earlier, bool is_ordered) {
  if (earlier.memory != later.memory || earlier.memory == any_tensor_memory) return false;
  if (earlier.step->pipe == later.step->pipe && earlier.use() == later.use() &&
      earlier.long_result == later.long_result &&
      earlier.operand->is_scratch == later.operand->is_scratch && earlier.sure <= later.sure &&
      earlier.has_same_bytes(later)) {
    return true;
  }
  const Runs bytes = later.sure_bytes();
  return is_ordered && later.use() == Use::Write && later.operand->value && !bytes.empty() &&
         bytes.is_dense() && bytes.hull().contains(earlier.hull);
}

/// The later in the order of execution, as far as the text tells.
bool is_nearer(const Access& lhs, const Access& rhs, const Step& from) {
  const auto key = [&](const Access& access) {
    return std::pair(access.step->position < from.position, access.step->position);
  };
  return key(lhs) != key(rhs) ? key(lhs) > key(rhs) : lhs.trips > rhs.trips;
}

}  // namespace

void Walker::survey(const Block& block) {
  for (const Step& step : block) {
    survey(step.first);
    survey(step.second);
    if (step.kind == Kind::Work || (step.kind == Kind::SetFlag && step.pipe != Pipe::All)) {
      watchers_.set(knower(step.pipe));
    }
    if (step.kind != Kind::SetFlag || step.pipe == Pipe::All || step.peer == Pipe::All) continue;
    // A computed id is most often one of two slots.
    const Expr& id = program_.exprs[step.values[0]];
    for (int each = 0; each < chip::flags_per_pair; ++each) {
      if (id.op == Expr::Op::Constant ? id.value == each : each < 2) {
        flags_in_use_.set(flag_of(step, each).index());
      }
    }
  }
}

int32_t Walker::number(Access access) {
  const auto [entry, is_new] = numbers_.try_emplace(std::move(access), accesses_.size());
  if (is_new) accesses_.push_back(&entry->first);
  return entry->second;
}

Ledger::Entry Walker::entry_of(int32_t id) const {
  const Access& access = *accesses_[id];
  return {id, static_cast<int16_t>(access.memory), access.use(), access.is_constant(), access.hull};
}

bool Walker::has_pipe(Pipe pipe) const {
  if (pipe == Pipe::All || program_.core == Core::Whole) return pipe != Pipe::All;
  return program_.core == Core::Vector ? chip::vector_core_has(pipe) : chip::cube_core_has(pipe);
}

void Walker::issue_flag(const Step& step, Path& path) {
  const Poly& id = evaluate_(step.values[0], path.bindings);
  if (!id.is_constant()) {
    if (trial_ != nullptr) throw Stop{step.op};
    const Finding finding{Finding::Kind::Flag, location_of(step.op),
                          cat("this ", name_of(step), " pairs with another")};
    return report({.key = {finding.kind, step.op},
                   .finding = finding,
                   .doubt = "its id depends on run-time values",
                   .ends_path = true},
                  path);
  }
  const Flag flag = flag_of(step, id.constant);
  if (flag.id < 0 || flag.id >= chip::flags_per_pair || flag.from == flag.to ||
      !has_pipe(flag.from) || !has_pipe(flag.to)) {
    return report(missing_flag(step, flag, program_.core), path);
  }
  Command command{&step, flag.id};
  if (step.kind == Kind::WaitFlag && step.pipe != Pipe::S) {
    command.accesses.push_back(
        number({.step = &step, .memory = memory_of_flag(flag.index()), .trips = trips_}));
  }
  issue(std::move(command), path);
}

void Walker::issue(Command command, Path& path) {
  const Step& step = *command.step;
  if (step.pipe == Pipe::All) {
    if (step.kind != Kind::Barrier) return;
    if (!path.queued.empty()) report_deadlock(&step, path);
    return path.ledger.clear();
  }
  if (step.kind == Kind::Barrier && step.pipe == Pipe::S) return;

  spend(step, std::ssize(path.queued) / 64);
  const bool is_stalled =
      llvm::any_of(path.queued, [&](const Command& each) { return each.step->pipe == step.pipe; });
  if (!is_stalled) path.ledger.pass(knower(Pipe::S), knower(step.pipe));
  if (is_stalled || !try_run(command, path)) {
    path.queued.push_back(std::move(command));
    const size_t limit = trial_ != nullptr ? max_queued_in_trial * pipe_count : max_queued;
    if (step.pipe == Pipe::S || path.queued.size() > limit) report_deadlock(&step, path);
    return;
  }
  if (step.kind == Kind::SetFlag) advance(path);
  if (step.kind == Kind::Work) return;
  // What the scalar unit knows, all that it issues later knows; but not what is queued already.
  if (path.queued.empty() || trial_ != nullptr) path.ledger.drop(knower(Pipe::S));
  path.ledger.tidy(watchers_);
}

void Walker::advance(Path& path) {
  for (size_t before = 0; before != path.queued.size() && !path.has_ended;) {
    before = path.queued.size();
    std::bitset<pipe_count> is_stalled;
    std::erase_if(path.queued, [&](const Command& command) {
      auto is_stuck = is_stalled[knower(command.step->pipe)];
      is_stuck = is_stuck || path.has_ended || !try_run(command, path);
      return !is_stuck;
    });
  }
}

bool Walker::try_run(const Command& command, Path& path) {
  const Pipe pipe = command.step->pipe;
  Ledger& ledger = path.ledger;
  switch (command.step->kind) {
    case Kind::Work: find_races(command, path); break;
    case Kind::SetFlag: set_flag(command, path); break;
    case Kind::WaitFlag:
      if (path.raised.erase(flag_of(command).index()) == 0) return false;
      ledger.pass(knower(flag_of(command)), knower(pipe));
      ledger.forget(knower(flag_of(command)));
      break;
    case Kind::Barrier: ledger.publish(pipe, knower(pipe)); break;
    // A proof counts on no order through other cores, and a finding on there being none.
    case Kind::Signal:
      if (trial_ != nullptr) ledger.publish(pipe, other_cores);
      break;
    default: ledger.pass(other_cores, knower(pipe)); break;
  }
  for (const int32_t id : command.accesses) ledger.add(pipe, entry_of(id));
  return true;
}

void Walker::set_flag(const Command& command, Path& path) {
  const Flag flag = flag_of(command);
  const auto [raised, is_new] = path.raised.try_emplace(flag.index(), command);
  const auto is_culprit = [&] {
    return trial_ == nullptr ||
           culprits_.try_emplace(flag.index(), command.step).first->second == command.step;
  };
  if (!is_new) {
    if (is_culprit()) report(set_twice(*command.step, flag, *raised->second.step), path);
    path.has_ended = true;
    return;
  }
  for (Ledger::Batch& batch : path.ledger.batches()) {
    if (batch.pipe != flag.to) continue;
    std::erase_if(batch.entries, [&](const Ledger::Entry& entry) {
      if (entry.memory != memory_of_flag(flag.index())) return false;
      if (!batch.knowers[knower(flag.from)] && is_culprit()) {
        report(set_too_early(*command.step, flag, *accesses_[entry.id]), path);
      }
      return true;
    });
  }
  path.ledger.publish(flag.from, knower(flag));
}

Verdict Walker::judge(const Access& earlier, const Access& later, const Command& command) const {
  const Pipe pipe = later.step->pipe;
  if (earlier.step->pipe != pipe) return Verdict::Race;
  const chip::SamePipeRule& rule = chip::same_pipe_rule(chip_.family(), pipe);
  if (later.is_global()) return rule.usual == Verdict::Ordered ? Verdict::Ordered : Verdict::Race;
  // The library keeps its own uses of its scratch area apart.
  if (!earlier.operand->value && !later.operand->value) return Verdict::Ordered;
  if (!earlier.long_result.contains(earlier.hull)) return rule.usual;
  if (pipe != Pipe::V) return rule.after_long;
  if (later.step->position <= earlier.step->position) return rule.usual;

  Span read;
  bool is_exact = earlier.sure == earlier.possible;
  for (const int32_t id : command.accesses) {
    const Access& access = *accesses_[id];
    if (access.use() != Use::Read || !access.hull.overlaps(earlier.long_result)) continue;
    read = read.covering(access.hull);
    is_exact = is_exact && access.sure == access.possible;
  }
  // In doubt, a trial makes the milder claim.
  const bool reads_exactly = is_exact ? read == earlier.long_result : trial_ != nullptr;
  return reads_exactly ? rule.after_long : rule.usual;
}

void Walker::find_races(const Command& command, Path& path) {
  spend(*command.step, path.ledger.size() * std::ssize(command.accesses) / 1024);
  for (const int32_t id : command.accesses) find_races(command, *accesses_[id], path);
  for (const int32_t id : command.accesses) {
    const Access& access = *accesses_[id];
    for (Ledger::Batch& batch : path.ledger.batches()) {
      const bool is_ordered = batch.knowers[knower(access.step->pipe)];
      if (!is_ordered && batch.pipe != access.step->pipe) continue;
      std::erase_if(batch.entries, [&](const Ledger::Entry& entry) {
        return entry.memory == access.memory && access.hull.contains(entry.hull) &&
               replaces(access, *accesses_[entry.id], is_ordered);
      });
    }
  }
}

void Walker::find_races(const Command& command, const Access& access, Path& path) {
  struct Conflict {
    const Access* earlier;
    bool is_disputed;
  };
  // Only the nearest of each pipe and use is named: what orders that one orders the others.
  std::map<std::pair<Pipe, Use>, Conflict> conflicts;
  const Pipe pipe = access.step->pipe;
  const bool is_in_order = chip::same_pipe_rule(chip_.family(), pipe).usual == Verdict::Ordered;
  for (const Ledger::Batch& batch : path.ledger.batches()) {
    if (batch.knowers[knower(pipe)] || (is_in_order && batch.pipe == pipe)) continue;
    for (const Ledger::Entry& entry : batch.entries) {
      if (!may_conflict(entry, access, may_alias_)) continue;
      if (entry.use == access.use() && entry.use != Use::Write) continue;
      const Access& earlier = *accesses_[entry.id];
      const Verdict verdict = judge(earlier, access, command);
      if (verdict == Verdict::Ordered) continue;
      const Conflict conflict{&earlier, verdict == Verdict::Disputed};
      const auto known = conflicts.find({batch.pipe, entry.use});
      if (known != conflicts.end() &&
          (known->second.is_disputed == conflict.is_disputed
               ? !is_nearer(earlier, *known->second.earlier, *access.step)
               : conflict.is_disputed)) {
        continue;
      }
      spend(*access.step, access.is_global() ? 2 : 0);
      // "An earlier trip" need not be the same one for both.
      const bool are_comparable = !command.is_aged || earlier.is_constant() || access.is_constant();
      if (are_comparable && !geometry_.may_share(earlier, access, path.facts)) continue;
      if (trial_ != nullptr && !Geometry::surely_shared(earlier, access)) continue;
      conflicts.insert_or_assign({batch.pipe, entry.use}, conflict);
    }
  }
  for (const auto& [earlier, is_disputed] : llvm::make_second_range(conflicts)) {
    if (reported_.contains({Finding::Kind::Race, access.step->op, earlier->step->op, is_disputed}))
      continue;
    std::optional<int> free_id;
    for (int id = chip::flags_per_pair; id-- > 0;) {
      if (!flags_in_use_[Flag{earlier->step->pipe, pipe, id}.index()]) free_id = id;
    }
    report(race(*earlier, access, Geometry::surely_shared(*earlier, access), is_disputed, free_id),
           path);
  }
}

/// The wait that was issued first is the likeliest cause, and the others follow from it.
void Walker::report_deadlock(const Step* stalled_at, Path& path) {
  const Command& wait = path.queued.front();
  const auto set = llvm::find_if(path.queued, [&](const Command& each) {
    return each.step->kind == Kind::SetFlag && flag_of(each).index() == flag_of(wait).index();
  });
  Fault fault = deadlock(*wait.step, flag_of(wait), set != path.queued.end() ? set->step : nullptr,
                         stalled_at);
  if (!wait.accesses.empty())
    fault.finding.message += when_text(accesses_[wait.accesses[0]]->trips);
  report(std::move(fault), path);
}

void Walker::finish(Path& path) {
  if (!path.queued.empty()) return report_deadlock(nullptr, path);
  for (const Command& set : llvm::make_second_range(path.raised)) {
    report(left_set(*set.step, flag_of(set)), path);
  }
  for (const auto& [store, origin] : undefined_stores_)
    report(stores_undefined(store, origin), path);
}

}  // namespace tw::ascend::checking

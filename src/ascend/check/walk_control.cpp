// The walk itself: steps, branches and loops.

#include <llvm/Support/SaveAndRestore.h>

#include "ascend/check/walker.h"
#include "support/text.h"

namespace tw::ascend::checking {
namespace {

using Kind = Step::Kind;

constexpr int64_t max_period = 16;
constexpr size_t max_cases = 16;
constexpr int64_t max_unrolled_trips = 256;
constexpr size_t max_turns = 4;

void drop_ended(Paths& paths) { std::erase_if(paths, std::mem_fn(&Path::has_ended)); }

void append(Paths& paths, Paths more) { std::ranges::move(more, std::back_inserter(paths)); }

void note_turn(Path& path, const Step& step, bool holds) {
  llvm::erase_if(path.turns, [&](const auto& turn) { return turn.first == &step; });
  if (step.kind == Kind::Loop && holds) return;
  if (path.turns.size() == max_turns) path.turns.erase(path.turns.begin());
  path.turns.emplace_back(&step, holds);
}

}  // namespace

Walker::Walker(const Program& program, const chip::Chip& chip, bool may_alias, const Effort& effort,
               const Trial* trial)
    : program_(program), chip_(chip), may_alias_(may_alias), effort_(effort), trial_(trial) {
  survey(program.body);
}

Walk Walker::walk() && {
  Paths paths(1);
  try {
    run(program_.body, paths);
    for (Path& path : paths) finish(path);
    settle(paths.size());
  } catch (const Stop& stop) {
    walk_.stopped_at = stop.at;
  }
  walk_.cost += solver_.work() / 8;
  return std::move(walk_);
}

void Walker::spend(const Step& step, int64_t cost) {
  walk_.cost += cost;
  const bool has_trapped = trial_ != nullptr && evaluate_.has_divided_by_zero();
  if (has_trapped || walk_.cost + (solver_.work() / 8) > effort_.budget) throw Stop{step.op};
}

void Walker::report(Fault fault, Path& path) {
  path.has_ended |= fault.ends_path;
  if (reported_.contains(fault.key)) {
    // Two faults of one statement may differ in that.
    if (fault.ends_path) std::ranges::find(walk_.faults, fault.key, &Fault::key)->ends_path = true;
    return;
  }
  if (trial_ == nullptr) {
    reported_.insert(fault.key);
    walk_.faults.push_back(std::move(fault));
    return;
  }
  for (auto& [known, paths] : unsettled_) {
    if (known.key != fault.key) continue;
    paths.insert(&path);
    return;
  }
  Finding& finding = fault.finding;
  if (finding.kind != Finding::Kind::Deadlock) finding.message += when_text(trips_);
  for (const auto& [step, holds] : path.turns) {
    finding.notes.push_back({location_of(step->op),
                             step->kind == Kind::Loop ? "on the way there, this loop does not run"
                                                      : cat("on the way there, this condition is ",
                                                            holds ? "true" : "false")});
  }
  std::vector<std::string> inputs;
  for (const auto& [name, value] : evaluate_.consulted()) inputs.push_back(cat(name, " = ", value));
  if (!inputs.empty()) {
    finding.notes.push_back(
        {location_of(program_.function), "it happens with " + list_text(inputs, ", ")});
  }
  fault.may_blame_input &= !inputs.empty();
  unsettled_.emplace_back(std::move(fault), std::set<const Path*>{&path});
}

void Walker::settle(size_t path_count) {
  for (auto& [fault, paths] : std::exchange(unsettled_, {})) {
    if (guesses_ > 0 || paths.size() < path_count) continue;
    reported_.insert(fault.key);
    walk_.faults.push_back(std::move(fault));
  }
}

void Walker::run(const Block& block, Paths& paths) {
  for (const Step& step : block) {
    if (paths.empty()) return;
    spend(step, std::ssize(paths));
    if (step.kind == Kind::If) {
      branch(step, paths);
    } else if (step.kind == Kind::Loop) {
      loop(step, paths);
    } else if (step.kind == Kind::Pin && trial_ == nullptr) {
      pin(step, paths);
    } else {
      for (Path& path : paths) run(step, path);
      spend(step, 0);
      settle(paths.size());
      if (trial_ != nullptr && llvm::any_of(paths, std::mem_fn(&Path::has_ended)))
        throw Stop{step.op};
      drop_ended(paths);
    }
  }
}

void Walker::run(const Step& step, Path& path) {
  switch (step.kind) {
    case Kind::Assign:
    case Kind::Pin: return assign(step, path);
    case Kind::Allocate: return allocate(step, path);
    case Kind::Require: return require(step, path);
    case Kind::Work: return work(step, path);
    case Kind::SetFlag:
    case Kind::WaitFlag: return issue_flag(step, path);
    case Kind::Trap: path.has_ended = true; return;
    default: return issue({&step}, path);
  }
}

void Walker::assign(const Step& step, Path& path) {
  llvm::SmallVector<std::pair<ExprId, Poly>> values;
  for (const auto [variable, value] : llvm::zip_equal(step.variables, step.values)) {
    if (program_.exprs[variable].last_use == 0) continue;
    values.emplace_back(variable, evaluate_(value, path.bindings));
  }
  if (values.empty()) return;
  drop_dead(path, step.position);
  for (auto& [variable, value] : values) evaluate_.bind(path.bindings, variable, std::move(value));
}

/// Finds the constants that a value can be, each with the facts that make it so.
bool Walker::split(const Poly& value, const Facts& facts,
                   std::vector<std::pair<Poly, Facts>>& cases) {
  if (value.is_constant()) {
    cases.emplace_back(value, facts);
    return cases.size() <= max_cases;
  }
  const AtomId id = value.terms.back().first;
  const Atom& atom = terms_[id];
  const auto take = [&](const Poly& instead, const Facts& claims) {
    if (solver_.refutes(facts, claims)) return true;
    Facts more = facts;
    for (const Poly& claim : claims) solver_.assume(more, claim);
    return split(value + ((instead - Poly::of(id)) * value.terms.back().second), more, cases);
  };
  if (atom.kind == Atom::Kind::Choice) {
    return take(atom.operands[1], {atom.operands[0]}) &&
           take(atom.operands[2], {-atom.operands[0] - 1});
  }
  const auto [low, high] = atom.range;
  if (__int128_t{high} - low >= max_cases) return false;
  return llvm::all_of(llvm::seq_inclusive(low, high), [&](int64_t each) {
    return take(each, {Poly::of(id) - each, each - Poly::of(id)});
  });
}

void Walker::pin(const Step& step, Paths& paths) {
  if (program_.exprs[step.variables[0]].last_use == 0) return;
  Paths more;
  for (Path& path : paths) {
    assign(step, path);
    const Poly value = *path.bindings.find(step.variables[0]);
    std::vector<std::pair<Poly, Facts>> cases;
    if (value.is_constant() || !split(value, path.facts, cases)) continue;
    for (auto& [constant, facts] : cases) {
      Path& each = more.emplace_back(path);
      each.facts = std::move(facts);
      evaluate_.bind(each.bindings, step.variables[0], constant);
    }
    path.has_ended = true;
  }
  drop_ended(paths);
  if (more.empty()) return;
  append(paths, std::move(more));
  merge(step, step.position, paths);
}

Paths Walker::divide(const Step& step, Paths& paths) {
  Paths others;
  for (Path& path : paths) {
    const Poly condition = evaluate_(step.values[0], path.bindings);
    bool may_hold = condition != 0;
    bool may_fail = condition != 1;
    if (effort_.follows_conditions && may_hold && may_fail) {
      may_hold = !solver_.refutes(path.facts, {condition - 1});
      may_fail = !solver_.refutes(path.facts, {-condition});
    }
    const bool is_turn = trial_ != nullptr && may_hold != may_fail &&
                         program_.exprs[step.values[0]].op != Expr::Op::Constant &&
                         (step.kind == Kind::If || trips_.back() == 0);
    if (is_turn) note_turn(path, step, may_hold);
    if (may_fail) {
      if (may_hold) spend(step, (path.ledger.size() / 256) + (std::ssize(path.guards) / 8));
      Path& other = others.emplace_back(may_hold ? Path(path) : std::exchange(path, {}));
      if (effort_.follows_conditions) solver_.assume(other.facts, -condition);
    }
    path.has_ended = !may_hold;
    if (may_hold && effort_.follows_conditions) solver_.assume(path.facts, condition - 1);
  }
  drop_ended(paths);
  return others;
}

void Walker::branch(const Step& step, Paths& paths) {
  Paths others = divide(step, paths);
  const bool is_guess = !paths.empty() && !others.empty();
  const llvm::SaveAndRestore guesses(guesses_, guesses_ + (is_guess ? 1 : 0));
  for (Paths* side : {&paths, &others}) {
    for (Path& path : *side) {
      const Poly& condition = evaluate_(step.values[0], path.bindings);
      path.guards.push_back(side == &paths ? condition - 1 : -condition);
    }
    run(side == &paths ? step.first : step.second, *side);
    for (Path& path : *side) path.guards.pop_back();
  }
  append(paths, std::move(others));
  merge(step, step.end, paths);
}

void Walker::begin_trip(const Step& step, const Poly& trip, Paths& paths, Paths& finished) {
  spend(step, std::ssize(paths));
  for (Path& path : paths) evaluate_.bind(path.bindings, step.variables[0], trip);
  run(step.first, paths);
  Paths leaving = divide(step, paths);
  if (trial_ != nullptr && !leaving.empty() && !paths.empty()) throw Stop{step.op};
  append(finished, std::move(leaving));
  for (Path& path : paths) {
    // A loop with a step below 1 traps.
    const Poly has_step = evaluate_(step.values[1], path.bindings) - 1;
    path.has_ended = terms_.range(has_step).high < 0;
    if (path.has_ended && trial_ != nullptr) throw Stop{step.op};
    if (effort_.follows_conditions) solver_.assume(path.facts, has_step);
    path.guards.push_back(has_step);
    path.guards.push_back(evaluate_(step.values[0], path.bindings) - 1);
  }
  drop_ended(paths);
}

void Walker::run_trip(const Step& step, bool ends_period, Paths& paths) {
  run(step.second, paths);
  for (Path& path : paths) {
    path.guards.resize(path.guards.size() - 2);
    age(step, ends_period, path);
  }
  drop_ended(paths);
}

void Walker::loop(const Step& step, Paths& paths) {
  const bool is_short = step.trips && *step.trips <= effort_.short_loop &&
                        *step.trips * unrolled_ <= max_unrolled_trips;
  const int64_t first_trips = is_short ? *step.trips + 1 : effort_.first_trips;
  const llvm::SaveAndRestore unrolled(unrolled_, unrolled_ * (is_short ? *step.trips : 1));
  Paths finished;
  if (trial_ != nullptr) trips_.push_back(0);
  phases_.push_back(0);
  for (int64_t trip = 0; trip < first_trips && !paths.empty(); ++trip) {
    if (trial_ != nullptr) trips_.back() = trip;
    phases_.back() = trip;
    begin_trip(step, trip, paths, finished);
    run_trip(step, false, paths);
    for (Path& path : paths) generalise(step, nullptr, path);
    merge(step, step.position + 1, paths);
  }
  if (trial_ != nullptr) trips_.pop_back();
  phases_.pop_back();
  if (!paths.empty()) iterate(step, first_trips, paths, finished);
  paths = std::move(finished);
  merge(step, step.end + 1, paths);
}

/// Goes on until no new path comes to the head, with `first_trips + period * periods + phase` as
/// the trip.
///
/// An inner loop is entered again in each pass over the outer one, and to start anew each time
/// takes work that is exponential in the depth. So its heads are kept: what they cover has been
/// followed already, also past the loop's end. That would blur conditions, so a closer look does
/// start anew.
void Walker::iterate(const Step& step, int64_t first_trips, Paths& paths, Paths& finished) {
  int64_t period = program_.exprs[step.variables[0]].period;
  if (period < 1 || period > max_period) period = 1;
  const Poly periods = terms_.trip(step.position);
  for (Path& path : paths) {
    if (effort_.follows_conditions) solver_.assume(path.facts, -periods);
  }
  std::vector<Head>& heads = heads_[{step.position, phases_}];
  heads.resize(period);
  phases_.push_back(0);
  SeenValues seen;
  bool surely_runs = step.trips > first_trips;
  for (int64_t phase = 0; !paths.empty(); phase = (phase + 1) % period) {
    phases_.back() = first_trips + phase;
    for (Path& path : paths) generalise(step, &seen, path);
    Paths impossible;
    begin_trip(step, (periods * period) + first_trips + phase, paths,
               std::exchange(surely_runs, false) ? impossible : finished);
    paths = absorb(step, heads[phase], std::move(paths));
    run_trip(step, phase + 1 == period, paths);
  }
  phases_.pop_back();
  if (phases_.empty()) {
    heads_.clear();
  } else if (effort_.follows_conditions) {
    heads_.erase({step.position, phases_});
  }
}

}  // namespace tw::ascend::checking

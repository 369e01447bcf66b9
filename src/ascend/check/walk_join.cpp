// Where paths meet, and what a path keeps when it goes round a loop.

#include "ascend/check/walker.h"

namespace tw::ascend::checking {
namespace {

constexpr size_t max_paths = 256;
constexpr size_t max_paths_in_trial = 16;
/// So many values of a carried variable that steers get a path each.
constexpr size_t max_states = 16;
constexpr int max_trips_while_queued = 4;
constexpr int joins_before_widening = 2;

bool is_in(const Step& loop, const Atom& atom) {
  return loop.position <= atom.position && atom.position <= loop.end;
}

bool has_same_flags(const Path& lhs, const Path& rhs) {
  return llvm::equal(llvm::make_first_range(lhs.raised), llvm::make_first_range(rhs.raised)) &&
         lhs.queued == rhs.queued;
}

}  // namespace

/// What the loop has computed in this trip will be computed anew. Facts about it are dropped, and
/// accesses now speak of "its value in an earlier trip".
void Walker::age(const Step& loop, bool ends_period, Path& path) {
  const Poly periods = terms_.trip(loop.position);
  Ageing& known = ageing_[{loop.position, ends_period}];
  const auto in_next_trip = [&](AtomId id) -> std::optional<Poly> {
    if (!terms_[id].is_leaf()) return std::nullopt;
    if (Poly::of(id) == periods) return ends_period ? periods - 1 : periods;
    return is_in(loop, terms_[id]) ? Poly::lost() : Poly::of(id);
  };
  for (const Poly& fact : std::exchange(path.facts, {})) {
    solver_.assume(path.facts, terms_.rewrite(fact, loop.position, in_next_trip, known.in_facts));
  }
  if (ends_period && effort_.follows_conditions) solver_.assume(path.facts, periods - 1);

  const auto as_earlier = [&](AtomId id) -> std::optional<Poly> {
    if (!terms_[id].is_leaf()) return std::nullopt;
    Atom atom = terms_[id];
    if (!is_in(loop, atom) || (Poly::of(id) == periods && !ends_period)) return Poly::of(id);
    if (atom.earlier_in == 0 || atom.earlier_in > loop.position) atom.earlier_in = loop.position;
    return terms_.leaf(std::move(atom));
  };
  const auto aged = [&](int32_t id) {
    const auto [older, is_new] = known.accesses.try_emplace(id);
    if (!is_new) return older->second;
    spend(loop, 4);
    Access access = *accesses_[id];
    for (Poly& poly : llvm::concat<Poly>(access.place, access.guards)) {
      poly = terms_.rewrite(poly, loop.position, as_earlier, known.in_accesses);
    }
    return older->second = number(std::move(access));
  };
  spend(loop, path.ledger.size() / 16);
  for (Ledger::Batch& batch : path.ledger.batches()) {
    bool has_changed = false;
    for (Ledger::Entry& entry : batch.entries) {
      if (entry.is_constant) continue;
      const int32_t older = aged(entry.id);
      has_changed |= std::exchange(entry.id, older) != older;
    }
    if (!has_changed) continue;
    llvm::sort(batch.entries);
    batch.entries.erase(llvm::unique(batch.entries), batch.entries.end());
  }
  for (Command& command : path.queued) {
    for (int32_t& id : command.accesses) {
      if (accesses_[id]->is_constant()) continue;
      id = aged(id);
      command.is_aged = true;
    }
  }
  path.trips_while_queued = path.queued.empty() ? 0 : path.trips_while_queued + 1;
  if (trial_ == nullptr && path.trips_while_queued > max_trips_while_queued) {
    report_deadlock(nullptr, path);
  }
}

/// Gives the variables that the loop assigns one of finitely many values. With no `seen`, it only
/// replaces those that speak of the last trip.
void Walker::generalise(const Step& loop, SeenValues* seen, Path& path) {
  drop_dead(path, loop.position);
  // What the body defines, it defines again before any use.
  std::erase_if(path.bindings.values, [&](const auto& each) {
    return program_.exprs[each.first].position >= loop.position;
  });
  std::erase_if(path.contents, [&](const auto& each) {
    const Buffer& buffer = program_.buffers[each.first];
    return !buffer.escapes && buffer.position > loop.position;
  });
  for (const ExprId variable : llvm::drop_begin(loop.variables)) {
    const Poly* value = path.bindings.find(variable);
    if (value == nullptr) continue;
    const Expr& expr = program_.exprs[variable];
    if (llvm::none_of(value->terms, [&](const auto& term) {
          return terms_[term.first].position >= loop.position;
        })) {
      if (seen == nullptr) continue;
      std::set<Poly>& values = (*seen)[variable];
      const size_t limit = expr.period == 0 ? 1 : (value->is_constant() ? max_states : 2);
      if (values.size() < limit) values.insert(*value);
      if (values.contains(*value)) continue;
    }
    // A counter keeps its sign, and its remainder if that steers.
    int64_t period =
        expr.period > 1 && std::cmp_less_equal(expr.period, max_states) ? expr.period : 1;
    if (!terms_.remainder(*value, period).is_constant()) period = 1;
    const int64_t low = terms_.range(*value).low;
    Interval range = range_of_width(period == 1 ? expr.width : 64);
    if (low >= 0 && expr.width > 1) range.low = low >= period ? 1 : 0;
    const Poly unknown = terms_.leaf({.tag = variable, .position = loop.position, .range = range});
    evaluate_.bind(path.bindings, variable, (unknown * period) + terms_.remainder(*value, period));
  }
}

void Walker::drop_dead(Path& path, int position) const {
  std::erase_if(path.bindings.values,
                [&](const auto& each) { return program_.exprs[each.first].last_use < position; });
  const auto is_dead = [&](int64_t owner) {
    return owner != hidden_scratch && program_.buffers[owner].last_use < position;
  };
  std::erase_if(path.contents, [&](const auto& each) { return is_dead(each.first); });
  std::erase_if(path.damage, [&](const Path::Damage& each) { return is_dead(each.victim); });
}

bool Walker::have_same_course(const Path& lhs, const Path& rhs) const {
  return has_same_flags(lhs, rhs) && llvm::all_of(lhs.bindings.values, [&](const auto& each) {
           const auto& [variable, value] = each;
           const Poly* other = rhs.bindings.find(variable);
           return program_.exprs[variable].period == 0 || other == nullptr || value == *other ||
                  (!value.is_constant() && !other->is_constant());
         });
}

/// Apart from their facts, whether any fault that lies ahead of `rhs` lies ahead of `lhs` too.
bool Walker::covers(const Path& lhs, const Path& rhs) {
  const auto is_held = [&](const auto& each) {
    const auto held = lhs.contents.find(each.first);
    return held != lhs.contents.end() && held->second.contains(each.second);
  };
  const auto is_weaker = [](const Poly& own, const Poly& other) {
    return own == 0 || own == other;
  };
  return lhs.bindings.values == rhs.bindings.values &&
         std::ranges::equal(lhs.guards, rhs.guards, is_weaker) &&
         llvm::all_of(rhs.contents, is_held) && std::ranges::includes(lhs.damage, rhs.damage) &&
         lhs.ledger.covers(rhs.ledger);
}

void Walker::join(Path& into, const Path& other, int position, bool widens) {
  Facts facts;
  for (const Poly& fact : into.facts) {
    if (solver_.implies(other.facts, fact)) solver_.assume(facts, fact);
  }
  for (const Poly& fact : other.facts) {
    if (!widens && solver_.implies(into.facts, fact)) solver_.assume(facts, fact);
  }
  into.facts = std::move(facts);
  for (const auto [guard, theirs] : llvm::zip_equal(into.guards, other.guards)) {
    if (guard != theirs) guard = 0;
  }
  for (const auto& [variable, value] : other.bindings.values) {
    const Poly* own = into.bindings.find(variable);
    if (own != nullptr && *own == value) continue;
    const Interval left = terms_.range(value);
    const Interval right = own != nullptr ? terms_.range(*own) : left;
    const Interval both{std::min(left.low, right.low), std::max(left.high, right.high)};
    evaluate_.bind(into.bindings, variable,
                   terms_.leaf({.tag = variable, .position = position, .range = both}));
  }
  into.ledger.join(other.ledger);
  into.ledger.tidy(watchers_);
  for (const auto& [owner, bytes] : other.contents) {
    into.contents[owner] = into.contents[owner].covering(bytes);
  }
  into.damage.insert(other.damage.begin(), other.damage.end());
  into.trips_while_queued = std::max(into.trips_while_queued, other.trips_while_queued);
}

void Walker::merge(const Step& step, int position, Paths& paths) {
  if (paths.size() < 2) return;
  Paths merged;
  for (Path& path : paths) {
    drop_dead(path, position);
    spend(step, 1 + (path.ledger.size() / 64));
    Path* target = nullptr;
    size_t count = 0;
    for (Path& each : merged) {
      if (!have_same_course(each, path)) continue;
      const bool is_full = ++count >= effort_.width;
      if (is_full || (covers(each, path) && covers(path, each))) {
        target = &each;
        break;
      }
    }
    if (target != nullptr) {
      join(*target, path, position, false);
    } else {
      merged.push_back(std::move(path));
    }
  }
  paths = std::move(merged);
  if (paths.size() > (trial_ != nullptr ? max_paths_in_trial : max_paths)) throw Stop{step.op};
}

Paths Walker::absorb(const Step& loop, Head& head, Paths paths) {
  const auto outer_facts = [&](const Path& path) {
    std::set<Poly> facts;
    for (const Poly& fact : path.facts) {
      const auto is_outer = [&](const auto& term) {
        return terms_[term.first].position < loop.position;
      };
      if (llvm::all_of(fact.terms, is_outer)) facts.insert(fact);
    }
    return facts;
  };
  std::set<size_t> changed;
  for (Path& path : paths) {
    spend(loop, 1 + (path.ledger.size() / 64));
    std::optional<size_t> target;
    bool is_known = false;
    size_t count = 0;
    for (const auto [index, each] : llvm::enumerate(head.paths)) {
      if (!has_same_flags(each, path) || each.bindings.values != path.bindings.values) continue;
      is_known = covers(each, path) && llvm::all_of(each.facts, [&](const Poly& fact) {
                   return solver_.implies(path.facts, fact);
                 });
      if (is_known) break;
      ++count;
      if (!target && (count >= effort_.width || outer_facts(each) == outer_facts(path)))
        target = index;
    }
    if (is_known) continue;
    changed.insert(target.value_or(head.paths.size()));
    if (target) {
      join(head.paths[*target], path, loop.position, ++head.joins[*target] > joins_before_widening);
    } else {
      head.paths.push_back(std::move(path));
      head.joins.push_back(0);
    }
  }
  if (head.paths.size() > max_paths) throw Stop{loop.op};
  Paths news;
  for (const size_t index : changed) news.push_back(head.paths[index]);
  return news;
}

}  // namespace tw::ascend::checking

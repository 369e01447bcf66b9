#include "model/checks/global_races.h"

#include "chip/rules.h"

namespace tw::model {
namespace {

bool is_same_pipe(const Actor& lhs, const Actor& rhs) {
  return lhs.shares_core_with(rhs) && lhs.pipe == rhs.pipe;
}

}  // namespace

Actor GlobalRaces::Mark::at(int64_t offset) const {
  const int64_t steps = (offset - start) / width;
  Actor actor = first;
  actor.epoch += steps * epoch_step;
  actor.iteration.trips[0] += static_cast<uint32_t>(steps) * trip_step;
  return actor;
}

bool GlobalRaces::Mark::absorb(const Mark& next) {
  if (next.first.site != first.site || !is_same_pipe(next.first, first) || next.width != width ||
      (next.start - start) % width != 0) {
    return false;
  }
  Mark longer = *this;
  if (next.start == start + width) {
    longer.epoch_step = next.first.epoch - first.epoch;
    longer.trip_step = next.first.iteration.trips[0] - first.iteration.trips[0];
  }
  const Actor expected = longer.at(next.start);
  if (expected.epoch != next.first.epoch || expected.iteration != next.first.iteration)
    return false;
  *this = longer;
  return true;
}

// A core reads by two pipes. Blocks that share cores cannot signal, so a write races with the reads
// of any other block, and three layers hold those of at least two.
GlobalRaces::GlobalRaces(const Topology& topology, bool blocks_share_cores, size_t tensors,
                         FindingLog& findings)
    : max_layers_(blocks_share_cores ? 3 : 2 * topology.cores()),
      reporter_(topology, findings),
      histories_(tensors),
      last_flush_(topology.cores()) {}

void GlobalRaces::check(const Region& region, Use use, const Actor& actor, const Clock& clock) {
  History& history = histories_[region.start.tensor];
  const Visit visit{region.start.name, use, actor, clock};
  region.for_each_run([&](Range range) {
    check_against(history.writes, Use::Write, range, visit);
    if (use != Use::Read) {
      for (const Marks& marks : history.reads) check_against(marks, Use::Read, range, visit);
    }
    if (use != Use::Atomic) {
      for (const Marks& marks : history.atomics) check_against(marks, Use::Atomic, range, visit);
    }
    if (use != Use::Write) {
      share(use == Use::Read ? history.reads : history.atomics, 0, range, visit);
      return;
    }
    place(history.writes, range, actor);
    if (actor.pipe == Pipe::S) check_cache_line(history.cache_lines, range, visit);
  });
}

size_t GlobalRaces::mark_count() const {
  size_t count = 0;
  for (const History& history : histories_) {
    count += history.writes.size() + history.cache_lines.size();
    for (const Marks& marks : history.reads) count += marks.size();
    for (const Marks& marks : history.atomics) count += marks.size();
  }
  return count;
}

std::vector<TensorUse> GlobalRaces::uses() const {
  std::vector<TensorUse> uses;
  for (size_t tensor = 0; tensor < histories_.size(); ++tensor) {
    const auto add = [&](const Marks& marks, Use use) {
      marks.for_each({0, INT64_MAX}, [&](Range bytes, const Mark& /*mark*/) {
        TensorUse* last = uses.empty() ? nullptr : &uses.back();
        if (last && last->tensor == tensor && last->use == use && last->bytes.end == bytes.begin) {
          last->bytes.end = bytes.end;
        } else {
          uses.push_back({tensor, bytes, use});
        }
      });
    };
    // A byte is in a later layer only if it is in the first.
    const History& history = histories_[tensor];
    if (!history.reads.empty()) add(history.reads.front(), Use::Read);
    if (!history.atomics.empty()) add(history.atomics.front(), Use::Atomic);
    add(history.writes, Use::Write);
  }
  return uses;
}

void GlobalRaces::check_against(const Marks& marks, Use use, Range range, const Visit& visit) {
  marks.for_each(range, [&](Range bytes, const Mark& mark) {
    const Actor earlier = mark.at(bytes.end - 1);
    const bool is_in_order = is_same_pipe(earlier, visit.actor) &&
                             (earlier.pipe == Pipe::S || earlier.epoch == visit.actor.epoch);
    if (is_in_order || earlier.precedes(visit.actor, visit.clock)) return;
    have_writes_collided_ |= use == Use::Write && visit.use == Use::Write;
    reporter_.report(
        {{earlier, use, visit.name}, {visit.actor, visit.use, visit.name}, Space::Global, bytes});
  });
}

void GlobalRaces::check_cache_line(Marks& lines, Range range, const Visit& visit) {
  const int64_t begin = range.begin / chip::scalar_cache_line * chip::scalar_cache_line;
  const Range line{begin, begin + chip::scalar_cache_line};
  lines.for_each(line, [&](Range /*bytes*/, const Mark& mark) {
    const Actor earlier = mark.at(begin);
    const bool has_left_its_cache =
        earlier.precedes(visit.actor, visit.clock) && last_flush_[earlier.core] > earlier.epoch;
    if (earlier.shares_core_with(visit.actor) || has_left_its_cache) return;
    reporter_.report({.earlier = {earlier, Use::Write, visit.name},
                      .later = {visit.actor, Use::Write, visit.name},
                      .space = Space::Global,
                      .bytes = line,
                      .is_cache_line = true});
  });
  place(lines, line, visit.actor);
}

void GlobalRaces::share(Layers& layers, size_t layer, Range range, const Visit& visit) {
  if (layer == max_layers_) return;
  if (layer == layers.size()) layers.emplace_back();
  // A mark may give way to this access only if whatever follows this one follows that too.
  std::vector<Range> taken;
  layers[layer].for_each(range, [&](Range bytes, const Mark& mark) {
    const Actor earlier = mark.at(bytes.end - 1);
    if (is_same_pipe(earlier, visit.actor) || earlier.precedes(visit.actor, visit.clock)) return;
    if (!taken.empty() && taken.back().end == bytes.begin) {
      taken.back().end = bytes.end;
    } else {
      taken.push_back(bytes);
    }
  });
  for (const Range bytes : taken) {
    if (range.begin < bytes.begin) place(layers[layer], {range.begin, bytes.begin}, visit.actor);
    share(layers, layer + 1, bytes, visit);
    range.begin = bytes.end;
  }
  if (range.size() > 0) place(layers[layer], range, visit.actor);
}

void GlobalRaces::place(Marks& marks, Range range, const Actor& actor) {
  const Mark mark{actor, range.begin, range.size()};
  marks.assign(range, mark, [&](Mark& before) { return before.absorb(mark); });
}

}  // namespace tw::model

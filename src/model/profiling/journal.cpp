#include "model/profiling/journal.h"

#include "chip/cube_costs.h"
#include "model/timing/memory_channels.h"
#include "model/units/vector_lanes.h"

namespace tw::model {
namespace {

/// Past this many, a tile's new pieces are joined even across a gap.
constexpr size_t max_separate_touches = 12;

int64_t lanes_of(const Sweep& sweep, ElementType type) {
  const vector_unit::Walk walk(sweep, lanes_per_repeat(type));
  if (!walk.has_gaps()) return walk.enabled_lanes();
  int64_t enabled = 0;
  for (int64_t lane = 0; lane < walk.lanes(); ++lane) enabled += walk.is_enabled(lane) ? 1 : 0;
  return enabled * walk.repeats() * sweep.calls;
}

/// Moves, conversions and sorting are no arithmetic.
template <class Op>
void count_operations(const Op& op, Journal::Operations& operations) {
  if constexpr (std::is_same_v<Op, Mmad>) {
    operations[{Pipe::M, op.type}] += 2 * op.m * op.n * op.k;
  } else if constexpr (std::is_same_v<Op, VectorOp>) {
    if (op.function != Function::Move)
      operations[{Pipe::V, op.type}] += lanes_of(op.sweep, op.type);
  } else if constexpr (std::is_same_v<Op, VectorCompare> || std::is_same_v<Op, VectorSelect> ||
                       std::is_same_v<Op, VectorReduce>) {
    operations[{Pipe::V, op.type}] += lanes_of(op.sweep, op.type);
  } else if constexpr (std::is_same_v<Op, RowReduce>) {
    operations[{Pipe::V, op.type}] += op.rows * op.lanes;
  }
}

/// The buffer at the other end of a transfer.
Space buffer_of(const std::vector<Access>& accesses) {
  const Space space = accesses.empty() ? Space::Ub : accesses.front().region.start.space;
  return space >= Space::Private ? Space::Ub : space;
}

}  // namespace

void Journal::add_touch(const Region& region, bool writes, bool is_own) {
  std::vector<Touch>& touches = entries_.back().touches;
  const Address& start = region.start;
  Touch added{.space = start.space, .writes = writes, .name = start.name, .bytes = region.hull()};
  if (!is_own) added.neighbour = start.space == Space::Ub ? 1 + start.tensor : 0;
  const auto is_same_tile = [&](const Touch& touch) {
    return touch.neighbour == added.neighbour && touch.space == added.space &&
           touch.name == added.name;
  };
  // An operation that reads back its own scratch does not use the value that was there before.
  const auto has_written_it = [&](const Touch& touch) {
    return is_same_tile(touch) && touch.writes && touch.bytes.contains(added.bytes);
  };
  if (std::ranges::any_of(touches, has_written_it)) return;
  for (Touch& touch : touches) {
    if (!is_same_tile(touch) || touch.writes != writes) continue;
    // Two operands that have no name may be different tiles.
    if (added.name != nullptr || touch.bytes.overlaps(added.bytes) ||
        touches.size() >= max_separate_touches) {
      touch.bytes = touch.bytes.covering(added.bytes);
      return;
    }
  }
  touches.push_back(added);
}

void Journal::count(const Site& site, const Instruction& instruction, const Footprint& footprint) {
  std::visit([&](const auto& op) { count_operations(op, operations_); }, instruction);

  const auto add_transfers = [&](const std::vector<Access>& accesses, Space from, Space to) {
    for (const Access& access : accesses) {
      if (access.region.start.space != Space::Global) continue;
      const Region region = access.region.simplified();
      Profile::Transfers& sum = transfers_[{&site, from, to}];
      ++sum.count;
      sum.bytes += region.bytes();
      sum.runs += region.inner.count * region.outer.count;
      sum.carried_bytes += carried_bytes(region);
    }
  };
  add_transfers(footprint.reads, Space::Global, buffer_of(footprint.writes));
  add_transfers(footprint.writes, buffer_of(footprint.reads), Space::Global);
}

Journal::Entry Journal::take_entry() {
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  return entry;
}

double peak_operations(Pipe pipe, ElementType type, const chip::Chip& chip, BlockShape shape) {
  if (pipe == Pipe::V) {
    const int units = shape.kind == CoreKind::Whole ? chip.cube_cores : chip.vector_cores;
    return static_cast<double>(units * lanes_per_repeat(type));
  }
  const chip::CubeCosts costs = chip::cube_costs(chip);
  const int64_t of_a_step = 2 * fractal_lines * fractal_lines * lanes_per_block(type);
  return static_cast<double>(chip.cube_cores * of_a_step) /
         (type == ElementType::F32 ? costs.mmad_f32_step : costs.mmad_step);
}

}  // namespace tw::model

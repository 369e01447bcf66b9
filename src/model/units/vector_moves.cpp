// Instructions that move lanes to other places. Undefined bits move just as the data does.

#include <optional>

#include "model/units/vector_math.h"
#include "support/text.h"

namespace tw::model {
namespace {

using namespace vector_unit;
using chip::block_bytes;
using Engine = Rearrange::Engine;
namespace costs = chip::vector_costs;

constexpr int64_t blocks_per_repeat = repeat_bytes / block_bytes;

void move(const VectorBroadcast& op, const Plane& plane) {
  const int64_t size = size_of(op.type);
  for (int64_t first = 0; first < op.count; first += blocks_per_repeat) {
    const int64_t count = std::min(blocks_per_repeat, op.count - first);
    Register lanes;
    std::memcpy(lanes.data(), plane.at(op.from + (first * size)), count * size);
    std::byte* to = plane.at(Step{0, first / blocks_per_repeat}.in(op.to));
    for (int64_t i = 0; i < count; ++i) {
      fill_lanes(to + (i * op.to.block_pitch), lanes_per_block(op.type), size,
                 read_lane(&lanes[i * size], size));
    }
  }
}

template <class T>
void move_as(const Rearrange& op, const Plane& plane) {
  const int64_t lanes = op.lanes;
  const int64_t to_pitch = op.to.lane_pitch;
  const int64_t from_pitch = op.from.lane_pitch;
  for (int64_t row = 0; row < op.rows; ++row) {
    std::byte* to = plane.at(op.to.at(row, 0));
    const std::byte* from = plane.at(op.from.at(row, 0));
    if (from_pitch == 0 && to_pitch == sizeof(T)) {
      fill_lanes(to, lanes, sizeof(T), read_as<T>(from));
      continue;
    }
    for (int64_t lane = 0; lane < lanes; ++lane) {
      write_as(to + (lane * to_pitch), read_as<T>(from + (lane * from_pitch)));
    }
  }
}

void move(const Rearrange& op, const Plane& plane) {
  switch (op.lane_bytes) {
    case 1: return move_as<uint8_t>(op, plane);
    case 2: return move_as<uint16_t>(op, plane);
    case 4: return move_as<uint32_t>(op, plane);
    default: return move_as<uint64_t>(op, plane);
  }
}

int64_t index_at(const IndexedMove& op, const Plane& plane, int64_t row, int64_t unit) {
  const std::byte* lane = plane.at(op.indices.at(row, unit));
  return integer_of(read_lane(lane, size_of(op.index_type)), op.index_type);
}

std::optional<Address> entry_of(const IndexedMove& op, int64_t index) {
  if (index < 0 || (index * op.index_scale) + op.unit_bytes > op.table_bytes) return std::nullopt;
  return op.table + (index * op.index_scale);
}

void move_unit(const IndexedMove& op, const Plane& plane, Address unit, Address entry) {
  if (op.scatters) std::swap(unit, entry);
  if (op.unit_bytes <= 8) {
    write_lane(plane.at(unit), op.unit_bytes, read_lane(plane.at(entry), op.unit_bytes));
  } else {
    std::memmove(plane.at(unit), plane.at(entry), op.unit_bytes);
  }
}

const char* name(const Address& tile) { return tile.name != nullptr ? tile.name : "its tile"; }

std::string describe_stray(const IndexedMove& op, int64_t index, int64_t row, int64_t unit) {
  return cat("the index at [", row, ", ", unit, "] of ", name(op.indices.address), " is ", index,
             ", but ", name(op.table), " has only ",
             count_text(op.table_bytes / op.index_scale, op.index_scale == 1 ? "byte" : "lane"));
}

/// Gives the first part that has fewer lanes than its count asks for, if there is one.
const CountedConcat::Part* concatenate(const CountedConcat& op, const Memory& memory,
                                       const Plane& plane) {
  const int64_t size = size_of(op.count_type);
  const CountedConcat::Part* short_part = nullptr;
  for (int64_t row = 0; row < op.rows; ++row) {
    int64_t filled = 0;
    for (const CountedConcat::Part& part : op.parts) {
      const uint64_t count = read_lane(memory.data.at(part.counts.at(row, 0)), size) / size;
      const auto lanes = static_cast<int64_t>(std::min<uint64_t>(count, op.width - filled));
      if (lanes > part.width && short_part == nullptr) short_part = &part;
      std::memmove(plane.at(op.to.at(row, filled)), plane.at(part.lanes.at(row, 0)),
                   std::min(lanes, part.width) * op.lane_bytes);
      filled += lanes;
    }
  }
  return short_part;
}

}  // namespace

void describe(const VectorBroadcast& op, Footprint& footprint) {
  footprint.read({op.from, op.count * size_of(op.type)}, block_bytes);
  const Sweep sweep = Sweep::count(op.count * lanes_per_block(op.type));
  Walk(sweep, lanes_per_repeat(op.type)).cover(footprint.writes, op.to, size_of(op.type));
}

void execute(const VectorBroadcast& op, Memory& memory) { move(op, memory.data); }
void follow_undefined(const VectorBroadcast& op, Memory& memory) { move(op, memory.undefined); }

Cost cost_of(const VectorBroadcast& op, const chip::Chip& chip) {
  return cost_of_repeats(costs::broadcast, units_for(op.count, blocks_per_repeat));
}

void describe(const Rearrange& op, Footprint& footprint) {
  const bool reads_blocks = op.engine == Engine::Transposer;
  const bool writes_blocks = op.engine != Engine::Unaligned && op.engine != Engine::ScalarLoop;
  footprint.read(op.from.region(op.rows, op.lanes, op.lane_bytes).simplified(),
                 reads_blocks ? block_bytes : op.lane_bytes);
  footprint.write(op.to.region(op.rows, op.lanes, op.lane_bytes).simplified(),
                  writes_blocks ? block_bytes : op.lane_bytes);
}

void execute(const Rearrange& op, Memory& memory) { move(op, memory.data); }
void follow_undefined(const Rearrange& op, Memory& memory) { move(op, memory.undefined); }

Cost cost_of(const Rearrange& op, const chip::Chip& chip) {
  const auto repeats = [&](int64_t pitch) {
    return op.rows * units_for(op.lanes * pitch, repeat_bytes);
  };
  switch (op.engine) {
    case Engine::Transposer: {
      // Bytes take two passes, as only half of each block moves in one.
      const int64_t passes = op.lane_bytes == 1 ? 2 : 1;
      return cost_of_repeats(costs::transpose, passes * units_for(op.lanes, 16) *
                                                   units_for(op.rows * op.lane_bytes, block_bytes));
    }
    case Engine::Compactor: return cost_of_repeats(costs::compact, repeats(op.from.lane_pitch));
    case Engine::RowFill: {
      Cost cost = cost_of_repeats(costs::move, repeats(op.lane_bytes));
      cost.head += costs::set_mask;
      cost.busy += costs::scalar_round_trip * static_cast<double>(op.rows);
      return cost;
    }
    case Engine::Unaligned: return cost_of_repeats(costs::move, repeats(op.lane_bytes));
    case Engine::ScalarLoop: break;
  }
  return cost_of_scalar_loop(op.rows * op.lanes);
}

void describe(const IndexedMove& op, Footprint& footprint) {
  const Region data = op.data.region(op.rows, op.units, op.unit_bytes).simplified();
  const Region table{op.table, op.table_bytes};
  footprint.read(op.indices.region(op.rows, op.units, size_of(op.index_type)).simplified(),
                 block_bytes);
  const int64_t entry = op.index_scale == 1 ? std::min(op.unit_bytes, block_bytes) : block_bytes;
  footprint.read(op.scatters ? data : table, op.scatters ? block_bytes : entry);
  footprint.write(op.scatters ? table : data, op.scatters ? entry : block_bytes);
  // What a scatter misses stays as it was, and may be undefined.
  if (op.scatters) footprint.read(table, entry);
}

void execute(const IndexedMove& op, Memory& memory) {
  for (int64_t row = 0; row < op.rows; ++row) {
    for (int64_t unit = 0; unit < op.units; ++unit) {
      const int64_t index = index_at(op, memory.data, row, unit);
      if (const auto entry = entry_of(op, index)) {
        move_unit(op, memory.data, op.data.at(row, unit), *entry);
      } else if (memory.stray_access.empty()) {
        memory.stray_access = describe_stray(op, index, row, unit);
      }
    }
  }
}

void follow_undefined(const IndexedMove& op, Memory& memory) {
  bool hits_anywhere = false;
  for (int64_t row = 0; row < op.rows; ++row) {
    for (int64_t unit = 0; unit < op.units; ++unit) {
      const int64_t index = index_at(op, memory.data, row, unit);
      const int64_t undefined_bits = index_at(op, memory.undefined, row, unit);
      const auto entry = entry_of(op, index);
      if (undefined_bits == 0) {
        if (entry) move_unit(op, memory.undefined, op.data.at(row, unit), *entry);
        continue;
      }
      // Undefined bits may hold anything, so they alone must not put the index out of bounds.
      if (!entry) {
        write_lane(memory.data.at(op.indices.at(row, unit)), size_of(op.index_type),
                   index & ~undefined_bits);
      }
      if (op.scatters) {
        hits_anywhere = true;
      } else {
        std::memset(memory.undefined.at(op.data.at(row, unit)), 0xff, op.unit_bytes);
      }
    }
  }
  if (hits_anywhere) std::memset(memory.undefined.at(op.table), 0xff, op.table_bytes);
}

Cost cost_of(const IndexedMove& op, const chip::Chip& chip) {
  if (op.scatters) return cost_of_scalar_loop(op.rows * op.units);
  Cost cost =
      cost_of_repeats(costs::gather, op.rows * units_for(op.units * op.unit_bytes, repeat_bytes));
  if (op.index_scale > 1) cost.busy += costs::gather_row * static_cast<double>(op.rows);
  return cost;
}

void describe(const CountedConcat& op, Footprint& footprint) {
  const int64_t size = size_of(op.count_type);
  for (const auto& [lanes, width, counts] : op.parts) {
    footprint.read(lanes.region(op.rows, width, op.lane_bytes).simplified(), block_bytes);
    footprint.read(counts.region(op.rows, 1, size).simplified(), size);
  }
  const Region rows = op.to.region(op.rows, op.width, op.lane_bytes).simplified();
  footprint.read(rows, block_bytes);
  footprint.write(rows, block_bytes);
}

void execute(const CountedConcat& op, Memory& memory) {
  if (const auto* part = concatenate(op, memory, memory.data)) {
    memory.stray_access = cat("a count in ", name(part->counts.address), " asks for more than the ",
                              part->width, " lanes in a row of ", name(part->lanes.address));
  }
}

void follow_undefined(const CountedConcat& op, Memory& memory) {
  concatenate(op, memory, memory.undefined);
  for (int64_t row = 0; row < op.rows; ++row) {
    for (const CountedConcat::Part& part : op.parts) {
      if (read_lane(memory.undefined.at(part.counts.at(row, 0)), size_of(op.count_type)) != 0) {
        fill_lanes(memory.undefined.at(op.to.at(row, 0)), op.width, op.lane_bytes, all_bits);
      }
    }
  }
}

Cost cost_of(const CountedConcat& op, const chip::Chip& chip) {
  Cost cost = cost_of_repeats(costs::move,
                              op.rows * (1 + units_for(op.width * op.lane_bytes, repeat_bytes)));
  cost.busy += costs::scalar_round_trip * static_cast<double>(op.rows);
  return cost;
}

void describe(const Sequence& op, Footprint& footprint) {
  footprint.write({op.to, op.count * size_of(op.type)}, size_of(op.type));
  footprint.undefined_scalar = op.start.undefined;
}

void execute(const Sequence& op, Memory& memory) {
  const int64_t size = size_of(op.type);
  for (int64_t i = 0; i < op.count; ++i) {
    write_lane(memory.data.at(op.to + (i * size)), size, op.start.bits + (i * op.step));
  }
}

void follow_undefined(const Sequence& op, Memory& memory) {
  fill_lanes(memory.undefined.at(op.to), op.count, size_of(op.type),
             op.start.undefined ? all_bits : 0);
}

Cost cost_of(const Sequence& op, const chip::Chip& chip) {
  return {op.is_fused ? 0 : costs::scalar_lane * static_cast<double>(op.count)};
}

}  // namespace tw::model

// Instructions that pack lanes closer, or turn blocks over. Undefined bits move as the data does.

#include "model/units/nibbles.h"
#include "model/units/vector_lanes.h"

namespace tw::model {
namespace {

using namespace vector_unit;
using chip::block_bytes;
namespace costs = chip::vector_costs;

constexpr int64_t nibble_lanes = 128;

void move(const PackNibbles& op, const Plane& plane) {
  const Walk walk(op.sweep, nibble_lanes);
  Register lanes{};
  walk.for_each_step([&](Step step) {
    std::byte* nibbles = plane.at(step.in(op.nibbles));
    if (!op.unpacks) walk.load(lanes, plane, op.bytes, 1, step);
    for (int64_t lane = 0; lane < step.lanes; ++lane) {
      if (op.unpacks) {
        lanes[lane] = static_cast<std::byte>(nibble_at(nibbles, lane));
      } else if (walk.is_enabled(lane)) {
        set_nibble(nibbles, lane, std::to_integer<int>(lanes[lane]));
      }
    }
    if (op.unpacks) walk.store(plane, op.bytes, lanes, 1, step);
  });
}

/// An undefined bit leaves the place of every later lane unknown.
void move(const VectorCompact& op, const Memory& memory, bool moves_data) {
  const Plane& plane = moves_data ? memory.data : memory.undefined;
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const int64_t size = size_of(op.type);
  const auto* bits = std::get_if<Strided>(&op.bits);
  Register lanes{};
  int64_t kept = 0;
  bool is_lost = false;
  walk.for_each_step([&](Step step) {
    walk.load(lanes, plane, op.from, size, step);
    const auto bit_in = [&](const Plane& of, int64_t lane) {
      const uint64_t byte = bits != nullptr ? read_lane(of.at(step.in(*bits)) + (lane / 8), 1)
                                            : std::get<Immediate>(op.bits).bits;
      return ((byte >> (lane % 8)) & 1) != 0;
    };
    for (int64_t lane = 0; lane < step.lanes && kept < op.kept; ++lane) {
      is_lost = is_lost || (!moves_data && bits != nullptr && bit_in(memory.undefined, lane));
      if (!bit_in(memory.data, lane)) continue;
      write_lane(plane.at(op.to) + (kept++ * size), size,
                 is_lost ? all_bits : read_lane(&lanes[lane * size], size));
    }
  });
}

int64_t used_bytes(const TransposeBlocks& op) {
  return op.lane_bytes == 1 ? block_bytes / 2 : block_bytes;
}

Address block_of(const TransposeBlocks& op, const TransposeBlocks::Side& side, int64_t index) {
  return side.base +
         (side.offsets[index] + (side.is_upper_half ? block_bytes - used_bytes(op) : 0));
}

void move(const TransposeBlocks& op, const Plane& plane) {
  const int64_t bytes = used_bytes(op);
  const int64_t blocks = std::ssize(op.from.offsets);
  std::array<std::byte, 2 * repeat_bytes> lines{};
  for (int64_t repeat = 0; repeat < op.repeats; ++repeat) {
    for (int64_t i = 0; i < blocks; ++i) {
      const std::byte* from = plane.at(block_of(op, op.from, i) + (repeat * op.from.repeat_pitch));
      for (int64_t at = 0; at < bytes; at += op.lane_bytes) {
        std::memcpy(&lines[(at * blocks) + (i * op.lane_bytes)], from + at, op.lane_bytes);
      }
    }
    for (int64_t i = 0; i < blocks; ++i) {
      std::memcpy(plane.at(block_of(op, op.to, i) + (repeat * op.to.repeat_pitch)),
                  &lines[i * bytes], bytes);
    }
  }
}

}  // namespace

void describe(const PackNibbles& op, Footprint& footprint) {
  const Walk walk(op.sweep, nibble_lanes);
  walk.cover_packed(op.unpacks ? footprint.reads : footprint.writes, op.nibbles, 2, 1, block_bytes);
  walk.cover(op.unpacks ? footprint.writes : footprint.reads, op.bytes, 1);
}

void execute(const PackNibbles& op, Memory& memory) { move(op, memory.data); }
void follow_undefined(const PackNibbles& op, Memory& memory) { move(op, memory.undefined); }
Cost cost_of(const PackNibbles& op, const chip::Chip& chip) { return {}; }

void describe(const VectorCompact& op, Footprint& footprint) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  walk.cover(footprint.reads, op.from, size_of(op.type));
  if (const auto* bits = std::get_if<Strided>(&op.bits)) {
    walk.cover_packed(footprint.reads, *bits, 8, 1, block_bytes);
  }
  footprint.write({op.to, op.kept * size_of(op.type)}, block_bytes);
}

void execute(const VectorCompact& op, Memory& memory) { move(op, memory, true); }
void follow_undefined(const VectorCompact& op, Memory& memory) { move(op, memory, false); }

Cost cost_of(const VectorCompact& op, const chip::Chip& chip) {
  return Walk(op.sweep, lanes_per_repeat(op.type)).cost(costs::compact);
}

void describe(const TransposeBlocks& op, Footprint& footprint) {
  const int64_t bytes = used_bytes(op);
  for (int64_t i = 0; i < std::ssize(op.from.offsets); ++i) {
    footprint.read({block_of(op, op.from, i), bytes, {op.repeats, op.from.repeat_pitch}}, bytes);
    footprint.write({block_of(op, op.to, i), bytes, {op.repeats, op.to.repeat_pitch}}, bytes);
  }
}

void execute(const TransposeBlocks& op, Memory& memory) { move(op, memory.data); }
void follow_undefined(const TransposeBlocks& op, Memory& memory) { move(op, memory.undefined); }

Cost cost_of(const TransposeBlocks& op, const chip::Chip& chip) {
  return cost_of_repeats(costs::transpose, op.repeats);
}

}  // namespace tw::model

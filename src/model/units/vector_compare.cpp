// Comparisons into packed bits, and selection by them. Both follow undefined lanes bit by bit.

#include "model/units/vector_math.h"

namespace tw::model {
namespace {

using namespace vector_unit;

/// Bit 0 says whether it holds when a < b, bit 1 when a = b, bit 2 when a > b and bit 3 for a NaN.
/// In the order of `Comparison`.
constexpr uint8_t truth_tables[] = {0b0010, 0b1101, 0b0001, 0b0011, 0b0100, 0b0110};

template <class Predicate>
void write_bits(std::byte* bits, const Walk& walk, int64_t lanes, Predicate is_set) {
  for (int64_t first = 0; first < lanes; first += 8) {
    unsigned byte = 0;
    for (int64_t lane = first; lane < std::min(first + 8, lanes); ++lane) {
      byte |= static_cast<unsigned>(walk.is_enabled(lane) && is_set(lane)) << (lane - first);
    }
    bits[first / 8] = static_cast<std::byte>(byte);
  }
}

bool bit_at(const std::byte* bits, int64_t lane) {
  return ((std::to_integer<unsigned>(bits[lane / 8]) >> (lane % 8)) & 1) != 0;
}

template <class Wide>
void compare_as(const VectorCompare& op, Memory& memory) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const unsigned truth = truth_tables[static_cast<size_t>(op.comparison)];
  Register lanes{};
  Wide a;
  Wide b;
  walk.for_each_step([&](Step step) {
    walk.load_data(lanes, memory, op.a, size_of(op.type), step);
    widen(a, lanes, op.type, step.lanes);
    walk.load_data(lanes, memory, op.b, size_of(op.type), step);
    widen(b, lanes, op.type, step.lanes);
    write_bits(memory.data.at(step.in(op.bits)), walk, step.lanes, [&](int64_t lane) {
      const unsigned order =
          (a[lane] < b[lane] ? 1 : 0) | (a[lane] == b[lane] ? 2 : 0) | (a[lane] > b[lane] ? 4 : 0);
      return (truth & (order == 0 ? 8 : order)) != 0;
    });
  });
}

/// Replaces the lanes of `b` whose bit is set.
void blend(Register& b, const Register& a, const std::byte* bits, int64_t size, int64_t lanes) {
  for (int64_t lane = 0; lane < lanes; ++lane) {
    const Register& chosen = bit_at(bits, lane) ? a : b;
    write_lane(&b[lane * size], size, read_lane(&chosen[lane * size], size));
  }
}

/// An undefined bit leaves its lane undefined.
void select(const VectorSelect& op, const Memory& memory, bool moves_data) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const int64_t size = size_of(op.type);
  const auto load = moves_data ? &Walk::load_data : &Walk::load_undefined;
  Register a{};
  Register b{};
  walk.for_each_step([&](Step step) {
    (walk.*load)(a, memory, op.a, size, step);
    (walk.*load)(b, memory, op.b, size, step);
    blend(b, a, memory.data.at(step.in(op.bits)), size, step.lanes);
    for (int64_t lane = 0; !moves_data && lane < step.lanes; ++lane) {
      if (bit_at(memory.undefined.at(step.in(op.bits)), lane))
        write_lane(&b[lane * size], size, all_bits);
    }
    walk.store(moves_data ? memory.data : memory.undefined, op.to, b, size, step);
  });
}

}  // namespace

void describe(const VectorCompare& op, Footprint& footprint) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  walk.cover(footprint, op.a, size_of(op.type));
  walk.cover(footprint, op.b, size_of(op.type));
  walk.cover_packed(footprint.writes, op.bits, 8, 1, chip::block_bytes);
}

void execute(const VectorCompare& op, Memory& memory) {
  (is_float(op.type) ? compare_as<WideFloats> : compare_as<WideIntegers>)(op, memory);
}

void follow_undefined(const VectorCompare& op, Memory& memory) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const int64_t size = size_of(op.type);
  Register a{};
  Register b{};
  walk.for_each_step([&](Step step) {
    walk.load_undefined(a, memory, op.a, size, step);
    walk.load_undefined(b, memory, op.b, size, step);
    write_bits(memory.undefined.at(step.in(op.bits)), walk, step.lanes, [&](int64_t lane) {
      return (read_lane(&a[lane * size], size) | read_lane(&b[lane * size], size)) != 0;
    });
  });
}

Cost cost_of(const VectorCompare& op, const chip::Chip& chip) {
  return Walk(op.sweep, lanes_per_repeat(op.type)).cost(chip::vector_costs::compare);
}

void describe(const VectorSelect& op, Footprint& footprint) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  walk.cover_packed(footprint.reads, op.bits, 8, 1, chip::block_bytes);
  walk.cover(footprint, op.a, size_of(op.type));
  walk.cover(footprint, op.b, size_of(op.type));
  walk.cover(footprint.writes, op.to, size_of(op.type));
}

void execute(const VectorSelect& op, Memory& memory) { select(op, memory, /*moves_data=*/true); }

void follow_undefined(const VectorSelect& op, Memory& memory) {
  select(op, memory, /*moves_data=*/false);
}

Cost cost_of(const VectorSelect& op, const chip::Chip& chip) {
  return Walk(op.sweep, lanes_per_repeat(op.type)).cost(chip::vector_costs::select);
}

}  // namespace tw::model

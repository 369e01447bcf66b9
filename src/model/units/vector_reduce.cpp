// Reductions of blocks, of repeats and of whole rows. A result is undefined if any lane of it is.

#include <cmath>
#include <limits>

#include "model/units/vector_math.h"

namespace tw::model {
namespace {

using namespace vector_unit;
using Result = VectorReduce::Result;
namespace costs = chip::vector_costs;

constexpr float infinity = std::numeric_limits<float>::infinity();
/// In the order of `Reduction`.
constexpr float identities[] = {-0.0F, 1, -infinity, infinity};

/// Whether `value` replaces the best so far. The first NaN beats all.
template <class T>
bool beats(Reduction reduction, T value, T best) {
  if (std::isnan(best)) return false;
  return std::isnan(value) || (reduction == Reduction::Max ? value > best : value < best);
}

/// How many lanes go into one group of results, and how many results that is.
int64_t group_lanes(const VectorReduce& op) {
  if (op.result == Result::OfEachPair) return 2;
  return op.result == Result::OfEachBlock ? lanes_per_block(op.type) : lanes_per_repeat(op.type);
}

int64_t group_results(const VectorReduce& op) {
  return op.result == Result::ValueAndIndex || op.result == Result::IndexAndValue ? 2 : 1;
}

/// Reduces a power of two of lanes, as a tree of neighbours.
float reduce_tree(Reduction reduction, float* lanes, int64_t count) {
  for (; count > 1; count /= 2) {
    for (int64_t i = 0; i < count / 2; ++i) {
      lanes[i] = combine(reduction, lanes[2 * i], lanes[(2 * i) + 1]);
    }
  }
  return lanes[0];
}

/// Writes one group's results, and returns where the next group's go.
std::byte* write_results(const VectorReduce& op, std::byte* to, uint64_t value, int64_t index) {
  const int64_t size = size_of(op.type);
  std::array<uint64_t, 2> results = {value, static_cast<uint64_t>(index)};
  if (op.result == Result::Index || op.result == Result::IndexAndValue) {
    std::swap(results[0], results[1]);
  }
  for (int64_t i = 0; i < group_results(op); ++i, to += size) write_lane(to, size, results[i]);
  return to;
}

/// Only the 950 has these, and only of whole repeats.
void reduce_integers(const VectorReduce& op, Memory& memory, const Walk& walk, Step step) {
  const int64_t size = size_of(op.type);
  Register lanes;
  walk.load(lanes, memory.data, op.from, size, step);
  int64_t result = 0;
  int64_t index = -1;
  for (int64_t lane = 0; lane < step.lanes; ++lane) {
    if (!walk.is_enabled(lane)) continue;
    const int64_t value = integer_of(read_lane(&lanes[lane * size], size), op.type);
    result = index < 0 ? value : combine_integers(op.reduction, result, value);
    if (index < 0 || result != integer_of(read_lane(&lanes[index * size], size), op.type))
      index = lane;
  }
  if (step.lanes > 0) write_results(op, memory.data.at(step.in(op.to)), result, index);
}

void reduce_step(const VectorReduce& op, Memory& memory, const Walk& walk, Step step) {
  const int64_t size = size_of(op.type);
  const int64_t width = lanes_per_repeat(op.type);
  Register lanes;
  fill_lanes(lanes.data(), width, size,
             bits_of(identities[static_cast<size_t>(op.reduction)], op.type));
  walk.load(lanes, memory.data, op.from, size, step);
  WideFloats values;
  widen(values, lanes, op.type, width);

  int64_t index = -1;
  if (op.result > Result::Value) {
    for (int64_t lane = 0; lane < step.lanes; ++lane) {
      if (!walk.is_enabled(lane)) continue;
      if (index < 0 || beats(op.reduction, values[lane], values[index])) index = lane;
    }
  }

  // The tree's first three levels leave one value of every eight, in place.
  auto* bytes = reinterpret_cast<std::byte*>(values.data());
  const int64_t reduced = op.result == Result::OfEachPair ? 1 : 8;
  if (reduced > 1) {
    reduce_blocks(op.reduction, {.to = {.start = bytes, .repeat_pitch = chip::block_bytes},
                                 .a = {.start = bytes, .repeat_pitch = repeat_bytes},
                                 .repeats = width / 64});
  }
  const int64_t partials = group_lanes(op) / reduced;
  std::byte* to = memory.data.at(step.in(op.to));
  for (int64_t group = 0; group < units_for(step.lanes, group_lanes(op)); ++group) {
    const float value = reduce_tree(op.reduction, &values[group * partials], partials);
    to = write_results(op, to, bits_of(value, op.type), index);
  }
}

/// The value or the index of one row.
template <class T>
std::pair<T, int64_t> reduce_row(const RowReduce& op, const std::byte* row,
                                 T (*decode)(uint64_t, ElementType),
                                 T (*combine)(Reduction, T, T)) {
  const int64_t size = size_of(op.type);
  T result = decode(read_lane(row, size), op.type);
  int64_t index = 0;
  for (int64_t lane = 1; lane < op.lanes; ++lane) {
    const T value = decode(read_lane(row + (lane * op.from.lane_pitch), size), op.type);
    if (beats(op.reduction, value, result)) index = lane;
    result = combine(op.reduction, result, value);
  }
  return {result, index};
}

int64_t result_bytes(const RowReduce& op) { return op.gives_index ? 4 : size_of(op.type); }

}  // namespace

int64_t vector_unit::combine_integers(Reduction reduction, int64_t a, int64_t b) {
  if (reduction == Reduction::Sum) return static_cast<uint64_t>(a) + b;
  if (reduction == Reduction::Product) return static_cast<uint64_t>(a) * b;
  return beats(reduction, b, a) ? b : a;
}

void describe(const VectorReduce& op, Footprint& footprint) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const int64_t size = size_of(op.type);
  walk.cover(footprint.reads, op.from, size);
  walk.cover_packed(footprint.writes, op.to, group_lanes(op), group_results(op) * size, size);
}

void execute(const VectorReduce& op, Memory& memory) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const bool is_full =
      !walk.has_gaps() && walk.lanes() == lanes_per_repeat(op.type) && walk.rest() == 0;
  if (op.type != ElementType::F32 || !is_full ||
      (op.result != Result::OfEachBlock && op.result != Result::Value)) {
    const auto reduce = is_float(op.type) ? reduce_step : reduce_integers;
    walk.for_each_step([&](Step step) { reduce(op, memory, walk, step); });
    return;
  }
  for (int64_t call = 0; call < op.sweep.calls; ++call) {
    const Step first{call};
    (op.result == Result::Value ? reduce_repeats : reduce_blocks)(
        op.reduction,
        {.to = {memory.data.at(first.in(op.to)), 0, op.to.repeat_pitch},
         .a = {memory.data.at(first.in(op.from)), op.from.block_pitch, op.from.repeat_pitch},
         .repeats = walk.repeats()});
  }
}

void follow_undefined(const VectorReduce& op, Memory& memory) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const int64_t size = size_of(op.type);
  const int64_t group_bytes = group_lanes(op) * size;
  const int64_t result_bytes = group_results(op) * size;
  walk.for_each_step([&](Step step) {
    Register lanes{};
    walk.load(lanes, memory.undefined, op.from, size, step);
    std::byte* to = memory.undefined.at(step.in(op.to));
    for (int64_t first = 0; first < step.lanes * size; first += group_bytes, to += result_bytes) {
      uint64_t any = 0;
      for (int64_t at = 0; at < group_bytes; at += 4) any |= read_as<uint32_t>(&lanes[first + at]);
      write_lane(to, result_bytes, any != 0 ? all_bits : 0);
    }
  });
}

Cost cost_of(const VectorReduce& op, const chip::Chip& chip) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const bool adds = op.reduction == Reduction::Sum;
  if (op.result <= Result::OfEachBlock)
    return walk.cost(adds ? costs::block_sum : costs::block_max);
  return walk.cost(adds ? costs::repeat_sum : costs::repeat_max);
}

void describe(const RowReduce& op, Footprint& footprint) {
  footprint.read(op.from.region(op.rows, op.lanes, size_of(op.type)).simplified(),
                 chip::block_bytes);
  footprint.write(op.to.region(op.rows, 1, result_bytes(op)).simplified(), result_bytes(op));
}

void execute(const RowReduce& op, Memory& memory) {
  for (int64_t row = 0; row < op.rows; ++row) {
    const std::byte* lanes = memory.data.at(op.from.at(row, 0));
    uint64_t bits = 0;
    if (is_float(op.type)) {
      const auto [value, index] = reduce_row(op, lanes, float_of, combine);
      bits = op.gives_index ? index : bits_of(value, op.type);
    } else {
      const auto [value, index] = reduce_row(op, lanes, integer_of, combine_integers);
      bits = op.gives_index ? index : value;
    }
    write_lane(memory.data.at(op.to.at(row, 0)), result_bytes(op), bits);
  }
}

void follow_undefined(const RowReduce& op, Memory& memory) {
  for (int64_t row = 0; row < op.rows; ++row) {
    uint64_t any = 0;
    for (int64_t lane = 0; lane < op.lanes; ++lane) {
      any |= read_lane(memory.undefined.at(op.from.at(row, lane)), size_of(op.type));
    }
    write_lane(memory.undefined.at(op.to.at(row, 0)), result_bytes(op), any != 0 ? all_bits : 0);
  }
}

Cost cost_of(const RowReduce& op, const chip::Chip& chip) { return op.cost; }

}  // namespace tw::model

// Burst copies, the ND-to-NZ load and fills. Undefined bits travel exactly as the data does, so
// each move is written once, for either plane.

#include "model/isa/transfer.h"

#include <algorithm>
#include <cstring>

#include "chip/cube_costs.h"

namespace tw::model {
namespace {

using chip::block_bytes;

constexpr uint64_t all_ones = ~uint64_t{0};

int64_t alignment_in(Space space) {
  switch (space) {
    case Space::Global: return 1;
    case Space::Bias: return 64;
    case Space::Scaling: return 128;
    default: return block_bytes;
  }
}

/// `bytes` starts at an element.
void fill_with(std::byte* bytes, int64_t count, uint64_t pattern) {
  constexpr int64_t width = sizeof pattern;
  for (; count >= width; count -= width, bytes += width) std::memcpy(bytes, &pattern, width);
  if (count > 0) std::memcpy(bytes, &pattern, count);
}

int64_t written_per_burst(const Copy& copy) {
  const Padding& padding = copy.padding;
  if (padding.kind == Padding::Kind::None || copy.burst_bytes == 0) return copy.burst_bytes;
  return whole_units(padding.bytes_before + copy.burst_bytes + padding.bytes_after, block_bytes);
}

void move(const Copy& copy, const Plane& plane, std::byte* outgoing, uint64_t filler) {
  const int64_t length = copy.burst_bytes;
  if (copy.bursts <= 0 || length <= 0) return;
  const bool leaves = copy.to.space == Space::Global;
  std::byte* to = leaves ? outgoing : plane.at(copy.to);
  const int64_t to_pitch = leaves ? length : copy.to_pitch;
  const std::byte* from = plane.at(copy.from);
  const int64_t written = written_per_burst(copy);
  if (written == length && to_pitch == length && copy.from_pitch == length) {
    std::memmove(to, from, copy.bursts * length);
    return;
  }
  const int64_t before = written == length ? 0 : copy.padding.bytes_before;
  for (int64_t i = 0; i < copy.bursts; ++i) {
    std::byte* burst = to + (i * to_pitch);
    std::memmove(burst + before, from + (i * copy.from_pitch), length);
    if (copy.padding.kind == Padding::Kind::FirstElement) {
      std::memcpy(&filler, burst + before, copy.padding.element_bytes);
      filler = repeat_bits(filler, copy.padding.element_bytes);
    }
    fill_with(burst, before, filler);
    fill_with(burst + before + length, written - before - length, filler);
  }
}

void move(const NdToNz& load, const Plane& plane) {
  const int64_t row_bytes = load.cols * load.element_bytes;
  const int64_t whole_blocks = row_bytes / block_bytes;
  const int64_t rest = row_bytes % block_bytes;
  for (int64_t row = 0; row < load.rows && row_bytes > 0; ++row) {
    const std::byte* from = plane.at(load.from) + (row * load.from_row_pitch);
    std::byte* to = plane.at(load.to) + (row * load.to_row_pitch);
    if (rest > 0) std::memset(to + (whole_blocks * load.to_block_pitch), 0, block_bytes);
    if (load.from_col_pitch != load.element_bytes) {
      for (int64_t col = 0; col < load.cols; ++col) {
        const int64_t byte = col * load.element_bytes;
        std::memcpy(to + (byte / block_bytes * load.to_block_pitch) + (byte % block_bytes),
                    from + (col * load.from_col_pitch), load.element_bytes);
      }
      continue;
    }
    for (int64_t block = 0; block < whole_blocks; ++block) {
      std::memcpy(to + (block * load.to_block_pitch), from + (block * block_bytes), block_bytes);
    }
    if (rest > 0) {
      std::memcpy(to + (whole_blocks * load.to_block_pitch), from + row_bytes - rest, rest);
    }
  }
}

void fill_runs(const Region& region, const Plane& plane, uint64_t pattern) {
  if (region.empty()) return;
  std::byte* base = plane.at({region.start.space});
  region.for_each_run([&](Range run) { fill_with(base + run.begin, run.size(), pattern); });
}

}  // namespace

void describe(const Copy& copy, Footprint& footprint) {
  const int64_t written = written_per_burst(copy);
  footprint.read({copy.from, copy.burst_bytes, {copy.bursts, copy.from_pitch}},
                 alignment_in(copy.from.space));
  footprint.write({copy.to, written, {copy.bursts, copy.to_pitch}}, alignment_in(copy.to.space));
  footprint.writes_garbage =
      copy.padding.kind == Padding::Kind::Undefined && written > copy.burst_bytes;
  footprint.atomic = copy.atomic;
  footprint.atomic_type = copy.atomic_type;
}

void execute(const Copy& copy, Memory& memory) {
  // Undefined filler is NaN in every float type, so that it shows even with the checks off.
  const bool has_value = copy.padding.kind == Padding::Kind::Value;
  move(copy, memory.data, memory.outgoing_data, has_value ? copy.padding.pattern : all_ones);
}

void follow_undefined(const Copy& copy, Memory& memory) {
  const bool has_value = copy.padding.kind == Padding::Kind::Value;
  move(copy, memory.undefined, memory.outgoing_undefined, has_value ? 0 : all_ones);
}

Cost cost_of(const Copy& copy, const chip::Chip& chip) {
  if (copy.to.space == Space::Global || copy.from.space == Space::Global) return {};
  const chip::CubeCosts costs = chip::cube_costs(chip);
  const chip::Path& path = copy.to.space == Space::L0A     ? costs.l1_to_l0a
                           : copy.from.space == Space::L1  ? costs.l1_to_table
                           : copy.from.space == Space::L0C ? costs.from_l0c
                                                           : costs.from_ub;
  return {.busy = path.cycles(copy.bursts * whole_units(copy.burst_bytes, block_bytes))};
}

void describe(const NdToNz& load, Footprint& footprint) {
  const int64_t row_bytes = load.cols * load.element_bytes;
  const Repeat rows{load.rows, load.from_row_pitch};
  footprint.read(
      load.from_col_pitch == load.element_bytes
          ? Region{load.from, row_bytes, rows}
          : Region{load.from, load.element_bytes, rows, {load.cols, load.from_col_pitch}},
      1);
  footprint.write({load.to,
                   block_bytes,
                   {load.rows, load.to_row_pitch},
                   {units_for(row_bytes, block_bytes), load.to_block_pitch}},
                  block_bytes);
}

void execute(const NdToNz& load, Memory& memory) { move(load, memory.data); }
void follow_undefined(const NdToNz& load, Memory& memory) { move(load, memory.undefined); }
Cost cost_of(const NdToNz& load, const chip::Chip& chip) { return {}; }

void describe(const WidenBias& load, Footprint& footprint) {
  footprint.read({load.from, load.count * size_of(load.from_type)}, block_bytes);
  footprint.write({load.to, load.count * sum_bytes}, alignment_in(Space::Bias));
}

void execute(const WidenBias& load, Memory& memory) {
  for (int64_t i = 0; i < load.count; ++i) {
    uint16_t bits = 0;
    std::memcpy(&bits, memory.data.at(load.from + (2 * i)), sizeof bits);
    const float value = load.from_type == ElementType::F16
                            ? static_cast<float>(std::bit_cast<f16>(bits))
                            : static_cast<float>(std::bit_cast<bf16>(bits));
    std::memcpy(memory.data.at(load.to + (sum_bytes * i)), &value, sizeof value);
  }
}

void follow_undefined(const WidenBias& load, Memory& memory) {
  for (int64_t i = 0; i < load.count; ++i) {
    const std::byte* from = memory.undefined.at(load.from + (2 * i));
    const bool is_undefined = (from[0] | from[1]) != std::byte{0};
    fill_with(memory.undefined.at(load.to + (sum_bytes * i)), sum_bytes,
              is_undefined ? all_ones : 0);
  }
}

Cost cost_of(const WidenBias& load, const chip::Chip& chip) {
  return {.busy = chip::cube_costs(chip).l1_to_table.cycles(load.count * size_of(load.from_type))};
}

void describe(const FillBlocks& fill, Footprint& footprint) {
  footprint.write(fill.region, block_bytes);
  footprint.undefined_scalar = fill.undefined;
}

void execute(const FillBlocks& fill, Memory& memory) {
  fill_runs(fill.region, memory.data, fill.pattern);
}

void follow_undefined(const FillBlocks& fill, Memory& memory) {
  fill_runs(fill.region, memory.undefined, fill.undefined ? all_ones : 0);
}

Cost cost_of(const FillBlocks& fill, const chip::Chip& chip) {
  return {.busy = chip::cube_costs(chip).fill.cycles(fill.region.bytes())};
}

}  // namespace tw::model

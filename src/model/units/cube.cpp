// What a matrix product touches, spoils and costs. cube_product.cpp does its arithmetic.

#include "model/isa/cube.h"

#include <algorithm>
#include <cstring>

#include "chip/cube_costs.h"

namespace tw::model {
namespace {

using chip::block_bytes;

int64_t depth_bytes(const Mmad& mmad) {
  return mmad.of_nibbles ? units_for(mmad.k, 2) : mmad.k * size_of(mmad.type);
}

bool any_set(const std::byte* bytes, int64_t count) {
  std::byte all{0};
  for (int64_t i = 0; i < count; ++i) all |= bytes[i];
  return all != std::byte{0};
}

/// Whether any of the k elements of one line is undefined.
bool is_spoiled(const Mmad& mmad, const Fractals& grid, int64_t line, const Plane& undefined) {
  const int64_t bytes = depth_bytes(mmad);
  for (int64_t done = 0; done < bytes; done += block_bytes) {
    const Address fractal = grid.at(line / fractal_lines, done / block_bytes);
    if (any_set(undefined.at(fractal + (line % fractal_lines * block_bytes)),
                std::min(block_bytes, bytes - done))) {
      return true;
    }
  }
  return false;
}

}  // namespace

void describe(const Mmad& mmad, Footprint& footprint) {
  if (mmad.m <= 0 || mmad.n <= 0 || mmad.k <= 0) return;
  const int64_t depth = units_for(depth_bytes(mmad), block_bytes);
  const int64_t panels = units_for(mmad.n, fractal_lines);
  footprint.read(mmad.a_is_row ? Region{mmad.a.start, depth * block_bytes}
                               : mmad.a.region(units_for(mmad.m, fractal_lines), depth),
                 fractal_bytes);
  footprint.read(mmad.b.region(panels, depth), fractal_bytes);
  if (mmad.bias) footprint.read({*mmad.bias, panels * sum_line_bytes}, sum_line_bytes);

  const int64_t rows = mmad.a_is_row ? 1 : whole_units(mmad.m, fractal_lines);
  const Region sums{mmad.c, rows * sum_line_bytes, {panels, mmad.c_pitch}};
  // Ascend C's manual asks for 1024, but ptoas places sums at any multiple of 512.
  if (mmad.accumulates) footprint.read(sums, fractal_bytes);
  footprint.write(sums, fractal_bytes);
}

void follow_undefined(const Mmad& mmad, Memory& memory) {
  if (mmad.m <= 0 || mmad.n <= 0 || mmad.k <= 0) return;
  constexpr uint32_t all_ones = ~uint32_t{0};
  const Plane& undefined = memory.undefined;
  std::vector<uint32_t> rows(mmad.a_is_row ? 1 : whole_units(mmad.m, fractal_lines));
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    const bool spoiled = mmad.a_is_row ? any_set(undefined.at(mmad.a.start), depth_bytes(mmad))
                                       : is_spoiled(mmad, mmad.a, row, undefined);
    rows[row] = spoiled ? all_ones : 0;
  }
  for (int64_t panel = 0; panel < units_for(mmad.n, fractal_lines); ++panel) {
    std::array<uint32_t, fractal_lines> cols{};
    if (mmad.bias) {
      std::memcpy(cols.data(), undefined.at(*mmad.bias + (panel * sum_line_bytes)), sizeof cols);
    }
    for (int64_t i = 0; i < fractal_lines; ++i) {
      if (is_spoiled(mmad, mmad.b, (panel * fractal_lines) + i, undefined)) cols[i] = all_ones;
    }
    std::byte* line = undefined.at(mmad.c + (panel * mmad.c_pitch));
    for (const uint32_t row : rows) {
      std::array<uint32_t, fractal_lines> sums{};
      if (mmad.accumulates) std::memcpy(sums.data(), line, sizeof sums);
      for (int64_t i = 0; i < fractal_lines; ++i) {
        sums[i] = (sums[i] | cols[i] | row) == 0 ? 0 : all_ones;
      }
      std::memcpy(line, sums.data(), sizeof sums);
      line += sum_line_bytes;
    }
  }
}

Cost cost_of(const Mmad& mmad, const chip::Chip& chip) {
  const chip::CubeCosts costs = chip::cube_costs(chip);
  const int64_t steps = units_for(mmad.m, fractal_lines) * units_for(mmad.n, fractal_lines) *
                        units_for(depth_bytes(mmad), block_bytes);
  const double step = mmad.type == ElementType::F32 ? costs.mmad_f32_step : costs.mmad_step;
  return {.busy = static_cast<double>(steps) * step, .head = costs.mmad_head};
}

}  // namespace tw::model

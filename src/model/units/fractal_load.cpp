// The loads of fractals from L1 into L0A or L0B.

#include <algorithm>
#include <cstring>

#include "chip/cube_costs.h"
#include "model/isa/transfer.h"
#include "model/units/nibbles.h"

namespace tw::model {
namespace {

using chip::block_bytes;

/// Turns the grid over a square at a time. A square is as large as both sides have in one piece.
template <class Element>
void transpose(const LoadFractals& load, const Plane& plane) {
  constexpr int64_t size = sizeof(Element);
  constexpr int64_t lanes = block_bytes / size;
  constexpr int64_t side = std::min(lanes, fractal_lines);
  const auto corner = [&](const Fractals& grid, int64_t line, int64_t lane) {
    return plane.at(grid.at(line / fractal_lines, lane / lanes)) +
           (line % fractal_lines * block_bytes) + (lane % lanes * size);
  };
  for (int64_t line = 0; line < load.down * fractal_lines; line += side) {
    for (int64_t lane = 0; lane < load.across * lanes; lane += side) {
      const int64_t source_line = lane;
      const int64_t source_lane = line;
      const std::byte* from = corner(load.from, source_line, source_lane);
      std::byte* to = corner(load.to, line, lane);
      Element square[side][side];
      for (int64_t i = 0; i < side; ++i)
        std::memcpy(square[i], from + (i * block_bytes), side * size);
      for (int64_t i = 0; i < side; ++i) {
        Element turned[side];
        for (int64_t j = 0; j < side; ++j) turned[j] = square[j][i];
        std::memcpy(to + (i * block_bytes), turned, sizeof turned);
      }
    }
  }
}

void transpose_nibbles(const LoadFractals& load, const Plane& plane) {
  constexpr int64_t lanes = 2 * block_bytes;
  const auto block = [&](const Fractals& grid, int64_t line, int64_t lane) {
    return plane.at(grid.at(line / fractal_lines, lane / lanes)) +
           (line % fractal_lines * block_bytes);
  };
  for (int64_t i = 0; i < load.down * fractal_lines; ++i) {
    for (int64_t j = 0; j < load.across * lanes; ++j) {
      set_nibble(block(load.to, i, j), j % lanes, nibble_at(block(load.from, j, i), i % lanes));
    }
  }
}

template <class Visitor>
void for_each_repeat(LoadFractals load, Visitor visit) {
  for (int64_t i = 0; i < load.repeats; ++i) {
    visit(load);
    load.to.start.offset += load.to_repeat_pitch;
    load.from.start.offset += load.from_repeat_pitch;
  }
}

void move(const LoadFractals& load, const Plane& plane) {
  if (!load.transposes) {
    for (int64_t i = 0; i < load.down; ++i) {
      for (int64_t j = 0; j < load.across; ++j) {
        std::memcpy(plane.at(load.to.at(i, j)), plane.at(load.from.at(i, j)), fractal_bytes);
      }
    }
  } else if (load.of_nibbles) {
    transpose_nibbles(load, plane);
  } else if (load.element_bytes == 1) {
    transpose<uint8_t>(load, plane);
  } else if (load.element_bytes == 2) {
    transpose<uint16_t>(load, plane);
  } else {
    transpose<uint32_t>(load, plane);
  }
}

int64_t taps_of(const LoadWindows& load) { return load.height.filter * load.width.filter; }
int64_t image_bytes(const LoadWindows& load) {
  return load.height.size * load.width.size * block_bytes;
}

/// Which pixel a tap of the filter covers at one of its places, unless it is padding.
std::optional<int64_t> pixel_of(const LoadWindows& load, int64_t line, int64_t tap) {
  const auto along = [](const LoadWindows::Axis& axis, int64_t place, int64_t step) {
    return (place * axis.stride) + (step * axis.dilation) - axis.pad_before;
  };
  const int64_t y = along(load.height, line / load.width.places(), tap / load.width.filter);
  const int64_t x = along(load.width, line % load.width.places(), tap % load.width.filter);
  if (y < 0 || y >= load.height.size || x < 0 || x >= load.width.size) return std::nullopt;
  return (y * load.width.size) + x;
}

void move(const LoadWindows& load, const Plane& plane, uint64_t filler) {
  const std::array<uint64_t, block_bytes / 8> padding{filler, filler, filler, filler};
  for (int64_t i = 0; i < whole_units(load.lines.size(), fractal_lines); ++i) {
    for (int64_t j = 0; j < load.across; ++j) {
      const int64_t block = load.blocks.begin + j;
      const void* from = padding.data();
      if (i < load.lines.size() && j < load.blocks.size()) {
        if (const auto pixel = pixel_of(load, load.lines.begin + i, block % taps_of(load))) {
          from = plane.at(load.from) + (block / taps_of(load) * image_bytes(load)) +
                 (*pixel * block_bytes);
        }
      }
      std::memcpy(plane.at(load.to.at(i / fractal_lines, j)) + (i % fractal_lines * block_bytes),
                  from, block_bytes);
    }
  }
}

Cost cost_of_fractals(Space to, int64_t count, const chip::Chip& chip) {
  const chip::CubeCosts costs = chip::cube_costs(chip);
  const chip::Path& path = to == Space::L0A ? costs.l1_to_l0a : costs.l1_to_l0b;
  return {.busy = path.cycles(count * fractal_bytes)};
}

}  // namespace

void describe(const LoadFractals& load, Footprint& footprint) {
  const int64_t lanes = load.of_nibbles ? 2 * block_bytes : block_bytes / load.element_bytes;
  for_each_repeat(load, [&](const LoadFractals& each) {
    footprint.read(load.transposes ? each.from.region(units_for(load.across * lanes, fractal_lines),
                                                      units_for(load.down * fractal_lines, lanes))
                                   : each.from.region(load.down, load.across),
                   block_bytes);
    footprint.write(each.to.region(load.down, load.across), fractal_bytes);
  });
}

void execute(const LoadFractals& load, Memory& memory) {
  for_each_repeat(load, [&](const LoadFractals& each) { move(each, memory.data); });
}

void follow_undefined(const LoadFractals& load, Memory& memory) {
  for_each_repeat(load, [&](const LoadFractals& each) { move(each, memory.undefined); });
}

Cost cost_of(const LoadFractals& load, const chip::Chip& chip) {
  return cost_of_fractals(load.to.start.space, load.repeats * load.down * load.across, chip);
}

void describe(const LoadWindows& load, Footprint& footprint) {
  const Region written = load.to.region(units_for(load.lines.size(), fractal_lines), load.across);
  footprint.write(written, fractal_bytes);
  // No buffer holds that much, so it will not run, and the search for its pixels would be long.
  if (written.bytes() > private_bytes) return;
  const int64_t taps = taps_of(load);
  Range pixels;
  for (int64_t line = load.lines.begin; line < load.lines.end; ++line) {
    for (int64_t i = 0; i < std::min(taps, load.blocks.size()); ++i) {
      const auto pixel = pixel_of(load, line, (load.blocks.begin + i) % taps);
      if (pixel) pixels = pixels.covering({*pixel, *pixel + 1});
    }
  }
  const int64_t first = load.blocks.begin / taps;
  footprint.read({load.from + ((first * image_bytes(load)) + (pixels.begin * block_bytes)),
                  pixels.size() * block_bytes,
                  {units_for(load.blocks.end, taps) - first, image_bytes(load)}},
                 block_bytes);
}

void execute(const LoadWindows& load, Memory& memory) { move(load, memory.data, load.pattern); }
void follow_undefined(const LoadWindows& load, Memory& memory) { move(load, memory.undefined, 0); }

Cost cost_of(const LoadWindows& load, const chip::Chip& chip) {
  // On its way to being transposed, it is paid for by the load that follows.
  if (load.to.start.space == Space::Private) return {};
  return cost_of_fractals(load.to.start.space,
                          units_for(load.lines.size(), fractal_lines) * load.across, chip);
}

}  // namespace tw::model

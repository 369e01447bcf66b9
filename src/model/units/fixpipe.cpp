// The fixpipe, which takes sums out of L0C, and can clamp, scale and narrow them on the way.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "chip/cube_costs.h"
#include "model/isa/cube.h"

namespace tw::model {
namespace {

/// Writes `convert(bits of a sum, its column)` for each sum.
template <class Convert>
void move(const Fixpipe& fixpipe, const Plane& plane, std::byte* outgoing, Convert convert) {
  constexpr int64_t size = sizeof(convert(uint32_t{}, 0));
  const bool leaves = fixpipe.to.space == Space::Global;
  std::byte* start = leaves ? outgoing : plane.at(fixpipe.to);
  const int64_t row_pitch = leaves ? fixpipe.panel_cols * size : fixpipe.to_row_pitch;
  const int64_t panel_pitch = leaves ? fixpipe.rows * row_pitch : fixpipe.to_panel_pitch;
  // A strip of columns is contiguous on both sides.
  for (int64_t col = 0, width = 0; col < fixpipe.cols; col += width) {
    const int64_t in_fractal = col % fractal_lines;
    const int64_t in_panel = col % fixpipe.panel_cols;
    width = std::min(fractal_lines - in_fractal, fixpipe.panel_cols - in_panel);
    const std::byte* from = plane.at(fixpipe.from) + (col / fractal_lines * fixpipe.from_pitch) +
                            (in_fractal * sum_bytes);
    std::byte* to = start + (col / fixpipe.panel_cols * panel_pitch) + (in_panel * size);
    for (int64_t row = 0; row < fixpipe.rows; ++row) {
      for (int64_t i = 0; i < width; ++i) {
        uint32_t bits = 0;
        std::memcpy(&bits, from + (row * sum_line_bytes) + (i * sum_bytes), sizeof bits);
        const auto result = convert(bits, col + i);
        std::memcpy(to + (row * row_pitch) + (i * size), &result, size);
      }
    }
  }
}

uint64_t word_of(const Quantization& quantization, const Plane& plane, int64_t col) {
  uint64_t word = quantization.word;
  if (quantization.table)
    std::memcpy(&word, plane.at(*quantization.table) + (col * 8), sizeof word);
  return word;
}

int16_t shifted(uint32_t bits, uint64_t word) {
  return std::clamp(static_cast<int32_t>(bits) >> (((word >> 32) & 15) + 1), -32768, 32767);
}

float scale(uint32_t bits, ElementType type, uint64_t word) {
  const auto factor = std::bit_cast<float>(static_cast<uint32_t>(word) & 0xffffe000U);
  if (is_float(type)) return std::bit_cast<float>(bits) * factor;
  const int32_t sum = ((word >> 36) & 1) != 0 ? shifted(bits, word) : static_cast<int32_t>(bits);
  return static_cast<float>(sum) * factor;
}

uint8_t to_byte(float scaled, uint64_t word) {
  const auto offset = static_cast<int>(static_cast<int64_t>(word << 18) >> 55);
  const float whole = std::isnan(scaled) ? 0 : std::nearbyint(std::clamp(scaled, -256.0F, 255.0F));
  const int lowest = ((word >> 46) & 1) != 0 ? -128 : 0;
  return std::clamp(static_cast<int>(whole) + offset, lowest, lowest + 255);
}

}  // namespace

void describe(const Fixpipe& fixpipe, Footprint& footprint) {
  if (fixpipe.rows <= 0 || fixpipe.cols <= 0) return;
  const int64_t whole = fixpipe.cols / fractal_lines;
  footprint.read({fixpipe.from, fixpipe.rows * sum_line_bytes, {whole, fixpipe.from_pitch}},
                 sum_line_bytes);
  footprint.read({fixpipe.from + (whole * fixpipe.from_pitch),
                  fixpipe.cols % fractal_lines * sum_bytes,
                  {fixpipe.rows, sum_line_bytes}},
                 sum_line_bytes);
  if (fixpipe.quantization && fixpipe.quantization->table) {
    footprint.read({*fixpipe.quantization->table, fixpipe.cols * 8}, chip::block_bytes);
  }

  const int64_t run = fixpipe.panel_cols * size_of(fixpipe.to_type);
  const Repeat panels{fixpipe.cols / fixpipe.panel_cols, fixpipe.to_panel_pitch};
  footprint.write(fixpipe.to_row_pitch == run
                      ? Region{fixpipe.to, fixpipe.rows * run, panels}
                      : Region{fixpipe.to, run, {fixpipe.rows, fixpipe.to_row_pitch}, panels},
                  fixpipe.to.space == Space::Global ? 1 : chip::block_bytes);
  footprint.atomic = fixpipe.atomic;
  footprint.atomic_type = fixpipe.to_type;
}

void execute(const Fixpipe& fixpipe, Memory& memory) {
  // Relu clears what lies from the sign bit up to this, which leaves NaN as it is.
  constexpr uint32_t sign = 0x80000000U;
  const uint32_t last_negative = !fixpipe.relu                 ? 0
                                 : is_float(fixpipe.from_type) ? 0xff800000U
                                                               : 0xffffffffU;
  const auto clamp = [=](uint32_t bits, int64_t /*col*/ = 0) {
    return bits >= sign && bits <= last_negative ? 0 : bits;
  };
  const auto word = [&](int64_t col) { return word_of(*fixpipe.quantization, memory.data, col); };
  if (fixpipe.quantization && fixpipe.to_type == ElementType::F16) {
    move(fixpipe, memory.data, memory.outgoing_data, [&](uint32_t bits, int64_t col) {
      return f16(scale(clamp(bits), fixpipe.from_type, word(col))).bits;
    });
  } else if (fixpipe.to_type == ElementType::I16) {
    move(fixpipe, memory.data, memory.outgoing_data,
         [&](uint32_t bits, int64_t col) { return shifted(clamp(bits), word(col)); });
  } else if (fixpipe.quantization) {
    move(fixpipe, memory.data, memory.outgoing_data, [&](uint32_t bits, int64_t col) {
      return to_byte(scale(clamp(bits), fixpipe.from_type, word(col)), word(col));
    });
  } else if (fixpipe.to_type == ElementType::F16) {
    move(fixpipe, memory.data, memory.outgoing_data,
         [=](uint32_t bits, int64_t) { return f16(std::bit_cast<float>(clamp(bits))).bits; });
  } else if (fixpipe.to_type == ElementType::BF16) {
    move(fixpipe, memory.data, memory.outgoing_data,
         [=](uint32_t bits, int64_t) { return bf16(std::bit_cast<float>(clamp(bits))).bits; });
  } else {
    move(fixpipe, memory.data, memory.outgoing_data, clamp);
  }
}

void follow_undefined(const Fixpipe& fixpipe, Memory& memory) {
  const bool has_table = fixpipe.quantization && fixpipe.quantization->table;
  const auto follow_as = [&]<class T>(T all_ones) {
    move(fixpipe, memory.undefined, memory.outgoing_undefined, [&](uint32_t bits, int64_t col) {
      const bool is_undefined =
          bits != 0 || (has_table && word_of(*fixpipe.quantization, memory.undefined, col) != 0);
      return is_undefined ? all_ones : T{0};
    });
  };
  switch (size_of(fixpipe.to_type)) {
    case 1: return follow_as(uint8_t{0xff});
    case 2: return follow_as(uint16_t{0xffff});
    default: return follow_as(uint32_t{0xffffffff});
  }
}

Cost cost_of(const Fixpipe& fixpipe, const chip::Chip& chip) {
  if (fixpipe.to.space == Space::Global) return {};
  const int64_t bytes = fixpipe.rows * fixpipe.cols * size_of(fixpipe.to_type);
  return {.busy = chip::cube_costs(chip).from_l0c.cycles(bytes)};
}

}  // namespace tw::model

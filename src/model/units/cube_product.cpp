// The arithmetic of a matrix product.
//
// A line of 16 sums is one vector. Both operands are widened first, a to plain rows and one panel
// of b to a vector for each k. A few lines then stay in registers for the whole of k. Each sum
// sees the same operations in the same order on every host. All that `multiply` calls is inlined,
// to be compiled once for each instruction set.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <span>

#include "model/isa/cube.h"
#include "model/units/nibbles.h"

namespace tw::model {
namespace {

using chip::block_bytes;

/// Integer sums are unsigned here, as they wrap.
template <class Sum>
using Line __attribute__((vector_size(sum_line_bytes))) = Sum;

template <class Element, class Sum>
[[gnu::always_inline]] inline void widen_as(const std::byte* from, Sum* to) {
  std::array<Element, block_bytes / sizeof(Element)> block;
  std::memcpy(block.data(), from, block_bytes);
  for (size_t i = 0; i < block.size(); ++i) to[i] = static_cast<Sum>(block[i]);
}

void round_to_hf32(Hf32 mode, float* block) {
  for (float& lane : std::span(block, block_bytes / sizeof(float))) {
    const auto bits = std::bit_cast<uint32_t>(lane);
    const uint32_t tie = mode == Hf32::NearestAway ? 1 : (bits >> 12) & 1;
    if (!std::isnan(lane)) lane = std::bit_cast<float>((bits + 0x7ff + tie) & ~0xfffU);
  }
}

/// Widens the elements of one block.
[[gnu::always_inline]] inline void widen(const Mmad& mmad, const std::byte* from, uint32_t* to) {
  if (!mmad.of_nibbles) return widen_as<int8_t>(from, to);
  for (int64_t i = 0; i < 2 * block_bytes; ++i) to[i] = nibble_at(from, i);
}

[[gnu::always_inline]] inline void widen(const Mmad& mmad, const std::byte* from, float* to) {
  if (mmad.type == ElementType::F16) {
    widen_as<f16>(from, to);
  } else if (mmad.type == ElementType::BF16) {
    widen_as<bf16>(from, to);
  } else {
    widen_as<float>(from, to);
    if (mmad.hf32 != Hf32::Off) round_to_hf32(mmad.hf32, to);
  }
}

/// The operands of one panel of c, widened.
template <class Sum>
struct Operands {
  const Sum* a;
  int64_t a_pitch;
  const Sum* b;
  int64_t k;
};

/// Computes `Rows` lines at `c`. Each starts from the line at `first`, which moves by
/// `first_pitch`.
template <class Sum, int Rows, bool Fuses>
[[gnu::always_inline]] inline void multiply_lines(const Operands<Sum>& operands, int64_t row,
                                                  const std::byte* first, int64_t first_pitch,
                                                  std::byte* c) {
  const Sum* a = operands.a + (row * operands.a_pitch);
  Line<Sum> sums[Rows];
#pragma unroll
  for (int i = 0; i < Rows; ++i) std::memcpy(&sums[i], first + (i * first_pitch), sum_line_bytes);
  for (int64_t k = 0; k < operands.k; ++k) {
    Line<Sum> b;
    std::memcpy(&b, operands.b + (k * fractal_lines), sizeof b);
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      // Taking zero away copies a value to every lane, and keeps the sign of its own zero.
      const Line<Sum> factor = a[(i * operands.a_pitch) + k] - Line<Sum>{};
      if constexpr (Fuses) {
        sums[i] = __builtin_elementwise_fma(factor, b, sums[i]);
      } else {
        sums[i] += factor * b;
      }
    }
  }
#pragma unroll
  for (int i = 0; i < Rows; ++i) {
    if constexpr (std::is_floating_point_v<Sum>) {
      // Hosts differ in which NaN they make.
      const Line<Sum> nan = std::numeric_limits<Sum>::quiet_NaN() - Line<Sum>{};
      sums[i] = __builtin_elementwise_abs(sums[i]) >= 0 ? sums[i] : nan;
    }
    std::memcpy(c + (i * sum_line_bytes), &sums[i], sum_line_bytes);
  }
}

template <class Sum, int Rows, bool Fuses>
[[gnu::always_inline]] inline void multiply_as(const Mmad& mmad, const Plane& data) {
  const int64_t lanes = mmad.of_nibbles ? 2 * block_bytes : block_bytes / size_of(mmad.type);
  const int64_t depth = units_for(mmad.k, lanes);
  const int64_t rows = mmad.a_is_row ? 1 : whole_units(mmad.m, fractal_lines);
  // The extra line keeps long rows out of each other's sets in the host's cache.
  const int64_t a_pitch = (depth * lanes) + fractal_lines;
  const auto a = std::make_unique_for_overwrite<Sum[]>(rows * a_pitch);
  const auto b = std::make_unique_for_overwrite<Sum[]>(depth * lanes * fractal_lines);
  const Operands<Sum> operands{a.get(), a_pitch, b.get(), mmad.k};

  for (int64_t row = 0; row < rows; ++row) {
    const std::byte* line =
        data.at(mmad.a.at(row / fractal_lines, 0) + (row % fractal_lines * block_bytes));
    const int64_t pitch = mmad.a_is_row ? block_bytes : mmad.a.across_pitch;
    for (int64_t i = 0; i < depth; ++i) {
      widen(mmad, line + (i * pitch), &a[(row * a_pitch) + (i * lanes)]);
    }
  }
  for (int64_t panel = 0; panel < units_for(mmad.n, fractal_lines); ++panel) {
    for (int64_t i = 0; i < depth; ++i) {
      const std::byte* fractal = data.at(mmad.b.at(panel, i));
      Sum wide[fractal_lines][2 * block_bytes];
      for (int64_t col = 0; col < fractal_lines; ++col) {
        widen(mmad, fractal + (col * block_bytes), wide[col]);
      }
      for (int64_t lane = 0; lane < lanes; ++lane) {
        Sum* to = &b[((i * lanes) + lane) * fractal_lines];
        for (int64_t col = 0; col < fractal_lines; ++col) to[col] = wide[col][lane];
      }
    }
    static constexpr std::byte zeros[sum_line_bytes] = {};
    const std::byte* fresh = mmad.bias ? data.at(*mmad.bias + (panel * sum_line_bytes)) : zeros;
    const int64_t first_pitch = mmad.accumulates ? sum_line_bytes : 0;
    for (int64_t row = 0; row < rows; row += Rows) {
      std::byte* c = data.at(mmad.c + (panel * mmad.c_pitch) + (row * sum_line_bytes));
      const std::byte* first = mmad.accumulates ? c : fresh;
      if (mmad.a_is_row) {
        multiply_lines<Sum, 1, Fuses>(operands, row, first, first_pitch, c);
      } else {
        multiply_lines<Sum, Rows, Fuses>(operands, row, first, first_pitch, c);
      }
    }
  }
}

/// `Rows` lines of sums fill about half the host's vector registers.
template <int Rows, bool HasFma>
[[gnu::always_inline]] inline void multiply(const Mmad& mmad, const Plane& data) {
  if (!is_float(mmad.type)) {
    multiply_as<uint32_t, Rows, false>(mmad, data);
  } else if (!HasFma && mmad.type == ElementType::F16) {
    // Fusing in software is slow, and changes nothing here: a product of two f16s is exact in f32.
    multiply_as<float, Rows, false>(mmad, data);
  } else {
    multiply_as<float, Rows, true>(mmad, data);
  }
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void multiply_with_avx2(const Mmad& mmad, const Plane& data) {
  multiply<4, true>(mmad, data);
}
#endif

}  // namespace

void execute(const Mmad& mmad, Memory& memory) {
  if (mmad.m <= 0 || mmad.n <= 0 || mmad.k <= 0) return;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    multiply_with_avx2(mmad, memory.data);
  } else {
    multiply<2, false>(mmad, memory.data);
  }
#else
  multiply<4, true>(mmad, memory.data);
#endif
}

}  // namespace tw::model

// The arithmetic of the vector unit. Floats of any width are computed as f32 and integers as i64.
#pragma once

#include <cmath>

#include "model/units/vector_lanes.h"

namespace tw::model::vector_unit {

/// The lanes of a register, widened.
using WideFloats = std::array<float, repeat_bytes / 2>;
using WideIntegers = std::array<int64_t, repeat_bytes>;

/// `narrow` rounds to nearest, ties to even, and wraps integers.
void widen(WideFloats& to, const Register& from, ElementType type, int64_t lanes);
void narrow(Register& to, const WideFloats& from, ElementType type, int64_t lanes);
void widen(WideIntegers& to, const Register& from, ElementType type, int64_t lanes);
void narrow(Register& to, const WideIntegers& from, ElementType type, int64_t lanes);

/// One lane, from its bits.
float float_of(uint64_t bits, ElementType type);
int64_t integer_of(uint64_t bits, ElementType type);
/// Rounds to nearest. Any NaN becomes the positive quiet one.
uint64_t bits_of(float value, ElementType type);

/// Blocks of f32 in host memory.
template <class Byte>
struct Blocks {
  Byte* start = nullptr;
  int64_t block_pitch = chip::block_bytes;
  int64_t repeat_pitch = 0;
};

/// to = function(a, b), over the first `blocks` of each repeat.
struct FloatLoop {
  Blocks<std::byte> to;
  Blocks<const std::byte> a;
  Blocks<const std::byte> b;
  int64_t blocks = 0;
  int64_t repeats = 1;
};

void compute(Function function, const FloatLoop& loop);
/// a = function(a, b).
void compute(Function function, WideFloats& a, const WideFloats& b, int64_t lanes);
void compute(Function function, WideIntegers& a, const WideIntegers& b, int64_t lanes);

/// Reduces each of the 8 blocks of each repeat of `loop.a`, or the whole repeat, into `loop.to`.
void reduce_blocks(Reduction reduction, const FloatLoop& loop);
void reduce_repeats(Reduction reduction, const FloatLoop& loop);
/// One step of a reduction.
float combine(Reduction reduction, float a, float b);
int64_t combine_integers(Reduction reduction, int64_t a, int64_t b);

/// The order of a sort: from the largest down. A NaN comes before all, as it is the maximum.
inline bool comes_before(float a, float b) { return !std::isnan(b) && (std::isnan(a) || a > b); }

/// Within an ulp of f32, and without the host's library, whose last bit varies.
float power(float base, float exponent);

}  // namespace tw::model::vector_unit

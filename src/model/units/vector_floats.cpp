// Float arithmetic, on the host's own vectors. A block of the chip is 8 f32 lanes, as a register of
// AVX2 is.
//
// Each loop is written once, and compiled for the baseline and for AVX2. Both give the same bits:
// nothing is fused or reordered, and every NaN that comes out is the same one.

#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "model/units/vector_math.h"

#pragma clang fp contract(off)
// No vector crosses a call: all that takes one is inlined.
#pragma clang diagnostic ignored "-Wpsabi"

namespace tw::model::vector_unit {
namespace {

template <class T, size_t lanes = 8>
using Vector [[clang::ext_vector_type(lanes)]] = T;
using Floats = Vector<float>;
using Ints = Vector<int32_t>;
using Words = Vector<uint32_t>;
using Halves = Vector<_Float16>;

constexpr int64_t block_lanes = 8;
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float quiet_nan = std::numeric_limits<float>::quiet_NaN();
constexpr int mantissa_bits = 23;
/// Adding this rounds to an integer, and leaves that integer in the low bits.
constexpr float rounder = 0x1.8p23F;
/// The first part is short, so that its product with an exponent is exact.
constexpr float ln2_high = 0x1.62e4p-1F;  // NOLINT(modernize-use-std-numbers)
constexpr float ln2_low = 0x1.7f7d1cp-20F;

#define TW_INLINE [[gnu::always_inline]] inline

template <class V>
TW_INLINE auto words_of(V x) {
  return __builtin_bit_cast(Vector<uint32_t, sizeof x / 4>, x);
}

template <class V>
TW_INLINE auto floats_of(V bits) {
  return __builtin_bit_cast(Vector<float, sizeof bits / 4>, bits);
}

template <class V>
TW_INLINE V with_plain_nans(V x) {
  return x == x ? x : quiet_nan;  // NOLINT(misc-redundant-expression)
}

template <class V = Floats>
TW_INLINE V load(const std::byte* bytes) {
  V x;
  __builtin_memcpy(&x, bytes, sizeof x);
  return x;
}

template <class V>
TW_INLINE void store(std::byte* bytes, V x) {
  __builtin_memcpy(bytes, &x, sizeof x);
}

TW_INLINE Floats choose(Ints mask, Floats a, Floats b) { return mask ? a : b; }

/// c0 + c1 x + c2 x^2...
template <class V, class... Rest>
TW_INLINE V polynomial(V x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + (x * polynomial(x, rest...));
  }
}

// The polynomials are those of the CPU back end.
template <class V>
TW_INLINE V exp(V x) {
  // Lanes that underflow are masked, as they are slow to compute and softmax pads with -inf.
  const auto vanishes = x < -104.0F;
  x = x > 89.0F ? 89.0F : x;
  x = vanishes ? 0.0F : x;
  const V rounded = (x * std::numbers::log2e_v<float>)+rounder;
  const V n = rounded - rounder;
  const V r = (x - (n * ln2_high)) - (n * ln2_low);
  const V square = r * r;
  const V tail = polynomial(r, 0.49999994F, 0.166665211F) +
                 (square * polynomial(r, 0.0416682772F, 0.0083686877F, 0.00138198538F));
  const V p = 1.0F + (r + (square * tail));
  // 2^n itself may be out of range, so apply it in two halves, whose biased exponents these are.
  const auto both = words_of(rounded) - (std::bit_cast<uint32_t>(rounder) - (2 * 127));
  const auto half = both >> 1;
  const V result = p * floats_of(half << mantissa_bits) * floats_of((both - half) << mantissa_bits);
  return vanishes ? 0.0F : result;
}

TW_INLINE Floats log(Floats x) {
  const Ints is_subnormal = x < std::numeric_limits<float>::min();
  const Words bits = words_of(choose(is_subnormal, x * 0x1p23F, x));
  // x = 2^e (1 + m), with |m| <= 1/3
  const Words exponent_bits = (bits - std::bit_cast<uint32_t>(2.0F / 3)) & 0xff800000U;
  const Floats m = floats_of(bits - exponent_bits) - 1.0F;
  const Ints exponent = __builtin_bit_cast(Ints, exponent_bits) >> mantissa_bits;
  const Floats e = __builtin_convertvector(exponent - (is_subnormal & mantissa_bits), Floats);
  const Floats tail = polynomial(m, -0.5F, 0.333332151F, -0.249998018F, 0.200104445F, -0.166803166F,
                                 0.140053391F, -0.121864736F, 0.139867231F, -0.128825396F);
  const Floats result = (e * ln2_high) + (m + ((m * m * tail) + (e * ln2_low)));
  return choose(x > 0.0F, choose(x == infinity, x, result),
                choose(x == 0.0F, -infinity, quiet_nan));
}

float truncated_remainder(float a, float b) { return std::fmod(a, b); }

float floored_remainder(float a, float b) {
  const float rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0F, b);
  return (rest < 0) == (b < 0) ? rest : rest + b;
}

TW_INLINE Floats lane_by_lane(float (*function)(float, float), Floats a, Floats b) {
  for (int lane = 0; lane < block_lanes; ++lane) a[lane] = function(a[lane], b[lane]);
  return a;
}

template <Function function>
TW_INLINE Floats apply(Floats a, Floats b) {
  switch (function) {
    case Function::Abs: return __builtin_elementwise_abs(a);
    case Function::Relu: return choose(a <= 0.0F, 0.0F, a);
    case Function::Exp: return exp(a);
    case Function::Log: return log(a);
    case Function::Sqrt: return __builtin_elementwise_sqrt(a);
    case Function::Rsqrt: return 1.0F / __builtin_elementwise_sqrt(a);
    case Function::Add: return a + b;
    case Function::Sub: return a - b;
    case Function::Mul: return a * b;
    case Function::Div: return a / b;
    case Function::Max: return __builtin_elementwise_maximum(a, b);
    case Function::Min: return __builtin_elementwise_minimum(a, b);
    case Function::LeakyRelu: return choose(a > 0.0F, a, a * b);
    case Function::Fmod: return lane_by_lane(truncated_remainder, a, b);
    case Function::Remainder: return lane_by_lane(floored_remainder, a, b);
    case Function::Power: return lane_by_lane(power, a, b);
    default: return a;
  }
}

template <Function function>
TW_INLINE void each_block(FloatLoop loop) {
  for (int64_t repeat = 0; repeat < loop.repeats; ++repeat) {
    std::byte* to = loop.to.start + (repeat * loop.to.repeat_pitch);
    const std::byte* a = loop.a.start + (repeat * loop.a.repeat_pitch);
    const std::byte* b = loop.b.start + (repeat * loop.b.repeat_pitch);
    int64_t block = 0;
    // Each step of exp waits for the last, so several blocks go side by side.
    if (function == Function::Exp && loop.to.block_pitch == sizeof(Floats) &&
        loop.a.block_pitch == sizeof(Floats)) {
      for (; block + 4 <= loop.blocks; block += 4) {
        const int64_t at = block * sizeof(Floats);
        store(to + at, with_plain_nans(exp(load<Vector<float, 32>>(a + at))));
      }
    }
    for (; block < loop.blocks; ++block) {
      const Floats result = apply<function>(load(a + (block * loop.a.block_pitch)),
                                            load(b + (block * loop.b.block_pitch)));
      store(to + (block * loop.to.block_pitch), with_plain_nans(result));
    }
  }
}

/// Combines neighbouring lanes. Each half of the result has two pairs of x, then two of y.
template <Function function>
TW_INLINE Floats pair_up(Floats x, Floats y) {
  return apply<function>(__builtin_shufflevector(x, y, 0, 2, 8, 10, 4, 6, 12, 14),
                         __builtin_shufflevector(x, y, 1, 3, 9, 11, 5, 7, 13, 15));
}

template <Function function>
TW_INLINE Floats pair_up_halves(Floats x, Floats y) {
  return apply<function>(__builtin_shufflevector(x, y, 0, 1, 2, 3, 8, 9, 10, 11),
                         __builtin_shufflevector(x, y, 4, 5, 6, 7, 12, 13, 14, 15));
}

/// Each half of each of four blocks, reduced.
template <Function function>
TW_INLINE Floats reduce_halves(const std::byte* first, int64_t pitch) {
  return pair_up<function>(pair_up<function>(load(first), load(first + pitch)),
                           pair_up<function>(load(first + (2 * pitch)), load(first + (3 * pitch))));
}

template <Function function, bool to_one_value>
TW_INLINE void each_tree(FloatLoop loop) {
  const int64_t pitch = loop.a.block_pitch;
  for (int64_t repeat = 0; repeat < loop.repeats; ++repeat) {
    std::byte* to = loop.to.start + (repeat * loop.to.repeat_pitch);
    const std::byte* from = loop.a.start + (repeat * loop.a.repeat_pitch);
    Floats x = pair_up_halves<function>(reduce_halves<function>(from, pitch),
                                        reduce_halves<function>(from + (4 * pitch), pitch));
    if constexpr (to_one_value) {
      x = pair_up<function>(x, x);
      x = pair_up<function>(x, x);
      write_as<float>(to, with_plain_nans(pair_up_halves<function>(x, x))[0]);
    } else {
      store(to, with_plain_nans(x));
    }
  }
}

using Loop = void (*)(const FloatLoop&);

template <void (*body)(FloatLoop)>
void for_baseline(const FloatLoop& loop) {
  body(loop);
}

#ifdef __x86_64__
#define TW_WIDE [[gnu::target("avx2,f16c")]]
bool has_wide_vectors() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("f16c"); }
#else
#define TW_WIDE
bool has_wide_vectors() { return true; }
#endif

template <void (*body)(FloatLoop)>
TW_WIDE void for_wide_vectors(const FloatLoop& loop) {
  body(loop);
}

template <void (*body)(FloatLoop)>
constexpr std::array<Loop, 2> versions = {for_baseline<body>, for_wide_vectors<body>};

template <size_t... index>
constexpr auto make_loops(std::index_sequence<index...>) {
  return std::array{versions<each_block<static_cast<Function>(index)>>...};
}

constexpr auto loops = make_loops(std::make_index_sequence<function_count>());

/// In the order of `Reduction`.
template <bool to_one_value>
constexpr std::array trees = {versions<each_tree<Function::Add, to_one_value>>,
                              versions<each_tree<Function::Mul, to_one_value>>,
                              versions<each_tree<Function::Max, to_one_value>>,
                              versions<each_tree<Function::Min, to_one_value>>};

void run(const std::array<Loop, 2>& versions, const FloatLoop& loop) {
  versions[has_wide_vectors() ? 1 : 0](loop);
}

TW_WIDE void widen_halves(WideFloats& to, const Register& from, int64_t lanes) {
  for (int64_t lane = 0; lane < lanes; lane += block_lanes) {
    Halves halves;
    std::memcpy(&halves, &from[lane * 2], sizeof halves);
    const Floats floats = __builtin_convertvector(halves, Floats);
    std::memcpy(&to[lane], &floats, sizeof floats);
  }
}

TW_WIDE void narrow_halves(Register& to, const WideFloats& from, int64_t lanes) {
  for (int64_t lane = 0; lane < lanes; lane += block_lanes) {
    Floats floats;
    std::memcpy(&floats, &from[lane], sizeof floats);
    const Halves halves = __builtin_convertvector(floats, Halves);
    std::memcpy(&to[lane * 2], &halves, sizeof halves);
  }
}

}  // namespace

void widen(WideFloats& to, const Register& from, ElementType type, int64_t lanes) {
  if (type == ElementType::F32) {
    std::memcpy(to.data(), from.data(), lanes * sizeof(float));
  } else if (type == ElementType::BF16) {
    for (int64_t lane = 0; lane < lanes; ++lane) to[lane] = read_as<bf16>(&from[lane * 2]);
  } else if (has_wide_vectors()) {
    widen_halves(to, from, lanes);
  } else {
    for (int64_t lane = 0; lane < lanes; ++lane) to[lane] = read_as<f16>(&from[lane * 2]);
  }
}

void narrow(Register& to, const WideFloats& from, ElementType type, int64_t lanes) {
  if (type == ElementType::F32) {
    std::memcpy(to.data(), from.data(), lanes * sizeof(float));
  } else if (type == ElementType::BF16) {
    for (int64_t lane = 0; lane < lanes; ++lane) write_as(&to[lane * 2], bf16(from[lane]));
  } else if (has_wide_vectors()) {
    narrow_halves(to, from, lanes);
  } else {
    for (int64_t lane = 0; lane < lanes; ++lane) write_as(&to[lane * 2], f16(from[lane]));
  }
}

void compute(Function function, const FloatLoop& loop) {
  run(loops[static_cast<size_t>(function)], loop);
}

void compute(Function function, WideFloats& a, const WideFloats& b, int64_t lanes) {
  auto* result = reinterpret_cast<std::byte*>(a.data());
  const auto* other = reinterpret_cast<const std::byte*>(b.data());
  compute(function, {{result}, {result}, {other}, units_for(lanes, block_lanes)});
}

void reduce_blocks(Reduction reduction, const FloatLoop& loop) {
  run(trees<false>[static_cast<size_t>(reduction)], loop);
}

void reduce_repeats(Reduction reduction, const FloatLoop& loop) {
  run(trees<true>[static_cast<size_t>(reduction)], loop);
}

}  // namespace tw::model::vector_unit

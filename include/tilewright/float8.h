// The 8-bit floats of the Open Compute Project, for storage on the host. They have no arithmetic.
#pragma once

#include <algorithm>
#include <limits>

#include "tilewright/element_type.h"

namespace tw {
namespace detail {

/// A sign, an exponent and a fraction. Each code is that of a magnitude.
struct Float8Format {
  int fraction_bits;
  int bias;
  /// The first code that is not finite, which is what overflow gives.
  int overflow;
  /// The code that NaN becomes. It is `overflow` if there is no infinity.
  int nan;

  /// The bits of the float with a normal code's value.
  constexpr int32_t widened(int code) const {
    return (code << (23 - fraction_bits)) + ((127 - bias) << 23);
  }

  constexpr uint8_t encode(float value) const {
    const auto word = std::bit_cast<int32_t>(value);
    const int32_t magnitude = word & 0x7fffffff;
    const int32_t bounded = std::min(magnitude, widened(overflow));
    const int32_t lowest = widened(1 << fraction_bits);
    const int32_t binade = std::max(bounded & 0x7f800000, lowest);
    // Beside this power of two, a float's last place is the result's, so the addition rounds.
    const int32_t anchor = binade + ((23 - fraction_bits) << 23);
    const float sum = std::bit_cast<float>(bounded) + std::bit_cast<float>(anchor);
    const int32_t code =
        (std::bit_cast<int32_t>(sum) - anchor) + ((binade - lowest) >> (23 - fraction_bits));
    return static_cast<uint8_t>((magnitude > 0x7f800000 ? nan : code) | (word < 0 ? 0x80 : 0));
  }

  constexpr float decode(uint8_t bits) const {
    const int code = bits & 0x7f;
    float magnitude = std::bit_cast<float>(widened(code));
    if (code < 1 << fraction_bits) {
      magnitude = (2 * magnitude) - std::bit_cast<float>(widened(1 << fraction_bits));
    } else if (code > overflow || code == nan) {
      magnitude = std::numeric_limits<float>::quiet_NaN();
    } else if (code == overflow) {
      magnitude = std::numeric_limits<float>::infinity();
    }
    return bits == code ? magnitude : -magnitude;
  }
};

inline constexpr Float8Format e4m3{.fraction_bits = 3, .bias = 7, .overflow = 0x7f, .nan = 0x7f};
inline constexpr Float8Format e5m2{.fraction_bits = 2, .bias = 15, .overflow = 0x7c, .nan = 0x7e};

}  // namespace detail

/// Reaches 448, and has no infinity. Conversion rounds to nearest even, and overflows to NaN.
struct f8e4m3 {
  uint8_t bits = 0;

  constexpr f8e4m3() = default;
  constexpr explicit f8e4m3(float value) : bits(detail::e4m3.encode(value)) {}
  constexpr operator float() const { return detail::e4m3.decode(bits); }
};

/// The upper half of an f16. Conversion rounds to nearest even, and overflows to infinity.
struct f8e5m2 {
  uint8_t bits = 0;

  constexpr f8e5m2() = default;
  constexpr explicit f8e5m2(float value) : bits(detail::e5m2.encode(value)) {}
  constexpr operator float() const { return detail::e5m2.decode(bits); }
};

/// A scale: 2^(bits - 127), or NaN. Conversion rounds to nearest, ties up. Overflow gives NaN, as
/// does anything that is not positive.
struct f8e8m0 {
  uint8_t bits = 0;

  constexpr f8e8m0() = default;
  constexpr explicit f8e8m0(float value) {
    if (value > 0 && value < 0x1.8p127F) {
      const uint32_t nearest = (std::bit_cast<uint32_t>(value) + 0x400000U) >> 23;
      bits = static_cast<uint8_t>(value < 0x1.8p-127F ? 0 : nearest);
    } else {
      bits = 0xff;
    }
  }

  constexpr operator float() const {
    if (bits == 0xff) return std::numeric_limits<float>::quiet_NaN();
    return bits == 0 ? 0x1p-127F : std::bit_cast<float>(uint32_t{bits} << 23);
  }
};

}  // namespace tw

// The types that tensors, tiles and scalars hold, as C++ types and as run-time values.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace tw {

/// IEEE half precision, for storage on the host. Conversion rounds to nearest, ties to even.
struct f16 {
  uint16_t bits = 0;

  constexpr f16() = default;
  constexpr explicit f16(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7fffffffU;
    uint32_t result = 0;
    if (magnitude > 0x7f800000U) {
      result = 0x7e00U | ((magnitude >> 13) & 0x3ffU);
    } else if (magnitude >= 0x477ff000U) {  // 65520, the tie above the largest finite value
      result = 0x7c00U;
    } else if (magnitude < 0x38800000U) {
      // Beside 0.5 a float's last place is worth 2^-24, so the addition rounds the subnormal.
      result = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
    } else {
      result = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    }
    bits = static_cast<uint16_t>(result | ((word >> 16) & 0x8000U));
  }

  constexpr operator float() const {
    const uint32_t exponent = (bits >> 10) & 0x1fU;
    const uint32_t fraction = bits & 0x3ffU;
    const uint32_t wide_exponent = exponent == 0x1fU ? 0xffU : exponent + 112;
    const float magnitude = exponent == 0
                                ? static_cast<float>(fraction) * 0x1p-24F
                                : std::bit_cast<float>((wide_exponent << 23) | (fraction << 13));
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
  }
};

/// The upper half of a float, for storage on the host. Conversion rounds to nearest, ties to even.
struct bf16 {
  uint16_t bits = 0;

  constexpr bf16() = default;
  constexpr explicit bf16(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const bool is_nan = (word & 0x7fffffffU) > 0x7f800000U;
    bits = static_cast<uint16_t>(
        (is_nan ? word | 0x400000U : word + 0x7fffU + ((word >> 16) & 1U)) >> 16);
  }

  constexpr operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

// In float8.h.
struct f8e4m3;
struct f8e5m2;
struct f8e8m0;

enum class ElementType : uint8_t {
  Mask,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F16,
  BF16,
  F32,
  F64,
  F8E4M3,
  F8E5M2,
  F8E8M0,
};

/// "f32", "bf16", "i8", "u64", "mask" and so on.
constexpr std::string_view to_string(ElementType type) {
  constexpr std::string_view names[] = {"mask", "i8",     "i16",    "i32",   "i64",  "u8",
                                        "u16",  "u32",    "u64",    "f16",   "bf16", "f32",
                                        "f64",  "f8e4m3", "f8e5m2", "f8e8m0"};
  return names[static_cast<int>(type)];
}

/// Bytes per element in memory. A mask takes one, as `bool` does.
constexpr int size_of(ElementType type) {
  constexpr int sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 1, 1, 1};
  return sizes[static_cast<int>(type)];
}

constexpr bool is_float(ElementType type) { return type >= ElementType::F16; }
constexpr bool is_float8(ElementType type) { return type >= ElementType::F8E4M3; }
constexpr bool is_integer(ElementType type) { return type != ElementType::Mask && !is_float(type); }
constexpr bool is_unsigned(ElementType type) { return is_integer(type) && type >= ElementType::U8; }
constexpr bool is_signed(ElementType type) { return is_integer(type) && !is_unsigned(type); }

template <class T>
concept Element =
    std::same_as<T, float> || std::same_as<T, f16> || std::same_as<T, bf16> ||
    std::same_as<T, double> || std::same_as<T, f8e4m3> || std::same_as<T, f8e5m2> ||
    std::same_as<T, f8e8m0> || (std::integral<T> && sizeof(T) <= 8 && !std::is_const_v<T>);

template <Element T>
inline constexpr ElementType element_type_of = [] {
  if constexpr (std::same_as<T, bool>) {
    return ElementType::Mask;
  } else if constexpr (std::integral<T>) {
    const auto narrowest = std::is_signed_v<T> ? ElementType::I8 : ElementType::U8;
    return static_cast<ElementType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
  } else if constexpr (std::same_as<T, float>) {
    return ElementType::F32;
  } else if constexpr (std::same_as<T, double>) {
    return ElementType::F64;
  } else if constexpr (std::same_as<T, f8e4m3>) {
    return ElementType::F8E4M3;
  } else if constexpr (std::same_as<T, f8e5m2>) {
    return ElementType::F8E5M2;
  } else if constexpr (std::same_as<T, f8e8m0>) {
    return ElementType::F8E8M0;
  } else {
    return std::same_as<T, f16> ? ElementType::F16 : ElementType::BF16;
  }
}();

}  // namespace tw

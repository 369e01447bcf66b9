// Ascend C's element types, constants and type traits, and how types reach the library.
#pragma once

#include "tw/asc/library.h"
#include "tw/cce.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

/// In a tensor, two share a byte.
struct int4b_t {
  uint8_t storage;

  int4b_t() = default;
  constexpr int4b_t(int value) : storage(value & 15) {}
  constexpr operator int8_t() const { return static_cast<int8_t>(storage << 4) >> 4; }
};

template <class T>
struct TensorTrait {
  using LiteType = T;
};

template <class A, class B>
using IsSameType = std::is_same<A, B>;
template <bool condition, class A, class B>
using Conditional = std::conditional<condition, A, B>;
template <class T, class... Others>
constexpr bool SupportType() {
  return (std::is_same_v<T, Others> || ...);
}

namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::false_type, std::true_type, std::integral_constant, std::is_same, std::is_same_v;
using std::is_integral, std::is_integral_v, std::remove_cv_t, std::remove_reference_t;

template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}
}  // namespace Std

using TEventID = int8_t;

inline constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr int32_t BLOCK_CUBE = 16, CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;
inline constexpr int32_t DEFAULT_C0_SIZE = 32, DEFAULT_BLOCK_SIZE = 256, ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, MAX_REPEAT_TIMES = 255;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
inline constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
inline constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8, K_MAX_DIM = 8, K_MAX_SHAPE_DIM = 8;
inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16, MRG_SORT_ELEMENT_LEN = 4, PAD_SIZE = 4;
inline constexpr uint64_t FULL_MASK = ~uint64_t{0}, MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};
inline constexpr size_t RESERVED_WORKSPACE = size_t{16} << 20;

#if TILEWRIGHT_NPU_ARCH == 2002
inline constexpr uint32_t TOTAL_UB_SIZE = 256 * 1024, TOTAL_VEC_LOCAL_SIZE = 248 * 1024;
#elif TILEWRIGHT_NPU_ARCH == 3510
inline constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024, TOTAL_VEC_LOCAL_SIZE = 248 * 1024;
#else
inline constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024, TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
#endif

}  // namespace AscendC

namespace tw::compat::asc {

template <class T>
struct Primitive {
  using Type = T;
};
template <class T>
struct Primitive<AscendC::TensorTrait<T>> {
  using Type = T;
};

template <class T>
inline constexpr int bits_in = std::is_same_v<T, AscendC::int4b_t> ? 4 : 8 * sizeof(T);

template <class T>
inline constexpr ElementType type_of = [] {
  using enum ElementType;
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    constexpr ElementType types[2][4] = {{U8, U16, U32, U64}, {I8, I16, I32, I64}};
    return types[std::is_signed_v<T>][__builtin_ctz(sizeof(T))];
  } else if constexpr (AscendC::SupportType<T, float, Half, BFloat16>()) {
    return element_of<T>;
  } else {
    return bits_in<T> == 4 ? I8 : Mask;
  }
}();

template <class T>
Operand scalar(T value) {
  return {Operand::Kind::Scalar, TPosition::MAX, type_of<T>, bits_in<T>,
          static_cast<int64_t>(bits_of(value))};
}

/// Either kind of `mask` argument, so that one overload serves both.
struct MaskArgument {
  Lanes lanes;

  template <class Count>
    requires std::is_convertible_v<Count, uint64_t>
  MaskArgument(Count count) : lanes{Lanes::Form::Prefix, static_cast<uint64_t>(count)} {}
  MaskArgument(const uint64_t* bits) : lanes{Lanes::Form::Bitmap, bits[0], bits[1]} {}

  Lanes over(int64_t repeats, bool is_set_here) const {
    return {is_set_here ? lanes.form : Lanes::Form::Register, lanes.low, lanes.high, repeats};
  }
};

}  // namespace tw::compat::asc

namespace AscendC {

/// Never deduced, so a scalar argument converts to its tensor's type.
template <class T>
using PrimT = typename tw::compat::asc::Primitive<T>::Type;

/// Its name is one that no kernel has a use for, as most say `using namespace AscendC`.
namespace tw_ {
using namespace tw::compat;
using namespace tw::compat::asc;
using Mask = MaskArgument;
}  // namespace tw_

}  // namespace AscendC

#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), true)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), false)
#endif

// NOLINTEND(readability-identifier-naming)

/// The call that a function with a parameter `where` makes.
#define TW_AT(name) \
  ::tw::compat::asc::At { ::tw::compat::asc::Name::name, where }
/// The last parameter of such a function.
#define TW_WHERE ::tw::compat::Where where = {}

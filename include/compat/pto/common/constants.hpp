// The library's constants, pad values and small helpers.
#pragma once

#include "pto/common/type.hpp"
#include "tw/cce.h"

#define PTO_ASSERT_FAILED(message) ::tw::compat::trap(message)
#define DEBUG_CHECK(condition, message) ((condition) ? void() : PTO_ASSERT_FAILED(message))
#ifdef _DEBUG
#define PTO_ASSERT(condition, message) DEBUG_CHECK(condition, message)
#else
#define PTO_ASSERT(condition, message) void()
#endif

namespace pto {

inline constexpr int BLOCK_BYTE_SIZE = 32;
inline constexpr int C0_SIZE_BYTE = 32;
inline constexpr int BLOCK_LEN = 16;
inline constexpr int REPEAT_BYTE = 256;
inline constexpr int REPEAT_MAX = 255;
inline constexpr int REPEAT_STRIDE_MAX = 255;
inline constexpr uint64_t BLOCK_MAX_PER_REPEAT = 8;
inline constexpr uint64_t MASK_LEN = 64;
inline constexpr int CUBE_BLOCK_SIZE = 512;
inline constexpr int FRACTAL_NZ_ROW = 16;
inline constexpr int FRACTAL_ZZ_ROW = 16;
inline constexpr int ACC_C0_SIZE = 16;
inline constexpr int FIXP_BURST_UNIT_LEN = 64;
inline constexpr uint32_t SHIFT_BLOCK_LEN = 4;
inline constexpr uint32_t SHIFT_BLOCK_BYTE = 5;
inline constexpr uint32_t SHIFT_FRACTAL_BYTE = 9;
inline constexpr uint32_t TMP_UB_OFFSET = 184 * 1024;
inline constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
inline constexpr int32_t SYNCALL_SOFT_WORKSPACE_INT32 = 16;

namespace TileConfig {
inline constexpr int alignedSize = 32;
inline constexpr int fixedRowSize = 16;
inline constexpr int fixedColSize = 16;
inline constexpr int fractalABSize = 512;
inline constexpr int fractalCSize = 1024;
inline constexpr int fractalMxSize = 32;
}  // namespace TileConfig

template <class T>
constexpr PadValue PadValueCustom(T value) {
  static_assert(sizeof(T) <= 4, "a pad value has at most 32 bits");
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t,
                                  std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>;
  return PadValue{static_cast<uint64_t>(PadValue::CustomBase) + __builtin_bit_cast(Bits, value)};
}

constexpr PadValue PadValueCustom16(uint16_t bits) { return PadValueCustom(bits); }
constexpr bool isCustomPadValue(PadValue pad) { return pad >= PadValue::CustomBase; }
constexpr uint32_t getCustomPadBits(PadValue pad) { return static_cast<uint32_t>(pad); }

template <class T, class... Types>
inline constexpr bool isSupportType = (std::is_same_v<T, Types> || ...);

constexpr int32_t CeilDivision(int32_t count, int32_t unit) {
  return unit == 0 ? 0 : (count + unit - 1) / unit;
}

constexpr uint32_t CeilAlignment(uint32_t count, uint32_t unit) {
  return CeilDivision(count, unit) * unit;
}

}  // namespace pto

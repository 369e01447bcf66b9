// What the scalar unit does by itself: arithmetic on sizes and bits, conversions, and its cache.
#pragma once

#include "tw/asc/launch.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return b == 0 ? 0 : DivCeil(a, b); }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

template <int bit>
constexpr int64_t GetBitCount(uint64_t bits) {
  return std::popcount(bit != 0 ? bits : ~bits);
}
template <int bit>
constexpr int64_t ScalarGetCountOfValue(uint64_t bits) {
  return GetBitCount<bit>(bits);
}

constexpr int64_t CountLeadingZero(uint64_t bits) { return std::countl_zero(bits); }
constexpr int64_t ScalarCountLeadingZero(uint64_t bits) { return CountLeadingZero(bits); }

/// The place of the lowest such bit, or -1.
template <int bit>
constexpr int64_t GetSFFValue(uint64_t bits) {
  const int place = std::countr_zero(bit != 0 ? bits : ~bits);
  return place == 64 ? -1 : place;
}
template <int bit>
constexpr int64_t ScalarGetSFFValue(uint64_t bits) {
  return GetSFFValue<bit>(bits);
}

constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) {
  const auto bits = static_cast<uint64_t>(value < 0 ? ~value : value);
  return bits == 0 ? -1 : std::countl_zero(bits) - 1;
}

template <class T, class U, RoundMode mode>
U Cast(std::type_identity_t<T> value) {
  return tw_::from_bits<U>(tw_::convert_scalar(tw_::scalar(value), tw_::type_of<U>, mode));
}
template <class T, class U, RoundMode mode>
U ScalarCast(std::type_identity_t<T> value) {
  return Cast<T, U, mode>(value);
}

constexpr bfloat16_t ToBfloat16(float value) { return value; }
constexpr float ToFloat(bfloat16_t value) { return value; }
constexpr bfloat16_t Cast(float value) { return value; }
constexpr float Cast(bfloat16_t value) { return value; }

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <class T, CacheLine lines, DcciDst target = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const tw_::Tensor<T>& /*tensor*/, TW_WHERE) {
  tw_::flush_cache(TW_AT(DataCacheCleanAndInvalid));
}

// Only hints.
template <class T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, T /*offset*/) {}
inline void ICachePreLoad(int64_t /*length*/) {}

template <class T>
T ReadGmByPassDCache(const T* address, TW_WHERE) {
  return tw_::from_bits<T>(
      tw_::get_value(TW_AT(ReadGmByPassDCache), tw_::global_element<T>(address)));
}

template <class T>
void WriteGmByPassDCache(T* address, std::type_identity_t<T> value, TW_WHERE) {
  tw_::set_value(TW_AT(WriteGmByPassDCache), tw_::global_element<T>(address), tw_::bits_of(value));
  tw_::flush_cache(TW_AT(WriteGmByPassDCache));
}

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming)

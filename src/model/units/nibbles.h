// Signed 4-bit lanes: two to a byte, the first in its low half.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tw::model {

inline int8_t nibble_at(const std::byte* bytes, int64_t lane) {
  return static_cast<int8_t>(bytes[lane / 2] << (lane % 2 == 0 ? 4 : 0)) >> 4;
}

inline void set_nibble(std::byte* bytes, int64_t lane, int value) {
  const int shift = lane % 2 == 0 ? 0 : 4;
  bytes[lane / 2] &= ~(std::byte{15} << shift);
  bytes[lane / 2] |= static_cast<std::byte>((value & 15) << shift);
}

}  // namespace tw::model

// Picks the C++ type for an element type that is known only at run time.
#pragma once

#include "tilewright/element_type.h"

namespace tw {

/// Calls `visitor` with a zero of that type. A mask is a byte, and so is an 8-bit float.
template <class Visitor>
void with_element_type(ElementType type, Visitor visitor) {
  switch (type) {
    case ElementType::I8: return visitor(int8_t{});
    case ElementType::I16: return visitor(int16_t{});
    case ElementType::I32: return visitor(int32_t{});
    case ElementType::I64: return visitor(int64_t{});
    case ElementType::Mask:
    case ElementType::F8E4M3:
    case ElementType::F8E5M2:
    case ElementType::F8E8M0:
    case ElementType::U8: return visitor(uint8_t{});
    case ElementType::U16: return visitor(uint16_t{});
    case ElementType::U32: return visitor(uint32_t{});
    case ElementType::U64: return visitor(uint64_t{});
    case ElementType::F16: return visitor(f16{});
    case ElementType::BF16: return visitor(bf16{});
    case ElementType::F32: return visitor(float{});
    case ElementType::F64: return visitor(double{});
  }
}

/// The type in which arithmetic on T is done.
template <class T>
using Computed = std::conditional_t<std::is_arithmetic_v<T>, T, float>;

/// Whether PTO and the model know the type. The others reach them as bits.
constexpr bool is_chip_type(ElementType type) {
  return type != ElementType::F64 && !is_float8(type);
}

}  // namespace tw

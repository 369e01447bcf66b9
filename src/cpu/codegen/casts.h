// How elements sit in registers, and conversions between them.
//
// Integers are signless and masks are i1. f16 and bf16 are their 16 bits, so that moving them is
// exact; arithmetic widens them to f32, and rounds each result back. There are no 8-bit floats: see
// ir/tile/as_bits.h.
#pragma once

#include "cpu/codegen/code.h"
#include "ir/tile/types.h"

namespace tw::cpu {

mlir::Type register_type(Code& code, ElementType type);

/// The type that an element has while it is computed on.
constexpr ElementType computed_type(ElementType type) {
  return type == ElementType::F16 || type == ElementType::BF16 ? ElementType::F32 : type;
}
constexpr int computed_size(ElementType type) { return size_of(computed_type(type)); }

/// f16 and bf16 as f32. Other types stay as they are.
Value widen(Code& code, Value value, ElementType type);
/// The reverse, rounding to nearest even.
Value narrow(Code& code, Value value, ElementType type);

/// `tile.cast`.
Value cast(Code& code, Value value, ElementType from, ElementType to, tile::Rounding rounding);

}  // namespace tw::cpu

// How elements sit in registers, and conversions between them.
//
// Integers are signless and masks are i1. f16 and bf16 are their 16 bits, so that moving them is
// exact; arithmetic widens them to f32, and rounds each result back.
#pragma once

#include "cpu/codegen/code.h"
#include "ir/tile/types.h"

namespace tw::cpu {

mlir::Type register_type(Code& code, ElementType type);

/// The bytes that an element takes while it is computed on.
constexpr int computed_size(ElementType type) { return is_float(type) ? 4 : size_of(type); }

/// f16 and bf16 as f32. Other types stay as they are.
Value widen(Code& code, Value value, ElementType type);
/// The reverse, rounding to nearest even.
Value narrow(Code& code, Value value, ElementType type);

/// `tile.cast`.
Value cast(Code& code, Value value, ElementType from, ElementType to, tile::Rounding rounding);

}  // namespace tw::cpu

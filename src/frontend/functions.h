// The elementwise functions that the tile dialect lacks, made of those that it has.
#pragma once

#include "frontend/builder.h"

namespace tw::frontend {

using Function = mlir::Value (*)(Builder&, mlir::Value);

/// A function of f32, or null if there is none of that name.
Function find_function(std::string_view name);

// The operands are tiles or scalars that broadcast together: f32, or integers of one type.
mlir::Value power(Builder& builder, mlir::Value base, mlir::Value exponent);
/// Of f32, with the sign of the divisor. The remainder of the magnitudes is exact.
mlir::Value modulo(Builder& builder, mlir::Value dividend, mlir::Value divisor);

/// Clamps an integer tile to the range of a narrower integer type, so that a cast saturates.
/// Anything else is returned as it is.
mlir::Value clamp_for_cast(Builder& builder, mlir::Value source, ElementType to);

}  // namespace tw::frontend

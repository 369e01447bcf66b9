// The elementwise functions that the tile dialect lacks, made of those that it has.
#pragma once

#include "frontend/builder.h"

namespace tw::frontend {

using Function = mlir::Value (*)(Builder&, mlir::Value);

/// A function of f32 or f64, or null if there is none of that name.
Function find_function(std::string_view name);

// The operands are tiles or scalars that broadcast together, of one type: f32, f64 or integers.
mlir::Value power(Builder& builder, mlir::Value base, mlir::Value exponent);
/// Of floats, with the sign of the divisor. The remainder of the magnitudes is exact.
mlir::Value modulo(Builder& builder, mlir::Value dividend, mlir::Value divisor);

}  // namespace tw::frontend

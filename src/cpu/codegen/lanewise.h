// The tile dialect's elementwise arithmetic, on scalars and vectors in registers.
#pragma once

#include "cpu/codegen/code.h"
#include "ir/tile/ops.h"

namespace tw::cpu {

/// The result of a lanewise operation. It is a scalar if all the operands are.
Value compute_lanewise(Code& code, mlir::Operation* op, const Values& operands);

Value compute_constant(Code& code, tile::ConstantOp op);

// These take f16 and bf16 widened.
Value combine(Code& code, tile::Combiner kind, ElementType type, Value a, Value b);
Value compare(Code& code, tile::Predicate predicate, ElementType type, Value a, Value b);

}  // namespace tw::cpu

// Picks one of three ways to multiply two tiles, by their shapes.
//
//   packed.cpp   many rows: operands are copied into the order in which registers take them
//   thin.cpp     a few rows, or one column: the large operand is used once, and read where it lies
//
// Operands are read through the evaluator, so casts and other work on them fuse in.
#pragma once

#include "cpu/codegen/frame.h"
#include "ir/tile/ops.h"

namespace tw::cpu {

void emit_matmul(Frame& frame, tile::MatmulOp op);

}  // namespace tw::cpu

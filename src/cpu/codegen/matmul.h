// A register-blocked matmul over packed operands.
//
//   pack lhs as dense rows of f32 or i32
//   for each panel of columns:      pack that panel of rhs, which then stays in the nearest cache
//     for each group of rows:       hold its sums in registers
//       for k:                      sums[i] += lhs[i, k] * panel[k]
//
// Packing goes through the evaluator, so casts, transposes and other work on the operands fuse in.
#pragma once

#include "cpu/codegen/frame.h"
#include "ir/tile/ops.h"

namespace tw::cpu {

void emit_matmul(Frame& frame, tile::MatmulOp op);

}  // namespace tw::cpu

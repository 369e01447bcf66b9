// Shares the vector work of a mixed kernel between the two vector cores, by rows.
//
//   before: %s = load shared[0, 0] : 128x256;        store c[%row, %col], gelu(%s)
//   after:  %s = load shared[64 core, 0] : 64x256;   store c[%row + 64 core, %col], gelu(%s)
//
// Each stored tile is halved along its first long axis, and so is what it comes from. What a
// broadcast repeats along that axis is computed by both cores. Tiles that the kernel itself splits
// or joins, as Python's sub-blocks do, are first loaded and stored part by part.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tw::ascend::cube {

/// `part` has the work of one vector core, on tensors that do not overlap. Returns false, and
/// `part` is of no more use, if one half depends on the other or their order might matter.
bool share_rows(mlir::func::FuncOp part);

}  // namespace tw::ascend::cube

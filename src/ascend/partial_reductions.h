// Reduces a large tile of narrow or unsigned lanes in parts, as legalization needs a converted copy
// of whatever it reduces.
//
//   before: %s = tile.reduce add %x : 8192xbf16          a copy of 32 KiB in f32
//   after:  %s = bf16(reduce add f32(%x[: 4096]) + reduce add f32(%x[4096 :]))
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tw::ascend {

/// The kernel is not yet legalized.
void reduce_in_parts(mlir::func::FuncOp kernel);

}  // namespace tw::ascend

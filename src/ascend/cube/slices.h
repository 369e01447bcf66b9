// Loads and stores the parts of a tile on their own, where a kernel uses nothing but those parts.
//
//   before: %t = load a[%r, 0] : 32x64;        f(slice %t[0, 0]);  g(slice %t[16, 0])
//   after:  f(load a[%r, 0] : 16x64);          g(load a[%r + 16, 0] : 16x64)
//
//   before: store b[%r, 0], concat(%u, %v)
//   after:  store b[%r, 0], %u;                store b[%r + 16, 0], %v
//
// Slices pass through elementwise operations on their way to the loads.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tw::ascend::cube {

void access_parts_apart(mlir::func::FuncOp kernel);

}  // namespace tw::ascend::cube

// Cleans up after the lowering.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tw::ascend {

/// Removes the buffers that nothing reads, the instructions that write them, and all that only
/// those needed.
///
///   before: texpands 2.0 -> %two; tmuls %x, 2.0 -> %y; tstore %y
///   after:  tmuls %x, 2.0 -> %y; tstore %y
///
/// This lets the lowering give every value a buffer, also where its users take a cheaper form.
void remove_dead_tiles(mlir::func::FuncOp function);

}  // namespace tw::ascend

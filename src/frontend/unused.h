// Removes what a kernel computes and never uses.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tw::frontend {

/// Also takes results from loops and branches. A front end that carries every variable which a body
/// assigns would otherwise hold a buffer for each temporary. A view stays, for its check.
void drop_unused(mlir::func::FuncOp kernel);

}  // namespace tw::frontend

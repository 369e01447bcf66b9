#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "chip/chip.h"

namespace tw::ascend {

/// Rewrites tile operations that have no instruction into equal ones that do. The result is still
/// tile IR. What has no such form stays, for the lowering to refuse.
void legalize(mlir::func::FuncOp kernel, chip::Family family);

/// For messages: the name of the user's operation that this one is, or is a part of.
llvm::StringRef written_name(mlir::Operation* op);

}  // namespace tw::ascend

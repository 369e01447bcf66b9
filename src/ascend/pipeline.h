// The Ascend back end: from a tile kernel to PTO.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <string>

#include "chip/chip.h"

namespace tw::ascend {

/// A module that holds the kernel in the pto dialect, with no addresses and no sync. `kernel` must
/// be a verified tile kernel, and is rewritten on the way. Throws CompileError, at the user's line,
/// for what the chip has no instruction for.
mlir::OwningOpRef<mlir::ModuleOp> compile_to_pto(mlir::func::FuncOp kernel, const chip::Chip& chip);

/// That module as the text that ptoas reads, under a comment that explains its parameters.
std::string emit_pto(mlir::func::FuncOp kernel, const chip::Chip& chip);

}  // namespace tw::ascend

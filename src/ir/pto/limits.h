// The limits on the size of a .pto file's module, which every later pass relies on.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "ir/outline.h"

namespace tw::pto {

// Each reports what is past a limit as unsupported.

/// A first look, before the text of `file` is parsed.
mlir::LogicalResult check_limits(const ir::Outline& outline, mlir::StringAttr file);
/// For a normalized module.
mlir::LogicalResult check_limits(mlir::ModuleOp module);

}  // namespace tw::pto

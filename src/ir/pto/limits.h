// The limits on the size of a .pto file's module, which every later pass relies on.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace tw::pto {

/// For a normalized module. Reports what is past a limit as unsupported.
mlir::LogicalResult check_limits(mlir::ModuleOp module);

}  // namespace tw::pto

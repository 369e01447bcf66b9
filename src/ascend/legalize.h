#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "chip/chip.h"

namespace tw::ascend {

/// What speed is given up for memory. Each step includes those before it.
enum class Thrift : uint8_t {
  None,
  /// A vector core keeps one buffer for each tile in a loop that waits for the cube core.
  HandOvers,
  /// Large tiles are computed in strips, and reduced in parts.
  Strips,
};

/// Rewrites tile operations that have no instruction into equal ones that do. The result is still
/// tile IR. What has no such form stays, and is lowered lane by lane.
void legalize(mlir::func::FuncOp kernel, chip::Family family, Thrift thrift = Thrift::None);

}  // namespace tw::ascend

// What buffers are called. Findings, the report's maps and the emitted code show these names.
#pragma once

#include "ir/pto/ops.h"

namespace tw::ascend {

/// The name that the author or the lowering has given a value, else `fallback`.
inline llvm::StringRef name_or(mlir::Value value, llvm::StringRef fallback) {
  const auto given = llvm::dyn_cast<mlir::NameLoc>(value.getLoc());
  return given ? given.getName().strref() : fallback;
}

/// A view of a buffer goes by the buffer's name.
inline llvm::StringRef name_for_view_of(mlir::Value tile) {
  while (name_or(tile, "").empty() &&
         llvm::isa_and_present<pto::TReshapeOp, pto::BitcastOp>(tile.getDefiningOp())) {
    tile = tile.getDefiningOp()->getOperand(0);
  }
  return name_or(tile, "part");
}

}  // namespace tw::ascend

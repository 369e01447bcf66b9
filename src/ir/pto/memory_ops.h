// The operations that make or ask about pointers, views and tiles, and move no data.
#pragma once

#include <llvm/ADT/TypeSwitch.h>

#include "ir/pto/ops.h"

namespace tw::pto {

/// Gives `visit` the operation in its own type. False if it is not one of these.
template <class Visitor>
bool visit_memory_op(mlir::Operation* op, Visitor visit) {
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<MakeTensorViewOp, PartitionViewOp, GetTensorViewDimOp, GetTensorViewStrideOp, AddPtrOp,
            CastPtrOp, AllocTileOp, AllocMultiTileOp, MultiTileGetOp, DeclareTileOp, TAssignOp,
            TReshapeOp, BitcastOp, SubviewOp, SetValidShapeOp, GetValidShapeOp, TileValidRowsOp,
            TileValidColsOp>([&](auto typed) {
        visit(typed);
        return true;
      })
      .Default(false);
}

}  // namespace tw::pto

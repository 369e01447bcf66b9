// Finds how much of a matmul matters where its tiles hang over the edges of their tensors.
//
//   1000x777 in tiles of 512x256:   488 of the last 512 rows are stored, and 9 of the last 256
//   columns
//
// The rest is not computed, so a tile that is large enough to be fast costs nothing at an edge.
#pragma once

#include "cpu/codegen/frame.h"
#include "ir/tile/ops.h"

namespace tw::cpu {

/// The window that an operand of a matmul is a copy of, but for its type and the order of its axes.
struct Origin {
  Value tensor;
  mlir::ValueRange offsets;
  Shape shape;
  Value pad;
  /// The window's axis for each of the operand's, or nothing for one that a reshape has added.
  std::array<std::optional<int>, 2> axes;
};

std::optional<Origin> origin_of(Value operand);

/// From this index on along the axis, no lane of the result can reach a tensor.
Value visible_extent(Frame& frame, tile::MatmulOp op, int axis);

/// From this depth on, the terms are zeros that cannot change a sum.
Value filled_depth(Frame& frame, tile::MatmulOp op);

}  // namespace tw::cpu

// Moves lanes between buffers where no one instruction does. A line of the destination takes the
// quickest of these that applies:
//
//   one lane, repeated                 texpands
//   a row, from the start of a block   tmov
//   lanes at any other stride          tgather, 64 at a time
//   short lines, and types without     for each lane { tsetval, tgetval }, about 20 times slower
//
// Tested by tests/python/test_lowering.py.
#pragma once

#include "ascend/lowering.h"

namespace tw::ascend {

/// A box of lanes, and where it lies in two tiles.
struct Box {
  Shape shape;
  Value source;
  Shape source_shape;
  /// Empty means zeros, here and below.
  llvm::ArrayRef<Value> source_starts;
  /// For each axis of the box, that of the source. Empty means the same. One of extent 1 repeats.
  Shape source_axes;
  Value destination;
  Shape destination_shape;
  Shape destination_starts;
};

/// It may spoil the destination from the end of each line to the end of that block.
void move_box(Lowering& to, const Box& box);

bool can_shift(const Lowering& to, mlir::Type element, Extents matrix);
/// Moves a matrix down and to the right within its buffer. The lanes that it leaves get `pad`.
void shift_in_place(Lowering& to, Value buffer, Corner distance, Value pad);

}  // namespace tw::ascend

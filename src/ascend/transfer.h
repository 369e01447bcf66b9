// Moves tiles between tensors and buffers. A transfer touches only the lanes inside the tensor:
//
//   before: %x = tile.load %t[%i] pad -inf
//   after:  count = min(size - i, 1024)
//           if (count > 0) { tload t[i : i + count] -> %x; if (count < needed) tfillpad %x }
//           else           { texpands -inf -> %x }
//
// and is just `tload` where the tile is known to be inside. That takes dense rows that do not
// overlap, and an inside that is the tile's top left corner. The tile of a stencil, at `i - 1`, is
// loaded so too and then shifted, and one that a middle axis cuts goes slab by slab. In any other
// case, pieces of a line pass through a small buffer, and the scalar unit places their lanes.
#pragma once

#include "ascend/lowering.h"

namespace tw::ascend {

/// Where a tile lies in a tensor.
struct Spot {
  const Tensor& tensor;
  llvm::ArrayRef<Value> starts;
  Shape shape;
};

/// A new buffer that holds the tile's `needed` lanes, with the lane `pad` outside the tensor.
/// Without a name, it is called after the tensor.
Value read_tile(Lowering& to, const Spot& spot, Value pad, Corner needed, std::string name = {});

// The same in two steps, for one row of a buffer that is full of `pad`. The first is a bare
// transfer, so that those of many rows overlap. The second has work only at an edge.
void start_row(Lowering& to, const Spot& spot, Value row);
void finish_row(Lowering& to, const Spot& spot, Value pad, Value row);

void write_tile(Lowering& to, const Spot& spot, Value buffer,
                llvm::ArrayRef<mlir::NamedAttribute> settings = {});

}  // namespace tw::ascend

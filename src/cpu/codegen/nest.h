// Loop nests: scalar loops over a shape's outer axes, and a vector loop along its lane axis.
//
//   for row:  for j in 0, 64, 128...:  64 lanes at [row, j]     several registers, for parallelism
//             the last few lanes, under a constant mask         only if the extent leaves any
//
// Tile shapes are static, so no loop tests for an edge: a window that crosses one has been copied.
#pragma once

#include "cpu/codegen/frame.h"
#include "cpu/schedule.h"

namespace tw::cpu {

void emit_nest(Frame& frame, const Step& nest);

/// Writes the tile to memory of its shape. If the memory holds f32 or i32 and the tile something
/// narrower, its elements are widened.
void fill(Frame& frame, const Memory& destination, Value tile);

}  // namespace tw::cpu

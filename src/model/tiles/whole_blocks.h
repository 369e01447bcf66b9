// Loads and stores on the 310P, whose transfers move only whole blocks of 32 bytes.
//
// The scalar unit finishes each ragged row, between two barriers on all pipes:
//
//   load                  it reads the last lanes from global memory itself
//   store                 it stages the row's last 32 bytes, which overlap those before them
//   store of a short row  it stages new minus old, and zeros around that, for an atomic add. So
//                         the bytes beside the row keep what other cores may be giving them
//
// That block lies inside the view, unless the view is smaller. The Ascend C that Tilewright emits
// takes the same steps: see ascend/emit/asc/whole_blocks.cpp.
#pragma once

#include "model/tiles/operands.h"

namespace tw::model::tiles {

/// Adds a copy to the operation. On the 310P, a block that is added atomically may end past its
/// tensor if it adds nothing there: every allocation has a block to spare, and no byte changes.
void add_within_tensor(Core& core, Operation& operation, Copy copy);

/// Issues an operation that loads or stores the window, in those steps.
void issue_in_whole_blocks(Core& core, const Operation& operation, const Window& window);

}  // namespace tw::model::tiles

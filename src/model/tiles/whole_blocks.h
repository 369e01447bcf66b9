// Loads and stores on the 310P, whose transfers move only whole blocks of 32 bytes.
//
// The scalar unit finishes each ragged row, between two barriers on all pipes:
//
//   load                  it reads the last lanes from global memory itself
//   store                 it stages the row's last 32 bytes, which overlap those before them
//   store of a short row  it stages new minus old, and zeros around that, for an atomic add. So
//                         the bytes beside the row keep what other cores may be giving them
//
// Where that block would leave the view, the scalar unit stores the lanes itself, provided that no
// other core can be writing to their cache line. The Ascend C that Tilewright emits takes the same
// steps: see ascend/emit/asc/whole_blocks.cpp.
#pragma once

#include "model/tiles/operands.h"

namespace tw::model::tiles {

/// Adds a copy to the operation. On the 310P, a block that is added atomically, ends past its
/// tensor and adds nothing there is a warning: cores have no other way to share a tensor's end.
void add_within_tensor(Core& core, Operation& operation, Copy copy);

/// Issues an operation that loads or stores the window, in those steps.
void issue_in_whole_blocks(Core& core, const Operation& operation, const Window& window);

}  // namespace tw::model::tiles

// The model and the verifiers advise in the terms of PTO. These put each finding's way out in the
// terms of the language that the kernel was written in.
#pragma once

#include <span>

#include "tilewright/error.h"

namespace tw::runtime {

/// A tile kernel's author has no pipes or flags: the compiler orders all that one block does, so
/// what is left to go wrong lies between blocks.
void advise_on_tiles(std::span<Finding> findings);

/// A buffer-level kernel's author orders a block's own pipes too.
void advise_on_buffers(std::span<Finding> findings);

}  // namespace tw::runtime

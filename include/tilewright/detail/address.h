// Tells whether two buffers, such as borrowed ones, share memory. Not for use by programs.
#pragma once

#include "tilewright/buffer.h"

namespace tw::detail {

/// Only for comparing, as it may be an address on a card.
TILEWRIGHT_API int64_t address_of(const runtime::Allocation& allocation);

}  // namespace tw::detail

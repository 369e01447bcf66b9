// Copies between views, wherever their memory is.
#pragma once

#include "tilewright/buffer.h"

namespace tw::runtime {

/// The views have one shape and type, and do not overlap. It waits for no launch. In the host's
/// memory, nothing between the elements of `to` is written.
void copy_view(const detail::RawView& from, const detail::RawView& to);

}  // namespace tw::runtime

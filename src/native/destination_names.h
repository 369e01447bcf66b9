// Names the tiles on the page of an Ascend C kernel.
#pragma once

#include "model/profile.h"

namespace tw::native {

/// The model knows an Ascend C tensor only by its role in a call. What a call writes is its first
/// argument, so the source has a better name for that.
void name_destinations(model::Profile& profile);

}  // namespace tw::native

// Reads the names of a call's arguments off its source line, as native code does not keep them.
#pragma once

#include "model/site.h"

namespace tw::native {

/// "tiles[i]" is argument 0 of the line `TASSIGN(tiles[i], 0);`. Empty if the line does not tell.
std::string argument_text(const model::Site& site, int argument);

}  // namespace tw::native

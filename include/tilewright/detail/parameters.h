// What the command and Python need to know of a kernel's parameters. Not for use by programs.
#pragma once

#include "tilewright/kernel.h"

namespace tw::detail {

/// Whether it is PTO or C++, whose arrays must be contiguous and may have any shape.
TILEWRIGHT_API bool takes_pointers(const AnyKernel& kernel);

/// "%x" in PTO, "x" in C++, and empty in a tile kernel.
TILEWRIGHT_API const std::string& parameter_name(const AnyKernel& kernel, size_t index);

}  // namespace tw::detail

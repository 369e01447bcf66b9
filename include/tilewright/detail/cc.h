// What the `tilewright` command needs for kernels in C++ source files. Not for programs.
#pragma once

#include <span>

#include "tilewright/error.h"

namespace tw::detail {

/// Whether `AnyKernel::load` would build it as C++.
TILEWRIGHT_API bool is_source_file(const std::string& path);

/// `tilewright cc`. Returns false if the compiler has refused a file, and has printed why.
TILEWRIGHT_API bool cc(std::span<const std::string> arguments);

}  // namespace tw::detail

// Reads the kernels and the arguments that a command line names.
#pragma once

#include <variant>

#include "cli/arrays.h"
#include "tilewright/kernel.h"

namespace tw::cli {

/// The named kernel, or all of them for an empty name.
std::vector<AnyKernel> read_kernels(const std::string& file, const std::string& name);

using Input = std::variant<detail::Literal, HostArray>;

/// What the text stands for as the kernel's argument at `index`. Random arrays are seeded by the
/// index, so that runs repeat. Throws UsageError.
Input read_argument(std::string_view text, const AnyKernel& kernel, size_t index);

}  // namespace tw::cli

// The kernel file: named kernels in one checksummed, versioned file. docs/runtime.md has the
// format.
#pragma once

#include <filesystem>

#include "runtime/program.h"

namespace tw::runtime {

using Programs = std::vector<std::shared_ptr<const Program>>;

void write_kernel_file(const std::filesystem::path& path, const Programs& programs);

/// Reads a kernel file or tile IR, whichever it is. Throws UsageError if it is unreadable or
/// damaged, and CompileError if a kernel in it is malformed.
Programs read_kernels(const std::filesystem::path& path);

}  // namespace tw::runtime

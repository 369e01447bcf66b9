// The kernel file: named kernels in one checksummed, versioned file. docs/runtime.md has the
// format.
#pragma once

#include <filesystem>

#include "runtime/npu_code.h"

namespace tw::runtime {

using Programs = std::vector<std::shared_ptr<const Program>>;

struct SavedKernel {
  std::shared_ptr<const Program> program;
  std::optional<NpuCode> code;
  /// Whoever loads it must give it the sync that it lacks, on any device.
  bool wants_sync = false;
};

void write_kernel_file(const std::filesystem::path& path, std::span<const SavedKernel> kernels);

/// Reads a kernel file, tile IR or a file whose name ends in .pto. Throws UsageError if it is
/// unreadable or damaged, and CompileError if a kernel in it is malformed.
Programs read_kernels(const std::filesystem::path& path);
/// The kernel of that name, or the only one for an empty name.
std::shared_ptr<const Program> read_kernel(const std::filesystem::path& path,
                                           std::string_view name);

}  // namespace tw::runtime

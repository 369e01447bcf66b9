// Whole-file reads and writes, with errors that name the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tw {

/// Throws UsageError if the file cannot be read.
std::string read_file(const std::filesystem::path& path);

/// Replaces the file in one step, so that a reader sees the old contents or the new, and a failure
/// leaves the old. Devices and pipes are written in place. Throws UsageError on failure.
void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace tw

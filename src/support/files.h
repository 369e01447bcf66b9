// Whole-file reads and writes, with errors that name the file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tw {

/// Throws UsageError if the file cannot be read.
std::string read_file(const std::filesystem::path& path);
/// The same, but nothing for a longer file, which is not read to its end.
std::optional<std::string> read_file_up_to(const std::filesystem::path& path, size_t max_bytes);

/// Replaces the file in one step, so that a reader sees the old contents or the new, and a failure
/// leaves the old. Devices and pipes are written in place. Throws UsageError on failure.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Adds a line to the file, which it creates if need be. Lines from several processes do not mix,
/// and one that a crash left unfinished is ended first. Throws UsageError on failure.
void append_line(const std::filesystem::path& path, std::string_view line);

}  // namespace tw

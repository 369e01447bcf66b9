// A user's source file as text, however it was saved. Lines and columns count in that text.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

inline constexpr size_t max_source_bytes = size_t{16} << 20;

/// A line in UTF-8, GBK or Latin-1, whichever fits first, as UTF-8.
std::string to_utf8(std::string_view line);

/// The bytes of `file` as UTF-8 with no byte-order mark. Throws UsageError if they are too many, or
/// UTF-16.
std::string decode_source(std::string_view bytes, const std::string& file);

/// Reads and decodes the file. Throws UsageError.
std::string read_source(const std::filesystem::path& path);

/// The decoded lines, without their ends. None if the file cannot be read. Asking again for the
/// same file costs little.
std::shared_ptr<const std::vector<std::string>> source_lines(const std::string& file);

}  // namespace tw

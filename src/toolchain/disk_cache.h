// Compiled code and results on disk, in a folder that is private to its user and bounded in size.
// Nothing here fails: a cache that cannot be used only costs time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tw::toolchain {

/// What was stored under this key, which is a digest, if it is there, whole, and this user's.
std::optional<std::string> read_cache(std::string_view key);
/// May drop the entries that have gone unused for longest.
void write_cache(std::string_view key, std::string_view contents);

/// The lines of a file in the cache that only grows at its end. The oldest go in the end.
std::string read_cached_lines(std::string_view name);
void add_cached_line(std::string_view name, std::string_view line);

/// Differs between any two builds of the compiler.
const std::string& build_identity();

}  // namespace tw::toolchain

// Compiled code on disk. Nothing here fails: a cache that cannot be used only costs time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tw::toolchain {

/// Nothing if the environment names no place for it.
std::optional<std::filesystem::path> cache_folder();
void create_cache_folder();

/// What was stored under this key, if it is there, whole, and this user's.
std::optional<std::string> read_cache(std::string_view key);
void write_cache(std::string_view key, std::string_view contents);

/// Differs between any two builds of the compiler.
const std::string& build_identity();

}  // namespace tw::toolchain

// Tells a file's kind from its name.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>

namespace tw {

/// ".pto", also for "K.PTO".
inline std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(), [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  });
  return extension;
}

}  // namespace tw

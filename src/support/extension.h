// Tells a file's kind from its name.
#pragma once

#include <filesystem>
#include <string>

#include "support/letter_case.h"

namespace tw {

/// ".pto", also for "K.PTO".
inline std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension());
}

}  // namespace tw

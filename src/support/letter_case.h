// For names that match in any letter case.
#pragma once

#include <string>

namespace tw {

/// Changes only A to Z, whatever the locale.
inline std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

}  // namespace tw

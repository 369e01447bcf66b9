// Small helpers for writing messages.
#pragma once

#include <cstdint>
#include <span>
#include <sstream>
#include <string>
#include <string_view>

namespace tw {

/// Everything that `<<` prints, as one string.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return std::move(stream).str();
}

template <class Range>
std::string list_text(const Range& items, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    text += cat(first ? "" : separator, item);
    first = false;
  }
  return text;
}

/// "4x8".
inline std::string shape_text(std::span<const int64_t> shape) { return list_text(shape, "x"); }

/// "1 tile", "2 tiles".
template <class Count>
std::string count_text(Count count, std::string_view noun) {
  return cat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace tw

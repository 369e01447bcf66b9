// How the reports write numbers.
#pragma once

#include <iomanip>
#include <string>

#include "chip/chip.h"
#include "support/text.h"

namespace tw::report {

inline std::string fixed(double value, int decimals) {
  return cat(std::fixed, std::setprecision(decimals), value);
}

inline std::string percent(double share) { return fixed(100 * share, 0) + "%"; }

/// "96 B", "1.5 KiB", "192 KiB".
inline std::string bytes_text(int64_t bytes) {
  constexpr std::pair<int64_t, std::string_view> units[] = {
      {chip::gib, "GiB"}, {chip::mib, "MiB"}, {chip::kib, "KiB"}};
  for (const auto& [size, name] : units) {
    if (bytes < size) continue;
    const double count = static_cast<double>(bytes) / static_cast<double>(size);
    return cat(fixed(count, bytes % size == 0 ? 0 : 1), " ", name);
  }
  return cat(bytes, " B");
}

/// To the nearest whole number: "70,225".
inline std::string grouped(double value) {
  std::string text = fixed(value, 0);
  for (auto end = std::ssize(text) - 3; end > (value < 0 ? 1 : 0); end -= 3) text.insert(end, ",");
  return text;
}

}  // namespace tw::report

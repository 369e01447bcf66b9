// The limit on a kernel's length, for the builder and for text.
#pragma once

#include <cstdint>
#include <string>

namespace tw::tile {

/// Python records this many in under a second.
inline constexpr int64_t max_operations = 32768;

inline std::string too_many_operations() {
  return "the kernel is over the limit of " + std::to_string(max_operations) +
         " operations; write what is unrolled as a loop in the kernel";
}

}  // namespace tw::tile

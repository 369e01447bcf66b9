// Sizes in whole units, such as blocks or fractals.
#pragma once

#include <cstdint>

namespace tw {

/// The least multiple of `unit` that is at least `count`, which must not be negative.
constexpr int64_t round_up(int64_t count, int64_t unit) { return (count + unit - 1) / unit * unit; }

}  // namespace tw

// What the sizes and strides of an array say about its layout. The array has elements, and its axes
// are a range of things that each unpack to a size and a stride.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <iterator>

namespace tw {

template <class Axes>
bool is_row_major(const Axes& axes) {
  int64_t pitch = 1;
  for (auto axis = std::size(axes); axis-- > 0;) {
    const auto [size, stride] = axes[axis];
    if (size > 1 && stride != pitch) return false;
    pitch *= size;
  }
  return true;
}

/// False only if each axis steps over all that the denser ones reach.
template <class Axes>
bool may_overlap_itself(const Axes& axes) {
  for (size_t axis = 0; axis < std::size(axes); ++axis) {
    const auto [size, stride] = axes[axis];
    if (size <= 1) continue;
    int64_t reach = 0;
    for (size_t other = 0; other < std::size(axes); ++other) {
      const auto [other_size, other_stride] = axes[other];
      if (other != axis && std::abs(other_stride) <= std::abs(stride)) {
        reach += (other_size - 1) * std::abs(other_stride);
      }
    }
    if (std::abs(stride) <= reach) return true;
  }
  return false;
}

}  // namespace tw

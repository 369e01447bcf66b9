// CANN's Matmul class, which Tilewright lacks. Many kernels include this and do not use it.
#pragma once

#include "kernel_operator.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

#define TW_LACKING            \
  __attribute__((unavailable( \
      "Tilewright lacks the high-level Matmul library; it has LoadData, Mmad and Fixpipe")))

namespace AscendC {
template <class...>
struct TW_LACKING Matmul {};
template <class...>
struct TW_LACKING MatmulImpl {};
template <auto position, auto format, class T, auto... options>
struct TW_LACKING MatmulType {};

// Kernels use the library's helper too.
template <class T>
constexpr T CeilAlign(T value, T unit) {
  return (value + unit - 1) / unit * unit;
}
}  // namespace AscendC

#undef TW_LACKING

namespace matmul {
using namespace AscendC;
}

// NOLINTEND(readability-identifier-naming)

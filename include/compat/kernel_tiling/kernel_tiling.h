// The tiling structs of the high-level library. The model reads none of their members.
#pragma once

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): CANN's names

struct SoftMaxTiling {
  uint32_t srcM = 0, srcK = 0, srcSize = 0;
  uint32_t outMaxM = 0, outMaxK = 0, outMaxSize = 0;
  uint32_t splitM = 0, splitK = 0, splitSize = 0;
  uint32_t reduceM = 0, reduceK = 0, reduceSize = 0;
  uint32_t rangeM = 0, tailM = 0, tailSplitSize = 0, tailReduceSize = 0;
};

namespace AscendC::tiling {
using ::SoftMaxTiling;
}

// NOLINTEND(readability-identifier-naming)

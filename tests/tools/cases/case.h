// One launch, as the files that tests/random/fuzz/devices.py writes. Case N of a folder is
//
//   N.mlir     the kernel
//   N.launch   the blocks, the buffers' sizes and the arguments, as integers
//   N.in       the buffers' bytes, end to end
//   N.out      the same after the launch
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace tw::testing {

struct CaseArgument {
  /// The index of a tensor's buffer, or a scalar's bits.
  uint64_t source;
  int64_t element_bytes;
  /// These count elements. A scalar has no sizes.
  int64_t offset;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
};

struct Case {
  int number;
  std::string kernel_file;
  int64_t blocks;
  /// Each lies against an unmapped page, so that even a read past that end is caught.
  std::vector<std::span<char>> buffers;
  std::vector<CaseArgument> arguments;
};

/// The `main` of a runner, whose arguments are FOLDER FIRST END. After each case it prints a form
/// feed, so that what a kernel prints, an error and a crash can all be put down to their case.
int run_cases(int argc, char** argv, const std::function<void(const Case&)>& launch);

}  // namespace tw::testing

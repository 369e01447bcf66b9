// A compiled kernel, loaded into this process.
#pragma once

#include <memory>
#include <string_view>

#include "cpu/abi.h"

namespace tw::cpu {

inline constexpr int64_t max_blocks = (int64_t{1} << 31) - 1;
/// With a barrier, all blocks are alive at once, each with its stack and its tiles.
inline constexpr int64_t max_blocks_with_barrier = 4096;

enum class Threads : uint8_t { ThisOne, All };

class Executable {
 public:
  /// Loads what `emit_object` made for this machine.
  explicit Executable(std::string_view object);
  ~Executable();

  bool has_barrier() const { return needs_.has_barrier != 0; }

  /// Runs the blocks. Throws KernelError, for the lowest block that failed.
  void run(const abi::Argument* arguments, int64_t blocks, Threads threads) const;

 private:
  struct Image;

  void run_with_barriers(const abi::Argument* arguments, int64_t blocks) const;

  std::unique_ptr<Image> image_;
  abi::Entry* entry_;
  abi::Needs needs_;
};

}  // namespace tw::cpu

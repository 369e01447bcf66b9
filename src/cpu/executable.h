// A compiled kernel, loaded into this process.
#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "cpu/abi.h"
#include "support/thread_pool.h"

namespace tw::cpu {

inline constexpr int64_t max_blocks = (int64_t{1} << 31) - 1;
/// With a barrier, all blocks are alive at once, each with its stack and its tiles.
inline constexpr int64_t max_blocks_with_barrier = 4096;
inline constexpr int64_t max_bytes_with_barrier = int64_t{128} << 20;

class Executable {
 public:
  /// Loads what `emit_object` made for this machine.
  explicit Executable(std::string_view object);
  ~Executable();

  bool has_barrier() const { return needs_.has_barrier != 0; }
  /// The most blocks that one launch may have.
  int64_t block_limit() const;

  /// Runs the blocks: on this thread until `alone` has passed, and the rest on all threads. Returns
  /// the time that the threads spent in blocks, added up, which leaves out waking them. Throws
  /// KernelError, for the lowest block that failed.
  Duration run(const abi::Argument* arguments, int64_t blocks, Duration alone,
               std::atomic<int64_t>* blocks_done = nullptr) const;

 private:
  struct Image;

  void run_with_barriers(const abi::Argument* arguments, int64_t blocks) const;

  std::unique_ptr<Image> image_;
  abi::Entry* entry_;
  abi::Needs needs_;
};

}  // namespace tw::cpu

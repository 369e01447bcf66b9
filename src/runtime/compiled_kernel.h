// A kernel compiled for the CPU, and the caches that spare compiling it twice.
#pragma once

#include <atomic>

#include "cpu/executable.h"
#include "runtime/program.h"

namespace tw::runtime {

class CompiledKernel {
 public:
  /// Waking a thread costs the caller a few microseconds, and the thread arrives tens later.
  static constexpr Duration quick_launch = std::chrono::microseconds(10);

  explicit CompiledKernel(std::string_view object) : executable_(object) {}

  /// From memory, from disk or from the compiler. Once a program has been seen, this neither hashes
  /// nor touches a file.
  static std::shared_ptr<CompiledKernel> of(const Program& program, const cpu::Target& target);

  const cpu::Executable& executable() const { return executable_; }

  /// Whether one thread, going by the last launch, ends one of this size in that time.
  bool ends_within(Duration limit, double size) const;

  /// Counts the blocks as they end, if given a place for that.
  void run(const cpu::abi::Argument* arguments, int64_t blocks, double size,
           std::atomic<int64_t>* blocks_done = nullptr);

 private:
  cpu::Executable executable_;
  std::atomic<double> seconds_per_size_ = std::numeric_limits<double>::infinity();
};

}  // namespace tw::runtime

// A kernel compiled for the CPU, and the caches that spare compiling it twice.
#pragma once

#include <atomic>

#include "cpu/executable.h"
#include "runtime/program.h"

namespace tw::runtime {

class CompiledKernel {
 public:
  explicit CompiledKernel(std::string_view object) : executable_(object) {}

  /// From memory, from disk or from the compiler. Once a program has been seen, this neither hashes
  /// nor touches a file.
  static std::shared_ptr<CompiledKernel> of(const Program& program, const cpu::Target& target);

  const cpu::Executable& executable() const { return executable_; }

  /// Whether one thread, going by the last launch, ends one of this size before another wakes.
  bool is_quick(double size) const;

  void run(const cpu::abi::Argument* arguments, int64_t blocks, double size);

 private:
  cpu::Executable executable_;
  std::atomic<double> seconds_per_size_ = std::numeric_limits<double>::infinity();
};

}  // namespace tw::runtime

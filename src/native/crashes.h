// Turns the signals that a kernel's own code causes into findings.
#pragma once

#include "native/block.h"

namespace tw::native::detail {

/// While one exists, such a signal fills `Block::crash` and jumps to `Block::start`. Any other goes
/// to the handler that the program had.
class CrashGuard {
 public:
  CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();
};

/// Gives this thread a stack for the handler, since the kernel's own may be what has run out.
void prepare_thread_for_crashes();

[[noreturn]] void report_crash(Block& block);

}  // namespace tw::native::detail

// One core's run of one block of a native kernel.
#pragma once

#include <csetjmp>
#include <exception>

#include "native/adapter.h"
#include "native/launch.h"

namespace tw::native::detail {

struct Block {
  struct State {
    const void* key;
    size_t bytes;
    std::shared_ptr<void> value;
  };

  /// A signal that the kernel's own code has caused.
  struct Crash {
    int signal = 0;
    const void* address = nullptr;
    const void* instruction = nullptr;
  };

  const Launch& launch;
  model::Core& core;
  const Code& code;
  const model::Site* last_site;
  /// The kernel's frames lie below this.
  const std::byte* stack_top;

  Registers registers;
  std::vector<State> states;
  /// Null until the kernel asks for a pointer into UB.
  std::byte* unified_buffer = nullptr;
  int64_t ticks = 0;
  /// Since the kernel last called the model.
  int64_t basic_blocks = 0;
  const void* last_basic_block = nullptr;

  /// How many visits are under way. With none, the kernel's own code runs.
  int visits = 0;
  sigjmp_buf start;
  std::exception_ptr exception;
  Crash crash;

  /// The statement that an instruction of the kernel belongs to.
  const model::Site& site_at(const void* instruction, const char* name) const;
};

/// Null in host code.
inline Block* running_block() { return static_cast<Block*>(model::Core::running_attachment()); }
/// Throws UsageError in host code.
Block& block();

}  // namespace tw::native::detail

// Lets a host that handles signals itself, as Python does, interrupt a compilation.
//
// Launches are stopped through their `Console`. A compilation cannot be, since LLVM has no way out
// half-way. So it runs on another thread, and an interrupt abandons it there.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>

#include "support/loader_lock.h"

namespace tw {

/// How long a host is kept from its signals, at most.
inline constexpr std::chrono::milliseconds patience(50);

/// `check` is called on the main thread while that waits, and throws to end the wait.
void set_interrupt_check(void (*check)());

/// Whether `check_for_interrupt` can throw on this thread.
bool is_interruptible();
void check_for_interrupt();

/// Runs the work on a new thread. `fork` waits for it, but the end of the process does not.
void start_detached(std::function<void()> work);

/// Returns what the function does. It may outlive this call, so it must own all that it uses.
template <class Function>
auto run_interruptibly(Function function) {
  if (!is_interruptible() || is_called_by_loader()) return function();
  const auto task =
      std::make_shared<std::packaged_task<decltype(function())()>>(std::move(function));
  auto result = task->get_future();
  start_detached([task] { (*task)(); });
  while (result.wait_for(patience) != std::future_status::ready) check_for_interrupt();
  return result.get();
}

}  // namespace tw

#include "native/crashes.h"

#include <ucontext.h>

#include <csignal>
#include <mutex>

#include "support/fiber.h"
#include "support/pages.h"
#include "support/text.h"

namespace tw::native::detail {
namespace {

constexpr std::array signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

std::mutex guards_mutex;
int guards = 0;
std::array<struct sigaction, NSIG> earlier_actions;

const void* instruction_of(const ucontext_t& context) {
#ifdef __aarch64__
  return reinterpret_cast<const void*>(context.uc_mcontext.pc);
#else
  return reinterpret_cast<const void*>(context.uc_mcontext.gregs[REG_RIP]);
#endif
}

void handle(int signal, siginfo_t* info, void* context) {
  Block* block = running_block();
  const bool was_sent = info->si_code <= 0;
  if (block != nullptr && block->visits == 0 && !was_sent) {
    block->crash = {signal, info->si_addr, instruction_of(*static_cast<ucontext_t*>(context))};
    siglongjmp(block->start, 1);
  }
  const struct sigaction& earlier = earlier_actions[signal];
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    sigaction(signal, &earlier, nullptr);
    raise(signal);
  }
}

class SignalStack {
 public:
  SignalStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    pages_ = reserve_pages(bytes);
    stack = {.ss_sp = pages_.get(), .ss_size = bytes};
    if (pages_) sigaltstack(&stack, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (pages_) sigaltstack(&none, nullptr);
  }

 private:
  static constexpr size_t bytes = size_t{128} << 10;

  Pages pages_;
};

model::Complaint complaint_about(const Block& block) {
  const Block::Crash& crash = block.crash;
  if (crash.signal == SIGFPE) {
    return {"an integer division by zero, or one that overflows", "test the divisor first"};
  }
  if (crash.signal == SIGILL || crash.signal == SIGTRAP) {
    return {"the kernel has reached code that must never run",
            "look for a __builtin_trap, or for a function that ends without its return"};
  }
  const auto depth =
      static_cast<size_t>(block.stack_top - static_cast<const std::byte*>(crash.address));
  if (depth < 2 * Fiber::stack_bytes) {
    return {cat("the kernel has used up its stack of ", Fiber::stack_bytes >> 10, " KiB"),
            "keep large arrays in UB, and check that recursion ends"};
  }
  return {cat("the kernel has crashed on an access to address ", crash.address),
          "check the pointers on this line"};
}

}  // namespace

CrashGuard::CrashGuard() {
  const std::scoped_lock lock(guards_mutex);
  if (guards++ > 0) return;
  struct sigaction action{};
  action.sa_sigaction = handle;
  // The handler never returns, so nothing would unblock the signal.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : signals) sigaction(signal, &action, &earlier_actions[signal]);
}

CrashGuard::~CrashGuard() {
  const std::scoped_lock lock(guards_mutex);
  if (--guards > 0) return;
  for (const int signal : signals) sigaction(signal, &earlier_actions[signal], nullptr);
}

void prepare_thread_for_crashes() { thread_local const SignalStack stack; }

void report_crash(Block& block) {
  const bool is_known = !block.code.locate(block.crash.instruction).file.empty();
  const void* instruction = is_known ? block.crash.instruction : block.last_basic_block;
  block.core.fail(Finding::Kind::Trap, block.site_at(instruction, "the kernel"),
                  complaint_about(block));
}

}  // namespace tw::native::detail

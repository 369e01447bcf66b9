#include "support/fiber.h"

#include <sys/mman.h>

#include "tilewright/error.h"

#if __has_feature(address_sanitizer)
#include <sanitizer/common_interface_defs.h>
#endif
#if __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#endif

namespace tw {
namespace {

constexpr size_t stack_bytes = Fiber::stack_bytes;
/// A whole page on every system.
constexpr size_t guard_bytes = size_t{64} << 10;

// Boost's own allocators are of no use here: in Debian's archive they need static thread-local
// storage, and a library that needs that cannot be loaded into a Python that has PyTorch.
struct LentStack {
  void* memory;

  boost::context::stack_context allocate() const {
    return {.size = stack_bytes, .sp = static_cast<std::byte*>(memory) + guard_bytes + stack_bytes};
  }
  void deallocate(boost::context::stack_context& /*stack*/) const {}
};

// AddressSanitizer must know which stack is in use, or an exception leaves it in a muddle.
#if __has_feature(address_sanitizer)
constexpr auto start_switch = __sanitizer_start_switch_fiber;
constexpr auto finish_switch = __sanitizer_finish_switch_fiber;
#else
void start_switch(void** /*saved*/, const void* /*bottom*/, size_t /*bytes*/) {}
void finish_switch(void* /*saved*/, const void** /*old_bottom*/, size_t* /*old_bytes*/) {}
#endif

// To ThreadSanitizer a fiber is a thread, which hands over to another at each switch.
#if __has_feature(thread_sanitizer)
void* new_identity() { return __tsan_create_fiber(0); }
void* current_identity() { return __tsan_get_current_fiber(); }
void become(void* identity) { __tsan_switch_to_fiber(identity, 0); }
void forget(void* identity) { __tsan_destroy_fiber(identity); }
#else
void* new_identity() { return nullptr; }
void* current_identity() { return nullptr; }
void become(void* /*identity*/) {}
void forget(void* /*identity*/) {}
#endif

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : body_(std::move(body)),
      stack_(mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0)) {
  if (stack_ == MAP_FAILED) {
    throw KernelError("out of memory: with a barrier, each block needs a stack; use fewer blocks");
  }
  mprotect(stack_, guard_bytes, PROT_NONE);
}

Fiber::~Fiber() { munmap(stack_, guard_bytes + stack_bytes); }

void Fiber::resume() {
  if (is_finished_) return;
  if (!paused_) {
    identity_ = new_identity();
    paused_ = {std::allocator_arg, LentStack{stack_}, [this](boost::context::fiber&& caller) {
                 caller_ = std::move(caller);
                 finish_switch(nullptr, &callers_stack_.bottom, &callers_stack_.bytes);
                 body_();
                 start_switch(nullptr, callers_stack_.bottom, callers_stack_.bytes);
                 return std::move(caller_);
               }};
  }
  void* saved = nullptr;
  start_switch(&saved, static_cast<std::byte*>(stack_) + guard_bytes, stack_bytes);
  void* const caller = current_identity();
  become(identity_);
  paused_ = std::move(paused_).resume();
  become(caller);
  finish_switch(saved, nullptr, nullptr);
  is_finished_ = !paused_;
  if (is_finished_) forget(identity_);
}

void Fiber::pause() {
  void* saved = nullptr;
  start_switch(&saved, callers_stack_.bottom, callers_stack_.bytes);
  caller_ = std::move(caller_).resume();
  finish_switch(saved, &callers_stack_.bottom, &callers_stack_.bytes);
}

}  // namespace tw

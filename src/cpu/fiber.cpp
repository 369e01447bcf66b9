#include "cpu/fiber.h"

#include <sys/mman.h>

#include "tilewright/error.h"

namespace tw::cpu {
namespace {

/// Generated code keeps its tiles in scratch memory, so this is mostly for the services.
constexpr size_t stack_bytes = size_t{256} << 10;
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
    paused_ = {std::allocator_arg, LentStack{stack_}, [this](boost::context::fiber&& caller) {
                 caller_ = std::move(caller);
                 body_();
                 return std::move(caller_);
               }};
  }
  paused_ = std::move(paused_).resume();
  is_finished_ = !paused_;
}

}  // namespace tw::cpu

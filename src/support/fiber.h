// A function that can pause, and be resumed on any thread.
#pragma once

#include <boost/context/fiber.hpp>
#include <functional>

namespace tw {

class Fiber {
 public:
  /// Generated code keeps its tiles in scratch memory, and a core of the chip has 32 KiB of stack.
  static constexpr size_t stack_bytes = size_t{256} << 10;

  /// Throws KernelError if there is no room for a stack. No exception may leave the body. Once it
  /// has started it must be run to its end, as generated code cannot be unwound.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  bool is_finished() const { return is_finished_; }
  /// Runs the body until it pauses or ends.
  void resume();
  /// From inside the body.
  void pause();

 private:
  struct Stack {
    const void* bottom = nullptr;
    size_t bytes = 0;
  };

  std::function<void()> body_;
  void* stack_;
  bool is_finished_ = false;
  boost::context::fiber paused_;
  boost::context::fiber caller_;
  Stack callers_stack_;
  /// What ThreadSanitizer knows this fiber by.
  void* identity_ = nullptr;
};

}  // namespace tw

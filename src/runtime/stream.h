// The state behind the public Stream and Event.
#pragma once

#include <chrono>

#include "runtime/compiled_kernel.h"
#include "runtime/device.h"
#include "runtime/npu_stream.h"
#include "runtime/program.h"

namespace tw::runtime {

class Report;

class Event {
 public:
  /// What the stream notes when it passes the event.
  struct Passing {
    std::chrono::steady_clock::time_point time;
    std::exception_ptr earlier_error;
    /// Has the card's own time, if it was recorded there.
    std::shared_ptr<const npu::Event> on_card;
  };

  /// Both have been passed.
  std::chrono::duration<double> since(const Event& start) const;

  std::shared_ptr<Queue> queue;
  Queue::Ticket ticket = 0;
  /// Apart from the event, since the queue's task holds it and the event holds the queue.
  std::shared_ptr<Passing> passing = std::make_shared<Passing>();
};

class Stream {
 public:
  /// Throws UsageError.
  explicit Stream(std::shared_ptr<const Device> device);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { queue_->close(); }

  const std::shared_ptr<const Device>& device() const { return device_; }
  const std::shared_ptr<Queue>& queue() const { return queue_; }
  /// Null unless the device is a card.
  NpuStream* npu() const { return npu_.get(); }

  /// Throws UsageError for a wrong argument, and CompileError. Null unless the model
  /// runs it.
  std::shared_ptr<const Report> launch(const Program& program, int64_t blocks,
                                       std::span<const detail::Argument> arguments);
  Event record();
  void wait(const Event& event);
  void synchronize() { queue_->synchronize(queue_->last_ticket()); }

  // tilewright/detail/attending.h describes these.
  void attend();
  void synchronize(const std::function<void()>& pause);

 private:
  /// Returns 0 if nothing is left to wait for.
  Queue::Ticket launch_compiled(const Program& program, int64_t blocks,
                                std::span<const detail::Argument> arguments);

  std::shared_ptr<const Device> device_;
  std::shared_ptr<Queue> queue_ = Queue::create();
  /// A launch that should take less runs at once, on the caller's thread.
  Duration inline_limit_ = CompiledKernel::quick_launch;
  std::unique_ptr<NpuStream> npu_;
};

}  // namespace tw::runtime

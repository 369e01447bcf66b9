// A stream's work on a card.
//
// The stream's queue stays in charge of order and errors. Its task takes all the steps that have
// gathered, hands them to the card back to back, and waits for the card once. So the card has no
// gaps between queued launches, and a ticket that is done still means that its launch has ended.
#pragma once

#include "npu/stream.h"
#include "runtime/device.h"

namespace tw::runtime {

class NpuStream {
 public:
  /// It keeps what the card uses alive until the card is done.
  using Step = std::function<void(npu::Stream&)>;

  /// The queue must be closed before this goes.
  NpuStream(const Device& device, Queue& queue)
      : device_(device), queue_(queue), stream_(device.card()) {}

  /// The arguments have been checked. Returns 0 if there is nothing to run. Throws UsageError and
  /// CompileError.
  Queue::Ticket launch(const Program& program, int64_t blocks,
                       std::span<const detail::Argument> arguments);
  Queue::Ticket submit(Step step);
  /// Keeps later steps behind all that is in the queue now.
  void end_batch();

  /// From now on, the card's clock times each kernel alone, without the copies that it needs.
  void time_kernels() { stopwatch_ = std::make_shared<const Stopwatch>(device_.card()); }
  /// The stream has been synchronised since that launch.
  std::chrono::duration<double> last_kernel_time() const {
    return stopwatch_->end.since(stopwatch_->start);
  }

  struct Stopwatch {
    explicit Stopwatch(const std::shared_ptr<const npu::Card>& card) : start(card), end(card) {}

    npu::Event start;
    npu::Event end;
  };

 private:
  using Batch = std::vector<Step>;

  void run(const std::shared_ptr<Batch>& batch, bool is_skipped);
  /// Launches run in order, so they share one.
  std::shared_ptr<const npu::Memory> workspace(size_t bytes);

  const Device& device_;
  Queue& queue_;
  npu::Stream stream_;
  std::mutex mutex_;
  /// The one that no task has begun, if any.
  std::shared_ptr<Batch> open_;
  std::shared_ptr<const npu::Memory> workspace_;
  std::shared_ptr<const Stopwatch> stopwatch_;
};

}  // namespace tw::runtime

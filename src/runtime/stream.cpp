#include "runtime/stream.h"

#include "runtime/allocation.h"
#include "runtime/arguments.h"
#include "runtime/model_launch.h"
#include "support/interrupts.h"
#include "support/progress.h"
#include "support/text.h"

namespace tw::runtime {

std::chrono::duration<double> Event::since(const Event& start) const {
  if (queue == start.queue && passing->on_card && start.passing->on_card) {
    // ACL refuses a time that is negative.
    return ticket < start.ticket ? -start.since(*this)
                                 : passing->on_card->since(*start.passing->on_card);
  }
  return passing->time - start.passing->time;
}

Stream::Stream(std::shared_ptr<const Device> device) : device_(std::move(device)) {
  if (device_->card()) npu_ = std::make_unique<NpuStream>(*device_, *queue_);
}

std::shared_ptr<const Report> Stream::launch(const Program& program, int64_t blocks,
                                             std::span<const detail::Argument> arguments) {
  check_arguments(program, arguments);
  check_places(program, arguments, device_->card().get());
  std::shared_ptr<const Report> report;
  Queue::Ticket ticket = 0;
  if (npu_) {
    ticket = npu_->launch(program, blocks, arguments);
  } else if (device_->interprets(program)) {
    report = launch_on_model(queue_, *device_, program, blocks, arguments);
    ticket = report->ticket;
  } else {
    ticket = launch_compiled(program, blocks, arguments);
  }
  if (ticket == 0) return report;
  for (const detail::Argument& argument : arguments) {
    if (const auto* view = std::get_if<detail::RawView>(&argument)) {
      view->allocation->note_use(queue_, ticket);
    }
  }
  return report;
}

Queue::Ticket Stream::launch_compiled(const Program& program, int64_t blocks,
                                      std::span<const detail::Argument> arguments) {
  const std::shared_ptr<CompiledKernel> kernel = CompiledKernel::of(program, device_->target());
  const int64_t most = kernel->executable().block_limit();
  if (blocks < 0 || blocks > most) {
    const char* reason =
        kernel->executable().has_barrier()
            ? " for a kernel with a barrier, which holds the tiles of all its blocks at once"
            : "";
    throw UsageError(
        cat(program.name(), ": expected 0 to ", most, " blocks", reason, ", got ", blocks));
  }
  if (blocks == 0) return 0;

  PackedArguments packed = pack_arguments(program, arguments, blocks);
  Queue::Ticket ticket = 0;
  const auto run_here = [&] { kernel->run(packed.words.data(), blocks, packed.size); };
  const bool is_quick = !program.loops_on_data() && kernel->ends_within(inline_limit_, packed.size);
  if (!is_quick || !queue_->try_run_here(run_here, ticket)) {
    const bool may_be_long = program.loops_on_data() || !kernel->ends_within(patience, packed.size);
    // The copy of the arguments keeps their buffers alive.
    ticket = queue_->submit([kernel, blocks, packed = std::move(packed),
                             name = may_be_long ? program.name() : "",
                             held = std::vector(arguments.begin(), arguments.end())](
                                const std::exception_ptr& earlier_error) {
      if (earlier_error) return;
      if (name.empty()) return kernel->run(packed.words.data(), blocks, packed.size);
      // With a barrier, all blocks end together.
      Progress progress("running", name, kernel->executable().has_barrier() ? 0 : blocks);
      kernel->run(packed.words.data(), blocks, packed.size, &progress.blocks_done);
    });
  }
  return ticket;
}

void Stream::attend() {
  queue_->console().collect_output();
  inline_limit_ = patience;
}

void Stream::synchronize(const std::function<void()>& pause) {
  const Queue::Ticket last = queue_->last_ticket();
  try {
    while (!queue_->wait_for(last, patience)) pause();
  } catch (...) {
    queue_->cancel();
    throw;
  }
  queue_->synchronize(last);
}

Event Stream::record() {
  Event event{queue_};
  if (npu_) {
    const auto on_card = std::make_shared<const npu::Event>(device_->card());
    npu_->submit([on_card, passing = event.passing](npu::Stream& stream) {
      stream.record(*on_card);
      passing->on_card = on_card;
    });
  }
  const auto pass = [passing = event.passing](const std::exception_ptr& earlier_error) {
    passing->time = std::chrono::steady_clock::now();
    passing->earlier_error = earlier_error;
  };
  if (!queue_->try_run_here([&] { pass(nullptr); }, event.ticket))
    event.ticket = queue_->submit(pass);
  return event;
}

void Stream::wait(const Event& event) {
  if (event.queue == queue_) return;
  queue_->submit([event](const std::exception_ptr& /*earlier_error*/) {
    event.queue->wait(event.ticket);
    // What follows would compute on results that were never written.
    if (event.passing->earlier_error) std::rethrow_exception(event.passing->earlier_error);
  });
  if (npu_) npu_->end_batch();
}

}  // namespace tw::runtime

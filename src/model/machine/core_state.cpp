#include "model/machine/core_state.h"

#include "support/float_mode.h"

namespace tw::model {
namespace {

using Status = CoreContext::Status;

// A turn is long enough to hide the cost of a round, and short enough that what all cores leave in
// their outboxes stays in the host's cache.
constexpr int64_t instructions_per_turn = 16384;
constexpr size_t steps_per_turn = 512;
constexpr size_t accesses_per_turn = 128;
constexpr size_t bytes_per_turn = 192 * chip::kib;

thread_local CoreState* running_core = nullptr;

}  // namespace

CoreState::CoreState(const Launch& launch, const Topology& topology, int index,
                     const GlobalMemory& global)
    : context{launch, topology, static_cast<int16_t>(index), topology.kind_of(index), &fiber_},
      executor(context, global),
      pipes(context, executor),
      polling(global.published(), topology),
      fiber_([this] {
        try {
          run_blocks();
          context.status = Status::Done;
        } catch (const StopCore&) {
          context.status = Status::Failed;
        } catch (...) {
          error = std::current_exception();
          context.status = Status::Failed;
        }
      }) {
  context.block = topology.slot_of(index);
}

void CoreState::run_blocks() {
  const DefaultFloatMode float_mode;
  const Launch& launch = context.launch;
  Core core(*this);
  while (true) {
    step(*launch.entry);
    launch.kernel(core);
    pipes.end_block(*launch.entry);
    if (context.block + context.topology.slots >= launch.blocks) return;
    context.block += context.topology.slots;
    trips.clear();
    context.iteration = {};
    executor.start_block();
  }
}

void CoreState::take_turn(int64_t allowance) {
  context.end_of_turn = context.spent + std::min(allowance, instructions_per_turn);
  has_started_ = true;
  resume();
}

void CoreState::stop() {
  context.must_stop = true;
  while (has_started_ && !fiber_.is_finished()) resume();
}

void CoreState::resume() {
  running_core = this;
  fiber_.resume();
  running_core = nullptr;
}

CoreState* CoreState::running() { return running_core; }

void CoreState::step(const Site& site, int64_t instructions) {
  context.site = &site;
  context.spent += instructions;
  const Outbox& outbox = context.outbox;
  if (context.spent > context.end_of_turn || outbox.steps.size() >= steps_per_turn ||
      outbox.accesses.size() + outbox.signals.size() >= accesses_per_turn ||
      outbox.bytes_used() >= bytes_per_turn) {
    context.pause(Status::Ready);
  }
  pipes.poll();
}

}  // namespace tw::model

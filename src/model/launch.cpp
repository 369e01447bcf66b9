// Runs a launch in rounds.
//
// In a round, cores take a turn side by side on the host's threads. Each works on its own buffers,
// reads global memory, and leaves all else in its outbox. Between rounds one thread applies the
// outboxes in the order of the cores, and moves model time on. Where a turn ends depends on the
// kernel alone, so every result does too, even that of a kernel with a race.

#include "model/launch.h"

#include "model/machine/core_state.h"
#include "model/profiling/probe.h"
#include "model/profiling/recorder.h"
#include "model/switchboard.h"
#include "support/console.h"
#include "support/float_mode.h"
#include "support/interrupts.h"
#include "support/loader_lock.h"
#include "support/progress.h"
#include "support/text.h"
#include "support/thread_pool.h"

namespace tw::model {
namespace {

using Kind = Finding::Kind;
using Status = CoreContext::Status;

/// A core that is this many steps ahead of model time sits a round out, which bounds the memory.
constexpr size_t max_lead = 256;

chip::Fix signal_equally_often() {
  return {chip::Fix::Kind::MatchSignals, "have every core that takes part signal it equally often"};
}

Topology topology_for(const Launch& launch) {
  const chip::Chip& chip = *launch.chip;
  const BlockShape& shape = launch.shape;
  const int slots = shape.kind == CoreKind::Vector ? chip.vector_cores : chip.cube_cores;
  const bool is_mixed = shape.cores() > 1;
  const int64_t most = is_mixed ? slots : chip::max_blocks;
  if (launch.blocks < 0 || launch.blocks > most) {
    throw UsageError(cat("expected 0 to ", most, " blocks on ", chip.name,
                         is_mixed ? " for a kernel that uses cube and vector cores" : "", ", got ",
                         launch.blocks));
  }
  return {shape, static_cast<int>(std::min<int64_t>(slots, launch.blocks))};
}

class Run {
 public:
  explicit Run(const Launch& launch);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  Result finish();

 private:
  bool any_core_is(Status status) const;
  int64_t blocks_done() const;
  bool run_rounds();
  void pick_cores();
  void take_turns(int64_t allowance);
  void apply_outboxes();
  void send(CoreState& sender, const SentSignal& signal);
  void move_time_on();
  bool has_new_fault();
  void report_limit();
  void report_leftovers();

  const Launch& launch_;
  /// Null unless the run is being profiled.
  Recorder* recorder_;
  Topology topology_;
  FindingLog findings_;
  GlobalMemory global_;
  Switchboard<Tidings> switchboard_;
  std::optional<Timeline> timeline_;
  std::deque<CoreState> cores_;
  /// Those that take a turn in this round.
  std::vector<CoreState*> picked_;
  int64_t spent_ = 0;
  /// A core that runs C++ may load a copy of it.
  bool stays_on_thread_ = is_called_by_loader();
};

Run::Run(const Launch& launch)
    : launch_(launch),
      recorder_(launch.options.probe != nullptr ? launch.options.probe->recorder : nullptr),
      topology_(topology_for(launch)),
      global_(launch, topology_, findings_),
      switchboard_(topology_) {
  if (launch.options.timing && launch.blocks > 0) {
    timeline_.emplace(*launch.chip, topology_, launch.options.trace, recorder_);
  }
  for (int i = 0; i < topology_.cores(); ++i) cores_.emplace_back(launch, topology_, i, global_);
  if (recorder_ == nullptr) return;
  recorder_->start(launch, topology_);
  for (CoreState& core : cores_) core.context.journal = &recorder_->journal(core.context.index);
}

Run::~Run() {
  for (CoreState& core : cores_) core.stop();
}

bool Run::any_core_is(Status status) const {
  return std::ranges::any_of(cores_,
                             [&](const auto& core) { return core.context.status == status; });
}

int64_t Run::blocks_done() const {
  int64_t count = 0;
  for (const CoreState& core : cores_) {
    count += (core.context.block / topology_.slots) + (core.context.status == Status::Done ? 1 : 0);
  }
  return count / topology_.shape.cores();
}

/// Returns whether every block ran to its end.
bool Run::run_rounds() {
  Progress progress("running on the model of", launch_.chip->name, launch_.blocks);
  auto last_check = std::chrono::steady_clock::now();
  for (pick_cores(); !picked_.empty(); pick_cores()) {
    Console::current().throw_if_stopped();
    // A run that is repeated for its profile is on the host's own thread.
    if (const auto now = std::chrono::steady_clock::now(); now - last_check > patience) {
      last_check = now;
      check_for_interrupt();
    }
    const int64_t allowance = launch_.options.instruction_budget - spent_;
    if (allowance < 0) {
      report_limit();
      return false;
    }
    take_turns(allowance);
    spent_ = 0;
    for (const CoreState& core : cores_) {
      if (core.error) std::rethrow_exception(core.error);
      spent_ += core.context.spent;
    }
    progress.instructions = spent_;
    progress.blocks_done = blocks_done();
    apply_outboxes();
    move_time_on();
    if (any_core_is(Status::Failed) || has_new_fault()) return false;
  }
  if (!any_core_is(Status::NeedsSignal)) return true;
  for (CoreState& core : cores_) {
    if (core.context.status == Status::NeedsSignal) core.pipes.report_deadlock();
  }
  return false;
}

void Run::pick_cores() {
  picked_.clear();
  for (const bool may_lead : {false, true}) {
    for (CoreState& core : cores_) {
      const bool leads = timeline_ && timeline_->backlog(core.context.index) >= max_lead;
      if (core.context.status == Status::Ready && leads == may_lead) picked_.push_back(&core);
    }
    if (!picked_.empty()) return;
  }
}

void Run::take_turns(int64_t allowance) {
  const auto run_some = [&](int64_t first, int64_t end) {
    for (int64_t i = first; i < end; ++i) picked_[i]->take_turn(allowance);
  };
  if (stays_on_thread_) {
    run_some(0, std::ssize(picked_));
  } else {
    parallel_for(std::ssize(picked_), run_some);
  }
}

void Run::apply_outboxes() {
  std::vector<const Outbox*> outboxes;
  outboxes.reserve(picked_.size());
  for (const CoreState* core : picked_) outboxes.push_back(&core->context.outbox);
  global_.commit(outboxes);

  for (CoreState* core : picked_) {
    CoreContext& context = core->context;
    const int cube = topology_.slot_of(context.index) * topology_.shape.cores();
    for (const OuterAccess& access : context.outbox.accesses) {
      const Address& start = access.region.start;
      if (start.space == Space::Global) continue;
      const int owner = start.space == Space::Ub ? cube + 1 + start.tensor : cube;
      cores_[owner].executor.receive(access, context.outbox);
    }
    for (const SentSignal& signal : context.outbox.signals) send(*core, signal);
    if (timeline_) {
      timeline_->add(context.index, context.outbox.steps);
      if (context.status == Status::Done) timeline_->close(context.index);
    }
    context.outbox.clear();
  }
}

void Run::send(CoreState& sender, const SentSignal& signal) {
  ChipEpochs epochs = signal.clock.shared_by(signal.actor.core, cores_.size());
  const size_t lead = switchboard_.send(signal.actor.core, signal.scope, signal.id,
                                        {std::move(epochs), signal.actor},
                                        [&](int receiver, int counter, const Tidings& tidings) {
                                          cores_[receiver].pipes.deliver(counter, tidings);
                                        });
  if (lead <= Pipes::max_held_signals) return;
  sender.context.report_fatal(
      Kind::Flag, signal.actor,
      {cat(counter_text(signal.id), " has been signalled ", lead,
           " times more by this core than by another that must signal it too"),
       signal_equally_often()});
}

void Run::move_time_on() {
  if (timeline_) {
    timeline_->advance();
    global_.land_atomics(timeline_->take_atomics());
  }
  if (timeline_ && !any_core_is(Status::NeedsAtomics)) return;
  global_.land_all_atomics();
  for (CoreState& core : cores_) {
    if (core.context.status == Status::NeedsAtomics) core.context.status = Status::Ready;
  }
}

/// Also tells the probe of all faults so far.
bool Run::has_new_fault() {
  Probe* probe = launch_.options.probe;
  if (probe == nullptr) return false;
  const auto add = [&](const FindingLog& log) {
    for (const auto& [key, entry] : log.entries()) probe->faults.insert(key);
  };
  add(findings_);
  for (const CoreState& core : cores_) add(core.context.findings);
  return probe->has_new_fault();
}

void Run::report_limit() {
  CoreContext& context = picked_.front()->context;
  context.report_fatal(
      Kind::Limit, context.actor(*context.site),
      {cat("the kernel has not ended within its budget of ", launch_.options.instruction_budget,
           " instructions"),
       "check that its loops end; if they do, raise --max-instructions (in a program, "
       "max_instructions)"});
}

void Run::report_leftovers() {
  global_.report_undefined_outputs();
  for (CoreState& core : cores_) core.pipes.report_unread_signals();
  switchboard_.for_each_incomplete(
      [&](const Tidings& tidings, int counter, const std::vector<int>& silent) {
        const Actor& sender = tidings.sender;
        cores_[sender.core].context.report({Kind::Flag, sender.site}, sender, [&] {
          return Complaint{cat(counter_text(counter), " is left half set when the kernel ends, as ",
                               core_text(topology_, silent[0], topology_.slot_of(silent[0])),
                               " never signals it; it was signalled here"),
                           signal_equally_often()};
        });
      });
}

Result Run::finish() {
  Result result;
  result.is_complete = run_rounds();
  result.instructions = spent_;
  if (timeline_) {
    for (const CoreState& core : cores_) {
      if (core.context.status != Status::Done) timeline_->close(core.context.index);
    }
    move_time_on();
    result.timing = timeline_->finish();
  }
  global_.land_all_atomics();
  if (result.is_complete && launch_.options.checks) report_leftovers();
  if (has_new_fault()) result.is_complete = false;
  if (recorder_ != nullptr) recorder_->finish();

  FlagsInUse flags_in_use{};
  std::map<int32_t, std::string> output;
  result.records_kept = global_.mark_count();
  if (launch_.options.lists_uses) result.uses = global_.uses();
  for (CoreState& core : cores_) {
    core.polling.excuse(findings_);
    findings_.merge(core.context.findings);
    core.pipes.add_flags_in_use(flags_in_use);
    result.records_kept += core.executor.record_count();
    for (const auto& [block, text] : core.output) output[block] += text;
    for (size_t i = 0; i < static_cast<size_t>(Space::Private); ++i) {
      const int64_t peak = core.executor.buffers().peak(static_cast<Space>(i));
      result.peak_bytes[i] = std::max(result.peak_bytes[i], peak);
    }
  }
  for (const auto& [block, text] : output) result.output += text;
  Verdicts verdicts =
      conclude(findings_, flags_in_use, launch_.options.strict, launch_.options.language);
  result.findings = std::move(verdicts.findings);
  result.warnings = std::move(verdicts.warnings);
  result.evidence = std::make_shared<const Evidence>(std::move(verdicts.evidence));
  return result;
}

}  // namespace

Result run(const Launch& launch) {
  const DefaultFloatMode float_mode;
  return Run(launch).finish();
}

}  // namespace tw::model

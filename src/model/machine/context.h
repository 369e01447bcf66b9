// What the parts of one core share: who it is, where its kernel stands, and its turn on a thread.
#pragma once

#include "model/launch.h"
#include "model/machine/outbox.h"
#include "support/fiber.h"

namespace tw::model {

class Journal;

/// Unwinds a core's kernel when the run ends early.
struct StopCore {};

struct CoreContext {
  enum class Status : uint8_t {
    Ready,
    NeedsAtomics,  ///< Ready once the atomic stores that are under way have landed.
    NeedsSignal,
    Failed,
    Done,
  };

  const Launch& launch;
  const Topology& topology;
  int16_t index;
  CoreKind kind;
  Fiber* fiber = nullptr;

  int32_t block = 0;
  Iteration iteration;
  /// The statement that the scalar unit is at.
  const Site* site = nullptr;

  Status status = Status::Ready;
  bool must_stop = false;
  /// Counted against the budget, and the count at which this turn ends.
  int64_t spent = 0;
  int64_t end_of_turn = 0;

  FindingLog findings;
  Outbox outbox;
  /// Null unless the run is being profiled.
  Journal* journal = nullptr;

  const Options& options() const { return launch.options; }

  Actor actor(const Site& at, Pipe pipe = Pipe::S) const {
    return {.site = &at, .iteration = iteration, .block = block, .core = index, .pipe = pipe};
  }

  /// Ends the core's turn. Throws StopCore if the run ends meanwhile.
  void pause(Status why) {
    status = why;
    fiber->pause();
    if (must_stop) throw StopCore();
  }

  /// Counts a fault. The first time, returns its entry, which is still to be explained.
  FindingLog::Entry* count(const FindingLog::Key& key, const Actor& actor) {
    FindingLog::Entry* entry = findings.count(key, actor);
    if (entry != nullptr) entry->sightings.front().steps_before = outbox.step_count();
    return entry;
  }

  /// `complain` returns a `Complaint`, and is called only the first time. Returns the entry then.
  template <class Complain>
  FindingLog::Entry* report(const FindingLog::Key& key, const Actor& actor, Complain complain) {
    FindingLog::Entry* entry = count(key, actor);
    if (entry != nullptr) explain(*entry, actor, complain());
    return entry;
  }

  void explain(FindingLog::Entry& entry, const Actor& actor, const Complaint& complaint) const {
    entry.finding.message = complaint.message + ", in " + when_text(topology, actor);
    entry.fix = complaint.fix;
  }

  /// Reports a fault that ends the run, which is for the caller to see to.
  FindingLog::Entry& report_fatal(Finding::Kind fault, const Actor& actor,
                                  const Complaint& complaint) {
    const FindingLog::Key key{fault, actor.site};
    count(key, actor);
    FindingLog::Entry& entry = findings.at(key);
    explain(entry, actor, complaint);
    entry.sightings.front() = {actor, outbox.step_count()};
    entry.ended_the_run = true;
    status = Status::Failed;
    return entry;
  }

  [[noreturn]] void fail(Finding::Kind fault, const Actor& actor, const Complaint& complaint) {
    report_fatal(fault, actor, complaint);
    throw StopCore();
  }
};

}  // namespace tw::model

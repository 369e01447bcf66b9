// Makes a profile of one run, from what the timeline and the cores' journals tell it.
//
// For each time that `CoreClock` keeps, it keeps a `Moment`: the same time with its cause. It does
// none of the clock's arithmetic, and only has to know which times a step waits for.
#pragma once

#include "model/launch.h"
#include "model/profiling/causes.h"
#include "model/profiling/event_log.h"
#include "model/profiling/journal.h"
#include "model/profiling/marks.h"
#include "model/switchboard.h"
#include "model/timing/witness.h"

namespace tw::model {

class Recorder final : public Witness {
 public:
  /// `evidence` is that of an earlier run of the same launch.
  Recorder(const Evidence& evidence, size_t max_events);

  // For the run.
  void start(const Launch& launch, const Topology& topology);
  Journal& journal(int core) { return cores_[core].journal; }
  /// While the kernel's sites and names still exist.
  void finish();

  void dispatched(int core, double now) override;
  void drained(int core, const Task& task) override;
  void issued(int core, int pipe, const Task& task, double now) override;
  void left(int core, int pipe, const Task& task, const PipeTimes& times) override;

  // After it.
  std::vector<SyncGroup> sync_groups(bool joins_copies) {
    return statements_.sync_groups(joins_copies);
  }
  Profile take_profile() { return std::move(profile_); }

 private:
  using Lane = Profile::Lane;
  using SiteIndex = Statements::SiteIndex;

  /// A flag that is set, or a signal that is sent.
  struct Rise {
    Moment sent;
    Lane lane;
    SiteIndex site = 0;
  };

  /// The signal of a group that is sent last, and the sites of all.
  struct Meeting {
    Rise last;
    std::vector<SiteIndex> sites;

    void join(const Meeting& other);
  };

  struct Queued {
    Moment issued;
    SiteIndex site = 0;
    Journal::Entry entry;
  };

  /// An operation of which more parts may come.
  struct OpenSlice {
    Profile::Slice slice;
    Journal::Entry entry;
  };

  struct PipeMoments {
    Lane lane;
    std::deque<Queued> queue;
    Moment open;
    Moment free;
    Moment done;
    /// By a step's number modulo the depth of the queue.
    std::array<Moment, chip::queue_depth> left;
    size_t issued_count = 0;
    size_t left_count = 0;
    std::optional<OpenSlice> working;
    /// That of its last work, or with none of its last step.
    std::optional<Profile::StatementIndex> last_statement;

    /// When a step that is issued finds no wait or work before it.
    double idle_at(const Moment& issued) const {
      return std::max({issued.time, open.time, done.time});
    }
  };

  struct CoreRecord {
    Journal journal;
    Moment scalar;
    std::array<PipeMoments, pipe_count> pipes;
    /// By the two pipes and the id, and by counter.
    std::map<std::tuple<Pipe, Pipe, int>, Rises<Rise>> flags;
    std::map<int, Rises<Rise>> counters;
    int64_t steps = 0;
    /// As `wait_lane` counts them.
    Epoch scalar_waits = 0;

    Moment end() const;
  };

  void pass_wait(PipeMoments& pipe, const Queued& step, const Task& task, const Moment& ready,
                 double open_at);
  void pass_barrier(PipeMoments& pipe, const Queued& step, const Moment& start);
  void send_signal(const Rise& rise, const Task& task);
  /// Returns the moment at which the wait is over, if the wait is what holds its pipe back.
  Moment add_wait(const Profile::Wait& wait, const Moment& cause, double until);
  void close_slice(PipeMoments& pipe);
  void add_totals();

  const Evidence& evidence_;
  size_t max_events_;
  const chip::Chip* chip_ = nullptr;
  const Site* entry_ = nullptr;
  Profile profile_;
  Statements statements_{profile_};
  EventLog events_;
  Causes causes_;
  std::optional<Marks> marks_;
  std::optional<Switchboard<Meeting>> switchboard_;
  std::deque<CoreRecord> cores_;
  size_t steps_ = 0;
  /// Kept to spare allocations.
  std::vector<Profile::Touch> touches_;
};

}  // namespace tw::model

// One core's queues, flags and counters: when each instruction runs, and what it knows by then.
//
// An instruction runs as soon as it is issued, unless its pipe is waiting. Then it joins that
// pipe's queue, which goes on when the set or the signal comes. This is one order among all that
// the hardware may take. The clocks make the checks hold for the others too.
#pragma once

#include <deque>

#include "model/machine/executor.h"

namespace tw::model {

/// What a cross-core signal brings.
struct Tidings {
  ChipEpochs epochs;
  /// The first of its senders.
  Actor sender;

  void join(const Tidings& other) { model::join(epochs, other.epochs); }
};

class Pipes {
 public:
  /// More signals than this in one place end the run, as each takes memory.
  static constexpr size_t max_held_signals = 4096;

  struct Command {
    Step::Kind kind;
    Actor actor;
    /// The other end of a flag.
    Pipe peer = Pipe::S;
    SignalScope scope = SignalScope::AllOfKind;
    /// Of a flag or a signal; for `Await`, the counter.
    int id = 0;
    /// See `Core::set_flag`.
    bool takes_turns = false;
  };

  Pipes(CoreContext& context, Executor& executor) : context_(context), executor_(executor) {}

  void issue(const Operation& operation);
  /// Anything but work. Its pipes and its id exist.
  void issue(Command command);
  /// For a load or store of the scalar unit's own.
  Actor next_scalar_actor(const Site& site);
  Clock& scalar_clock() { return clocks_[0]; }

  bool has_caught_up(Pipe pipe) const { return queues_[static_cast<size_t>(pipe)].empty(); }

  /// Between rounds.
  void deliver(int counter, const Tidings& tidings);
  /// Lets the pipes that a signal has come for go on.
  void poll() {
    if (may_advance_) advance();
  }

  /// Lets every pipe finish, and reports the flags that are left set.
  void end_block(const Site& site);
  /// Once every core has ended.
  void report_unread_signals();
  /// Once no core can go on.
  void report_deadlock();

  void add_flags_in_use(FlagsInUse& in_use) const;

 private:
  struct Queued {
    Command command;
    /// What the scalar unit knew when it issued this.
    Clock clock;
    /// Its place in the program's order.
    int64_t serial;
    Operation operation;
    int64_t atomic_number = 0;
  };

  struct Rise {
    Actor setter;
    Clock clock;
  };

  struct Flag {
    /// More than 1 is a fault. The waits are served all the same, lest it be a deadlock too.
    int64_t rises = 0;
    Rise oldest;
    Rise newest;
    /// In the epoch of `wait_lane`. It has no site before the first wait.
    Actor last_wait;
    /// The first statement that set it twice.
    const Site* culprit = nullptr;
  };

  struct Counter {
    std::deque<Tidings> unread;
    int64_t deliveries = 0;
    /// The waits that no later signal has yet been checked against.
    std::deque<Actor> waits;
    bool has_overflowed = false;
  };

  static int flag_index(Pipe from, Pipe to, int id);
  static int flag_index(const Command& command);
  Flag& flag(const Command& command);
  Clock& clock(Pipe pipe) { return clocks_[static_cast<size_t>(pipe)]; }
  std::deque<Queued>& queue(Pipe pipe) { return queues_[static_cast<size_t>(pipe)]; }
  bool are_all_queues_empty() const;

  void add_step(const Command& command);
  void enqueue(const Command& command, const Operation& operation, int64_t atomic_number);
  void advance();
  template <class Condition>
  void stall_until(const Command& command, Condition is_over);
  void drain(const Command& command);

  /// False if it has to wait.
  bool try_run(const Command& command);
  void set(const Command& command);
  bool try_wait(const Command& command);
  void signal(const Command& command);
  bool try_await(const Command& command);
  Actor pass(const Command& wait);
  Clock farewell(const Actor& actor);

  // These are in sync_findings.cpp.
  void report_double_set(const Command& command, Flag& flag);
  void report_overtaking(const Command& signal, const Actor& earlier);
  void report_left_set(int index, const Flag& flag);
  void report_overflow(int index, const Tidings& tidings);
  std::string describe_wait(const Command& wait) const;

  CoreContext& context_;
  Executor& executor_;
  Epochs issued_;
  int64_t serial_ = 0;
  std::array<Clock, pipe_count> clocks_;
  std::array<std::deque<Queued>, pipe_count> queues_;
  std::array<std::unique_ptr<Flag>, size_t{pipe_count} * pipe_count * chip::flags_per_pair> flags_;
  std::vector<int> flags_in_use_;
  std::map<int, Counter> counters_;
  std::map<std::pair<SignalScope, int>, Actor> last_signals_;
  bool may_advance_ = false;
  /// What the scalar unit is stalled at, if it is.
  const Command* stalled_at_ = nullptr;
};

/// "cross-core flag 3".
std::string counter_text(int counter);

}  // namespace tw::model

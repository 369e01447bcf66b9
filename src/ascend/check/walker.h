// Follows a program, along all of its paths or along that of one trial.
//
// A `Path` stands for many runs. Paths are kept apart if their flags differ, or a value that
// steers, such as the slot of a double buffer; otherwise they are joined. A loop is walked until no
// new path comes to its head.
//
//   walk_control.cpp  branches and loops      walk_sync.cpp    flags, queues and races
//   walk_join.cpp     where paths meet        walk_memory.cpp  addresses, overlap and contents
#pragma once

#include <set>

#include "ascend/check/faults.h"

namespace tw::ascend::checking {

/// How closely a walk looks.
struct Effort {
  /// It remembers the conditions of branches, and leaves out paths that contradict them.
  bool follows_conditions = false;
  /// It takes so many trips of each loop one by one, or all of a loop with up to `short_loop`.
  int64_t first_trips = 0;
  int64_t short_loop = 0;
  /// It keeps so many paths apart that could be joined.
  size_t width = 1;
  /// About a microsecond each.
  int64_t budget = 0;
};

/// Work for a pipe, which may have to wait its turn.
struct Command {
  const Step* step;
  int64_t flag_id = 0;
  llvm::SmallVector<int32_t, 4> accesses;
  /// It has waited past the end of a loop's trip.
  bool is_aged = false;

  bool operator==(const Command&) const = default;
};

struct Path {
  /// Bytes that a write has spoiled for the buffer `victim`, or for all if that is
  /// `hidden_scratch`.
  struct Damage {
    int64_t victim;
    Span bytes;
    int32_t by;

    auto operator<=>(const Damage&) const = default;
  };

  Bindings bindings;
  Facts facts;
  /// One for each loop and branch that it is in.
  Facts guards;
  Ledger ledger;
  /// By a flag's index, the set that raised it.
  std::map<int, Command> raised;
  /// What stands behind a wait whose flag is down, in the order of issue.
  std::vector<Command> queued;
  int trips_while_queued = 0;
  /// What each planned buffer holds.
  std::map<int64_t, Span> contents;
  std::set<Damage> damage;
  /// In a trial, its last few turns.
  llvm::SmallVector<std::pair<const Step*, bool>, 4> turns;
  bool has_ended = false;
};

using Paths = std::vector<Path>;

struct Walk {
  /// Without a trial these are suspects.
  std::vector<Fault> faults;
  /// Where the budget ran out, or a trial could not go on. Null if it came to the end.
  mlir::Operation* stopped_at = nullptr;
  int64_t cost = 0;
};

class Walker {
 public:
  /// `trial` may be null.
  Walker(const Program& program, const chip::Chip& chip, bool may_alias, const Effort& effort,
         const Trial* trial);

  Walk walk() &&;

 private:
  struct Stop {
    mlir::Operation* at;
  };
  /// The paths that have come to one point of a loop's period.
  struct Head {
    Paths paths;
    std::vector<int> joins;
  };
  /// What the end of a loop's trip makes of atoms and accesses, which is the same every time.
  struct Ageing {
    Terms::Rewritten in_facts;
    Terms::Rewritten in_accesses;
    llvm::DenseMap<int32_t, int32_t> accesses;
  };
  using SeenValues = std::map<ExprId, std::set<Poly>>;

  void survey(const Block& block);
  void run(const Block& block, Paths& paths);
  void run(const Step& step, Path& path);
  void spend(const Step& step, int64_t cost);
  void assign(const Step& step, Path& path);
  void pin(const Step& step, Paths& paths);
  bool split(const Poly& value, const Facts& facts, std::vector<std::pair<Poly, Facts>>& cases);
  /// Leaves in `paths` those on which the step's condition holds, and returns the others.
  Paths divide(const Step& step, Paths& paths);
  void branch(const Step& step, Paths& paths);
  void loop(const Step& step, Paths& paths);
  void iterate(const Step& step, int64_t first_trips, Paths& paths, Paths& finished);
  void begin_trip(const Step& step, const Poly& trip, Paths& paths, Paths& finished);
  void run_trip(const Step& step, bool ends_period, Paths& paths);

  void age(const Step& loop, bool ends_period, Path& path);
  void generalise(const Step& loop, SeenValues* seen, Path& path);
  void drop_dead(Path& path, int position) const;
  bool have_same_course(const Path& lhs, const Path& rhs) const;
  static bool covers(const Path& lhs, const Path& rhs);
  void join(Path& into, const Path& other, int position, bool widens);
  void merge(const Step& step, int position, Paths& paths);
  /// Returns the paths of the head that are new, or have grown.
  Paths absorb(const Step& loop, Head& head, Paths paths);

  int32_t number(Access access);
  Ledger::Entry entry_of(int32_t id) const;
  bool has_pipe(Pipe pipe) const;
  void issue_flag(const Step& step, Path& path);
  void issue(Command command, Path& path);
  void advance(Path& path);
  bool try_run(const Command& command, Path& path);
  void set_flag(const Command& command, Path& path);
  void find_races(const Command& command, Path& path);
  void find_races(const Command& command, const Access& access, Path& path);
  chip::Verdict judge(const Access& earlier, const Access& later, const Command& command) const;
  void report_deadlock(const Step* stalled_at, Path& path);
  void finish(Path& path);

  void allocate(const Step& step, Path& path);
  void require(const Step& step, Path& path);
  void work(const Step& step, Path& path);
  void check_window(const Access& window, Path& path);
  std::optional<int64_t> owner_of(const Access& tile, const Path& path);
  void check_operands(llvm::ArrayRef<Access> accesses, Path& path);
  void follow_contents(int32_t id, Path& path);
  void follow_undefined(llvm::ArrayRef<Access> accesses);

  /// In a trial, `settle` keeps only what every path has met.
  void report(Fault fault, Path& path);
  void settle(size_t path_count);

  const Program& program_;
  const chip::Chip& chip_;
  bool may_alias_;
  Effort effort_;
  const Trial* trial_;
  Terms terms_;
  Solver solver_{terms_};
  Evaluator evaluate_{program_, terms_, trial_};
  Geometry geometry_{terms_, solver_, evaluate_};

  std::map<Access, int32_t> numbers_;
  std::vector<const Access*> accesses_;
  /// By the loop's position, and whether the trip ends its period.
  std::map<std::pair<int, bool>, Ageing> ageing_;
  /// For each loop that the walk is in, the trip or the phase that it is at.
  std::vector<int64_t> phases_;
  /// What has come to the inner loops of a nest, by their position and the `phases_` around them.
  std::map<std::pair<int, std::vector<int64_t>>, std::vector<Head>> heads_;
  /// The pipes that an earlier access can matter to.
  Knowers watchers_;
  std::bitset<flag_count> flags_in_use_;
  /// After one set too many, every later set of that flag would look like another.
  std::map<int, const Step*> culprits_;
  llvm::SmallVector<int64_t, 2> trips_;
  /// How many branches a trial is in that data decides, and how many trips are taken one by one.
  int guesses_ = 0;
  int64_t unrolled_ = 1;

  /// In a trial: by memory, the bytes that may be defined; the first read of others; and the
  /// stores of nothing else.
  std::array<std::set<Span>, first_tensor_memory> defined_;
  std::map<std::pair<int, int64_t>, Access> origins_;
  std::vector<std::pair<Access, Access>> undefined_stores_;

  std::set<FaultKey> reported_;
  std::vector<std::pair<Fault, std::set<const Path*>>> unsettled_;
  Walk walk_;
};

}  // namespace tw::ascend::checking

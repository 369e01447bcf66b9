// What each pipe does not know to be complete, at each point of a program, on any path.
//
// Work adds its facts for every pipe. A set takes a copy of what its pipe does not know, less that
// pipe's own work, and the wait keeps only the facts that are in the copy too. Paths join by union.
// A wait is itself a fact, which the next set of that flag needs: it could otherwise come first,
// and set the flag twice.
#pragma once

#include <memory>
#include <queue>

#include "ascend/sync/program.h"

namespace tw::ascend::sync {

/// A row of open facts for each pipe, then the copy of each flag that may be up.
class State {
 public:
  explicit State(size_t width = 0) : width_(width), words_(pipe_count * width) {}

  MutableRow of(Pipe pipe) { return row(index_of(pipe)); }
  Row of(Pipe pipe) const { return row(index_of(pipe)); }

  bool includes(const State& other) const;
  void join(const State& other);
  /// The end of a wait.
  void learn(Pipe pipe, Row still_open);

 private:
  friend class Flow;

  size_t row_count() const { return pipe_count + raised_.size(); }
  MutableRow row(size_t index) { return {words_.data() + (index * width_), width_}; }
  Row row(size_t index) const { return {words_.data() + (index * width_), width_}; }
  /// `row_count()` if it is down.
  size_t row_of(int flag) const {
    return pipe_count + (llvm::find(raised_, flag) - raised_.begin());
  }
  /// Empty if it was down.
  MutableRow raise(int flag);
  void lower(size_t index);

  size_t width_;
  llvm::SmallVector<int, 12> raised_;
  llvm::SmallVector<Word, 32> words_;
};

/// What each step does to a state.
class Flow {
 public:
  /// Follows accesses, and the waits of those flags that have ids.
  explicit Flow(const Program& program);
  /// Follows only the waits of flags, each as the bit in `wait_facts`.
  Flow(const Program& program, const FactBits& bits, std::vector<int> wait_facts);

  const Program& program() const { return program_; }
  int fact_count() const { return fact_count_; }
  /// Of every row, in words.
  size_t width() const { return words_for(fact_count_); }
  State initial() const { return State(width()); }
  Row facts_of(Pipe pipe) const { return own_[index_of(pipe)]; }
  int wait_fact(int flag) const {
    return flag >= 0 && flag < std::ssize(wait_facts_) ? wait_facts_[flag] : none;
  }

  bool is_safe(const State& state, const Sync& sync) const;
  bool is_safe(const State& state, const Node& node) const;

  void apply(State& state, const Sync& sync) const;
  /// Leaves out the node's blocks.
  void apply(State& state, const Node& node) const;
  void start_next_trip(State& state, const Node& loop) const;

 private:
  void set_owners(llvm::ArrayRef<Pipe> owners);
  static void open(State& state, int fact);

  const Program& program_;
  const FactBits& bits_;
  bool follows_accesses_;
  int fact_count_ = 0;
  std::vector<int> wait_facts_;
  std::array<Facts, pipe_count> own_;
};

/// The least states that hold on all paths. They are kept only at the start of each stretch of a
/// few nodes without control flow.
class Solution {
 public:
  explicit Solution(const Flow& flow);

  /// Calls `visit` with the flag of each added set, its gap, and the state before it.
  void for_each_set(llvm::function_ref<void(int, int, const State&)> visit) const;

  /// For sync that has been removed from these gaps: follows what that changes, as far as it goes.
  /// False, with the states as they were, if it lets a hazard through.
  bool absorb_removal(llvm::ArrayRef<int> gaps);

  /// How many nodes have been visited.
  int64_t work() const { return work_; }

 private:
  bool settle(bool stops_at_hazard);
  bool run(int gap, bool stops_at_hazard);
  void mark_stale(int gap);
  void reach(int gap, const State& state);

  const Flow& flow_;
  const Program& program_;
  std::vector<bool> starts_stretch_;
  std::vector<std::unique_ptr<State>> states_;
  /// The gaps whose states have changed since they were last run, the first on top.
  std::priority_queue<int, std::vector<int>, std::greater<>> stale_;
  std::vector<bool> is_stale_;
  /// The states that the current trial has replaced, by gap.
  llvm::SmallDenseMap<int, std::unique_ptr<State>, 16> replaced_;
  bool is_trial_ = false;
  State current_;
  int64_t work_ = 0;
};

}  // namespace tw::ascend::sync

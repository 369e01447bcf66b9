#include "ascend/sync/flow.h"

namespace tw::ascend::sync {
namespace {

constexpr int stretch_length = 12;

}  // namespace

bool State::includes(const State& other) const {
  if (raised_ == other.raised_) return has_all(words_, other.words_);
  if (!has_all(words_, Row(other.words_).take_front(pipe_count * width_))) return false;
  return llvm::all_of(llvm::seq<size_t>(pipe_count, other.row_count()), [&](size_t theirs) {
    const size_t own = row_of(other.raised_[theirs - pipe_count]);
    return own != row_count() && has_all(row(own), other.row(theirs));
  });
}

void State::join(const State& other) {
  if (raised_ == other.raised_) return add(words_, other.words_);
  add(words_, Row(other.words_).take_front(pipe_count * width_));
  for (const auto [index, flag] : llvm::enumerate(other.raised_)) {
    add(raise(flag), other.row(pipe_count + index));
  }
}

void State::learn(Pipe pipe, Row still_open) {
  keep(of(pipe), still_open);
  if (pipe != Pipe::S) return;
  for (int index = 0; index < pipe_count; ++index) keep(row(index), of(Pipe::S));
}

MutableRow State::raise(int flag) {
  const size_t index = row_of(flag);
  if (index == row_count()) {
    raised_.push_back(flag);
    words_.append(width_, 0);
  }
  return row(index);
}

void State::lower(size_t index) {
  if (index + 1 != row_count()) {
    llvm::copy(row(row_count() - 1), row(index).begin());
    raised_[index - pipe_count] = raised_.back();
  }
  raised_.pop_back();
  words_.pop_back_n(width_);
}

Flow::Flow(const Program& program)
    : program_(program), bits_(program.facts), follows_accesses_(true) {
  std::vector<Pipe> owners = bits_.owners;
  std::vector<int> by_id(pair_count * chip::flags_per_pair, none);
  for (const Flag& flag : program.flags) {
    if (flag.id == none) {
      wait_facts_.push_back(none);
      continue;
    }
    int& fact = by_id[(flag.pair() * chip::flags_per_pair) + flag.id];
    if (fact == none) {
      fact = static_cast<int>(owners.size());
      owners.push_back(flag.to);
    }
    wait_facts_.push_back(fact);
  }
  set_owners(owners);
}

Flow::Flow(const Program& program, const FactBits& bits, std::vector<int> wait_facts)
    : program_(program), bits_(bits), follows_accesses_(false), wait_facts_(std::move(wait_facts)) {
  set_owners(bits.owners);
}

void Flow::set_owners(llvm::ArrayRef<Pipe> owners) {
  fact_count_ = static_cast<int>(owners.size());
  own_.fill(Facts(width()));
  for (const auto [fact, pipe] : llvm::enumerate(owners)) add(own_[index_of(pipe)], fact);
}

bool Flow::is_safe(const State& state, const Sync& sync) const {
  if (sync.kind != Sync::Kind::Set || sync.is_removed) return true;
  const int fact = wait_fact(sync.flag);
  return fact == none || !has(state.of(sync.pipe), fact);
}

bool Flow::is_safe(const State& state, const Node& node) const {
  if (node.kind == Node::Kind::Sync) return is_safe(state, node.sync);
  return llvm::none_of(node.classes, [&](int number) {
    const Class& each = program_.classes[number];
    return has_any(state.of(each.access.pipe), each.needed);
  });
}

void Flow::apply(State& state, const Sync& sync) const {
  if (sync.kind == Sync::Kind::Barrier) {
    if (sync.is_removed) return;
    if (sync.pipe != Pipe::All) return drop(state.of(sync.pipe), facts_of(sync.pipe));
    std::fill_n(state.words_.begin(), pipe_count * width(), 0);
    return;
  }
  if (sync.kind == Sync::Kind::Set) {
    const MutableRow copy = state.raise(sync.flag);
    llvm::copy(state.of(sync.pipe), copy.begin());
    return drop(copy, facts_of(sync.pipe));
  }
  if (const size_t copy = state.row_of(sync.flag); copy != state.row_count()) {
    if (!sync.is_removed) state.learn(sync.pipe, state.row(copy));
    state.lower(copy);
  }
  // The scalar unit's wait comes before all that it issues later.
  const int fact = wait_fact(sync.flag);
  if (fact != none && !sync.is_removed && sync.pipe != Pipe::S) open(state, fact);
}

void Flow::apply(State& state, const Node& node) const {
  for (const int fact : bits_.forgotten[&node - program_.nodes.data()]) {
    for (size_t index = 0; index < state.row_count(); ++index) drop(state.row(index), fact);
  }
  if (node.has_blocks() || node.kind == Node::Kind::Close) {
    // Paths are about to meet. If the waiting pipe knows a fact on one, and the flag brings it on
    // the other, their union must not have it open in both.
    for (const auto [index, flag] : llvm::enumerate(state.raised_)) {
      keep(state.row(pipe_count + index), state.of(program_.flags[flag].to));
    }
  }
  if (node.kind == Node::Kind::Sync) apply(state, node.sync);
  if (!follows_accesses_) return;
  for (const int number : node.classes) {
    const Class& each = program_.classes[number];
    if (each.first_fact != none) open(state, each.newest_fact());
  }
}

void Flow::start_next_trip(State& state, const Node& loop) const {
  if (!follows_accesses_) return;
  for (size_t index = 0; index < state.row_count(); ++index) {
    const MutableRow row = state.row(index);
    for (const auto& [fact, aged] : loop.ageing) {
      if (!has(row, fact)) continue;
      drop(row, fact);
      add(row, aged);
    }
  }
}

void Flow::open(State& state, int fact) {
  const size_t width = state.width_;
  const MutableRow words = state.words_;
  for (size_t at = fact / word_bits; at < words.size(); at += width) words[at] |= mask_of(fact);
}

Solution::Solution(const Flow& flow)
    : flow_(flow),
      program_(flow.program()),
      starts_stretch_(program_.nodes.size()),
      states_(program_.nodes.size()),
      is_stale_(program_.nodes.size()) {
  for (int gap = 0, length = 0; gap < program_.node_count(); ++gap, ++length) {
    if (gap == 0 || length == stretch_length || program_.nodes[gap - 1].has_blocks() ||
        program_.nodes[gap - 1].kind == Node::Kind::Close) {
      starts_stretch_[gap] = true;
      length = 0;
    }
  }
  reach(0, flow.initial());
  settle(/*stops_at_hazard=*/false);
}

void Solution::for_each_set(llvm::function_ref<void(int, int, const State&)> visit) const {
  State state;
  for (int gap = 0; gap < program_.node_count(); ++gap) {
    if (starts_stretch_[gap]) state = *states_[gap];
    for (const Sync& sync : program_.gaps[gap]) {
      if (sync.kind == Sync::Kind::Set) visit(sync.flag, gap, state);
      flow_.apply(state, sync);
    }
    flow_.apply(state, program_.nodes[gap]);
  }
}

/// Less sync can only leave more open, so the old states are a valid start for the new ones.
bool Solution::absorb_removal(llvm::ArrayRef<int> gaps) {
  for (int gap : gaps) {
    while (!starts_stretch_[gap]) --gap;
    mark_stale(gap);
  }
  is_trial_ = true;
  const bool is_safe = settle(/*stops_at_hazard=*/true);
  if (!is_safe) {
    for (auto& [gap, state] : replaced_) states_[gap] = std::move(state);
    for (; !stale_.empty(); stale_.pop()) is_stale_[stale_.top()] = false;
  }
  replaced_.clear();
  return is_safe;
}

bool Solution::settle(bool stops_at_hazard) {
  while (!stale_.empty()) {
    const int gap = stale_.top();
    stale_.pop();
    is_stale_[gap] = false;
    if (!run(gap, stops_at_hazard)) return false;
  }
  return true;
}

bool Solution::run(int gap, bool stops_at_hazard) {
  State& state = current_ = *states_[gap];
  const auto step = [&](const auto& what) {
    if (stops_at_hazard && !flow_.is_safe(state, what)) return false;
    flow_.apply(state, what);
    return true;
  };
  do {
    ++work_;
    if (!llvm::all_of(program_.gaps[gap], step) || !step(program_.nodes[gap])) return false;
  } while (++gap < program_.node_count() && !starts_stretch_[gap]);

  const Node& last = program_.nodes[gap - 1];
  const auto enter = [&](int block) { reach(program_.blocks[block].begin, state); };
  if (last.has_blocks()) {
    llvm::for_each(llvm::ArrayRef(last.blocks)
                       .take_front(last.kind == Node::Kind::Loop ? 1 : last.blocks.size()),
                   enter);
    if (last.may_be_skipped) reach(last.next, state);
  } else if (last.kind != Node::Kind::Close) {
    reach(gap, state);
  } else if (const int owner = program_.blocks[last.block].owner; owner != none) {
    const Node& statement = program_.nodes[owner];
    const bool is_loop = statement.kind == Node::Kind::Loop;
    if (!is_loop || last.block == statement.blocks.front()) reach(statement.next, state);
    if (!is_loop) return true;
    if (last.block == statement.blocks.back()) flow_.start_next_trip(state, statement);
    enter(last.block == statement.blocks.back() ? statement.blocks.front()
                                                : statement.blocks.back());
  }
  return true;
}

void Solution::mark_stale(int gap) {
  if (!is_stale_[gap]) stale_.push(gap);
  is_stale_[gap] = true;
}

void Solution::reach(int gap, const State& state) {
  std::unique_ptr<State>& known = states_[gap];
  if (!known) {
    known = std::make_unique<State>(state);
  } else if (known->includes(state)) {
    return;
  } else {
    if (is_trial_ && !replaced_.contains(gap)) replaced_[gap] = std::make_unique<State>(*known);
    known->join(state);
  }
  mark_stale(gap);
}

}  // namespace tw::ascend::sync

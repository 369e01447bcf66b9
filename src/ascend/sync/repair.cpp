// Walks the program, and adds sync wherever a step needs a fact that its pipe has open.
//
// Between two pipes that is a set and a wait in one block, so that they pair up on every path: the
// innermost block that holds both the source and the step. The set follows the statement with the
// source, and the wait precedes the one with the step. The latest source comes first, since its
// flag often brings the others along, and a barrier on the step's own pipe comes last.

#include "ascend/sync/flow.h"
#include "ascend/sync/steps.h"

namespace tw::ascend::sync {
namespace {

/// Loops nested deeper go on from their last state, as walking each afresh takes exponential time.
constexpr int max_fresh_depth = 4;

// A place is a gap or a node, numbered in the order of the text.
constexpr int place_of_gap(int gap) { return 2 * gap; }
constexpr int place_of_node(int node) { return (2 * node) + 1; }

struct Fix {
  /// Equal for a barrier.
  Pipe from;
  Pipe to;
  /// The gap of the wait or the barrier.
  int gap;
  /// The place that the set must follow. None: only the start of the block.
  int source = none;
  /// Higher for the fix whose source is the more recent.
  std::tuple<int, bool, int> recency;
};

class Repairer {
 public:
  Repairer(Program& program, Remedy remedy)
      : program_(program),
        flow_(program),
        remedy_(remedy),
        places_(flow_.fact_count()),
        is_on_first_trip_(program.nodes.size()) {
    const auto note = [&](const Sync& sync, int place) {
      const int fact = sync.kind == Sync::Kind::Wait ? flow_.wait_fact(sync.flag) : none;
      if (fact != none) places_[fact].push_back(place);
    };
    for (int at = 0; at < program.node_count(); ++at) {
      for (const Sync& sync : program.gaps[at]) note(sync, place_of_gap(at));
      note(program.nodes[at].sync, place_of_node(at));
      for (const int number : program.nodes[at].classes) {
        const Class& each = program.classes[number];
        for (int fact = each.first_fact; fact != none && fact <= each.newest_fact(); ++fact) {
          places_[fact].push_back(place_of_node(at));
        }
      }
    }
  }

  bool run() {
    State state = flow_.initial();
    walk_block(0, state);
    return has_added_;
  }

 private:
  /// A fix that belongs in an outer block ends the walk, and is handed up to that block.
  using Outcome = std::optional<Fix>;

  Outcome walk_block(int index, State& state) {
    const Block& block = program_.blocks[index];
    unsigned busy_pipes = ~0U;
    for (int gap = block.begin; gap <= block.end; gap = program_.nodes[gap].next) {
      for (int pipe = 0; pipe < pipe_count; ++pipe) {
        if ((busy_pipes & (1U << pipe)) == 0) continue;
        const Row open = state.of(static_cast<Pipe>(pipe));
        known_at_[{gap, pipe}].assign(open.begin(), open.end());
      }
      for (size_t i = 0; i < program_.gaps[gap].size(); ++i) {
        const Sync sync = program_.gaps[gap][i];
        while (!flow_.is_safe(state, sync)) {
          const Fix fix = plan(needs_of(sync), sync.pipe, gap);
          if (fix.gap != gap) return fix;
          i += insert(fix, i, state);
        }
        flow_.apply(state, sync);
      }
      if (Outcome outer = walk_statement(gap, state)) return outer;
      busy_pipes = program_.nodes[gap].pipes;
    }
    return std::nullopt;
  }

  Outcome walk_statement(int at, State& state) {
    const Node& node = program_.nodes[at];
    while (true) {
      Outcome fix;
      if (node.has_blocks()) {
        State after = state;
        flow_.apply(after, node);
        fix = node.kind == Node::Kind::Loop ? walk_loop(at, after) : walk_branch(node, after);
        if (!fix) state = std::move(after);
      } else if (flow_.is_safe(state, node)) {
        flow_.apply(state, node);
      } else {
        fix = plan_for(node, state, at);
      }
      if (!fix || fix->gap != at) return fix;
      if (node.has_blocks()) last_heads_.clear();
      insert(*fix, program_.gaps[at].size(), state);
    }
  }

  Outcome walk_branch(const Node& node, State& state) {
    const State entry = state;
    for (const int block : node.blocks) {
      State arm = entry;
      if (Outcome outer = walk_block(block, arm)) return outer;
      if (block == node.blocks.front() && !node.may_be_skipped) {
        state = std::move(arm);
      } else {
        state.join(arm);
      }
    }
    return std::nullopt;
  }

  Outcome walk_loop(int at, State& state) {
    const Node& node = program_.nodes[at];
    State head = state;
    const auto last = last_heads_.find(at);
    is_on_first_trip_[at] = last == last_heads_.end();
    if (last != last_heads_.end()) head.join(last->second);

    ++depth_;
    Outcome outer;
    State exit;
    for (bool is_settled = false; !is_settled && !outer; is_on_first_trip_[at] = false) {
      State trip = head;
      outer = walk_block(node.blocks.front(), trip);
      exit = trip;
      if (!outer && node.blocks.size() > 1) outer = walk_block(node.blocks.back(), trip);
      flow_.start_next_trip(trip, node);
      is_settled = head.includes(trip);
      head.join(trip);
    }
    if (depth_-- > max_fresh_depth && !outer) last_heads_[at] = std::move(head);
    if (node.may_be_skipped) exit.join(state);
    state = std::move(exit);
    return outer;
  }

  Facts needs_of(const Sync& set) const {
    Facts needs(flow_.width());
    add(needs, flow_.wait_fact(set.flag));
    return needs;
  }

  Fix plan_for(const Node& node, const State& state, int at) const {
    if (node.kind == Node::Kind::Sync) return plan(needs_of(node.sync), node.sync.pipe, at);
    Facts missing(flow_.width());
    for (const int number : node.classes) add(missing, program_.classes[number].needed);
    const Pipe pipe = program_.classes[node.classes.front()].access.pipe;
    keep(missing, state.of(pipe));
    return plan(missing, pipe, at);
  }

  Fix plan(const Facts& missing, Pipe to, int gap) const {
    if (remedy_ == Remedy::BarriersOnAllPipes) return {Pipe::All, Pipe::All, gap};
    Outcome best;
    for (int index = 0; index < pipe_count; ++index) {
      const auto from = static_cast<Pipe>(index);
      if (from == to || !has_any(missing, flow_.facts_of(from))) continue;
      Facts facts(missing.begin(), missing.end());
      keep(facts, flow_.facts_of(from));
      const Fix fix = locate(facts, from, to, gap);
      if (!best || fix.recency > best->recency) best = fix;
    }
    if (best) return *best;

    // A barrier leaves the loops that do not hold its source, but stays in its branch.
    const int outermost = program_.nodes[locate(missing, to, to, gap).gap].block;
    for (int block = program_.nodes[gap].block; block != outermost;) {
      const int owner = program_.blocks[block].owner;
      if (program_.nodes[owner].kind == Node::Kind::Loop) gap = owner;
      block = program_.nodes[owner].block;
    }
    // The 950 has no barrier on V, which needs one only for global memory.
    if (to == Pipe::V && program_.family == chip::Family::A5) to = Pipe::All;
    return {to, to, gap};
  }

  /// The last place from `first` to `last` that makes one of the facts.
  int last_place(const Facts& facts, int first, int last) const {
    int found = none;
    for_each_bit(facts, [&](int fact) { found = std::max(found, last_place(fact, last)); });
    return found >= first ? found : none;
  }

  int last_place(int fact, int last) const {
    const auto after = std::ranges::upper_bound(places_[fact], last);
    return after == places_[fact].begin() ? none : *std::prev(after);
  }

  /// Looks outwards for the block in which the facts arise, earlier in it or in an earlier trip.
  Fix locate(const Facts& facts, Pipe from, Pipe to, int step) const {
    for (int gap = step, level = 0;; --level) {
      const Block& block = program_.blocks[program_.nodes[gap].block];
      int source = last_place(facts, place_of_gap(block.begin), place_of_gap(gap));
      if (source != none) return {from, to, gap, source, {level, true, source}};
      if (block.owner == none) return {from, to, step, place_of_gap(step)};

      const Node& owner = program_.nodes[block.owner];
      if (owner.kind == Node::Kind::Loop) {
        const int end = is_on_first_trip_[block.owner] ? block.begin : owner.next;
        source = last_place(facts, place_of_gap(block.owner + 1), place_of_gap(end) - 1);
        if (source != none) return {from, to, gap, none, {level, false, source}};
      }
      gap = block.owner;
    }
  }

  /// Adds the fix at a position in its gap, where `state` holds. Returns how far it has moved what
  /// stood there.
  size_t insert(const Fix& fix, size_t position, State& state) {
    has_added_ = true;
    llvm::SmallVector<Sync, 2>& list = program_.gaps[fix.gap];
    const auto add_here = [&](std::initializer_list<Sync> added) {
      list.insert(list.begin() + position, added);
      for (const Sync& sync : added) flow_.apply(state, sync);
      return added.size();
    };
    if (fix.from == fix.to) return add_here({{Sync::Kind::Barrier, fix.to}});
    if (program_.id_count(pair_of(fix.from, fix.to)) == 0) return add_here({Sync()});

    const int flag = program_.add({fix.from, fix.to});
    const int source = delayed_source(fix);
    if (source == place_of_gap(fix.gap)) {
      return add_here({program_.set_of(flag), program_.wait_of(flag)});
    }
    const int block = program_.nodes[fix.gap].block;
    const int set_gap = source == none
                            ? program_.blocks[block].begin
                            : program_.nodes[program_.statement_in(block, source / 2)].next;
    list.insert(list.begin() + position, program_.wait_of(flag));
    program_.add_set(flag, set_gap);
    state.learn(fix.to, left_open(fix, set_gap, state));
    return set_gap == fix.gap ? 2 : 1;
  }

  /// A set comes later than it must if no id could be free for it, or if that frees more of them.
  int delayed_source(const Fix& fix) {
    int source = fix.source;
    const int here = place_of_gap(fix.gap);
    const bool frees_id = source != none && source % 2 == 0;  // Only a wait stands in a gap.
    if (frees_id) source = place_of_gap(((source / 2) + fix.gap) / 2);

    const int pair = pair_of(fix.from, fix.to);
    std::vector<int>& waits = waits_[pair];
    const auto added = waits.insert(std::ranges::upper_bound(waits, here), here);
    if (added - waits.begin() < program_.id_count(pair)) return source;
    const int freed = added[-program_.id_count(pair)];
    const Block& block = program_.blocks[program_.nodes[fix.gap].block];
    return freed >= place_of_gap(block.begin) ? std::max(source, freed) : source;
  }

  /// What the flag's copy would hold by now, had its set been there when the walk passed.
  Facts left_open(const Fix& fix, int set_gap, const State& state) const {
    const auto known = known_at_.find({set_gap, index_of(fix.from)});
    Facts open = known == known_at_.end() ? Facts(flow_.width(), ~Word{0}) : known->second;
    drop(open, flow_.facts_of(fix.from));
    Facts news(state.of(fix.to));
    drop(news, open);
    for_each_bit(news, [&](int fact) {
      if (last_place(fact, place_of_gap(fix.gap)) >= place_of_gap(set_gap)) add(open, fact);
    });
    return open;
  }

  Program& program_;
  const Flow flow_;
  Remedy remedy_;
  /// Where each fact arises, in order.
  std::vector<std::vector<int>> places_;
  /// For each pair of pipes, the places of the waits that have been added, in order.
  std::array<std::vector<int>, pair_count> waits_;
  /// What a pipe had open at the start of a gap, for the pipes that worked just before it.
  llvm::DenseMap<std::pair<int, int>, Facts> known_at_;
  std::vector<bool> is_on_first_trip_;
  llvm::DenseMap<int, State> last_heads_;
  int depth_ = 0;
  bool has_added_ = false;
};

}  // namespace

bool repair(Program& program, Remedy remedy) { return Repairer(program, remedy).run(); }

}  // namespace tw::ascend::sync

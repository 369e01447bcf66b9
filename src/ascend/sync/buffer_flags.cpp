// A dependence that goes round a loop gets a flag that belongs to the buffer, not to two
// statements.
//
// The flag is up whenever the buffer is idle. An "episode" is a run of statements in one block in
// which one pipe takes the buffer and another finishes with it: it waits for the flag first, and
// sets it last. One more set comes before the outermost loop, and one more wait after it.
//
//   set
//   for i { for j { if c { wait; load t; use t; set } else { ... } }
//           wait; load t; use t; set }
//   wait
//
// That pairs up on every path, and a pipe never waits for any buffer but the one that it needs.
// This step only proposes: `repair` adds what is missing, and `prune` drops what is implied.

#include <set>

#include "ascend/sync/steps.h"

namespace tw::ascend::sync {
namespace {

/// How many flags of a pair are proposed for one loop, since each makes every state larger.
constexpr size_t max_proposals = 20;
/// How many nodes the first set and the last wait may lie from their loop.
constexpr int max_reach = 48;
/// The ids of a pair that stay free for other flags.
constexpr int spare_ids = 2;

/// The gaps of a wait and of the set after it.
using Episode = std::pair<int, int>;
using Episodes = std::vector<Episode>;

struct BufferFlag {
  Pipe from;
  Pipe to;
  Episodes episodes;
  /// The gaps of the first set and of the last wait.
  int first;
  int last;
};

struct Event {
  int node;
  /// By the pipe that waits, as opposed to the one that sets.
  bool takes;

  auto operator<=>(const Event&) const = default;
};

/// What a statement or a block does with a buffer.
struct Pattern {
  bool takes = false;
  bool finishes = false;
  /// It may end with the buffer taken.
  bool ends_taken = false;
  /// Its episodes; then, for another flag, those of loops that lie within these; and so on.
  std::vector<Episodes> layers;

  void adopt(const Pattern& inner, size_t depth) {
    if (inner.layers.empty()) return;
    layers.resize(std::max(layers.size(), inner.layers.size() + depth));
    for (const auto [index, episodes] : llvm::enumerate(inner.layers)) {
      llvm::append_range(layers[index + depth], episodes);
    }
  }
};

Pattern pattern_of_block(const Program& program, int block, llvm::ArrayRef<Event> events);

llvm::ArrayRef<Event> take_before(llvm::ArrayRef<Event>& events, int gap) {
  const auto front = events.take_while([&](const Event& event) { return event.node < gap; });
  events = events.drop_front(front.size());
  return front;
}

Pattern pattern_of_statement(const Program& program, int at, llvm::ArrayRef<Event> events) {
  const Node& node = program.nodes[at];
  if (!node.has_blocks()) return {events[0].takes, !events[0].takes, events[0].takes};
  Pattern whole;
  for (const int block : node.blocks) {
    const Pattern part =
        pattern_of_block(program, block, take_before(events, program.blocks[block].end));
    whole.takes = whole.takes || part.takes;
    whole.finishes = whole.finishes || part.finishes;
    whole.ends_taken = whole.ends_taken || part.ends_taken;
    whole.adopt(part, 0);
  }
  return whole;
}

Pattern pattern_of_block(const Program& program, int block, llvm::ArrayRef<Event> events) {
  std::vector<std::pair<int, Pattern>> statements;
  while (!events.empty()) {
    const int at = program.statement_in(block, events.front().node);
    statements.emplace_back(
        at, pattern_of_statement(program, at, take_before(events, program.nodes[at].next)));
  }
  Pattern whole;
  for (size_t first = 0, end = 0; first < statements.size(); first = end) {
    // A run lasts until the buffer is taken again after it has been finished with.
    size_t last = first;
    bool is_idle = false;
    for (end = first; end < statements.size(); ++end) {
      const Pattern& next = statements[end].second;
      if (end > first && (next.takes ? is_idle : !statements[first].second.takes)) break;
      if (next.finishes) last = end;
      is_idle = !next.ends_taken;
      whole.takes = whole.takes || next.takes;
      whole.finishes = whole.finishes || next.finishes;
    }
    whole.ends_taken = !is_idle;
    if (last > first) {
      whole.layers.resize(std::max<size_t>(whole.layers.size(), 1));
      whole.layers[0].emplace_back(statements[first].first,
                                   program.nodes[statements[last].first].next);
    }
    for (size_t i = first; i < end; ++i) {
      const auto& [at, inner] = statements[i];
      const bool is_inside = last > first && i <= last;
      if (!is_inside || program.nodes[at].holds_loop) whole.adopt(inner, is_inside ? 1 : 0);
    }
  }
  return whole;
}

/// How much longer the pipes wait if one flag serves for both. Nothing if it cannot.
std::optional<int> merging_cost(const Program& program, const BufferFlag& a, const BufferFlag& b) {
  if (a.episodes.size() != b.episodes.size() ||
      program.nodes[a.first].block != program.nodes[b.first].block) {
    return std::nullopt;
  }
  int cost = 0;
  int previous_end = 0;
  for (const auto& [x, y] : llvm::zip(a.episodes, b.episodes)) {
    if (program.nodes[x.first].block != program.nodes[y.first].block ||
        std::min(x.first, y.first) < previous_end) {
      return std::nullopt;
    }
    previous_end = std::max(x.second, y.second);
    cost += std::abs(x.first - y.first) + std::abs(x.second - y.second);
  }
  return cost;
}

/// Merges neighbours, the closest first, and drops the last where none can be merged.
void thin_out(const Program& program, std::vector<BufferFlag>& flags, size_t limit) {
  std::ranges::sort(flags, {}, &BufferFlag::episodes);
  while (flags.size() > limit) {
    std::vector<std::pair<int, size_t>> costs;
    for (size_t i = 0; i + 1 < flags.size(); ++i) {
      if (const auto cost = merging_cost(program, flags[i], flags[i + 1]))
        costs.emplace_back(*cost, i);
    }
    if (costs.empty()) {
      flags.resize(limit);
      return;
    }
    llvm::sort(costs);
    costs.resize(std::min(costs.size(), (flags.size() - limit + 1) / 2));
    std::vector<bool> is_touched(flags.size());
    for (const auto& [cost, i] : costs) {
      if (is_touched[i] || is_touched[i + 1]) continue;
      is_touched[i] = is_touched[i + 1] = true;
      for (auto [x, y] : llvm::zip(flags[i].episodes, flags[i + 1].episodes)) {
        x = {std::min(x.first, y.first), std::max(x.second, y.second)};
      }
      flags[i].first = std::max(flags[i].first, flags[i + 1].first);
      flags[i].last = std::min(flags[i].last, flags[i + 1].last);
      flags[i + 1].episodes.clear();
    }
    std::erase_if(flags, [](const BufferFlag& flag) { return flag.episodes.empty(); });
  }
}

void install(Program& program, const BufferFlag& buffer) {
  const int flag = program.add({.from = buffer.from, .to = buffer.to, .guards_buffer = true});
  program.add_set(flag, buffer.first);
  for (const auto& [wait, set] : buffer.episodes) {
    program.add_wait(flag, wait);
    program.add_set(flag, set);
  }
  program.add_wait(flag, buffer.last);
}

class Proposer {
 public:
  Proposer(Program& program, int loop)
      : program_(program), loop_(loop), end_(program.nodes[loop].next) {
    for (int at = loop; at < end_; ++at) llvm::append_range(classes_, program.nodes[at].classes);
    llvm::sort(classes_);
    classes_.erase(llvm::unique(classes_), classes_.end());
    std::erase_if(classes_, [&](int number) { return program.classes[number].needs.empty(); });

    const Block& block = program.blocks[program.nodes[loop].block];
    const auto is_plain = [&](int at) {
      return !program.nodes[at].holds_loop && !program.nodes[at].holds_call;
    };
    for (earliest_ = loop; earliest_ > block.begin;) {
      const int previous = program.statement_in(program.nodes[loop].block, earliest_ - 1);
      if (!is_plain(previous) || previous < loop - max_reach) break;
      earliest_ = previous;
    }
    for (latest_ = end_; latest_ < block.end && is_plain(latest_) && latest_ < end_ + max_reach;) {
      latest_ = program.nodes[latest_].next;
    }
  }

  void run() {
    for (const int number : classes_) propose_for(program_.classes[number]);
    for (std::vector<BufferFlag>& flags : proposals_) {
      thin_out(program_, flags, max_proposals);
      for (const BufferFlag& flag : flags) install(program_, flag);
    }
  }

 private:
  void add_events(const Class& each, bool takes, std::vector<Event>& events) const {
    for (auto node = std::ranges::lower_bound(each.nodes, earliest_);
         node != each.nodes.end() && *node < latest_; ++node) {
      events.push_back({*node, takes});
    }
  }

  /// Whether another access of the same pipe takes the buffer just as well.
  static bool stands_for(const Access& other, const Access& access) {
    const auto* tile = std::get_if<Extent>(&access.bytes);
    const auto* other_tile = std::get_if<Extent>(&other.bytes);
    if (tile == nullptr || other_tile == nullptr) return &other == &access;
    return other.pipe == access.pipe && (other.use == access.use || other.use == Use::Write) &&
           other_tile->bytes() >= tile->bytes() && other_tile->overlaps(*tile);
  }

  void propose_for(const Class& taker) {
    const Pipe to = taker.access.pipe;
    std::array<std::vector<Event>, pipe_count> by_pipe;
    int previous = none;
    for (const Need& need : taker.needs) {
      if (std::exchange(previous, need.earlier) == need.earlier) continue;
      const Class& other = program_.classes[previous];
      if (other.access.pipe != to) add_events(other, false, by_pipe[index_of(other.access.pipe)]);
    }
    for (const auto [from, events] : llvm::enumerate(by_pipe)) {
      if (events.empty()) continue;
      for (const int number : classes_) {
        const Class& other = program_.classes[number];
        if (stands_for(other.access, taker.access)) add_events(other, true, events);
      }
      llvm::sort(events);
      propose(static_cast<Pipe>(from), to, events);
    }
  }

  /// The first set follows the last work on the buffer before the loop, and the last wait precedes
  /// the next, so that they order those too and hold up nothing else.
  void propose(Pipe from, Pipe to, llvm::ArrayRef<Event> events) {
    const int block = program_.nodes[loop_].block;
    BufferFlag flag{from, to, {}, earliest_, latest_};
    for (const Event& event : take_before(events, loop_)) {
      flag.first = program_.nodes[program_.statement_in(block, event.node)].next;
    }
    const Pattern pattern = pattern_of_statement(program_, loop_, take_before(events, end_));
    if (!events.empty()) flag.last = program_.statement_in(block, events.front().node);

    std::vector<BufferFlag>& flags = proposals_[pair_of(from, to)];
    for (const Episodes& episodes : pattern.layers) {
      if (episodes.empty() || program_.id_count(pair_of(from, to)) <= spare_ids ||
          !seen_.emplace(pair_of(from, to), episodes).second) {
        continue;
      }
      flag.episodes = episodes;
      flags.push_back(flag);
    }
  }

  Program& program_;
  int loop_;
  int end_;
  /// The gaps around the loop between which there is no other loop.
  int earliest_ = 0;
  int latest_ = 0;
  std::vector<int> classes_;
  std::array<std::vector<BufferFlag>, pair_count> proposals_;
  std::set<std::pair<int, Episodes>> seen_;
};

/// Sets and waits take turns in the text, as they do on every path.
std::array<std::vector<BufferFlag>, pair_count> installed_flags(const Program& program) {
  std::vector<std::vector<int>> gaps(program.flags.size());
  for (int gap = 0; gap < program.node_count(); ++gap) {
    for (const Sync& sync : program.gaps[gap]) {
      if (sync.flag != none && program.flags[sync.flag].guards_buffer)
        gaps[sync.flag].push_back(gap);
    }
  }
  std::array<std::vector<BufferFlag>, pair_count> by_pair;
  for (const auto& [flag, list] : llvm::zip(program.flags, gaps)) {
    if (list.empty()) continue;
    BufferFlag buffer{flag.from, flag.to, {}, list.front(), list.back()};
    for (size_t i = 1; i + 2 < list.size(); i += 2)
      buffer.episodes.emplace_back(list[i], list[i + 1]);
    by_pair[flag.pair()].push_back(buffer);
  }
  return by_pair;
}

/// Confines a flag to the innermost loop that holds all its episodes.
void tighten(const Program& program, BufferFlag& flag) {
  int at = flag.episodes.front().first;
  do {
    at = program.blocks[program.nodes[at].block].owner;
  } while (program.nodes[at].kind != Node::Kind::Loop ||
           program.nodes[at].next <= flag.episodes.back().second);
  flag.first = at;
  flag.last = program.nodes[at].next;
}

/// Passes over the flags by their first sets, and hands `relieve` those that are up together
/// whenever they are more than `limit`.
void for_each_crowd(std::vector<BufferFlag>& flags, size_t limit,
                    llvm::function_ref<void(std::vector<BufferFlag>&)> relieve) {
  std::ranges::sort(flags, {},
                    [](const BufferFlag& flag) { return std::tie(flag.first, flag.episodes); });
  std::vector<BufferFlag> done;
  std::vector<BufferFlag> up;
  for (size_t i = 0; i < flags.size();) {
    const int gap = flags[i].first;
    const auto is_over = [&](const BufferFlag& flag) { return flag.last < gap; };
    llvm::copy_if(up, std::back_inserter(done), is_over);
    std::erase_if(up, is_over);
    for (; i < flags.size() && flags[i].first == gap; ++i) up.push_back(flags[i]);
    if (up.size() > limit) relieve(up);
  }
  llvm::append_range(done, up);
  flags = std::move(done);
}

}  // namespace

void add_buffer_flags(Program& program) {
  for (int at = 0; at < program.node_count();) {
    const Node& node = program.nodes[at];
    const bool is_nest = node.kind == Node::Kind::Loop && !node.holds_call;
    if (is_nest) Proposer(program, at).run();
    at = is_nest ? node.next : at + 1;
  }
}

bool ration_buffer_flags(Program& program) {
  auto by_pair = installed_flags(program);
  bool is_crowded = false;
  for (const auto [pair, flags] : llvm::enumerate(by_pair)) {
    const size_t limit = std::max(program.id_count(static_cast<int>(pair)) - spare_ids, 0);
    for_each_crowd(flags, limit, [&](std::vector<BufferFlag>& crowd) {
      is_crowded = true;
      for (BufferFlag& flag : crowd) tighten(program, flag);
    });
    for_each_crowd(flags, limit,
                   [&](std::vector<BufferFlag>& crowd) { thin_out(program, crowd, limit); });
  }
  if (!is_crowded) return false;
  // The rest was placed for the flags as they were.
  for (auto& gap : program.gaps) gap.clear();
  for (const std::vector<BufferFlag>& flags : by_pair) {
    for (const BufferFlag& flag : flags) install(program, flag);
  }
  return true;
}

}  // namespace tw::ascend::sync

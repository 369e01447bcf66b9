// Colours the flags of each pair of pipes with ids.
//
// Two flags can have one id if they are never up together, and if each one's set is known to follow
// the other's wait. A flag takes the lowest id for which both hold. Failing that it takes the id
// that has been down longest, and `repair` then has the waiting pipe answer before the set.

#include <map>

#include "ascend/sync/flow.h"
#include "ascend/sync/steps.h"

namespace tw::ascend::sync {
namespace {

/// A wait counts as known once so many later flags of its pair have been waited for. Its id has
/// then been down longest, and would be taken anyway.
constexpr size_t horizon = 32;

/// From the gap of a flag's first set to that of its last wait.
struct Life {
  int first = none;
  int last = none;
  /// The flags of its pair whose last wait one of its sets may overtake, or the other way round.
  llvm::SmallVector<int, 2> rivals;
};

struct Id {
  /// The lives of its flags, which are disjoint: the last gap by the first.
  std::map<int, int> lives;

  /// The gap since which it is down. Nothing if it is up during the life.
  std::optional<int> down_since(const Life& life) const {
    const auto after = lives.upper_bound(life.last);
    const int since = after == lives.begin() ? none : std::prev(after)->second;
    return since < life.first ? std::optional(since) : std::nullopt;
  }
};

class Colouring {
 public:
  explicit Colouring(Program& program) : program_(program), lives_(program.flags.size()) {
    for (int gap = 0; gap < program.node_count(); ++gap) {
      for (const Sync& sync : program.gaps[gap]) {
        if (sync.flag == none) continue;
        Life& life = lives_[sync.flag];
        if (life.first == none) life.first = gap;
        life.last = gap;
      }
    }
    find_rivals();
  }

  void run() {
    std::vector<int> order;
    for (int flag = 0; flag < program_.flag_count(); ++flag) {
      if (lives_[flag].first == none) continue;
      if (program_.flags[flag].id == none) {
        order.push_back(flag);
      } else {
        take(flag, program_.flags[flag].id);
      }
    }
    std::ranges::sort(order, {}, [&](int flag) {
      return std::tuple(!program_.flags[flag].guards_buffer, lives_[flag].first, flag);
    });
    for (const int flag : order) {
      if (colour(flag)) continue;
      // All ids are up at some time in its life, so that shrinks to nothing.
      Life& life = lives_[flag];
      llvm::erase_if(program_.gaps[life.first], [&](const Sync& sync) {
        return sync.flag == flag && sync.kind == Sync::Kind::Set;
      });
      life.first = life.last;
      auto& gap = program_.gaps[life.last];
      Sync* wait = llvm::find_if(gap, [&](const Sync& sync) { return sync.flag == flag; });
      if (colour(flag)) {
        gap.insert(wait, program_.set_of(flag));
      } else {
        *wait = Sync();
      }
    }
  }

 private:
  void find_rivals() {
    std::vector<int> flags;
    for (int flag = 0; flag < program_.flag_count(); ++flag) {
      if (lives_[flag].first != none) flags.push_back(flag);
    }
    const auto pair = [&](int flag) { return program_.flags[flag].pair(); };
    std::ranges::sort(flags, {},
                      [&](int flag) { return std::tuple(pair(flag), lives_[flag].last, flag); });
    std::vector<Lifetime> lifetimes;
    for (const auto [index, flag] : llvm::enumerate(flags)) {
      const size_t later = index + horizon;
      const bool is_forgotten = later < flags.size() && pair(flags[later]) == pair(flag);
      const int last = is_forgotten ? lives_[flags[later]].last : program_.node_count() - 1;
      lifetimes.push_back({lives_[flag].first, last, program_.flags[flag].to});
    }
    const FactBits bits = share_bits(program_, lifetimes);

    std::vector<int> wait_facts(program_.flags.size(), none);
    // For each bit, the flags that have it, by the node at which they give it up.
    std::vector<std::map<int, int>> holders(bits.owners.size());
    for (const auto& [flag, lifetime] : llvm::zip(flags, lifetimes)) {
      wait_facts[flag] = lifetime.bit;
      holders[lifetime.bit][lifetime.last] = flag;
    }
    const Flow flow(program_, bits, std::move(wait_facts));
    Solution(flow).for_each_set([&](int flag, int gap, const State& state) {
      Facts waits(state.of(program_.flags[flag].from));
      keep(waits, flow.facts_of(program_.flags[flag].to));
      for_each_bit(waits, [&](int bit) {
        const int other = holders[bit].lower_bound(gap)->second;
        if (pair(other) != pair(flag)) return;
        lives_[flag].rivals.push_back(other);
        lives_[other].rivals.push_back(flag);
      });
    });
  }

  Id& id_of(int flag, int id) { return ids_[{program_.flags[flag].pair(), id}]; }

  bool colour(int flag) {
    const Life& life = lives_[flag];
    std::array<bool, chip::flags_per_pair> has_rival{};
    for (const int rival : life.rivals) {
      if (program_.flags[rival].id != none) has_rival[program_.flags[rival].id] = true;
    }
    std::optional<std::pair<int, int>> oldest;
    for (int id = 0; id < chip::flags_per_pair; ++id) {
      if ((program_.free_ids[program_.flags[flag].pair()] & (1U << id)) == 0) continue;
      const std::optional<int> since = id_of(flag, id).down_since(life);
      if (!since) continue;
      if (!has_rival[id]) {
        take(flag, id);
        return true;
      }
      if (!oldest || *since < oldest->first) oldest = {*since, id};
    }
    if (oldest) take(flag, oldest->second);
    return oldest.has_value();
  }

  void take(int flag, int id) {
    program_.flags[flag].id = id;
    id_of(flag, id).lives.emplace(lives_[flag].first, lives_[flag].last);
  }

  Program& program_;
  std::vector<Life> lives_;
  std::map<std::pair<int, int>, Id> ids_;
};

}  // namespace

void assign_ids(Program& program) { Colouring(program).run(); }

}  // namespace tw::ascend::sync

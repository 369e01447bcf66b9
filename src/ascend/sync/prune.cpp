// Tries each added flag and barrier in turn, and removes it if no hazard gets through without it.
//
// A trial of sync that is needed mostly ends at the very next instruction, and one of sync that is
// not ends where later sync hides the difference. A budget covers the programs where neither holds.

#include "ascend/sync/flow.h"
#include "ascend/sync/steps.h"

namespace tw::ascend::sync {
namespace {

struct Candidate {
  llvm::SmallVector<Sync*, 2> parts;
  /// The gaps in which its absence first shows.
  llvm::SmallVector<int, 2> gaps;
  /// The lowest is tried first.
  int rank = 0;
};

/// Barriers on all pipes cost most, and a buffer's flag holds its id longest.
std::vector<Candidate> find_candidates(Program& program) {
  std::vector<Candidate> candidates(program.flags.size());
  for (int gap = 0; gap < program.node_count(); ++gap) {
    for (Sync& sync : program.gaps[gap]) {
      if (sync.kind == Sync::Kind::Barrier) {
        candidates.push_back({{&sync}, {gap}, sync.pipe == Pipe::All ? 0 : 3});
        continue;
      }
      Candidate& candidate = candidates[sync.flag];
      candidate.parts.push_back(&sync);
      if (sync.kind == Sync::Kind::Wait) candidate.gaps.push_back(gap);
      candidate.rank = program.flags[sync.flag].guards_buffer ? 1 : 2;
    }
  }
  std::erase_if(candidates, [](const Candidate& each) { return each.parts.empty(); });
  std::ranges::sort(candidates, {}, [](const Candidate& each) {
    return std::tuple(each.rank, each.gaps.front(), each.parts.front()->flag,
                      each.parts.front()->pipe);
  });
  return candidates;
}

bool prune_once(Program& program) {
  const int64_t budget = 200'000 + (int64_t{60} * program.node_count());
  const Flow flow(program);
  Solution solution(flow);
  bool has_removed = false;
  for (const Candidate& candidate : find_candidates(program)) {
    if (solution.work() > budget) break;
    for (Sync* part : candidate.parts) part->is_removed = true;
    if (solution.absorb_removal(candidate.gaps)) {
      has_removed = true;
    } else {
      for (Sync* part : candidate.parts) part->is_removed = false;
    }
  }
  for (auto& gap : program.gaps)
    llvm::erase_if(gap, [](const Sync& sync) { return sync.is_removed; });
  return has_removed;
}

}  // namespace

void prune(Program& program) {
  // What only kept a flag from being set twice can go once that flag has.
  const auto has_id = [](const Flag& flag) { return !flag.is_given && flag.id != none; };
  if (prune_once(program) && llvm::any_of(program.flags, has_id)) prune_once(program);
}

}  // namespace tw::ascend::sync

#include "model/profiling/profiler.h"

#include "model/profiling/probe.h"
#include "model/profiling/recorder.h"

namespace tw::model {
namespace {

/// A replay that goes astray stops this many instructions after the first run did.
constexpr int64_t leeway = 1'000'000;
constexpr int64_t least_search_budget = 2'000'000;
/// What it costs to start a run, in instructions.
constexpr int64_t cost_of_a_start = 2'000;

bool took_the_same_course(const Result& first, const Result& second) {
  const auto course = [](const Result& result) {
    const Timing& timing = result.timing;
    return std::tie(result.is_complete, result.instructions, result.peak_bytes, timing.cycles,
                    timing.l2.read_hits, timing.l2.read_misses, timing.l2.dram_bytes);
  };
  return course(first) == course(second);
}

/// Most groups are needed, and the run without one ends at its first race.
void search_spare_sync(std::vector<SyncGroup> groups, const Result& result, const Probe& baseline,
                       Options options, const Replay& replay, int64_t budget, Profile& profile) {
  // Those that cost most go first, in case the budget runs out.
  std::ranges::sort(groups, {}, [&](const SyncGroup& group) {
    double cost = 0;
    for (const auto index : group.statements) cost += profile.statements[index].wait_cost;
    return std::pair(-cost, group.statements.front());
  });
  for (const SyncGroup& group : groups) {
    if (budget <= 0) {
      ++profile.untried_sync;
      continue;
    }
    Probe probe{.omitted = {group.sites.begin(), group.sites.end()}, .tolerated = &baseline.faults};
    options.probe = &probe;
    const Result trial = replay(options);
    ++profile.tried_sync;
    budget -= trial.instructions + cost_of_a_start;
    if (trial.is_complete && trial.findings.empty()) {
      profile.spare_sync.push_back({group.statements, result.timing.cycles - trial.timing.cycles});
    }
  }
  std::ranges::sort(profile.spare_sync, {}, [](const Profile::SpareSync& spare) {
    return std::pair(-spare.saved_cycles, spare.statements.front());
  });
}

}  // namespace

std::optional<Profile> profile_of(const Result& result, Options options, const Replay& replay,
                                  const ProfileOptions& how) {
  options.trace = false;
  options.lists_uses = false;
  options.instruction_budget = std::min(options.instruction_budget, result.instructions + leeway);
  // Skipping the arithmetic moves the ends of the turns. That rarely matters, unless a fault ends
  // the run or cores poll memory.
  std::vector<bool> timing_only = {options.timing_only};
  if (result.is_complete && !options.timing_only) timing_only = {true, false};

  for (const bool skips_arithmetic : timing_only) {
    Recorder recorder(*result.evidence, how.max_events);
    Probe probe{.recorder = &recorder};
    options.timing_only = skips_arithmetic;
    options.probe = &probe;
    if (!took_the_same_course(result, replay(options))) continue;

    std::vector<SyncGroup> groups = recorder.sync_groups(!how.sync_is_generated);
    Profile profile = recorder.take_profile();
    profile.sync_is_generated = how.sync_is_generated;
    if (result.is_complete && result.findings.empty()) {
      const int64_t budget = std::max(4 * result.instructions, least_search_budget);
      search_spare_sync(std::move(groups), result, probe, options, replay,
                        how.search_budget.value_or(budget), profile);
    }
    return profile;
  }
  return std::nullopt;
}

}  // namespace tw::model

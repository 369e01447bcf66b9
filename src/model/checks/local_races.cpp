#include "model/checks/local_races.h"

#include <numeric>

namespace tw::model {
namespace {

using chip::Verdict;

/// Whether it reads `result` from end to end, and nothing that reaches beyond.
bool reads_exactly(const LocalRaces::Visit& visit, Range result) {
  Range read;
  for (const auto& [region, use] : visit.touches) {
    if (use == Use::Read && region.hull().overlaps(result)) read = read.covering(region.hull());
  }
  return read == result;
}

}  // namespace

void LocalRaces::check(const Visit& visit) {
  for (const Touch& touch : visit.touches) {
    const Range hull = touch.region.hull();
    for (const Log& log : logs_[static_cast<size_t>(touch.region.start.space)]) {
      const bool conflicts = touch.use == Use::Write || log.use == Use::Write;
      if (conflicts && log.extent.overlaps(hull)) check_against(log, visit, touch);
    }
  }
  const Range long_result = long_result_of(visit);
  for (const auto& [region, use] : visit.touches) {
    add({region, visit.actor, long_result,
         visit.scratch_is_hidden && is_scratch(visit.scratch, region)},
        use);
  }
}

void LocalRaces::clear() {
  for (std::vector<Log>& logs : logs_) logs.clear();
}

size_t LocalRaces::record_count() const {
  size_t count = 0;
  for (const std::vector<Log>& logs : logs_) {
    for (const Log& log : logs) count += log.records.size();
  }
  return count;
}

void LocalRaces::check_against(const Log& log, const Visit& visit, const Touch& touch) {
  const Actor& actor = visit.actor;
  const bool is_same_pipe = log.core == actor.core && log.pipe == actor.pipe;
  if (is_same_pipe && chip::same_pipe_rule(family_, log.pipe).usual == Verdict::Ordered) return;
  const Epoch done =
      log.core == actor.core ? visit.clock.own[log.pipe] : visit.clock.of_other(log.core, log.pipe);
  if (log.records.back().actor.epoch <= done) return;
  const auto first_open = std::ranges::upper_bound(
      log.records, done, {}, [](const Record& record) { return record.actor.epoch; });

  // Only the newest conflict is named: what orders the access after that orders it after all.
  const Range hull = touch.region.hull();
  std::optional<Race> race;
  for (auto i = std::ssize(log.records) - 1; i >= first_open - log.records.begin(); --i) {
    if (!log.hulls[i].overlaps(hull)) continue;
    const Record& record = log.records[i];
    // A neighbour's operation comes a part at a time.
    if (is_same_pipe && record.actor.epoch == actor.epoch) continue;
    const Verdict verdict = is_same_pipe ? judge(record, visit, touch) : Verdict::Race;
    if (verdict == Verdict::Ordered || (race && verdict == Verdict::Disputed)) continue;
    const std::optional<Range> bytes = find_shared_bytes(record.region, touch.region);
    if (!bytes) continue;
    race = {{record.actor, log.use, record.region.start.name},
            {actor, touch.use, touch.region.start.name},
            touch.region.start.space,
            *bytes,
            verdict == Verdict::Disputed};
    if (!race->is_disputed) break;
  }
  if (race) reporter_.report(*race);
}

Verdict LocalRaces::judge(const Record& earlier, const Visit& visit, const Touch& touch) const {
  // The library keeps its own uses of its scratch area apart.
  if (earlier.is_hidden_scratch && visit.scratch_is_hidden &&
      is_scratch(visit.scratch, touch.region)) {
    return Verdict::Ordered;
  }
  const chip::SamePipeRule& rule = chip::same_pipe_rule(family_, visit.actor.pipe);
  if (!earlier.long_result.contains(earlier.region.hull())) return rule.usual;
  if (visit.actor.pipe != Pipe::V) return rule.after_long;

  const bool is_same_trip = visit.actor.site->position > earlier.actor.site->position;
  return is_same_trip && reads_exactly(visit, earlier.long_result) ? rule.after_long : rule.usual;
}

Range LocalRaces::long_result_of(const Visit& visit) const {
  Range result;
  int64_t bytes = 0;
  for (const auto& [region, use] : visit.touches) {
    if (use != Use::Write || is_scratch(visit.scratch, region)) continue;
    result = result.covering(region.hull());
    bytes += region.bytes();
  }
  return bytes >= chip::same_pipe_rule(family_, visit.actor.pipe).long_bytes ? result : Range{};
}

void LocalRaces::add(const Record& record, Use use) {
  std::vector<Log>& logs = logs_[static_cast<size_t>(record.region.start.space)];
  auto log = std::ranges::find_if(logs, [&](const Log& each) {
    return each.pipe == record.actor.pipe && each.use == use && each.core == record.actor.core;
  });
  if (log == logs.end()) log = logs.insert(log, {record.actor.core, record.actor.pipe, use});
  if (log->records.size() >= log->next_pruning) prune(*log);
  log->records.push_back(record);
  log->hulls.push_back(record.region.hull());
  log->extent = log->extent.covering(log->hulls.back());
}

void LocalRaces::prune(Log& log) {
  std::vector<Record>& records = log.records;
  const auto bytes_of = [&](size_t i) {
    const Region& region = records[i].region;
    return std::tie(region.start.offset, region.run, region.inner.count, region.inner.pitch,
                    region.outer.count, region.outer.pitch);
  };
  std::vector<size_t> kept(records.size());
  std::iota(kept.begin(), kept.end(), 0);
  // Of equal ones the newest comes first, and stays.
  std::ranges::sort(kept, {}, [&](size_t i) { return std::pair(bytes_of(i), ~i); });
  kept.erase(std::ranges::unique(kept, {}, bytes_of).begin(), kept.end());
  std::ranges::sort(kept);
  for (size_t i = 0; i < kept.size(); ++i) {
    records[i] = records[kept[i]];
    log.hulls[i] = log.hulls[kept[i]];
  }
  records.resize(kept.size());
  log.hulls.resize(kept.size());
  log.next_pruning = (2 * kept.size()) + 32;
}

}  // namespace tw::model

#include "model/checks/finding_log.h"

#include <bit>

#include "chip/rules.h"
#include "support/silences.h"

namespace tw::model {
namespace {

chip::Fix with_free_id(chip::Fix fix, const FlagsInUse& in_use) {
  const int id =
      std::countr_one(in_use[static_cast<size_t>(fix.from)][static_cast<size_t>(fix.to)]);
  if (id < chip::flags_per_pair) fix.free_id = id;
  return fix;
}

}  // namespace

FindingLog::Entry* FindingLog::count(const Key& key, const Actor& actor) {
  const auto [position, is_new] = entries_.try_emplace(key);
  Entry& entry = position->second;
  if (!is_new) {
    ++entry.finding.count;
    return nullptr;
  }
  entry = {{key.kind, key.site->location}, actor.block, actor.core, entries_.size()};
  entry.sightings.emplace_back(actor);
  return &entry;
}

void FindingLog::merge(const FindingLog& other) {
  for (const auto& [key, theirs] : other.entries_) {
    const auto [position, is_new] = entries_.try_emplace(key, theirs);
    if (is_new) continue;
    Entry& ours = position->second;
    const int64_t count = ours.finding.count + theirs.finding.count;
    const bool ended_the_run = ours.ended_the_run || theirs.ended_the_run;
    if (std::tie(theirs.block, theirs.core) < std::tie(ours.block, ours.core)) ours = theirs;
    ours.finding.count = count;
    ours.ended_the_run = ended_the_run;
  }
}

bool FindingLog::has(Finding::Kind kind) const {
  return std::ranges::any_of(entries_, [&](const auto& each) { return each.first.kind == kind; });
}

Verdicts conclude(const FindingLog& log, const FlagsInUse& in_use, bool strict,
                  chip::Language language) {
  Verdicts verdicts;
  Silences silences;
  std::vector<std::pair<FindingLog::Key, FindingLog::Entry>> entries(log.entries().begin(),
                                                                     log.entries().end());
  std::ranges::sort(entries, {}, [](const auto& each) {
    const FindingLog::Entry& entry = each.second;
    return std::tie(entry.block, entry.core, entry.order, entry.finding.message);
  });
  for (const auto& [key, entry] : entries) {
    const auto is_silenced = [&](const Site* site) {
      return site != nullptr && silences.covers(site->location, key.kind);
    };
    if (!entry.ended_the_run && (is_silenced(key.site) || is_silenced(key.other))) continue;
    const bool is_warning = key.is_warning && !strict;
    const chip::Fix fix =
        entry.fix.kind == chip::Fix::Kind::AddFlag ? with_free_id(entry.fix, in_use) : entry.fix;
    (is_warning ? verdicts.warnings : verdicts.findings).emplace_back(entry.finding).fix =
        fix_text(fix, language);
    (is_warning ? verdicts.evidence.warnings : verdicts.evidence.findings)
        .push_back({fix, entry.sightings});
  }
  return verdicts;
}

}  // namespace tw::model

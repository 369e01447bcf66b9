#include "model/checks/race.h"

#include "support/text.h"

namespace tw::model {
namespace {

struct Verb {
  std::string_view plain;
  std::string_view present;
  std::string_view past;
};

const Verb& verb_for(Use use) {
  static constexpr Verb verbs[] = {
      {"read", "reads", "read"},
      {"write", "writes", "written"},
      {"atomically update", "atomically updates", "atomically updated"}};
  return verbs[static_cast<size_t>(use)];
}

std::string who(const Actor& actor) { return cat(actor.site->name, " on ", to_string(actor.pipe)); }

chip::Fix fix_for(const Race& race) {
  constexpr auto separate_cores = chip::Fix::Kind::SeparateCores;
  const Actor& earlier = race.earlier.actor;
  const Actor& later = race.later.actor;
  const std::string first = line_text(*earlier.site, *later.site);
  const std::string second = line_text(*later.site, *later.site);
  if (race.is_cache_line) {
    return {separate_cores, "give each core 64 bytes of its own, or store the values from a tile"};
  }
  if (!earlier.shares_core_with(later)) {
    const bool both_store =
        race.space == Space::Global && race.earlier.use != Use::Read && race.later.use != Use::Read;
    return {separate_cores,
            cat("give each core its own bytes, or signal from ", to_string(earlier.pipe), " after ",
                first, " and wait for that signal before ", second,
                both_store ? "; stores that are meant to add up must all be atomic" : "")};
  }
  chip::Fix fix = chip::Fix::order(earlier.pipe, later.pipe, first, second);
  fix.is_disputed = race.is_disputed;
  fix.goes_round_loop = later.site->position <= earlier.site->position && later.iteration.depth > 0;
  return fix;
}

std::string message_for(const Race& race, const Topology& topology) {
  const Race::Side& earlier = race.earlier;
  const Race::Side& later = race.later;
  const std::string bytes = bytes_text(later.name, race.space, race.bytes);
  std::string other = who(earlier.actor);
  if (!earlier.actor.shares_core_with(later.actor)) {
    other += cat(" of ", core_text(topology, earlier.actor.core, earlier.actor.block));
  }
  const std::string what = race.is_cache_line
                               ? cat(" and ", other, " store to one 64-byte cache line of ", bytes,
                                     ", so either may undo the other")
                               : cat(" may ", verb_for(later.use).plain, " ", bytes, " before ",
                                     other, " has ", verb_for(earlier.use).past, " it");
  return cat(who(later.actor), what, ", in ", when_text(topology, later.actor));
}

}  // namespace

std::string bytes_text(const char* name, Space space, Range bytes) {
  const std::string span = cat("bytes ", bytes.begin, " to ", bytes.end - 1);
  if (name == nullptr) return cat(span, " of ", to_string(space));
  if (space == Space::Global) return cat(name, " (", span, ")");
  return cat(name, " (", span, " of ", to_string(space), ")");
}

void RaceReporter::report(const Race& race) {
  const Race::Side& earlier = race.earlier;
  const Actor& later = race.later.actor;
  if (later.core != last_racer_.core || later.pipe != last_racer_.pipe ||
      later.epoch != last_racer_.epoch) {
    reported_.clear();
    last_racer_ = later;
  }
  const FindingLog::Key key{Finding::Kind::Race, later.site, earlier.actor.site, race.is_disputed};
  if (std::ranges::count(reported_, key) != 0) return;
  reported_.push_back(key);

  FindingLog::Entry* entry = log_.count(key, later);
  if (entry == nullptr) return;
  entry->finding.message = message_for(race, topology_);
  entry->fix = fix_for(race);
  entry->sightings.front().touches(race.later.name, race.space, race.bytes,
                                   race.later.use != Use::Read);
  entry
      ->add_note(earlier.actor, cat(earlier.actor.site->name, " ", verb_for(earlier.use).present,
                                    " ", earlier.name != nullptr ? earlier.name : "it",
                                    " here, in ", when_text(topology_, earlier.actor)))
      .touches(earlier.name, race.space, race.bytes, earlier.use != Use::Read);
}

}  // namespace tw::model

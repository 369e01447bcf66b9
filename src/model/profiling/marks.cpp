#include "model/profiling/marks.h"

namespace tw::model {
namespace {

/// On the 950, a cube core writes UB of its vector cores, and they write its L1.
int16_t owner_of(const Sighting& own, std::span<const Sighting> all, const Topology& topology) {
  if (own.space >= Space::Private) return own.actor.core;
  if (own.space != Space::Ub) {
    return static_cast<int16_t>(topology.slot_of(own.actor.core) * topology.shape.cores());
  }
  const auto has_ub = [&](const Sighting& each) {
    return topology.kind_of(each.actor.core) != CoreKind::Cube;
  };
  const auto other = std::ranges::find_if(all, has_ub);
  return has_ub(own) || other == all.end() ? own.actor.core : other->actor.core;
}

}  // namespace

Marks::Marks(const Evidence& evidence, Statements& statements, Profile& profile) {
  // The marks must not move.
  profile.marks.reserve(evidence.findings.size() + evidence.warnings.size());
  for (const auto* faults : {&evidence.findings, &evidence.warnings}) {
    for (const Evidence::Fault& fault : *faults) {
      std::vector<Profile::Mark>& marks = profile.marks.emplace_back();
      marks.reserve(fault.sightings.size());
      for (const Sighting& sighting : fault.sightings) {
        const Actor& actor = sighting.actor;
        Profile::Mark& mark = marks.emplace_back(
            Profile::Mark{.lane = {actor.core, actor.pipe == Pipe::All ? Pipe::S : actor.pipe},
                          .statement = statements.statement_of(*actor.site),
                          .bytes = sighting.bytes,
                          .space = sighting.space,
                          .writes = sighting.writes,
                          .name = statements.name_of(sighting.name.c_str()),
                          .owner = owner_of(sighting, fault.sightings, profile.topology)});
        if (actor.epoch == 0) {
          on_scalar_units_[actor.core].emplace(sighting.steps_before, &mark);
        } else {
          on_pipes_[{actor.core, actor.pipe}].emplace(actor.epoch, &mark);
        }
      }
    }
  }
}

void Marks::reach(int core, int64_t steps, double now) {
  const auto found = on_scalar_units_.find(core);
  if (found == on_scalar_units_.end()) return;
  for (Open& open = found->second; !open.empty() && open.begin()->first <= steps;) {
    Profile::Mark& mark = *open.extract(open.begin()).mapped();
    mark.start = mark.end = now;
  }
}

void Marks::pass(Profile::Lane lane, Epoch epoch, double start, double end) {
  const auto found = on_pipes_.find(lane);
  if (found == on_pipes_.end()) return;
  for (Open& open = found->second; !open.empty() && open.begin()->first <= epoch;) {
    const auto [its_epoch, mark] = *open.begin();
    open.erase(open.begin());
    mark->start = start;
    mark->end = its_epoch == epoch ? end : start;
  }
}

}  // namespace tw::model

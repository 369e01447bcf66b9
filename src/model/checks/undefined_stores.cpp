#include "model/checks/undefined_stores.h"

#include <cstring>
#include <set>

#include "model/checks/race.h"
#include "support/text.h"

namespace tw::model {

UndefinedStores::UndefinedStores(int64_t bytes) : bytes_(bytes), plane_(reserve_pages(bytes)) {
  if (!plane_) throw std::bad_alloc();
}

Origin UndefinedStores::find(const Region& region) const {
  Origin found;
  if (stores_.empty()) return found;
  region.for_each_run([&](Range range) {
    if (found) return;
    stores_.for_each(range, [&](Range /*bytes*/, const Store& store) {
      if (!found) found = store.origin;
    });
  });
  return found;
}

void UndefinedStores::define(const Region& region) {
  if (stores_.empty()) return;
  region.for_each_run([&](Range range) {
    stores_.for_each(range, [&](Range bytes, const Store& /*store*/) {
      std::memset(plane() + bytes.begin, 0, bytes.size());
    });
    stores_.erase(range);
  });
}

void UndefinedStores::add(const Region& region, const std::byte* bits, const Store& store) {
  const auto is_defined = [](std::byte byte) { return byte == std::byte{0}; };
  region.for_each_run([&](Range range) {
    const std::byte* end = bits + range.size();
    for (const std::byte* first = bits;
         (first = std::find_if_not(first, end, is_defined)) != end;) {
      const std::byte* last = std::find_if(first, end, is_defined);
      const Range bytes{range.begin + (first - bits), range.begin + (last - bits)};
      std::memcpy(plane() + bytes.begin, first, bytes.size());
      stores_.assign(bytes, store);
      first = last;
    }
    bits = end;
  });
}

void UndefinedStores::report_leftovers(const char* tensor, const Topology& topology,
                                       FindingLog& log) const {
  std::set<std::tuple<int, Pipe, Epoch>> counted;
  stores_.for_each({0, bytes_}, [&](Range bytes, const Store& store) {
    const Actor& actor = store.actor;
    if (!counted.emplace(actor.core, actor.pipe, actor.epoch).second) return;
    FindingLog::Entry* entry = log.count(
        {Finding::Kind::Uninitialised, actor.site, store.origin.site, !store.is_wholly_undefined},
        actor);
    if (entry == nullptr) return;
    Finding& finding = entry->finding;
    finding.message = cat(actor.site->name, " leaves ", store.is_wholly_undefined ? "only" : "some",
                          " undefined values in ", bytes_text(tensor, Space::Global, bytes),
                          ", in ", when_text(topology, actor));
    finding.notes.push_back(origin_note(store.origin));
    entry->sightings.front().touches(tensor, Space::Global, bytes, /*is_write=*/true);
    entry->fix = origin_fix(store.origin, *actor.site);
    if (!store.is_wholly_undefined) entry->fix.text += ", or store only the lanes that are defined";
  });
}

chip::Fix origin_fix(Origin origin, const Site& user) {
  const std::string line = line_text(*origin.site, user);
  if (origin.tile == row_padding) {
    return {chip::Fix::Kind::FillPadding,
            cat("fill the rest of the tile with tfillpad after ", line)};
  }
  return cat("write ", origin.tile != nullptr ? origin.tile : "those bytes", " before ", line);
}

Finding::Note origin_note(Origin origin) {
  if (origin.tile == row_padding) {
    return {origin.site->location,
            cat(origin.site->name, " overwrites the rest of each row's last 32-byte block with ",
                "undefined bytes here, as its tile has no pad value")};
  }
  return {origin.site->location,
          cat(origin.site->name, " reads bytes of ",
              origin.tile != nullptr ? origin.tile : "a tile", " here that are undefined")};
}

}  // namespace tw::model

#include "model/machine/placement.h"

#include "support/text.h"

namespace tw::model {
namespace {

using Kind = Finding::Kind;

std::string_view verb(Use use) { return use == Use::Read ? " reads " : " writes "; }

}  // namespace

bool Placement::can_reach(const Address& address, Use use) const {
  if (is_own(address.space)) return true;
  if (address.space == Space::Global) {
    return use == Use::Read || context_.launch.tensors[address.tensor].may_be_written;
  }
  const int neighbours = context_.topology.shape.vector_cores;
  if (use != Use::Write || context_.launch.chip->family() != chip::Family::A5) return false;
  return address.space == Space::Ub ? address.tensor < neighbours
                                    : address.space == Space::L1 && neighbours > 0;
}

void Placement::check(const Access& access, Use use, const Actor& actor) {
  const Region& region = access.region;
  const Address& start = region.start;
  const Site& site = *actor.site;
  if (!can_reach(start, use)) {
    context_.fail(Kind::Unsupported, actor,
                  {cat(site.name, verb(use), bytes_text(start.name, start.space, region.hull()),
                       ", which a ", context_.kind == CoreKind::Cube ? "cube" : "vector",
                       " core of this kernel cannot reach on ", context_.launch.chip->name),
                   "pass the data through global memory, or move this to the other kind of core"});
  }
  if (!is_in_bounds(region)) {
    note_bytes(context_.report({Kind::OutOfBounds, &site}, actor,
                               [&] { return out_of_bounds(region, use, site); }),
               region, use);
    return;
  }
  if (start.space == Space::Global) check_slack(region, use, actor);
  if (start.offset % access.alignment == 0) return;
  // A misplaced tile has been reported where it is declared, and each use would only repeat that.
  if (!has_reported_alignment_ && context_.findings.has(Kind::Alignment)) return;
  has_reported_alignment_ = true;
  FindingLog::Entry* entry = context_.report({Kind::Alignment, &site}, actor, [&] {
    return Complaint{cat(site.name, verb(use), bytes_text(start.name, start.space, region.hull()),
                         ", but needs an address that is a multiple of ", access.alignment),
                     cat("start it at byte ", start.offset / access.alignment * access.alignment,
                         " or ", ((start.offset / access.alignment) + 1) * access.alignment)};
  });
  note_bytes(entry, region, use);
}

void Placement::check_slack(const Region& region, Use use, const Actor& actor) {
  const Tensor& tensor = context_.launch.tensors[region.start.tensor];
  const int64_t size = std::ssize(tensor.bytes) - tensor.slack;
  const int64_t end = region.hull().end;
  if (end <= size) return;
  // Kernels read whole blocks, and the allocator promises that the last one is there.
  const bool is_warning =
      use == Use::Read && (end - 1) / chip::block_bytes == (size - 1) / chip::block_bytes;
  note_bytes(context_.report({Kind::OutOfBounds, actor.site, nullptr, is_warning}, actor,
                             [&] { return out_of_bounds(region, use, *actor.site); }),
             region, use);
}

const char* Placement::name_of(const Address& address) const {
  return address.space == Space::Global ? context_.launch.tensors[address.tensor].name.c_str()
                                        : address.name;
}

void Placement::note_bytes(FindingLog::Entry* entry, const Region& region, Use use) const {
  if (entry == nullptr) return;
  entry->sightings.front().touches(name_of(region.start), region.start.space, region.hull(),
                                   use != Use::Read);
}

Complaint Placement::out_of_bounds(const Region& region, Use use, const Site& site) const {
  const Address& start = region.start;
  const Range hull = region.hull();
  const bool is_global = start.space == Space::Global;
  const int64_t size =
      size_at(start) - (is_global ? context_.launch.tensors[start.tensor].slack : 0);
  const char* name = name_of(start);
  const std::string whole = is_global ? name : std::string(to_string(start.space));
  const std::string where =
      hull.begin < 0 ? cat(count_text(-hull.begin, "byte"), " before the start of ", whole)
                     : cat(count_text(hull.end - size, "byte"), " past the end of ", whole,
                           ", which holds ", size);
  return {cat(site.name, verb(use), bytes_text(name, start.space, hull), ", ", where),
          is_global ? "check the offsets and sizes, or pass a larger array"
                    : "move the tile, or make it smaller"};
}

}  // namespace tw::model

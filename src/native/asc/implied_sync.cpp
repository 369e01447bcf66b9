#include "native/asc/implied_sync.h"

#include <utility>

#include "chip/rules.h"

namespace tw::compat::asc {
namespace {

using model::Access;
using model::Core;
using model::Footprint;
using model::Region;
using model::Site;
using model::Space;

constexpr std::pair<Pipe, Pipe> covered[] = {
    {Pipe::V, Pipe::V},    {Pipe::V, Pipe::S},    {Pipe::S, Pipe::V},   {Pipe::Mte2, Pipe::S},
    {Pipe::S, Pipe::Mte2}, {Pipe::Mte3, Pipe::S}, {Pipe::S, Pipe::Mte3}};

bool is_id(int id) { return id >= 0 && id < chip::flags_per_pair; }

}  // namespace

template <class Visitor>
void Touched::for_each_word(const Region& region, Visitor visit) {
  if (region.start.space == Space::Private) return;
  const auto visit_blocks = [&](int64_t begin, int64_t end) {
    const int64_t last = std::min(model::units_for(end, chip::block_bytes), max_blocks);
    for (int64_t at = std::max<int64_t>(begin / chip::block_bytes, 0); at < last;) {
      const int64_t count = std::min(64 - (at % 64), last - at);
      visit(at / 64, ~uint64_t{0} >> (64 - count) << (at % 64));
      at += count;
    }
  };
  // Calls that take turns at the strips of a matrix share no block, though their hulls overlap.
  const auto [count, pitch] = region.inner;
  if (region.outer.count != 1 || count > max_blocks || pitch < region.run + chip::block_bytes) {
    return visit_blocks(region.hull().begin, region.hull().end);
  }
  for (int64_t i = 0, at = region.start.offset; i < count; ++i, at += pitch) {
    visit_blocks(at, at + region.run);
  }
}

void Touched::add(const Region& region) {
  if (region.start.space == Space::Global) {
    model::Range& range = tensors_[region.start.tensor];
    range = range.covering(region.hull());
    return;
  }
  has_words_ = true;
  for_each_word(region, [&](int64_t word, uint64_t bits) { words_[word] |= bits; });
}

bool Touched::meets(const Region& region) const {
  if (region.start.space == Space::Global) {
    const auto found = tensors_.find(region.start.tensor);
    return found != tensors_.end() && found->second.overlaps(region.hull());
  }
  uint64_t shared = 0;
  if (has_words_) {
    for_each_word(region, [&](int64_t word, uint64_t bits) { shared |= words_[word] & bits; });
  }
  return shared != 0;
}

void Touched::clear() {
  if (std::exchange(has_words_, false)) words_ = {};
  tensors_.clear();
}

void ImpliedSync::Pending::add(const Footprint& footprint) {
  for (const Access& access : footprint.reads) reads.add(access.region);
  for (const Access& access : footprint.writes) writes.add(access.region);
  has_grown = true;
}

bool ImpliedSync::Pending::conflicts_with(const Footprint& footprint) const {
  return std::ranges::any_of(footprint.reads,
                             [&](const Access& each) { return writes.meets(each.region); }) ||
         std::ranges::any_of(footprint.writes, [&](const Access& each) {
           return writes.meets(each.region) || reads.meets(each.region);
         });
}

void ImpliedSync::Pending::clear() {
  reads.clear();
  writes.clear();
}

ImpliedSync::Pending* ImpliedSync::pending(Pipe from, Pipe to) {
  const auto* found = std::ranges::find(covered, std::pair(from, to));
  return found != std::end(covered) ? &pending_[found - covered] : nullptr;
}

void ImpliedSync::set_flag(Core& core, const Site& site, Pipe from, Pipe to, int id) {
  const unsigned bit = is_id(id) ? 1U << id : 0;
  core.set_flag(site, from, to, id, /*takes_turns=*/(raised(from, to) & bit) == 0);
  // With several flags up, the first wait may be for the oldest.
  if (Pending* work = pending(from, to); work != nullptr && raised(from, to) == 0)
    work->has_grown = false;
  raised(from, to) |= bit;
}

void ImpliedSync::wait_flag(Core& core, const Site& site, Pipe from, Pipe to, int id) {
  core.wait_flag(site, from, to, id);
  if (is_id(id)) raised(from, to) &= ~(1U << id);
  if (Pending* work = pending(from, to); work != nullptr && !work->has_grown) work->clear();
}

void ImpliedSync::barrier(Core& core, const Site& site, Pipe pipe) {
  core.barrier(site, pipe);
  if (pipe == Pipe::V) pending(pipe, pipe)->clear();
  if (pipe == Pipe::All) note_drained();
}

void ImpliedSync::note_drained() {
  for (Pending& work : pending_) work.clear();
}

void ImpliedSync::order(Core& core, const Site& site, Pipe from, Pipe to) {
  if (from == to) return barrier(core, site, from);
  // Ascend C keeps the last ids for this.
  const int id = chip::flags_per_pair - 1 - std::countl_one(raised(from, to));
  set_flag(core, site, from, to, id);
  wait_flag(core, site, from, to, id);
  if (Pending* work = pending(from, to)) work->clear();
}

void ImpliedSync::precede(Core& core, const Site& site, Pipe pipe, const Footprint& footprint) {
  for (const auto& [from, to] : covered) {
    if (to != pipe || !pending(from, to)->conflicts_with(footprint)) continue;
    if (from == to &&
        chip::same_pipe_rule(core.chip().family(), pipe).usual == chip::Verdict::Ordered)
      continue;
    order(core, site, from, to);
  }
  for (const auto& [from, to] : covered) {
    if (from == pipe) pending(from, to)->add(footprint);
  }
}

}  // namespace tw::compat::asc

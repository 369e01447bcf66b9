#include "model/machine/polling.h"

#include <utility>

namespace tw::model {
namespace {

/// How many loads see the old value.
constexpr int stale_loads = 16;
/// Bounds the memory of a kernel that flushes after each element that it stores.
constexpr size_t max_published = size_t{1} << 16;

}  // namespace

void PublishedWords::add(const WordStore& store) {
  if (count_++ >= max_published) return;
  stores_[{store.address.tensor, store.address.offset}].push_back(store);
}

std::span<const WordStore> PublishedWords::at(const Address& address) const {
  const auto found = stores_.find({address.tensor, address.offset});
  return found == stores_.end() ? std::span<const WordStore>() : found->second;
}

std::optional<WordStore> Polling::note_flush() {
  ++flushes_;
  return std::exchange(last_store_, std::nullopt);
}

uint64_t Polling::see(const Address& address, int64_t bytes, uint64_t bits, const Actor& actor,
                      Clock& clock) {
  const std::span<const WordStore> stores = words_.at(address);
  if (stores.empty() || stores.back().bytes != bytes || stores.back().new_bits != bits) return bits;
  const auto is_known = [&](const WordStore& store) {
    return store.actor.core == actor.core || store.actor.precedes(actor, clock);
  };
  // One value at a time, so that a loop learns no more than the first that ends it can tell.
  for (auto store = std::ranges::find_if(stores.rbegin(), stores.rend(), is_known).base();
       store != stores.end(); ++store) {
    Wait& wait = waits_[{store->actor.core, store->actor.epoch}];
    if (wait.loads > 0 && (wait.work != work_ || wait.flushes == flushes_)) wait.is_idle = false;
    wait.work = work_;
    wait.flushes = flushes_;
    if (wait.loads < stale_loads) {
      ++wait.loads;
      return store->old_bits;
    }
    if (!wait.is_idle) continue;
    Clock released = store->clock;
    released.own[Pipe::S] = store->actor.epoch;
    const ChipEpochs epochs = released.shared_by(store->actor.core, topology_.cores());
    clock.join({(*epochs)[actor.core], epochs});
    excused_.emplace(actor.site, store->actor.site);
  }
  return bits;
}

void Polling::excuse(FindingLog& findings) const {
  for (const auto& [load, store] : excused_) {
    findings.withdraw({Finding::Kind::Race, load, store});
    findings.withdraw({Finding::Kind::Race, store, load});
  }
}

}  // namespace tw::model

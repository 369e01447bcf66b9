// Addresses in auto mode.
//
// A tile takes the lowest free place, and keeps it until the last tile that shares its bytes goes
// out of scope. A compiler would know that most are dead sooner. So when a buffer is full, a tile
// whose value has been read gives up its place. If the kernel comes back for that value, it does
// not fit.

#include "chip/memories.h"
#include "model/tiles/routes.h"
#include "native/pto/auto_mode.h"
#include "support/text.h"

namespace tw::native::pto {
namespace {

using model::Space;

struct Storage {
  Space space = Space::Ub;
  int64_t bytes = 0;
  int references = 0;
  std::optional<int64_t> offset;
  int64_t last_call = 0;
  /// Since it was last written.
  int64_t reads = 0;
  tiles::Extents written;
  /// The statement that took its place while it held a value.
  const Site* ousted_by = nullptr;
};

int64_t bytes_of(const calls::TileFormat& format) {
  return int64_t{format.rows} * format.cols * size_of(format.element);
}

struct Storages {
  /// By number, from 1.
  std::vector<Storage> all{1};
  int64_t call = 1;

  std::optional<int64_t> first_fit(const Storage& wanted, int64_t limit) const {
    const int64_t alignment = chip::alignment_of(static_cast<chip::Place>(wanted.space));
    for (int64_t start = 0; start + wanted.bytes <= limit;) {
      const auto in_the_way = std::ranges::find_if(all, [&](const Storage& each) {
        return each.offset && each.space == wanted.space && *each.offset < start + wanted.bytes &&
               start < *each.offset + each.bytes;
      });
      if (in_the_way == all.end()) return start;
      start = model::whole_units(*in_the_way->offset + in_the_way->bytes, alignment);
    }
    return std::nullopt;
  }

  /// The tile that is most likely dead. One that is read again and again is not.
  Storage* find_spent(Space space) {
    Storage* best = nullptr;
    for (Storage& each : all) {
      if (!each.offset || each.space != space || each.reads == 0 || each.last_call == call)
        continue;
      if (best == nullptr ||
          std::pair(each.reads, each.last_call) < std::pair(best->reads, best->last_call)) {
        best = &each;
      }
    }
    return best;
  }

  [[noreturn]] void overflow(Core& core, const Site& site, const Storage& wanted,
                             const tiles::Tile& tile) const {
    int64_t held = 0;
    for (const Storage& each : all)
      held += each.offset && each.space == wanted.space ? each.bytes : 0;
    core.fail(Finding::Kind::Capacity, site,
              {cat("auto mode has no room for the ", wanted.bytes, " bytes of ",
                   tiles::name_of(tile.address), " in ", to_string(wanted.space), ", which has ",
                   core.capacity(wanted.space),
                   wanted.ousted_by == nullptr
                       ? cat(" and holds ", held, " of other tiles")
                       : cat(": its place was needed at line ", wanted.ousted_by->location.line)),
               "use fewer or smaller tiles, or declare each in the smallest scope that it needs"});
  }

  void place(Core& core, const Site& site, Storage& wanted, const tiles::Tile& tile) {
    const int64_t capacity = core.capacity(wanted.space);
    const bool has_hidden_scratch =
        wanted.space == Space::Ub && core.chip().family() != chip::Family::A5;
    wanted.offset = first_fit(
        wanted, has_hidden_scratch ? chip::hidden_scratch_start(chip::Family::A2A3) : capacity);
    while (!wanted.offset && !(wanted.offset = first_fit(wanted, capacity))) {
      Storage* spent = find_spent(wanted.space);
      if (spent == nullptr) overflow(core, site, wanted, tile);
      spent->offset.reset();
      spent->ousted_by = &site;
    }
  }
};

}  // namespace

void begin_auto_call() { ++state<Storages>().call; }

void keep_in_place(const calls::TileState& tile) {
  auto& storages = state<Storages>();
  storages.all[tile.storage].last_call = storages.call;
}

int64_t auto_address(Core& core, const Site& site, const calls::TileState& given,
                     const tiles::Tile& tile, Role role) {
  auto& storages = state<Storages>();
  Storage& storage = storages.all[given.storage];
  const bool starts_afresh = role == Role::Scratch || (role == Role::Written && given.offset == 0 &&
                                                       tile.valid.rows >= storage.written.rows &&
                                                       tile.valid.cols >= storage.written.cols);
  if (storage.ousted_by != nullptr && !starts_afresh) storages.overflow(core, site, storage, tile);
  storage.ousted_by = nullptr;
  storage.last_call = storages.call;
  if (!storage.offset) storages.place(core, site, storage, tile);
  storage.reads = role == Role::Read ? storage.reads + 1 : role == Role::Scratch ? 1 : 0;
  if (role == Role::Written) storage.written = starts_afresh ? tile.valid : tile.shape;
  if (role == Role::ReadAndWritten) storage.written = tile.shape;
  return *storage.offset;
}

void share_storage(calls::TileState& tile, const calls::TileState& source) {
  calls::count_references(source, 1);
  calls::count_references(tile, -1);
  tile.storage = source.storage;
  Storage& storage = state<Storages>().all[tile.storage];
  if (!storage.offset && tile.offset == 0)
    storage.bytes = std::max(storage.bytes, bytes_of(*tile.format));
}

}  // namespace tw::native::pto

namespace tw::compat::pto_calls {

using namespace native::pto;

void create_storage(TileState& tile) {
  std::vector<Storage>& all = native::state<Storages>().all;
  auto unused = std::ranges::find(all.begin() + 1, all.end(), 0, &Storage::references);
  if (unused == all.end()) unused = all.emplace(unused);
  *unused = {static_cast<Space>(tile.format->memory), bytes_of(*tile.format), 1};
  tile.storage = static_cast<int32_t>(unused - all.begin());
}

void count_references(const TileState& tile, int change) {
  Storage& storage = native::state<Storages>().all[tile.storage];
  storage.references += change;
  if (storage.references == 0) storage = {};
}

}  // namespace tw::compat::pto_calls

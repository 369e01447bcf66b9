#include "ascend/sync/tile_bytes.h"

#include <llvm/ADT/SetVector.h>

#include <algorithm>

#include "chip/memories.h"
#include "ir/pto/open_ended.h"
#include "ir/pto/queues.h"

namespace tw::ascend::sync {
namespace {

using mlir::Value;

/// More than any buffer holds.
constexpr int64_t address_limit = int64_t{1} << 32;
/// A tile that may lie in more places than this is bounded by their hull.
constexpr size_t max_places = 16;

pto::TileSpec slot_spec(Value tile) {
  if (auto row = llvm::dyn_cast<pto::MultiTileType>(tile.getType())) return row.getSlot().getSpec();
  return pto::spec_of(tile);
}

/// From one tile of an `alloc_multi_tile` to the next.
int64_t slot_pitch(const pto::TileSpec& spec) {
  const int64_t alignment = chip::alignment_of(static_cast<chip::Place>(spec.memory));
  return llvm::divideCeilSigned(spec.bytes(), alignment) * alignment;
}

int64_t bytes_of(Value tile) {
  const pto::TileSpec spec = slot_spec(tile);
  const auto row = llvm::dyn_cast<pto::MultiTileType>(tile.getType());
  return (row ? (row.getCount() - 1) * slot_pitch(spec) : 0) + spec.bytes();
}

Extent between(pto::Memory memory, Interval start, int64_t bytes) {
  const int64_t begin = std::clamp<int64_t>(start.low, 0, address_limit);
  return {memory, 0, begin, std::clamp(start.high, begin, address_limit) - begin + bytes};
}

Value before_assignments(Value tile) {
  while (auto assign = tile.getDefiningOp<pto::TAssignOp>()) tile = assign.getSource();
  return tile;
}

}  // namespace

bool Extent::overlaps(const Extent& other) const {
  if (memory != other.memory || buffer != other.buffer) return false;
  if (begin >= other.end() || other.begin >= end()) return false;
  if (count > other.count) return other.overlaps(*this);
  if (other.count == 1) return true;
  for (int64_t start = begin; start < end(); start += std::max(pitch, run)) {
    const int64_t first_to_end_later = std::max<int64_t>(
        llvm::divideFloorSigned(start - other.begin - other.run, other.pitch) + 1, 0);
    if (first_to_end_later < other.count &&
        other.begin + (first_to_end_later * other.pitch) < start + run) {
      return true;
    }
  }
  return false;
}

Extent all_of(pto::Memory memory) { return between(memory, {}, 0); }

TileBytes::TileBytes(mlir::func::FuncOp function, const Scalars& scalars) : scalars_(scalars) {
  function.walk([&](mlir::Operation* op) {
    if (auto assign = llvm::dyn_cast<pto::TAssignOp>(op)) {
      assigned_[before_assignments(assign)].push_back(assign.getAddress());
    }
    if (llvm::isa<pto::AicInitializePipeOp, pto::AivInitializePipeOp>(op)) queues_.push_back(op);
  });
}

TileBytes::Extents TileBytes::of(Value tile) {
  return llvm::map_to_vector<1>(place(tile), [](const Placement& each) { return each.extent; });
}

TileBytes::Extents TileBytes::of_part(Value tile, Value row, Value col, pto::Extents shape) {
  const pto::TileSpec spec = pto::spec_of(tile);
  return llvm::map_to_vector<1>(place(tile), [&](const Placement& whole) {
    return narrow(whole, spec, row, col, shape).extent;
  });
}

TileBytes::Extents TileBytes::of_lane(Value tile, Value offset) {
  const int64_t size = pto::spec_of(tile).element_bytes();
  return llvm::map_to_vector<1>(place(tile), [&](const Placement& whole) {
    Extent extent = whole.extent;
    // The offset counts in memory, so it can name a lane between the rows of a subview.
    const int64_t last = ((extent.end() - extent.begin) / size) - 1;
    const Interval lanes = whole.storage ? scalars_.range(offset) : Interval();
    const int64_t first = std::clamp<int64_t>(lanes.low, 0, last);
    const int64_t count = std::clamp(lanes.high, first, last) - first + 1;
    return Extent{extent.memory, extent.buffer, extent.begin + (first * size), count * size};
  });
}

const TileBytes::Placements& TileBytes::place(Value tile) {
  tile = before_assignments(tile);
  if (const auto known = placements_.find(tile); known != placements_.end()) return known->second;
  const llvm::SmallVector<Value, 2> sources = scalars_.live_sources_of(tile);
  Placements places = sources.empty()       ? place_directly(tile)
                      : sources.size() == 1 ? place(sources[0])
                                            : place_any_source(tile);
  for (const Value address : assigned_.lookup(tile)) places.push_back(at_address(tile, address));
  if (places.size() > max_places) {
    llvm::sort(places, [](const Placement& a, const Placement& b) { return a.extent < b.extent; });
    Placements hulls;
    for (const auto& [extent, storage] : places) {
      if (hulls.empty() || hulls.back().extent.buffer != extent.buffer) {
        hulls.push_back({{extent.memory, extent.buffer, extent.begin}});
      }
      Extent& bound = hulls.back().extent;
      bound.run = std::max(bound.run, extent.end() - bound.begin);
    }
    places = std::move(hulls);
  }
  return placements_[tile] = std::move(places);
}

TileBytes::Placements TileBytes::place_directly(Value tile) {
  mlir::Operation* op = tile.getDefiningOp();
  const pto::TileSpec spec = slot_spec(tile);
  if (op == nullptr) return {{all_of(spec.memory)}};
  if (auto alloc = llvm::dyn_cast<pto::AllocTileOp>(op))
    return {at_address(tile, alloc.getAddress())};
  if (auto alloc = llvm::dyn_cast<pto::AllocMultiTileOp>(op)) {
    return {at_address(tile, alloc.getAddress())};
  }
  if (llvm::isa<pto::DeclareTileOp>(op)) {
    return assigned_.contains(tile) ? Placements() : Placements{at_address(tile, nullptr)};
  }
  if (llvm::isa<pto::TPopFromAicOp, pto::TPopFromAivOp>(op)) return {in_queue(op)};
  auto view = llvm::dyn_cast<mlir::ViewLikeOpInterface>(op);
  if (!view) return {{all_of(spec.memory)}};

  const pto::TileSpec source = slot_spec(view.getViewSource());
  Placements places = place(view.getViewSource());
  for (Placement& each : places) {
    if (!each.storage) continue;
    if (auto subview = llvm::dyn_cast<pto::SubviewOp>(op)) {
      each = narrow(each, source, subview.getRow(), subview.getCol(), spec.shape);
    } else if (auto pick = llvm::dyn_cast<pto::MultiTileGetOp>(op)) {
      const int64_t last = pick.getSource().getType().getCount() - 1;
      const Interval slots = scalars_.range(pick.getSlot());
      const int64_t first = std::clamp<int64_t>(slots.low, 0, last);
      const int64_t more = std::clamp(slots.high, first, last) - first;
      each.extent.begin += first * slot_pitch(spec);
      each.extent.run = (more * slot_pitch(spec)) + spec.bytes();
      if (more > 0) each.storage.reset();
    } else if (each.extent.count == 1 && each.storage == source.shape) {
      each.extent.run = spec.bytes();
      each.storage = spec.shape;
    } else {
      each.extent = {spec.memory, each.extent.buffer, each.extent.begin,
                     each.extent.end() - each.extent.begin};
      each.storage.reset();
    }
  }
  return places;
}

/// Views on the way may go round a loop, so each stands for all of its source.
TileBytes::Placements TileBytes::place_any_source(Value tile) {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(tile);
  Placements places;
  const auto add = [&](const Placement& place) {
    const auto is_same = [&](const Placement& other) { return other.extent == place.extent; };
    if (places.size() > max_places || llvm::none_of(places, is_same)) {
      places.push_back({place.extent});
    }
  };
  for (size_t i = 0; i < reached.size(); ++i) {
    const Value value = before_assignments(reached[i]);
    Value root = value;
    while (root.getDefiningOp<mlir::ViewLikeOpInterface>()) {
      root = before_assignments(root.getDefiningOp<mlir::ViewLikeOpInterface>().getViewSource());
    }
    if (sources_of(root).empty() || placements_.contains(value)) {
      llvm::for_each(Placements(place(value)), add);
      continue;
    }
    for (const Value address : assigned_.lookup(value)) add(at_address(value, address));
    if (auto view = value.getDefiningOp<mlir::ViewLikeOpInterface>()) {
      reached.insert(view.getViewSource());
    } else {
      reached.insert_range(scalars_.live_sources_of(value));
    }
  }
  return places;
}

TileBytes::Placement TileBytes::at_address(Value tile, Value address) {
  const pto::TileSpec spec = slot_spec(tile);
  if (!address || pto::is_open_ended(tile)) {
    const int number = unplaced_.try_emplace(tile, unplaced_.size() + 1).first->second;
    return {{spec.memory, number, 0, bytes_of(tile)}, spec.shape};
  }
  Interval start = scalars_.range(address);
  if (!start.is_bounded()) {
    const llvm::SmallVector<int64_t, 4> few = scalars_.few_values(address);
    if (!few.empty()) start = hull(Interval::exactly(few.front()), Interval::exactly(few.back()));
  }
  // A view that is moved keeps the strides of its source.
  const Value buffer = pto::underlying_buffer(tile);
  const bool is_exact = start.is_point() && buffer == tile && sources_of(tile).empty();
  return {between(spec.memory, start, bytes_of(buffer)),
          is_exact ? std::optional(spec.shape) : std::nullopt};
}

/// Any slot of the queue's buffer on this side.
TileBytes::Placement TileBytes::in_queue(mlir::Operation* pop) {
  const pto::TileSpec spec = pto::spec_of(pop->getResult(0));
  llvm::SmallVector<Extent, 1> found;
  const auto consider = [&](auto open, auto entry, Value address) {
    if (open.getId() != entry.getId()) return;
    int64_t slots = pto::slot_count(open);
    if (pto::target_family(pop) != chip::Family::A5 || open.getGmSlotTensor()) {
      slots = open.getLocalSlotNum().value_or(0) > 0 ? *open.getLocalSlotNum() : slots;
    }
    const int64_t ring = std::min<int64_t>(slots, 1 << 24) * open.getSlotSize();
    const int64_t bytes = ring + std::max<int64_t>(spec.bytes() - open.getSlotSize(), 0);
    auto reserved = address ? address.getDefiningOp<pto::ReserveBufferOp>() : nullptr;
    if (reserved && !reserved.getBase()) {
      const int number = unplaced_.try_emplace(address, unplaced_.size() + 1).first->second;
      found.push_back({spec.memory, number, 0, bytes});
      return;
    }
    Interval start = address ? scalars_.range(address) : Interval::exactly(0);
    if (reserved) start = Interval::exactly(*reserved.getBase());
    found.push_back(between(spec.memory, start, bytes));
  };
  for (mlir::Operation* queue : queues_) {
    auto on_vector = llvm::dyn_cast<pto::AivInitializePipeOp>(queue);
    auto on_cube = llvm::dyn_cast<pto::AicInitializePipeOp>(queue);
    if (auto entry = llvm::dyn_cast<pto::TPopFromAicOp>(pop); entry && on_vector) {
      consider(on_vector, entry, on_vector.getC2vConsumerBuf());
    }
    if (auto entry = llvm::dyn_cast<pto::TPopFromAivOp>(pop); entry && on_cube) {
      consider(on_cube, entry, on_cube.getV2cConsumerBuf());
    }
  }
  return {!found.empty() && llvm::all_equal(found) ? found.front() : all_of(spec.memory)};
}

/// A tile is a sequence of lines: its rows or columns, of boxes if it has any.
TileBytes::Placement TileBytes::narrow(const Placement& whole, const pto::TileSpec& spec, Value row,
                                       Value col, pto::Extents shape) const {
  if (!whole.storage) return whole;
  bool is_exact = true;
  const auto cover = [&](Value offset, int64_t size, int64_t limit, int64_t unit) {
    const Interval range = scalars_.range(offset);
    const int64_t first = std::clamp<int64_t>(range.low, 0, limit - 1);
    const int64_t end = std::min(std::clamp(range.high, first, limit) + size, limit);
    is_exact = is_exact && range.is_point();
    return std::pair(first / unit, llvm::divideCeilSigned(end, unit) - (first / unit));
  };
  const pto::Extents box = spec.box();
  auto lines = cover(row, shape.rows, spec.shape.rows, box.rows);
  auto places = cover(col, shape.cols, spec.shape.cols, box.cols);
  int64_t line_length = whole.storage->cols / box.cols;
  if (spec.order == pto::BlockOrder::ColMajor) {
    std::swap(lines, places);
    line_length = whole.storage->rows / box.rows;
  }
  const bool has_whole_boxes =
      whole.storage->rows % box.rows == 0 && whole.storage->cols % box.cols == 0;
  if (!has_whole_boxes || spec.compact != 0) return {whole.extent};

  const int64_t unit = box.rows * box.cols * spec.element_bytes();
  Extent part = whole.extent;
  part.pitch = line_length * unit;
  part.begin += (lines.first * part.pitch) + (places.first * unit);
  part.run = places.second * unit;
  part.count = lines.second;
  if (part.count == 1 || part.run == part.pitch) {
    part = {part.memory, part.buffer, part.begin, part.bytes()};
  }
  return {part, is_exact ? whole.storage : std::nullopt};
}

}  // namespace tw::ascend::sync

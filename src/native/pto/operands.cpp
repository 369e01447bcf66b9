#include "native/pto/operands.h"

#include <mutex>
#include <unordered_map>

#include "model/tiles/matrix.h"
#include "model/tiles/routes.h"
#include "native/call_text.h"
#include "native/pto/auto_mode.h"
#include "support/text.h"

namespace tw::native::pto {
namespace {

using Kind = Finding::Kind;
using model::Complaint;
using tiles::Extents;

struct Placement {
  const Site* site;
  /// Empty if the source does not tell.
  std::string tile_name;
};

const Placement& placement_at(const Site& site, int argument) {
  thread_local std::unordered_map<const Site*, const Placement*> seen;
  const Placement*& known = seen[&site];
  if (known != nullptr) return *known;
  static std::mutex mutex;
  static std::unordered_map<const Site*, Placement> all;
  const std::scoped_lock lock(mutex);
  known = &all.try_emplace(&site, &site, argument_text(site, argument)).first->second;
  return *known;
}

const Placement* placement_of(const calls::TileState& tile) {
  return static_cast<const Placement*>(tile.placement);
}

tiles::Layout layout_of(Core& core, const Site& site, calls::Layout layout) {
  using enum calls::Layout;
  switch (layout) {
    case ND:
    case FRACTAL_Z:
    case FRACTAL_Z_3D: return tiles::Layout::Nd;
    case DN: return tiles::Layout::Dn;
    case NZ: return tiles::Layout::Nz;
    case NC1HWC0: return tiles::Layout::Nc1hwc0;
    case NDC1HWC0: return tiles::Layout::Ndc1hwc0;
    default:
      tiles::refuse(core, site, "of a tensor with this layout",
                    "use ND, DN, NZ, NC1HWC0, NDC1HWC0 or FRACTAL_Z");
  }
}

model::Rounding rounding_of(calls::RoundMode mode) {
  // The two lists have one order, after CAST_NONE.
  return static_cast<model::Rounding>(std::max(static_cast<int>(mode) - 1, 0));
}

std::optional<model::Address> lane_of(Core& core, const Site& site, const calls::TileState& state,
                                      int64_t lane, Role role) {
  begin_auto_call();
  const tiles::Tile tile = tile_of(core, site, state, role);
  const int64_t lanes = tile.shape.rows * tile.shape.cols;
  if (lane < 0 || lane >= lanes) {
    core.report(Kind::OutOfBounds, site, [&] {
      return Complaint{cat(site.name, " names lane ", lane, " of ", tiles::name_of(tile.address),
                           ", which has lanes 0 to ", lanes - 1)};
    });
    return std::nullopt;
  }
  if (state.storage != 0) auto_sync(core, site, chip::Pipe::S, tile, role);
  return tile.address + (lane * size_of(tile.type));
}

}  // namespace

void note_placement(calls::TileState& tile, const Site& site, int argument) {
  tile.placement = &placement_at(site, argument);
}

tiles::Tile shape_of(Core& core, const Site& site, const calls::TileState& state, Role role) {
  const calls::TileFormat& format = *state.format;
  const Placement* placement = placement_of(state);
  const bool has_name = placement != nullptr && !placement->tile_name.empty();
  const Extents shape{format.rows, format.cols};
  const Extents valid{state.valid_rows, state.valid_cols};
  const bool is_custom = format.pad >= calls::PadValue::CustomBase;
  tiles::Tile tile{.address = {.space = static_cast<model::Space>(format.memory),
                               .name = has_name ? placement->tile_name.c_str() : nullptr},
                   .type = format.element,
                   .shape = shape,
                   .valid = {std::clamp<int64_t>(valid.rows, 0, shape.rows),
                             std::clamp<int64_t>(valid.cols, 0, shape.cols)},
                   .storage = shape,
                   .order = static_cast<tiles::Order>(format.order),
                   .box_bytes = format.box_bytes,
                   .pad = is_custom ? tiles::Pad::Custom : static_cast<tiles::Pad>(format.pad),
                   .compact = static_cast<int64_t>(format.compact),
                   .has_dynamic_valid = format.has_dynamic_valid,
                   .pad_bits = static_cast<uint32_t>(format.pad)};
  if (format.box_order != calls::SLayout::NoneBox) {
    tile.box_order = static_cast<tiles::Order>(static_cast<int>(format.box_order) - 1);
  }
  if (tile.valid != valid && role != Role::Scratch) {
    core.report(Kind::OutOfBounds, site, [&] {
      return Complaint{
          cat(site.name, ": the valid shape ", to_string(valid), " does not lie inside ",
              tiles::name_of(tile.address), ", which is ", to_string(shape)),
          "keep each valid extent between 0 and the tile's"};
    });
  }
  return tile;
}

tiles::Tile tile_of(Core& core, const Site& site, const calls::TileState& state, Role role) {
  tiles::Tile tile = shape_of(core, site, state, role);
  tile.address.offset = state.offset;
  if (state.storage != 0) {
    tile.address.offset += auto_address(core, site, state, tile, role);
    return tile;
  }
  const Placement* placement = placement_of(state);
  if (placement == nullptr) {
    core.report(Kind::Uninitialised, site, [&] {
      return Complaint{
          cat(site.name, " uses a ", to_string(tile.shape), " tile that has no address"),
          "give it one with TASSIGN, or compile in auto mode"};
    });
    return tile;
  }
  // Only the valid region has to fit: a part of a wider tile is declared with that one's rows.
  tiles::Tile used = tile;
  used.shape = tile.valid;
  const int64_t room = core.capacity(tile.address.space) - state.offset;
  const bool may_overflow = tile.shape.rows * tile.shape.cols * size_of(tile.type) > room;
  if (role != Role::Scratch && (state.offset < 0 || (may_overflow && extent_of(used) > room))) {
    check_placement(core, *placement->site, tile);
  }
  return tile;
}

tiles::Window window_of(Core& core, const Site& site, const calls::TensorState& state) {
  tiles::Window window{.address = global_address(const_cast<const void*>(state.data)),
                       .type = state.element,
                       .layout = layout_of(core, site, state.layout)};
  double elements = 1;
  double reach = 0;
  for (int axis = 0; axis < tiles::Window::rank; ++axis) {
    const int64_t size = window.sizes[axis] = state.sizes[axis];
    const int64_t stride = state.strides[axis];
    window.strides[axis] = size > 1 ? stride : std::clamp<int64_t>(stride, 0, int64_t{1} << 32);
    elements *= static_cast<double>(std::max<int64_t>(size, 1));
    reach += static_cast<double>(size) * static_cast<double>(window.strides[axis]);
    if (size < 0 || window.strides[axis] < 0 || std::max(elements, reach) > 0x1p56) {
      core.fail(Kind::OutOfBounds, site,
                {cat(site.name, " has a tensor with the sizes ", list_text(state.sizes, "x"),
                     " and the strides ", list_text(state.strides, ", ")),
                 "no size or stride may be negative, or reach beyond any memory"});
    }
  }
  window.inside = window.view_sizes = window.sizes;
  return window;
}

tiles::Modes modes_of(const calls::Modes& given) {
  constexpr uint8_t patterns[] = {0, 0b0101, 0b1010, 0b0001, 0b0010, 0b0100, 0b1000, 0b1111};
  return {.rounding = rounding_of(given.rounding),
          .saturates = given.saturation == calls::SaturationMode::ON,
          .comparison = static_cast<model::Comparison>(given.comparison),
          .atomic = static_cast<model::Atomic>(given.atomic),
          .relu = given.relu == calls::ReluPreMode::NormalRelu,
          .receivers = static_cast<tiles::Receivers>(given.receivers),
          .descending = given.descending,
          .is_binary = given.is_binary,
          .is_precise = given.is_precise,
          .is_upper = given.is_upper,
          .is_asymmetric = given.is_asymmetric,
          .picks_rows = given.picks_rows,
          .lane_pattern = patterns[static_cast<size_t>(given.pattern) % std::size(patterns)],
          .indexes_elements = given.unit == calls::Coalesce::Elem,
          .strays = static_cast<tiles::Strays>(given.strays)};
}

}  // namespace tw::native::pto

namespace tw::compat::pto_calls {

using namespace native::pto;

void assign(TileState& tile, uint64_t address, Where where) {
  const Site& site = native::site(where, "TASSIGN");
  // A tile that auto mode has made part of another keeps its name, as it keeps its place.
  if (tile.storage == 0 || tile.placement == nullptr) note_placement(tile, site);
  if (tile.storage == 0) tile.offset = local_offset(address);
}

void alias(const char* name, TileState& tile, const TileState& source, int64_t offset,
           Where where) {
  native::call(where, name, [&](Core& core, const Site& site) {
    if (tile.format->memory != source.format->memory) {
      tiles::refuse(core, site, "between two memories", "give both tiles one TileType");
    }
    if (source.placement != nullptr || source.storage != 0) note_placement(tile, site);
    tile.offset = source.offset + offset;
    if (tile.storage != 0) share_storage(tile, source);
  });
}

void* pointer_to(const TileState& tile, Where where) {
  const auto offset = [&](Core& core, const Site& site) {
    begin_auto_call();
    return tile_of(core, site, tile, Role::ReadAndWritten).address.offset;
  };
  return local_pointer(static_cast<Memory>(tile.format->memory),
                       tile.storage == 0 ? tile.offset : native::call(where, "data", offset));
}

uint64_t get_value(const TileState& tile, int64_t lane, Where where) {
  return native::call(where, "GetValue", [&](Core& core, const Site& site) {
    const auto address = lane_of(core, site, tile, lane, Role::Read);
    return address ? core.load(site, *address, size_of(tile.format->element)).bits : 0;
  });
}

void set_value(const TileState& tile, int64_t lane, uint64_t bits, Where where) {
  native::call(where, "SetValue", [&](Core& core, const Site& site) {
    const auto address = lane_of(core, site, tile, lane, Role::ReadAndWritten);
    if (address) core.store(site, *address, size_of(tile.format->element), {bits});
  });
}

void round_factors(RoundMode rounding) {
  if (rounding > RoundMode::CAST_ROUND)
    unsupported("SetMadTF32Mode with this rounding", Where::unknown());
  using native::Registers;
  const auto mode = static_cast<model::Hf32>(rounding);
  native::registers().set_control(Registers::hf32_bit, mode != model::Hf32::Off);
  native::registers().set_control(Registers::hf32_ties_away_bit, mode == model::Hf32::NearestAway);
}

void set_scale(uint64_t word) { native::state<Settings>().scale = word; }

void set_scales(const TileState& tile, Where where) {
  native::call(where, "SET_QUANT_VECTOR", [&](Core& core, const Site& site) {
    if (tile.format->memory != TileType::Scaling)
      tiles::refuse(core, site, "but of a Scaling tile");
    // As for an instruction that names its Scaling tile.
    core.barrier(site, chip::Pipe::Fix);
    native::state<Settings>().scales = tile_of(core, site, tile, Role::Read).address;
  });
}

}  // namespace tw::compat::pto_calls

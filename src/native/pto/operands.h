// Turns the PTO headers' descriptions into the operands of the model's tile library.
#pragma once

#include "model/tiles/library.h"
#include "native/adapter.h"
#include "tw/pto_calls.h"

namespace tw::native::pto {

namespace calls = compat::pto_calls;
namespace tiles = model::tiles;
using chip::Role;
using model::Core;
using model::Site;

/// Says that the statement at `site` has given a tile its address. Messages call the tile by that
/// statement's argument of this index.
void note_placement(calls::TileState& tile, const Site& site, int argument = 0);

/// What its type and its valid shape say, without an address.
tiles::Tile shape_of(Core& core, const Site& site, const calls::TileState& state, Role role);
/// Reports a tile without an address, and ends the run if its valid region leaves its buffer.
tiles::Tile tile_of(Core& core, const Site& site, const calls::TileState& state, Role role);
tiles::Window window_of(Core& core, const Site& site, const calls::TensorState& state);
tiles::Modes modes_of(const calls::Modes& given);

/// What the kernel has set for later instructions.
struct Settings {
  uint64_t scale = 0;
  std::optional<model::Address> scales;
};

inline const calls::ImageState* image_of(const calls::Operand& operand) {
  const bool is_image =
      operand.kind == calls::Operand::Kind::Tile && operand.tile->format->is_image;
  return is_image ? static_cast<const calls::ImageState*>(operand.tile) : nullptr;
}

/// For a call with a `ConvTile`: issues it and returns true, or makes `operands` those of the same
/// call on plain tiles.
bool adapt_images(const tiles::Call& call, std::span<const calls::Operand> given,
                  std::span<tiles::Operand> operands);

}  // namespace tw::native::pto

// What the instructions that move tiles share: layouts in the hardware's terms, and the expansions
// that the queues use too.
#pragma once

#include <string>

#include "chip/memories.h"
#include "model/tiles/operands.h"

namespace tw::model::tiles {

/// A tile whose lines are its columns is, byte for byte, the transpose of one whose lines are rows.
inline bool lines_are_rows(const Tile& tile) {
  return tile.box_order.value_or(tile.order) == Order::RowMajor;
}

/// Extents of a tile as its memory has them: so many lines, each of so many adjacent lanes.
struct Lines {
  int64_t count = 0;
  int64_t lanes = 0;
};

inline Lines lines_of(const Tile& tile, Extents extents) {
  return lines_are_rows(tile) ? Lines{extents.rows, extents.cols}
                              : Lines{extents.cols, extents.rows};
}

/// Whether all its lanes lie in order, as those of a tile of one row do, boxed or not.
inline bool is_one_line(const Tile& tile) {
  return tile.address.space != Space::L0C && lines_of(tile, tile.storage).count == 1;
}

/// Whether it is NZ, or ZN read as the transpose of that.
inline bool has_columns_of_blocks(const Tile& tile) {
  return tile.box_order && tile.box_order != tile.order;
}

/// The fractals of a boxed tile. A compact tile of L0 packs those of its valid region.
Fractals fractals_of(const Tile& tile);

/// All the bytes of a tile, valid or not.
Region region_of(const Tile& tile);

/// The last 8 KiB of UB, which the library keeps for itself: TMP_UB_OFFSET.
inline Address hidden_scratch(const chip::Chip& chip) {
  return {Space::Ub, 0, chip::hidden_scratch_start(chip.family()), "the library's scratch area"};
}

/// "16x64".
std::string to_string(Extents extents);

/// Ends the run with an `unsupported` finding: "tmov" and then `what`.
[[noreturn]] void refuse(Core& core, const Site& site, const std::string& what,
                         const std::string& fix = {});

/// The fixpipe of `extents` sums from a lane of an acc tile, still without a destination.
Fixpipe drain_sums(Core& core, const Site& site, const Tile& from, Extents corner, Extents extents,
                   ElementType to_type, const std::optional<Quantization>& quantization);

/// The same scales, for a part that starts so many columns further on.
inline std::optional<Quantization> from_column(std::optional<Quantization> scales, int64_t col) {
  if (scales && scales->table) scales->table->offset += col * int64_t{sizeof scales->word};
  return scales;
}

void load_window(Core& core, const Site& site, const Tile& to, const Window& from);
void store_window(Core& core, const Site& site, const Window& to, const Tile& from,
                  const Modes& modes, const std::optional<Quantization>& quantization = {});
void prefetch_window(Core& core, const Site& site, const Tile& to, const Window& from);

/// What each vector core gets of a whole, and the reverse.
inline Extents share_of(Extents whole, Receivers receivers) {
  return {whole.rows / (receivers == Receivers::UpDown ? 2 : 1),
          whole.cols / (receivers == Receivers::LeftRight ? 2 : 1)};
}

inline Extents whole_of(Extents share, Receivers receivers) {
  return {share.rows * (receivers == Receivers::UpDown ? 2 : 1),
          share.cols * (receivers == Receivers::LeftRight ? 2 : 1)};
}

/// A rectangle that goes from one tile to another, and lies inside both.
struct Move {
  Tile to;
  Tile from;
  /// If two vector cores share it, of one half.
  Extents extents;
  Extents to_corner;
  Extents from_corner;
  bool relu = false;
  /// For sums that go to UB.
  Receivers receivers = Receivers::First;
  std::optional<Quantization> quantization;
};

/// Between any two buffers that some chip connects, but for UB to UB.
void move_tile(Core& core, const Site& site, chip::Pipe pipe, const Move& move);

}  // namespace tw::model::tiles

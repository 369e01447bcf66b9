// The lanes of a tile as the vector unit sees them: rows at a pitch.
#pragma once

#include "model/tiles/operands.h"
#include "model/units/vector_lanes.h"

namespace tw::model::tiles {

/// The rows of a column-major tile's matrix are that tile's columns.
struct Matrix {
  Address address;
  ElementType type = ElementType::F32;
  int64_t rows = 0;
  int64_t cols = 0;
  /// In bytes. With 0, one row stands for all.
  int64_t pitch = 0;
  /// Each row is its first block, over and over.
  bool repeats_block = false;

  int64_t lane_bytes() const { return size_of(type); }
  int64_t row_bytes() const { return cols * lane_bytes(); }
  bool empty() const { return rows <= 0 || cols <= 0; }
  bool is_dense() const { return !repeats_block && (rows == 1 || pitch == row_bytes()); }
  bool is_aligned() const {
    return address.offset % chip::block_bytes == 0 && (rows == 1 || pitch % chip::block_bytes == 0);
  }

  Matrix part(int64_t row, int64_t col, Extents extents) const {
    const int64_t skipped = (row * pitch) + (repeats_block ? 0 : col * lane_bytes());
    return {address + skipped, type, extents.rows, extents.cols, pitch, repeats_block};
  }

  Lattice lattice() const { return {address, pitch, lane_bytes()}; }

  Region region() const {
    const int64_t run = repeats_block ? std::min(row_bytes(), chip::block_bytes) : row_bytes();
    return empty() ? Region{address} : Region{address, run, {rows, pitch}}.simplified();
  }

  /// For an instruction whose repeats are rows, and whose calls move on by `call_lanes`.
  Strided down_rows(int64_t call_lanes = 0) const {
    if (repeats_block) return {address, pitch, 0, 0};
    return {address, pitch, call_lanes * lane_bytes()};
  }

  /// For one whose calls are rows, and whose repeats are `width` lanes.
  Strided along_rows(int64_t width) const {
    if (repeats_block) return {address, 0, pitch, 0};
    return {address, width * lane_bytes(), pitch};
  }
  Strided along_rows() const { return along_rows(lanes_per_repeat(type)); }
};

/// An input of an instruction that goes lane by lane.
using Source = std::variant<Immediate, Matrix>;

inline Extents flipped(Extents extents) { return {extents.cols, extents.rows}; }

/// The same bytes, with rows and columns exchanged.
inline Tile transposed(Tile tile) {
  const auto flip = [](Order order) {
    return order == Order::RowMajor ? Order::ColMajor : Order::RowMajor;
  };
  for (Extents* extents : {&tile.shape, &tile.valid, &tile.storage}) *extents = flipped(*extents);
  tile.order = flip(tile.order);
  if (tile.box_order) tile.box_order = flip(*tile.box_order);
  return tile;
}

/// The top left `extents` of a tile that has no boxes.
inline Matrix matrix_of(const Tile& tile, Extents extents) {
  const bool is_row_major = tile.order == Order::RowMajor;
  if (!is_row_major) extents = flipped(extents);
  const int64_t pitch = (is_row_major ? tile.storage.cols : tile.storage.rows) * size_of(tile.type);
  return {tile.address, tile.type, extents.rows, extents.cols, pitch};
}

/// Lane [i,j] of a tile that has no boxes, in either order.
inline Lattice lattice_of(const Tile& tile) {
  const int64_t size = size_of(tile.type);
  if (tile.order == Order::RowMajor) return {tile.address, tile.storage.cols * size, size};
  return {tile.address, size, tile.storage.rows * size};
}

/// From a tile's first byte to its last.
inline int64_t extent_of(const Tile& tile) {
  if (tile.shape.rows <= 0 || tile.shape.cols <= 0) return 0;
  return tile.at(tile.shape.rows - 1, tile.shape.cols - 1).offset + size_of(tile.type) -
         tile.address.offset;
}

}  // namespace tw::model::tiles

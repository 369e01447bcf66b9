// Tiles whose length is known only at run time, which PTO has no word for.
//
//   %a = pto.alloc_tile valid_col = %n {pto.open_ended} : !pto.tile_buf<vec, 1x49152xf32,
//   valid=1x?>
//
// Such a tile is one row that ends with its valid lanes, and shares no bytes with any other. Its
// shape, like that of a subview of it, is only a bound. Instructions touch only valid lanes, so a
// tool that ignores the attribute makes the same code.
#pragma once

#include "ir/pto/ops.h"

namespace tw::pto {

/// On an `alloc_tile`.
inline constexpr llvm::StringLiteral open_ended_attribute = "pto.open_ended";
/// On one of those, until sync is inserted: the kernel's author orders its transfers.
inline constexpr llvm::StringLiteral manual_sync_attribute = "pto.manual_sync";
/// On one that has been placed: the address at which it must end, at the latest.
inline constexpr llvm::StringLiteral limit_attribute = "pto.limit";
/// On one that has been placed: so many bytes after it belong to no tile, and may be read.
inline constexpr llvm::StringLiteral slack_attribute = "pto.slack";
/// On a `trap` that is reached if such tiles take too much room.
inline constexpr llvm::StringLiteral capacity_attribute = "pto.capacity";

/// False for a part of one.
inline bool is_open_ended(mlir::Value tile) {
  auto buffer = tile.getDefiningOp<AllocTileOp>();
  if (!buffer || !buffer->hasAttr(open_ended_attribute) || !buffer.getValidCols()) return false;
  const TileSpec spec = spec_of(tile);
  return spec.memory == Memory::Vec && spec.is_row_major() && spec.shape.rows == 1;
}

inline std::optional<int64_t> limit_of(mlir::Operation* buffer) {
  const auto limit = buffer->getAttrOfType<mlir::IntegerAttr>(limit_attribute);
  return limit ? limit.getValue().trySExtValue() : std::nullopt;
}

/// Of the buffer that the tile lies in.
inline int64_t slack_of(mlir::Value tile) {
  mlir::Operation* buffer = underlying_buffer(tile).getDefiningOp();
  const auto slack =
      buffer != nullptr ? buffer->getAttrOfType<mlir::IntegerAttr>(slack_attribute) : nullptr;
  return slack ? static_cast<int64_t>(slack.getValue().getLimitedValue(UINT16_MAX)) : 0;
}

inline bool has_manual_sync(mlir::Value tile) {
  mlir::Operation* buffer = underlying_buffer(tile).getDefiningOp();
  return buffer != nullptr && buffer->hasAttr(manual_sync_attribute);
}

}  // namespace tw::pto

// The types of the tile dialect, and the bridge between MLIR's element types and ours.
//
// A signless MLIR integer is signed here, `ui8` to `ui64` are unsigned and `i1` is a mask, as in
// PTO.
#pragma once

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpImplementation.h>

#include <string>

#include "tilewright/element_type.h"

#include "generated/tile/dialect.h.inc"
#include "generated/tile/enums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "generated/tile/types.h.inc"

namespace tw::tile {

inline constexpr int max_rank = 5;
inline constexpr int64_t max_tile_elements = int64_t{1} << 20;

/// A family of element types that an operation takes.
enum class Domain : uint8_t { Numbers, Integers, Floats, Bits };

bool is_element_type(mlir::Type type);
mlir::Type to_mlir(mlir::MLIRContext* context, ElementType type);

/// What a scalar, tile or tensor holds.
mlir::Type element_of(mlir::Type type);
ElementType element_type_of(mlir::Type type);
inline ElementType element_type_of(mlir::Value value) { return element_type_of(value.getType()); }

/// A tile's shape; empty for a scalar.
llvm::ArrayRef<int64_t> shape_of(mlir::Type type);
inline llvm::ArrayRef<int64_t> shape_of(mlir::Value value) { return shape_of(value.getType()); }
inline int64_t count_lanes(mlir::Value value) { return llvm::product_of(shape_of(value)); }
inline bool is_tile(mlir::Value value) { return llvm::isa<TileType>(value.getType()); }

/// A scalar or tile of the same shape that holds another type.
mlir::Type with_element(mlir::Type type, ElementType element);
inline mlir::Type mask_like(mlir::Type type) { return with_element(type, ElementType::Mask); }

/// For messages: "4x8xf32", "f32", "?x?xf32 tensor".
std::string describe(mlir::Type type);

}  // namespace tw::tile

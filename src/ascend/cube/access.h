// Loads and stores as the cube core makes them: of one matrix, from its top left corner on.
//
// A transfer into L1 or out of L0C can stop early at a tensor's end. It cannot begin in the middle
// of a tile, as one at a negative offset would have to, and it pads only with zeros.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "ascend/lowering.h"

namespace tw::ascend::cube {

using tile::element_type_of;

/// A load, a prefetch, a store or an atomic whose tile is one matrix with dense rows.
struct Access {
  mlir::Operation* op = nullptr;
  Value tensor;
  Values starts;
  Shape shape;
  /// The axis that counts rows. A tensor of rank 1 has none.
  std::optional<size_t> row_axis;

  Extents extents() const { return matrix_of(shape); }
  /// Whether the offset on this axis is sure to be a multiple of the tile's extent.
  bool starts_at_multiple(size_t axis) const;
  /// Whether the tile may cover the tensor's first index on this axis, and start before it.
  bool may_straddle_start(size_t axis) const;
  bool pads_with_zeros() const;
  /// Whether the cube core can do it alone, wherever the tile lies.
  bool is_always_direct() const;
};

std::optional<Access> access_of(mlir::Operation* op);

/// A matrix with the transposes and reshapes taken off that the cube unit does for nothing.
struct Factor {
  Value source;
  bool is_transposed = false;
};
Factor factor_of(Value operand);

/// Whether a scalar, or every lane of a tile, is the constant +0.
bool is_zero(Value value);

/// Whether two tensors may share memory.
inline bool overlap(Value first, Value second, bool may_alias) {
  return may_alias || tile::root_of(first) == tile::root_of(second);
}

/// Whether anything from `first` up to `end`, in one block, may change what the tensor holds.
bool may_change_between(mlir::Operation* first, mlir::Operation* end, Value tensor, bool may_alias);
/// Whether anything in the kernel may.
bool may_change(Value tensor, bool may_alias);
/// The numbers of the parameters for which that holds.
llvm::SmallVector<unsigned> find_changing(mlir::func::FuncOp kernel, bool may_alias);

/// Builds tile operations at one place and location.
struct TileOps {
  mlir::OpBuilder ops;
  mlir::Location location;

  explicit TileOps(mlir::Operation* before) : ops(before), location(before->getLoc()) {}

  template <class Op, class... Arguments>
  Op make(Arguments&&... arguments) {
    return Op::create(ops, location, std::forward<Arguments>(arguments)...);
  }

  Value number(mlir::Type type, int64_t value);
  Value index(int64_t value) { return number(ops.getI64Type(), value); }
  Value full(mlir::Type tile_type, int64_t value);
  Value reshape(Value tile, Shape shape);
};

}  // namespace tw::ascend::cube

// Builds the cube core's instructions.
//
//   tload -> L1          a panel: the whole operand, as the tensor has it, in fractals
//   textract -> L0A/B    a step of the depth, transposed if need be, into two buffers in turn
//   tmatmul -> L0C       one block of the sum; the first step starts it and the others add
//   tstore               with relu and narrowing
//
// Every extent is padded to whole fractals, and every product covers them all. Padding along the
// depth is zeros. Other padding may hold anything, as it reaches only lanes that are never stored.
#pragma once

#include "ascend/cube/access.h"

namespace tw::ascend::cube {

/// An `Access` in lowered values.
struct Place {
  const Tensor* tensor = nullptr;
  Values starts;
  llvm::SmallVector<int64_t, 5> shape;
  std::optional<size_t> row_axis;
};

/// A part of a sum that one product writes.
struct SumBlock {
  Extents corner;
  Extents extents;  ///< Without padding.
  Value tile;
  Value bias;  ///< In L1, or null.
};
using SumBlocks = llvm::SmallVector<SumBlock, 1>;

/// The extents with their padding.
Extents padded(Extents extents, ElementType type);
/// Whether the fixpipe can turn a sum into such a panel.
bool moves_to_l1(Extents extents, ElementType type);

class CubeBuilder {
 public:
  explicit CubeBuilder(Lowering& to) : to_(to) {}

  /// How many of the tile's rows and columns lie inside the tensor, from its first on.
  std::array<Value, 2> inside(const Place& place);

  /// A tile that starts before its tensor counts as wholly outside. This stops the core if it is
  /// not.
  void check_starts(const Place& place);

  Value allocate_panel(Extents extents, ElementType type, llvm::StringRef name);
  /// Lanes outside the tensor become zeros, as far as the first `needed` rows and columns go.
  void load(Value panel, const Place& from, std::array<Value, 2> needed);
  Value transposed(Value panel);

  SumBlocks allocate_sum(Extents extents, ElementType type, llvm::StringRef name);
  /// A row for each block of the sum.
  Values load_bias(const Place& from, ElementType sum_type);
  /// Starts the sum if `is_empty`, and otherwise adds to it.
  void multiply(const SumBlocks& sum, Value lhs, Value rhs, Value is_empty);
  /// Starts the sum with no product, if `is_empty`.
  void finish(const SumBlocks& sum, Value is_empty);

  void store(const SumBlocks& sum, const Place& to, bool has_relu, bool adds);
  void move(const SumBlocks& sum, Value panel, bool has_relu);

 private:
  void multiply_block(const SumBlock& block, Value lhs, Value rhs, Extents corner, Value is_empty);
  Value allocate_step(pto::Memory memory, mlir::Type element, Extents shape);
  Value corner_of(Value tile, Value rows, Value cols);
  Value view_of(const Place& place, Extents corner, Value rows, Value cols);
  Value share(Value count, int64_t first, int64_t extent);
  Value has_any(Value rows, Value cols);

  Lowering& to_;
};

}  // namespace tw::ascend::cube

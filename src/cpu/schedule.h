// Decides which tiles exist in memory, and which loops compute the rest.
//
//   x = load            step 0: x is read in place, from its tensor
//   m = max(x)          step 1: a nest that reduces m
//   e = exp(x - m)
//   s = sum(e)          step 2: a nest that reduces s, and keeps e on the way
//   store e / s         step 3: a nest that stores
//
// Elementwise operations and views *float*: they have no step, and are computed in registers by
// each step that needs them. One is *kept* in scratch memory only where that would repeat real
// work. Everything else is *anchored* to a step, in program order. Neighbouring stores and
// reductions of one shape share a nest.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <deque>

#include "ir/tile/ops.h"

namespace tw::cpu {

/// One operation, or a loop nest over one shape.
struct Step {
  /// Null for a nest.
  mlir::Operation* op = nullptr;

  llvm::ArrayRef<int64_t> shape;
  /// The stores, scatters and reductions that the nest feeds.
  llvm::SmallVector<mlir::Operation*, 2> sinks;
  llvm::SmallVector<mlir::Value, 2> kept;
  std::optional<int> reduced_axis;
  /// The loads that this nest is the last to read, lane for lane, and whether other steps read
  /// them.
  llvm::SmallVector<std::pair<tile::LoadOp, bool>, 2> last_loads;
  /// Stores of later nests that are fed by what this one keeps or reads, and whose place is known
  /// already.
  llvm::SmallVector<tile::StoreOp, 1> next_stores;

  /// Tiles in memory that no later step reads.
  llvm::SmallVector<mlir::Value, 2> last_reads;

  mlir::Block* block = nullptr;
  /// Orders the steps of a block.
  std::pair<int, int> position;
};

/// What happens between a load and the last use of its tile.
struct LoadUse {
  /// The tensors that are written meanwhile.
  llvm::SmallSetVector<mlir::Value, 2> overwriters;
  /// Every reader takes vectors along the rows, each at a multiple of its width.
  bool is_read_along_rows = false;
  /// The last use stores each lane back to its own element, which is safe unless elements overlap.
  bool is_updated_in_place = false;
};

class Schedule {
 public:
  explicit Schedule(mlir::func::FuncOp kernel);

  llvm::ArrayRef<Step*> steps(mlir::Block& block) const { return blocks_.at(&block); }
  LoadUse use_of(mlir::Operation* load) const { return uses_.lookup(load); }

  /// One line for each step, indented by depth.
  std::string describe() const;

 private:
  friend class Scheduler;

  mlir::func::FuncOp kernel_;
  std::deque<Step> storage_;
  llvm::DenseMap<mlir::Block*, llvm::SmallVector<Step*>> blocks_;
  llvm::DenseMap<mlir::Operation*, LoadUse> uses_;
};

/// Whether the operation's tile can be computed at any lane, on demand.
bool floats(mlir::Operation* op);

/// A matmul of so few rows gains nothing from packing its right operand.
inline constexpr int64_t max_thin_rows = 4;

/// Whether the transpose is only the right operand of such a matmul, which then takes dot products
/// along its source's rows.
bool is_read_along_depth(tile::TransposeOp op);

/// Whether the loop's body may write the next value of this carried tile over the current one.
bool is_accumulated_in_place(mlir::BlockArgument carried, mlir::Value next);

/// For a result of a branch: the tile that one arm leaves as it is, and that the other uses only to
/// compute this result lane for lane. Null if there is none.
mlir::Value tile_updated_by(mlir::OpResult result);

/// Whether the transpose brings another axis into the lanes, and both are long enough to be turned
/// in registers. Such a one is anchored.
bool turns_in_registers(tile::TransposeOp op);

/// The axis that loops vectorise: the last whose extent is not 1.
int lane_axis_of(llvm::ArrayRef<int64_t> shape);

/// Roughly how many instructions the operation takes for one vector.
int instruction_cost(mlir::Operation* op);

}  // namespace tw::cpu

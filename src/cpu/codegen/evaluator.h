// Computes a tile at one position, from the tiles that are in memory. This is fusion.
//
// A view costs nothing: it changes the position at which its source is asked for. What does not
// vary across the lanes stays a scalar, and what does not vary in a loop is computed in front of
// it.
#pragma once

#include "cpu/codegen/frame.h"
#include "ir/tile/ops.h"

namespace tw::cpu {

/// What one vector of some tiles takes to compute.
struct Workload {
  int instructions = 0;
  /// The widest element, in bytes, as arithmetic sees it.
  int widest = 1;
};

Workload measure(const Frame& frame, llvm::ArrayRef<Value> tiles);

/// Serves the loops that are opened after its construction.
class Evaluator {
 public:
  explicit Evaluator(Frame& frame)
      : frame_(frame), code_(frame.code()), outside_(code_.getBlock()) {}

  /// A vector of the position's width, or a scalar if all its lanes are equal.
  Value evaluate(Value tile, Position position);
  void scatter(tile::ScatterOp op, const Position& position);

 private:
  struct Known {
    Position position;
    Value value;
  };
  struct Indices {
    Values values;
    bool is_consecutive;
  };

  void leave_invariant_loops(const Position& position);
  Value recall(Value tile, const Position& position) const;
  Value compute(mlir::Operation* op, const Position& position);
  Value compute_iota(tile::IotaOp op, const Position& position);
  Position source_position(mlir::Operation* view, const Position& position);
  Indices evaluate_indices(mlir::ValueRange tiles, const Position& position);

  Frame& frame_;
  Code& code_;
  mlir::Block* outside_;
  llvm::DenseMap<Value, llvm::SmallVector<Known, 1>> known_;
  /// Vectors in which each lane is one more than the lane before, or wraps.
  llvm::DenseSet<Value> consecutive_;
};

}  // namespace tw::cpu

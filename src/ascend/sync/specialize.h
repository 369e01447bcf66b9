// Copies of code under an assumption about some of its values.
#pragma once

#include <mlir/IR/Builders.h>
#include <mlir/IR/IRMapping.h>

#include "ascend/sync/scalars.h"

namespace tw::ascend::sync {

/// A number, or a tile from outside the code.
using Constant = std::variant<int64_t, mlir::Value>;
using Code = llvm::iterator_range<mlir::Block::iterator>;

class Assumption {
 public:
  /// `scope` holds the code.
  Assumption(const Scalars& scalars, mlir::Operation* scope) : scalars_(&scalars), scope_(scope) {}

  void assume(mlir::Value value, Constant constant) { known_[value] = constant; }
  /// For a value from before the code. It also decides those that are computed alike.
  void assume_throughout(mlir::Value value, int64_t number);
  /// Works out what else is then known in the code.
  void follow(Code code);

  std::optional<Constant> find(mlir::Value value) const;
  /// Whether it is known only thanks to the assumption.
  bool decides(mlir::Value value) const { return known_.contains(value); }
  /// The block that a branch runs, which is null for a missing `else`.
  std::optional<mlir::Block*> arm_of(mlir::Operation* op) const;

  /// Maps a value to its constant, if it has one. Needs nothing of `Scalars`, nor does `copy`.
  bool substitute(mlir::OpBuilder& builder, mlir::Value value, mlir::IRMapping& mapping) const;
  /// Leaves out the branches that are not taken.
  void copy(mlir::OpBuilder& builder, Code code, mlir::IRMapping& mapping) const;

 private:
  void follow(mlir::Operation* op);
  std::optional<bool> truth_of(mlir::Value condition) const;

  const Scalars* scalars_;
  mlir::Operation* scope_;
  llvm::DenseMap<mlir::Value, Constant> known_;
  AtomValues atoms_;
};

/// Makes each trip of the loop do as many of the old trips as there are phases, the n-th under the
/// n-th assumption. Without `is_exact`, those after the first test the loop's bound.
void unroll(mlir::scf::ForOp loop, llvm::ArrayRef<Assumption> phases, bool is_exact);

/// From the definition of a value to the end of its block.
Code code_after(mlir::Value value);

/// Replaces that code by a branch with a copy for each number that the value can be. For those
/// among `faults` it traps instead.
void split(mlir::Value value, llvm::ArrayRef<Assumption> cases, llvm::ArrayRef<int64_t> faults);

}  // namespace tw::ascend::sync

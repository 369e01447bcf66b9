// What is certain about the integers of a kernel, learnt while they are built.
//
//   for row = block_idx to rows step block_num     0 <= row < rows
//   for i = 128 * block_idx to 8192 step 1024      0 <= i <= 8064, and 128 divides i
//
// Ranges come from `arith`'s own inference, which knows that integers wrap. On top of it stand two
// things that ranges cannot say: what divides a value, and how far a loop's index stays below a
// run-time bound.
#pragma once

#include <mlir/Interfaces/InferIntRangeInterface.h>

#include <cstdint>

namespace tw::ascend {

class Bounds {
 public:
  void assume_range(mlir::Value value, int64_t min, int64_t max);

  /// What a check has shown, which holds only in the code that follows it in its block.
  void narrow(mlir::Value value, int64_t min, int64_t max);
  size_t narrowings() const { return narrowed_.size(); }
  void forget_narrowings_after(size_t count);

  /// `index` takes the values `begin`, `begin + step` and so on below `end`, and never wraps.
  void assume_loop_index(mlir::Value index, mlir::Value begin, mlir::Value end, mlir::Value step);

  /// Derives the facts about an operation's result from those about its operands.
  void learn(mlir::Operation* op);

  mlir::ConstantIntRanges range(mlir::Value value) const;
  int64_t min(mlir::Value value) const { return range(value).smin().getSExtValue(); }
  int64_t max(mlir::Value value) const { return range(value).smax().getSExtValue(); }

  bool is_multiple(mlir::Value value, int64_t factor) const { return divisor(value) % factor == 0; }

  /// Whether `low + margin <= high` always holds, in unbounded arithmetic.
  bool is_below(mlir::Value low, mlir::Value high, int64_t margin) const;

 private:
  using Wide = __int128;

  /// A number that divides the value; 0 if the value is 0.
  int64_t divisor(mlir::Value value) const { return divisors_.lookup_or(value, 1); }
  int64_t derive_divisor(mlir::Operation* op) const;

  /// A lower bound of `high - low`.
  Wide gap(mlir::Value low, mlir::Value high, int depth = 0) const;
  bool may_wrap(mlir::Operation* op) const;
  void set_range(mlir::Value value, const mlir::ConstantIntRanges& range);

  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> ranges_;
  llvm::DenseMap<mlir::Value, int64_t> divisors_;
  llvm::DenseMap<mlir::Value, mlir::Value> loop_ends_;
  /// With the range that each had before.
  llvm::SmallVector<std::pair<mlir::Value, mlir::ConstantIntRanges>> narrowed_;
};

}  // namespace tw::ascend

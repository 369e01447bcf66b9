// A reduction in progress: one partial result for each lane of a vector.
#pragma once

#include "cpu/codegen/memory.h"
#include "ir/tile/ops.h"

namespace tw::cpu {

/// Serves `tile.reduce` and `tile.arg_reduce`. Its state is a value and perhaps one thing more: the
/// index for `arg_reduce`, or else a scalar that says whether there was a NaN.
class Reduction {
 public:
  Reduction(Code& code, mlir::Operation* op);

  size_t state_size() const { return wants_index_ || flags_nans_ ? 2 : 1; }

  Values start(Lanes lanes) const;
  /// Takes in the elements at a position. Positions must come in increasing order.
  Values accumulate(const Values& state, Value elements, const Position& position) const;
  /// Combines lanes with each other until `width` are left.
  Values fold(Values state, int width) const;
  /// The result of each lane, in the operation's type.
  Value finish(const Values& state) const;

 private:
  Value identity() const;
  Value merge(Value a, Value b) const;
  Value has_nan(Value vector) const;
  Value beats(Value challenger, Value holder) const;

  Code& code_;
  tile::Combiner kind_;
  ElementType element_;
  int axis_;
  bool wants_index_;
  /// On x86 a max that keeps NaN takes three instructions, and a separate test less than one.
  bool flags_nans_;
};

}  // namespace tw::cpu

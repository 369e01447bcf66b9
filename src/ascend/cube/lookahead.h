// Finds the products that the cube core can make a trip early, while the vector cores still work on
// the last. In attention, those are the scores:
//
//   before: for j { send q k[j];  receive p;  send p v[j] }
//   after:  send q k[0];  for j { send q k[j + 1];  receive p;  send p v[j] }
//
// Only a loop with a hint that waits for the vector cores gains from that. The vector cores' side
// stays as it is, but for a pair of flags of its own.
#pragma once

#include "ascend/cube/placement.h"

namespace tw::ascend::cube {

struct Lookahead {
  const Sum* sum = nullptr;
  /// The operations of the loop's body that make the sum from the loop's index, in order.
  llvm::SmallVector<mlir::Operation*> steps;
};

/// By loop. None of these is inside another, so all cores reach their sums in one order.
using Lookaheads = llvm::DenseMap<mlir::Operation*, Lookahead>;

Lookaheads find_lookaheads(mlir::func::FuncOp kernel, const Sums& sums, const Placement& placement,
                           bool may_alias);

}  // namespace tw::ascend::cube

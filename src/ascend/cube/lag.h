// Lets a vector core take a loop's last product a trip late, so that it does not idle while the
// cube core makes that. In attention, it is the product of the weights and the values:
//
//   before: for j { send p[j];  receive o[j];  sum = sum * fade[j] + o[j] }
//   after:  for j { send p[j];
//                   if (j > 0) { receive o[j - 1];  sum = sum * fade[j - 1] + o[j - 1] } }
//           the same for the last j
//
// The cube core's side stays as it is. It cannot deadlock: all that the cube core does before it
// stores o[j] needs only what a vector core does before it takes o[j - 1].
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tw::ascend::cube {

/// `part` has the work of the vector cores. A loop is changed if that product goes only into values
/// that it carries, and nothing but rows, columns and scalars has to wait for it.
void receive_late(mlir::func::FuncOp part);

}  // namespace tw::ascend::cube

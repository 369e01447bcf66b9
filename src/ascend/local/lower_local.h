// Lowers the operations of a buffer-level kernel. A buffer is an open-ended tile, and each operand
// of an instruction a subview whose valid lanes are the count.
//
//   before: %a = local.allocate %n
//           local.map exp %a, %a count %k
//   after:  %a = alloc_tile valid_col = %n {pto.open_ended}
//           if %k > 0 { %part = subview %a[0, 0] valid [1, %k];  texp %part -> %part }
//
// A count is not compared with its buffer here: the model does that, and a card pays nothing.
// Tested by tests/lit/local and tests/unit/local.
#pragma once

#include "ascend/lowering.h"

namespace tw::ascend {

/// An `Extension` of the tile lowering.
bool lower_local(Lowering& to, mlir::Operation* op);

/// Whether a kernel asks for its sync between pipes.
bool asks_for_sync(mlir::func::FuncOp kernel);

/// Whether the author of a PTO module orders any of its pipes.
bool has_manual_sync(mlir::ModuleOp module);
/// From here on, sync that is inserted covers everything.
void end_manual_sync(mlir::ModuleOp module);

}  // namespace tw::ascend

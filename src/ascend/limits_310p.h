// What the 310P cannot do, beyond what the instruction table says.
#pragma once

#include "ir/pto/ops.h"

namespace tw::ascend {

/// Throws CompileError, at the user's line, for the first thing in a tile kernel or a PTO module
/// that cannot be done on the 310P.
void refuse_beyond_310p(mlir::Operation* code, const chip::Chip& chip);

/// Whether its conversion between the two types, which must exist, has the mode.
bool rounds_on_310p(ElementType from, ElementType to, pto::RoundMode mode);

/// Whether a `tstore` may have rows that end inside a block.
bool may_be_ragged(mlir::Operation* store);

}  // namespace tw::ascend

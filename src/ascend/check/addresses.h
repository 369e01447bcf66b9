// The one check that code gets before it is printed: a constant address is wrong for every input.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "chip/chip.h"

namespace tw::ascend {

/// Throws CompileError for a buffer that is misaligned at its given address, or does not fit there.
void require_legal_addresses(mlir::ModuleOp module, const chip::Chip& chip);

}  // namespace tw::ascend

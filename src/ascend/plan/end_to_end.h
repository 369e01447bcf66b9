// Gives each open-ended tile the address at which the one before it ends, and checks that it fits.
//
//   before: %a = alloc_tile valid_col = %n;  %b = alloc_tile valid_col = %m
//   after:  %a = alloc_tile addr = 0 valid_col = %n;                  trap unless it fits
//           %b = alloc_tile addr = round_up(4 * %n, 32) valid_col = %m;  trap unless it fits
//
// They start above all other tiles, so it runs once those have addresses, and may reach into the
// libraries' scratch area if no instruction uses that. The trap is for a card: the model stops at
// the allocation, with a `capacity` finding that lists them. Tested by tests/lit/local.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "chip/chip.h"

namespace tw::ascend::plan {

/// For functions that share a core. Throws CapacityError if the constant lengths alone are too
/// much.
void lay_end_to_end(llvm::ArrayRef<mlir::func::FuncOp> functions, const chip::Chip& chip);

}  // namespace tw::ascend::plan

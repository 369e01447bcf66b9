// Lowers a kernel that has a matmul: to a function for the cube core, or to an entry that calls one
// for the cube core and one for the vector cores.
//
//   legalize_factors    operand types that the cube unit has
//   cut_into_pieces     sizes that a core holds
//   Sums                what stays in L0C
//   Placement           which core does what
//   find_lookaheads     what the cube core does a trip early
//   Part                each core's copy, with the hand-overs
//   share_rows          half of the vector work for each vector core
//   receive_late        what the vector cores take a trip late
//   lower_kernel        of each copy, as of any kernel
//
// tests/lit/ascend/matmul*.mlir show the results.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include <string>

#include "ascend/legalize.h"
#include "chip/chip.h"

namespace tw::ascend::cube {

bool has_matmul(mlir::func::FuncOp kernel);

/// Appends the functions to `module`, and rewrites `kernel` on the way. It is not yet legalized.
void lower_with_cube(mlir::func::FuncOp kernel, const chip::Chip& chip, mlir::ModuleOp module,
                     bool may_alias, Thrift thrift);

/// Comment lines on the parameters that the module's entry has beyond the kernel's own. Empty if it
/// has none.
std::string describe_hidden_parameters(mlir::ModuleOp module, const chip::Chip& chip);

}  // namespace tw::ascend::cube

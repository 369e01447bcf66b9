// Takes the types that a device cannot compute with out of a kernel, by holding them as unsigned
// integers of their width. Parameters change type too; a launch passes the same bits.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tw::tile {

/// Casts of 8-bit floats become arithmetic on their bits, which is exact on every device.
void hold_float8_as_bits(mlir::func::FuncOp kernel);

/// Throws CompileError at the first operation that does more with f64 than move it.
void hold_f64_as_bits(mlir::func::FuncOp kernel);

}  // namespace tw::tile

// Turns a scheduled tile kernel into one function of loops over vectors, an `abi::Entry`.
#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include "cpu/schedule.h"
#include "cpu/target.h"

namespace tw::cpu {

/// The most scratch memory that the tiles of one block may take at once.
inline constexpr int64_t max_scratch_bytes = int64_t{64} << 20;

/// A module in the `scf`, `arith`, `math`, `vector` and `llvm` dialects. Throws CompileError if the
/// kernel needs too much scratch memory.
mlir::OwningOpRef<mlir::ModuleOp> lower(mlir::func::FuncOp kernel, const Schedule& schedule,
                                        const Target& target);

}  // namespace tw::cpu

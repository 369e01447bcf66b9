// Compiles a tile kernel for a CPU. Both functions may change the kernel, and throw CompileError.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <string>

#include "cpu/target.h"

namespace tw::cpu {

/// The optimised LLVM IR.
std::string emit_llvm(mlir::func::FuncOp kernel, const Target& target);

/// An ELF object that defines the symbols of abi.h.
std::string emit_object(mlir::func::FuncOp kernel, const Target& target);

}  // namespace tw::cpu

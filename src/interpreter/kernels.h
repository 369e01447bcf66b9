// Which functions of a module are kernels, and which cores run them.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include <optional>
#include <string>
#include <vector>

#include "model/topology.h"

namespace tw::interpreter {

/// Every function that has a body.
std::vector<mlir::func::FuncOp> functions_of(mlir::ModuleOp module);

/// The functions that are marked as entries. Without any, those that nothing calls, and of these
/// the public ones if there are some. A pair goes by the name of its first function.
std::vector<std::string> kernel_names(mlir::ModuleOp module);

/// The function, or in the order of the text the cube and the vector function of its pair: two
/// that nothing calls, and that talk through queues or cross-core flags.
std::vector<mlir::func::FuncOp> parts_of_kernel(mlir::ModuleOp module, llvm::StringRef name);

model::BlockShape block_shape(llvm::ArrayRef<mlir::func::FuncOp> parts, bool is_a5);

/// The kind of core that a function or a section says it is for.
std::optional<model::CoreKind> stated_core(mlir::Operation* op);
/// The kind of core that has an instruction's tiles, a flag's pipes or a queue's end.
std::optional<model::CoreKind> implied_core(mlir::Operation* op);

}  // namespace tw::interpreter

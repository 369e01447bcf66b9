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

/// A cube and a vector function that nothing calls, and that talk through queues or cross-core
/// flags. They are in the order of the text.
using Pair = std::pair<mlir::func::FuncOp, mlir::func::FuncOp>;
std::vector<Pair> find_pairs(mlir::ModuleOp module);

/// The function, or both of its pair.
std::vector<mlir::func::FuncOp> parts_of_kernel(mlir::ModuleOp module, llvm::StringRef name);

model::BlockShape block_shape(llvm::ArrayRef<mlir::func::FuncOp> parts, bool is_a5);

/// As in ir/pto/cores.h, in the model's terms.
std::optional<model::CoreKind> stated_core(mlir::Operation* op);
std::optional<model::CoreKind> implied_core(mlir::Operation* op);

}  // namespace tw::interpreter

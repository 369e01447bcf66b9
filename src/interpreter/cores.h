// Which of the model's cores run a kernel.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <optional>

#include "model/topology.h"

namespace tw::interpreter {

model::BlockShape block_shape(llvm::ArrayRef<mlir::func::FuncOp> parts);

/// As in ir/pto/cores.h, in the model's terms.
std::optional<model::CoreKind> stated_core(mlir::Operation* op);
std::optional<model::CoreKind> implied_core(mlir::Operation* op);

}  // namespace tw::interpreter

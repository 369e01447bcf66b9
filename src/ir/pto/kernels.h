// Which functions of a module are kernels. The model and the emitters must agree on it, or a card
// would run something else than what was checked. docs/running-pto.md has the rules.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include <array>
#include <string>
#include <vector>

namespace tw::pto {

/// Every function that has a body.
std::vector<mlir::func::FuncOp> functions_of(mlir::ModuleOp module);

/// The functions that are marked as entries. Without any, those that nothing calls, and of these
/// the public ones if there are some. A pair goes by the name of its first function.
std::vector<std::string> kernel_names(mlir::ModuleOp module);

/// A cube and a vector function that nothing calls, and that talk through queues or cross-core
/// flags. They are in the order of the text.
using Pair = std::array<mlir::func::FuncOp, 2>;
std::vector<Pair> find_pairs(mlir::ModuleOp module);

/// The function, or both of its pair.
std::vector<mlir::func::FuncOp> parts_of_kernel(mlir::ModuleOp module, llvm::StringRef name);

/// PyPTO's runtime gives this to the vector half of a pair. It differs between a block's cores, so
/// no launch could.
bool is_subblock_index(mlir::BlockArgument parameter);

/// The parameters that one argument of a launch goes to. A pair's functions share them by position.
using Receivers = llvm::SmallVector<mlir::BlockArgument, 2>;
std::vector<Receivers> launch_parameters(llvm::ArrayRef<mlir::func::FuncOp> parts);

inline bool agree_in_type(const Receivers& receivers) {
  return receivers.front().getType() == receivers.back().getType();
}

}  // namespace tw::pto

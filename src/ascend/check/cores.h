// Which functions of a module are kernels, and which kinds of core run them. docs/running-pto.md
// has the rules.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include "ascend/check/program.h"

namespace tw::ascend::checking {

/// A function, as one kind of core runs it.
struct Role {
  mlir::func::FuncOp function;
  Core core;
  /// Its block also has the other kind.
  bool has_neighbours = false;
};

/// Of every kernel, and of both halves of a pair.
std::vector<Role> find_roles(mlir::ModuleOp module);

/// The kind of core that a function or a section says it is for.
std::optional<Core> stated_core(mlir::Operation* op);
/// The kind of core that has an instruction's tiles, a flag's pipes or a queue's end.
std::optional<Core> implied_core(mlir::Operation* op);

}  // namespace tw::ascend::checking

// Which functions of a module are kernels, and which kinds of core run them. docs/running-pto.md
// has the rules.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "ascend/check/program.h"
#include "ir/pto/cores.h"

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

/// Whether that is another kind of core than the role's. `kind` may be nothing.
bool is_other_core(const Role& role, std::optional<pto::KernelKind> kind);

}  // namespace tw::ascend::checking

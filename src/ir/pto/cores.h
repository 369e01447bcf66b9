// Which kind of core runs what. docs/running-pto.md has the rules.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "ir/pto/ops.h"

namespace tw::pto {

/// The kind of core that a function or a section says it is for.
std::optional<KernelKind> stated_core(mlir::Operation* op);
/// The kind of core at this end of a queue. Nothing if the operation is not one of a queue.
std::optional<KernelKind> owner_of_queue(mlir::Operation* op);
/// The kind of core that has an instruction's tiles, a flag's pipes or a queue's end.
std::optional<KernelKind> implied_core(mlir::Operation* op);

/// On the 950, a tile that is not split goes to the first vector core. As in ptoas's output, the
/// second skips a function or section whose queues pass only such tiles, unless it asks which core
/// it is on.
bool is_for_first_vector_core(mlir::Operation* scope);

/// Visits the functions and all that they hold or call, in no particular order. Each operation
/// comes with the kind of core that is stated for it or around it. What is for two is left out.
void walk_kernel(llvm::ArrayRef<mlir::func::FuncOp> functions,
                 llvm::function_ref<void(mlir::Operation*, std::optional<KernelKind>)> visit);

enum class Cores : uint8_t {
  Vector,
  Cube,
  Both,
  /// It has work for both kinds, and nowhere says which does what.
  Unsplit,
};

/// The cores that a block of the kernel needs.
Cores cores_for(llvm::ArrayRef<mlir::func::FuncOp> functions);

}  // namespace tw::pto

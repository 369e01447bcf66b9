// The way from a PTO module to the model: through the compiler's last passes, to the interpreter.
#pragma once

#include <mlir/IR/SymbolTable.h>

#include "ascend/pipeline.h"
#include "interpreter/program.h"
#include "ir/pto/kernels.h"

namespace tw::runtime {

/// Copies kernels out of a module, each in a time that the others do not add to.
class KernelCopier {
 public:
  explicit KernelCopier(mlir::ModuleOp module)
      : symbols_(module), pairs_(pto::find_pairs(module)) {}

  /// Just the functions that it needs, so that a fault in another does not stand in its way.
  mlir::OwningOpRef<mlir::ModuleOp> copy(std::string_view kernel) const;

 private:
  mlir::SymbolTable symbols_;
  std::vector<pto::Pair> pairs_;
};

/// Works on a copy. Tiles that do not fit become the program's fault. Throws CompileError.
std::shared_ptr<const interpreter::Program> finish_for_model(const KernelCopier& kernels,
                                                             std::string_view kernel,
                                                             const chip::Chip& chip,
                                                             const ascend::Options& options);

/// The same way, to the verifiers. Tiles that do not fit are a finding.
ascend::CheckResult finish_for_check(const KernelCopier& kernels, std::string_view kernel,
                                     const chip::Chip& chip, const ascend::Options& options,
                                     bool strict);

}  // namespace tw::runtime

#include "runtime/finish.h"

#include "ascend/plan/planner.h"
#include "interpreter/translate.h"
#include "ir/pto/ops.h"

namespace tw::runtime {

mlir::OwningOpRef<mlir::ModuleOp> KernelCopier::copy(std::string_view kernel) const {
  llvm::SetVector<mlir::Operation*> needed;
  needed.insert(symbols_.lookup(kernel));
  for (const auto& [first, second] : pairs_) {
    if (first != needed.front() && second != needed.front()) continue;
    needed.insert(first == needed.front() ? second : first);
    break;
  }
  for (size_t next = 0; next < needed.size(); ++next) {
    needed[next]->walk([&](mlir::Operation* op) {
      mlir::Operation* named = nullptr;
      if (auto call = llvm::dyn_cast<mlir::func::CallOp>(op))
        named = symbols_.lookup(call.getCallee());
      if (auto import = llvm::dyn_cast<pto::ImportReservedBufferOp>(op)) {
        named = symbols_.lookup(import.getPeerFunc());
      }
      if (named != nullptr) needed.insert(named);
    });
  }
  auto functions = needed.takeVector();
  llvm::sort(functions, std::mem_fn(&mlir::Operation::isBeforeInBlock));
  mlir::OwningOpRef<mlir::ModuleOp> copy =
      llvm::cast<mlir::ModuleOp>(symbols_.getOp()).cloneWithoutRegions();
  copy->getBodyRegion().emplaceBlock();
  for (mlir::Operation* function : functions) copy->push_back(function->clone());
  return copy;
}

std::shared_ptr<const interpreter::Program> finish_for_model(const KernelCopier& kernels,
                                                             std::string_view kernel,
                                                             const chip::Chip& chip,
                                                             const ascend::Options& options) {
  const mlir::OwningOpRef<mlir::ModuleOp> copy = kernels.copy(kernel);
  try {
    ascend::finish(*copy, kernel, chip, options);
  } catch (const ascend::CapacityError& error) {
    return interpreter::translate(*kernels.copy(kernel), kernel, chip, error.finding());
  }
  return interpreter::translate(*copy, kernel, chip);
}

ascend::CheckResult finish_for_check(const KernelCopier& kernels, std::string_view kernel,
                                     const chip::Chip& chip, const ascend::Options& options,
                                     bool strict) {
  try {
    return ascend::finish_and_check(*kernels.copy(kernel), kernel, chip, options, strict);
  } catch (const ascend::CapacityError& error) {
    return {.findings = {error.finding()}};
  }
}

}  // namespace tw::runtime

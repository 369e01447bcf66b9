#include "ir/pto/limits.h"

#include "ir/pto/ops.h"

namespace tw::pto {
namespace {

using mlir::func::FuncOp;

/// It also bounds the depth of the passes that follow calls.
constexpr int max_functions = 1024;
constexpr int64_t max_inlined_operations = int64_t{1} << 20;

class InlinedSizes {
 public:
  explicit InlinedSizes(mlir::ModuleOp module) : symbols_(module) {}

  /// At most one past the limit. A call that closes a cycle counts as one operation.
  int64_t of(FuncOp function) {
    if (!sizes_.try_emplace(function, 0).second) return sizes_[function];
    int64_t size = 0;
    llvm::SmallVector<FuncOp> callees;
    function.walk([&](mlir::Operation* op) {
      ++size;
      auto call = llvm::dyn_cast<mlir::func::CallOp>(op);
      if (call) callees.push_back(symbols_.lookup<FuncOp>(call.getCallee()));
    });
    for (const FuncOp callee : callees) size += callee ? of(callee) : 0;
    return sizes_[function] = std::min(size, max_inlined_operations + 1);
  }

 private:
  mlir::SymbolTable symbols_;
  llvm::DenseMap<FuncOp, int64_t> sizes_;
};

}  // namespace

mlir::LogicalResult check_limits(mlir::ModuleOp module) {
  const auto functions = llvm::to_vector(module.getOps<FuncOp>());
  if (functions.size() > max_functions) {
    return unsupported(mlir::emitError(functions[max_functions]->getLoc()))
           << "the file is over the limit of " << max_functions
           << " functions; give each kernel a file";
  }
  InlinedSizes sizes(module);
  for (FuncOp function : functions) {
    if (sizes.of(function) <= max_inlined_operations) continue;
    return unsupported(mlir::emitError(function.getLoc()))
           << "'" << function.getName() << "' is over the limit of " << max_inlined_operations
           << " operations once its calls are inlined; make repeated calls in an scf.for";
  }
  return mlir::success();
}

}  // namespace tw::pto

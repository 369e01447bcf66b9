#include "ir/pto/limits.h"

#include "ir/pto/ops.h"

namespace tw::pto {
namespace {

using ir::FunctionOutline;

/// It also bounds the depth of the passes that follow calls.
constexpr int max_functions = 1024;
constexpr int64_t max_inlined_operations = int64_t{1} << 20;

using Functions = llvm::StringMap<const FunctionOutline*>;

class InlinedSizes {
 public:
  explicit InlinedSizes(const Functions& functions) : functions_(functions) {}

  /// At most one past the limit. A call that closes a cycle counts as one operation.
  int64_t of(llvm::StringRef name) {
    const FunctionOutline* function = functions_.lookup(name);
    if (!sizes_.try_emplace(function, 0).second || function == nullptr) return sizes_[function];
    int64_t size = function->operations;
    for (const llvm::StringRef callee : function->callees) size += of(callee);
    return sizes_[function] = std::min(size, max_inlined_operations + 1);
  }

 private:
  const Functions& functions_;
  llvm::DenseMap<const FunctionOutline*, int64_t> sizes_;
};

mlir::LogicalResult check_sizes(const ir::Outline& outline,
                                llvm::function_ref<mlir::Location(size_t)> location_of) {
  Functions functions;
  for (const auto [index, function] : llvm::enumerate(outline)) {
    if (function.name.empty()) continue;
    // Modules declare the functions that they call in each other.
    const FunctionOutline*& known = functions[function.name];
    if (known == nullptr || known->operations < function.operations) known = &function;
    if (functions.size() <= max_functions) continue;
    return unsupported(mlir::emitError(location_of(index)))
           << "the file is over the limit of " << max_functions
           << " functions; give each kernel a file";
  }
  InlinedSizes sizes(functions);
  for (const auto [index, function] : llvm::enumerate(outline)) {
    if (sizes.of(function.name) <= max_inlined_operations) continue;
    return unsupported(mlir::emitError(location_of(index)))
           << "'" << function.name << "' is over the limit of " << max_inlined_operations
           << " operations once its calls are inlined; make repeated calls in an scf.for";
  }
  return mlir::success();
}

}  // namespace

mlir::LogicalResult check_limits(const ir::Outline& outline, mlir::StringAttr file) {
  return check_sizes(outline, [&](size_t index) {
    return mlir::FileLineColLoc::get(file, outline[index].line, outline[index].column);
  });
}

mlir::LogicalResult check_limits(mlir::ModuleOp module) {
  const auto functions = llvm::to_vector(module.getOps<mlir::func::FuncOp>());
  ir::Outline outline;
  for (mlir::func::FuncOp function : functions) {
    FunctionOutline& each = outline.emplace_back(function.getName());
    function.walk([&](mlir::Operation* op) {
      ++each.operations;
      auto call = llvm::dyn_cast<mlir::func::CallOp>(op);
      if (call) each.callees.push_back(call.getCallee());
    });
  }
  return check_sizes(outline, [&](size_t index) { return functions[index]->getLoc(); });
}

}  // namespace tw::pto

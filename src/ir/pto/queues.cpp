#include "ir/pto/queues.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "ir/diagnostics.h"
#include "support/text.h"

namespace tw::pto {

ReserveBufferOp imported_buffer(ImportReservedBufferOp op) {
  mlir::Operation* root = op;
  while (root->getParentOp() != nullptr) root = root->getParentOp();
  ReserveBufferOp found;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::func::FuncOp function) {
    if (function.getName() == op.getPeerFunc()) {
      function.walk([&](ReserveBufferOp each) {
        if (each.getName() == op.getName()) found = each;
      });
    }
    return mlir::WalkResult::skip();
  });
  if (!found) {
    throw CompileError(cat("import_reserved_buffer: @", op.getPeerFunc().str(),
                           " reserves no buffer named \"", op.getName().str(), "\" in this file"),
                       ir::to_location(op.getLoc()));
  }
  return found;
}

}  // namespace tw::pto

// Going back over what has been recorded.

#include <mlir/Dialect/SCF/IR/SCF.h>

#include "frontend/builder.h"

namespace tw::frontend {

Builder::Position Builder::position() const {
  mlir::Block* block = ops_.getBlock();
  return {block, block->empty() ? nullptr : &block->back(), operations_};
}

void Builder::roll_back(Position position) {
  mlir::Block& block = *position.block;
  while (!block.empty() && &block.back() != position.last) block.back().erase();
  ops_.setInsertionPointToEnd(&block);
  operations_ = position.operations;
}

void Builder::resume_then() {
  auto branch = llvm::dyn_cast<mlir::scf::IfOp>(open_construct());
  if (!branch) fail("branch: a loop in its arm was left by an exception");
  branch.thenYield().erase();
  ops_.setInsertionPointToEnd(branch.thenBlock());
}

}  // namespace tw::frontend

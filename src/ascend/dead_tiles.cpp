#include "ascend/dead_tiles.h"

#include "ir/pto/open_ended.h"
#include "ir/tile/kernel.h"

namespace tw::ascend {
namespace {

/// Collects the instructions that write a tile or its aliases. Fails if anything else uses them.
bool collect_writers(mlir::Value tile, llvm::SmallVectorImpl<mlir::Operation*>& writers) {
  return llvm::all_of(tile.getUses(), [&](mlir::OpOperand& use) {
    mlir::Operation* user = use.getOwner();
    if (llvm::isa<mlir::ViewLikeOpInterface>(user)) {
      return collect_writers(user->getResult(0), writers);
    }
    writers.push_back(user);
    return pto::instruction_of(user) && pto::role_of(use) == chip::Role::Written;
  });
}

bool erase_unread_writes(mlir::func::FuncOp function) {
  llvm::SmallVector<mlir::Value> tiles;
  function.walk([&](pto::AllocTileOp tile) {
    // An author's own instructions stay as they are written.
    if (!pto::is_open_ended(tile)) tiles.push_back(tile);
  });
  bool changed = false;
  // Backwards, so that a chain of dead instructions goes in one sweep.
  for (const mlir::Value tile : llvm::reverse(tiles)) {
    llvm::SmallVector<mlir::Operation*> writers;
    if (!collect_writers(tile, writers)) continue;
    for (mlir::Operation* writer : writers) writer->erase();
    changed |= !writers.empty();
  }
  return changed;
}

}  // namespace

void remove_dead_tiles(mlir::func::FuncOp function) {
  tile::simplify(function);
  while (erase_unread_writes(function)) tile::simplify(function);
}

}  // namespace tw::ascend

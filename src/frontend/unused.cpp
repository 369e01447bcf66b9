// Marks what the operations with effects depend on, and erases the rest. MLIR's own pass puts
// `ub.poison` in the place of dead values, which the tile dialect does not have.

#include "frontend/unused.h"

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/PatternMatch.h>

#include "ir/tile/ops.h"

namespace tw::frontend {
namespace {

using mlir::Operation;
using mlir::Value;

/// The operations that give a loop or branch the values that it carries. Those stand at the end of
/// each list of operands or block arguments.
llvm::SmallVector<Operation*> senders(Operation* construct) {
  llvm::SmallVector<Operation*> all;
  if (!llvm::isa<mlir::scf::IfOp>(construct)) all.push_back(construct);
  for (mlir::Region& region : construct->getRegions()) {
    if (!region.empty()) all.push_back(region.front().getTerminator());
  }
  return all;
}

class Liveness {
 public:
  explicit Liveness(mlir::func::FuncOp kernel) : kernel_(kernel) {
    kernel.walk([&](Operation* op) {
      if (op->getNumRegions() != 0 || op->hasTrait<mlir::OpTrait::IsTerminator>()) return;
      if (!mlir::wouldOpBeTriviallyDead(op)) keep(op);
    });
    while (!pending_.empty()) trace(pending_.pop_back_val());
  }

  bool is_live(Operation* op) const { return operations_.contains(op); }
  bool is_live(Value value) const { return values_.contains(value); }

 private:
  void keep(Value value) {
    if (values_.insert(value).second) pending_.push_back(value);
  }

  void keep(Operation* op) {
    if (op == kernel_ || !operations_.insert(op).second) return;
    keep(op->getParentOp());
    if (auto loop = llvm::dyn_cast<mlir::scf::WhileOp>(op)) {
      keep(loop.getConditionOp().getCondition());
      return;
    }
    const size_t count = llvm::isa<mlir::scf::ForOp>(op) ? op->getNumResults() : 0;
    for (const Value operand : op->getOperands().drop_back(count)) keep(operand);
  }

  void trace(Value value) {
    auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
    Operation* op = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
    keep(op);
    if (op == kernel_ || op->getNumRegions() == 0) return;

    const size_t from_end =
        argument ? argument.getOwner()->getNumArguments() - argument.getArgNumber()
                 : op->getNumResults() - llvm::cast<mlir::OpResult>(value).getResultNumber();
    if (from_end > op->getNumResults()) return;  // A loop's index.
    keep(Value(op->getResult(op->getNumResults() - from_end)));
    for (Operation* sender : senders(op)) {
      keep(sender->getOperand(sender->getNumOperands() - from_end));
    }
  }

  Operation* kernel_;
  llvm::DenseSet<Operation*> operations_;
  llvm::DenseSet<Value> values_;
  llvm::SmallVector<Value> pending_;
};

void drop_results(Operation* construct, const llvm::BitVector& dead) {
  for (const unsigned position : dead.set_bits()) {
    const unsigned from_end = dead.size() - position;
    for (Operation* sender : senders(construct)) {
      sender->eraseOperand(sender->getNumOperands() - from_end);
    }
    for (mlir::Region& region : construct->getRegions()) {
      if (region.empty() || region.getNumArguments() == 0) continue;
      const unsigned index = region.getNumArguments() - from_end;
      region.getArgument(index).dropAllUses();
      region.eraseArgument(index);
    }
    construct->getResult(position).dropAllUses();
  }
  mlir::IRRewriter(construct->getContext()).eraseOpResults(construct, dead);
}

/// A view checks itself only where it is used. So one that nothing uses gets a use, in an assertion
/// that always holds. A line that makes a view for each kind of core needs only one to be used.
void keep_checks_of_views(mlir::func::FuncOp kernel) {
  const Liveness liveness(kernel);
  llvm::DenseSet<mlir::Location> checked;
  kernel.walk([&](tile::ViewOp view) {
    if (liveness.is_live(view.getOperation())) checked.insert(view.getLoc());
  });
  kernel.walk([&](tile::ViewOp view) {
    if (!checked.insert(view.getLoc()).second) return;
    mlir::ImplicitLocOpBuilder ops(view.getLoc(), view->getNextNode());
    const Value size = tile::DimOp::create(ops, view, uint64_t{0});
    tile::AssertOp::create(ops, tile::CmpOp::create(ops, tile::Predicate::Eq, size, size),
                           ops.getStringAttr(""));
  });
}

}  // namespace

void drop_unused(mlir::func::FuncOp kernel) {
  keep_checks_of_views(kernel);
  const Liveness liveness(kernel);
  llvm::SmallVector<Operation*> unused;
  llvm::SmallVector<std::pair<Operation*, llvm::BitVector>> narrowed;
  kernel.getBody().walk([&](Operation* op) {
    if (op->hasTrait<mlir::OpTrait::IsTerminator>()) return;
    if (!liveness.is_live(op)) {
      unused.push_back(op);
    } else if (op->getNumRegions() != 0) {
      llvm::BitVector dead;
      for (const Value result : op->getResults()) dead.push_back(!liveness.is_live(result));
      if (dead.any()) narrowed.emplace_back(op, dead);
    }
  });
  for (Operation* op : unused) {
    op->dropAllDefinedValueUses();
    op->erase();
  }
  for (const auto& [construct, dead] : narrowed) drop_results(construct, dead);
}

}  // namespace tw::frontend

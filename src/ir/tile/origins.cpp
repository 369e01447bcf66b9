// What follows from the way that a tensor or a scalar is made.

#include <mlir/Dialect/SCF/IR/SCF.h>

#include "ir/local/ops.h"

namespace tw::tile {
namespace {

using mlir::Operation;
using mlir::Value;

/// How many definitions a question about a scalar looks through.
constexpr int max_depth = 12;

template <class LocalAccess>
bool has_access(Value tensor, bool (*is_access)(Operation*)) {
  llvm::SmallVector<Value> open{tensor};
  while (!open.empty()) {
    for (Operation* user : open.pop_back_val().getUsers()) {
      if (is_access(user) || llvm::isa<LocalAccess>(user)) return true;
      if (llvm::isa<ViewOp, ClipOp>(user)) open.push_back(user->getResult(0));
    }
  }
  return false;
}

bool is_natural(Value value, int depth);

/// It knows the masks by which a rounding division corrects the signs.
bool is_never_set(Value mask, int depth) {
  if (depth == max_depth) return false;
  const auto holds = [&](Value operand) { return is_never_set(operand, depth + 1); };
  if (auto both = mask.getDefiningOp<AndOp>()) return llvm::any_of(both->getOperands(), holds);
  auto test = mask.getDefiningOp<CmpOp>();
  if (!test) return false;
  if (element_type_of(test.getLhs()) == ElementType::Mask) {
    return test.getPredicate() == Predicate::Ne && llvm::all_of(test->getOperands(), holds);
  }
  return test.getPredicate() == Predicate::Lt && constant_integer(test.getRhs()) == 0 &&
         is_natural(test.getLhs(), depth + 1);
}

bool is_natural(Value value, int depth) {
  if (const std::optional<int64_t> number = constant_integer(value)) return *number >= 0;
  if (depth == max_depth) return false;
  const auto holds = [&](Value operand) { return is_natural(operand, depth + 1); };
  if (auto loop = mlir::scf::getForInductionVarOwner(value)) return holds(loop.getLowerBound());
  Operation* op = value.getDefiningOp();
  if (op == nullptr) return false;
  if (llvm::isa<BlockIdxOp, BlockNumOp, DimOp>(op)) return true;
  if (llvm::isa<AddOp, MulOp, DivOp, MinOp>(op)) return llvm::all_of(op->getOperands(), holds);
  if (llvm::isa<MaxOp, AndOp>(op)) return llvm::any_of(op->getOperands(), holds);
  if (llvm::isa<RemOp, ShrOp>(op)) return holds(op->getOperand(0));
  auto select = llvm::dyn_cast<SelectOp>(op);
  return select && holds(select.getOnFalse()) &&
         (holds(select.getOnTrue()) || is_never_set(select.getMask(), depth));
}

}  // namespace

Value source_of(Value tensor) {
  Operation* op = tensor.getDefiningOp();
  return op != nullptr ? op->getOperand(0) : nullptr;
}

mlir::BlockArgument root_of(Value tensor) {
  while (const Value source = source_of(tensor)) tensor = source;
  return llvm::cast<mlir::BlockArgument>(tensor);
}

bool is_read(Value tensor) { return has_access<local::LoadOp>(tensor, reads_tensor); }
bool is_written(Value tensor) { return has_access<local::StoreOp>(tensor, writes_tensor); }

bool is_never_negative(Value scalar) { return is_natural(scalar, 0); }

}  // namespace tw::tile

// Takes 64-bit comparisons off the scalar unit where one side is a counter, as in a loss whose
// labels come from PyTorch.
//
//   before: i64(iota) == broadcast(%labels)
//   after:  iota == broadcast(i32(clamp(%labels)))
//
// It runs before the rest of the legalization, after which a long iota is a sum.

#include "ascend/legalizer.h"
#include "ir/tile/term.h"

namespace tw::ascend {
namespace {

using namespace tile;
using enum ElementType;
using mlir::Operation;
using mlir::Value;
using tile::element_type_of;

/// The same operation on an operand of i32.
Value in_i32(OpMaker& to, Operation* op, mlir::ValueRange operands) {
  Operation* copy = to.ops().clone(*op);
  copy->setOperands(operands);
  copy->getResult(0).setType(with_element(op->getResult(0).getType(), I32));
  return copy->getResult(0);
}

/// Null unless the lanes are those of an iota.
Value narrow_counter(OpMaker& to, Value wide) {
  Operation* op = wide.getDefiningOp();
  if (llvm::isa_and_present<IotaOp>(op)) return in_i32(to, op, {});
  if (llvm::isa_and_present<CastOp>(op) && element_type_of(op->getOperand(0)) == I32) {
    return narrow_counter(to, op->getOperand(0));
  }
  if (!llvm::isa_and_present<BroadcastOp, ReshapeOp>(op)) return {};
  const Value source = narrow_counter(to, op->getOperand(0));
  return source ? in_i32(to, op, source) : Value();
}

void narrow(CmpOp op, unsigned counting) {
  Operation* repeated = op->getOperand(1 - counting).getDefiningOp();
  if (!llvm::isa_and_present<SplatOp, BroadcastOp>(repeated)) return;
  OpMaker to(op);
  const Value counter = narrow_counter(to, op->getOperand(counting));
  if (!counter) return;
  // Every lane of an iota lies strictly between these.
  const Value limit = Term(to, repeated->getOperand(0)).max(-1).min(max_tile_elements).as(I32);
  op->setOperand(counting, counter);
  op->setOperand(1 - counting, in_i32(to, repeated, limit));
}

}  // namespace

void narrow_comparisons(mlir::func::FuncOp kernel) {
  kernel.walk([](CmpOp op) {
    for (const unsigned counting : {0, 1}) {
      if (element_type_of(op.getLhs()) == I64) narrow(op, counting);
    }
  });
}

}  // namespace tw::ascend

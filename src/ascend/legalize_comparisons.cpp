// Takes 64-bit comparisons off the scalar unit where one side has only 32 bits and the other
// repeats its lanes, as in a loss whose labels come from PyTorch.
//
//   i64(iota) == broadcast(%labels)   iota == broadcast(i32(clamp(%labels)))
//   i64(%a) < broadcast(%labels)      broadcast(%labels fit i32) ? %a < broadcast(i32(%labels))
//                                                                : broadcast(0 < %labels)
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

/// The same operation on another operand, whose element type the result takes.
Value again(OpMaker& to, Operation* op, Value operand) {
  Operation* copy = to.ops().clone(*op);
  copy->setOperand(0, operand);
  copy->getResult(0).setType(with_element(op->getResult(0).getType(), element_type_of(operand)));
  return copy->getResult(0);
}

bool is_counter(Value value) {
  Operation* op = value.getDefiningOp();
  return llvm::isa_and_present<IotaOp>(op) ||
         (llvm::isa_and_present<BroadcastOp, ReshapeOp>(op) && is_counter(op->getOperand(0)));
}

/// The same lanes as i32, or null if they may not fit.
Value narrowed(OpMaker& to, Value wide) {
  Operation* op = wide.getDefiningOp();
  if (auto iota = llvm::dyn_cast_if_present<IotaOp>(op)) {
    return to.make<IotaOp>(with_element(wide.getType(), I32), iota.getAxis());
  }
  if (llvm::isa_and_present<CastOp>(op)) {
    const Value source = op->getOperand(0);
    const bool fits = chip::TypeSet{I8, U8, I16, U16, I32}.contains(element_type_of(source));
    return fits ? to.cast(source, I32) : Value();
  }
  if (!llvm::isa_and_present<BroadcastOp, ReshapeOp>(op)) return {};
  const Value source = narrowed(to, op->getOperand(0));
  return source ? again(to, op, source) : Value();
}

void narrow(CmpOp op, unsigned side) {
  Operation* repeated = op->getOperand(1 - side).getDefiningOp();
  if (!llvm::isa_and_present<SplatOp, BroadcastOp>(repeated)) return;
  OpMaker to(op);
  const Value lanes = narrowed(to, op->getOperand(side));
  if (!lanes) return;
  const auto compare = [&](Value own, Value other) {
    return side == 0 ? to.compare(op.getPredicate(), own, other)
                     : to.compare(op.getPredicate(), other, own);
  };
  const Term<OpMaker> wide(to, repeated->getOperand(0));
  if (is_counter(lanes)) {
    // Every lane of an iota lies strictly between these.
    const Value limit = wide.max(-1).min(max_tile_elements).as(I32);
    op.replaceAllUsesWith(compare(lanes, again(to, repeated, limit)));
    return;
  }
  // A number that i32 cannot hold compares with every lane as it does with 0.
  const Term<OpMaker> limit = wide.as(I32);
  const Value fits = again(to, repeated, limit.as(I64).is(wide));
  const Value inside = compare(lanes, again(to, repeated, limit));
  const Value outside = again(to, repeated, compare(to.number_like(wide, 0), wide));
  op.replaceAllUsesWith(to.select(fits, inside, outside));
}

}  // namespace

void narrow_comparisons(mlir::func::FuncOp kernel) {
  kernel.walk([](CmpOp op) {
    for (const unsigned side : {0, 1}) {
      if (element_type_of(op.getLhs()) == I64 && !op->use_empty()) narrow(op, side);
    }
  });
}

}  // namespace tw::ascend

// Lowers the language's arithmetic on scalars to `arith`, which leaves more cases undefined.
//
//   before: tile.div %a, %b
//   after:  b == 0 ? 0 : b == -1 ? 0 - a : a / b       or just a / b, where b is known to be > 0
//
// The scalar unit has no 16-bit float arithmetic, so that goes by way of f32.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/lowering.h"

namespace tw::ascend {
namespace {

namespace arith = mlir::arith;
using mlir::Operation;
using FloatTest = arith::CmpFPredicate;
using IntegerTest = arith::CmpIPredicate;

struct Comparison {
  FloatTest floats;
  IntegerTest with_sign;
  IntegerTest without_sign;
};

/// In the order of tile::Predicate.
constexpr Comparison comparisons[] = {
    {FloatTest::OEQ, IntegerTest::eq, IntegerTest::eq},
    {FloatTest::UNE, IntegerTest::ne, IntegerTest::ne},
    {FloatTest::OLT, IntegerTest::slt, IntegerTest::ult},
    {FloatTest::OLE, IntegerTest::sle, IntegerTest::ule},
    {FloatTest::OGT, IntegerTest::sgt, IntegerTest::ugt},
    {FloatTest::OGE, IntegerTest::sge, IntegerTest::uge},
};

Value divide(Lowering& to, Value a, Value b, ElementType type, bool wants_remainder) {
  const Value zero = to.number(a.getType(), 0);
  const Value by_zero = to.equal(b, zero);
  // The smallest integer over -1 overflows. Dividing by 1 instead gives the right remainder, 0.
  const Value by_minus_one =
      is_signed(type) ? to.equal(b, to.number(a.getType(), -1)) : to.truth(false);
  const Value one = to.number(a.getType(), 1);
  // The bounds analysis sees that a maximum is not 0, and only then bounds the result. Without
  // that, a tile at `i % n * extent` might start before its tensor, and would need the slow way
  // there.
  const Value divisor = b.getType().isIndex() && to.bounds().min(b) >= 0
                            ? to.max(b, one)
                            : to.select(to.compute<arith::OrIOp>(by_zero, by_minus_one), one, b);
  if (wants_remainder) {
    return is_signed(type) ? to.compute<arith::RemSIOp>(a, divisor)
                           : to.compute<arith::RemUIOp>(a, divisor);
  }
  const Value quotient = is_signed(type) ? to.compute<arith::DivSIOp>(a, divisor)
                                         : to.compute<arith::DivUIOp>(a, divisor);
  return to.select(by_zero, zero, to.select(by_minus_one, to.sub(zero, a), quotient));
}

Value shift(Lowering& to, Value a, Value count, ElementType type, bool to_the_left) {
  const Value last_bit = to.number(a.getType(), (8 * size_of(type)) - 1);
  const Value is_inside = to.compute<arith::CmpIOp>(IntegerTest::ule, count, last_bit);
  const Value clamped = to.select(is_inside, count, last_bit);
  if (!to_the_left && is_signed(type)) return to.compute<arith::ShRSIOp>(a, clamped);
  const Value shifted =
      to_the_left ? to.compute<arith::ShLIOp>(a, clamped) : to.compute<arith::ShRUIOp>(a, clamped);
  return to.select(is_inside, shifted, to.number(a.getType(), 0));
}

Value integer_arithmetic(Lowering& to, Operation* op, Value a, Value b, ElementType type) {
  const Value zero = to.number(a.getType(), 0);
  const auto max = [&](Value other) {
    return is_signed(type) ? to.max(a, other) : to.compute<arith::MaxUIOp>(a, other);
  };
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case([&](tile::AddOp) { return to.add(a, b); })
      .Case([&](tile::SubOp) { return to.sub(a, b); })
      .Case([&](tile::MulOp) { return to.mul(a, b); })
      .Case([&](tile::DivOp) { return divide(to, a, b, type, /*wants_remainder=*/false); })
      .Case([&](tile::RemOp) { return divide(to, a, b, type, /*wants_remainder=*/true); })
      .Case([&](tile::MaxOp) { return max(b); })
      .Case([&](tile::MinOp) {
        return is_signed(type) ? to.min(a, b) : to.compute<arith::MinUIOp>(a, b);
      })
      .Case([&](tile::AndOp) { return to.both(a, b); })
      .Case([&](tile::OrOp) { return to.compute<arith::OrIOp>(a, b); })
      .Case([&](tile::XorOp) { return to.compute<arith::XOrIOp>(a, b); })
      .Case([&](tile::ShlOp) { return shift(to, a, b, type, /*to_the_left=*/true); })
      .Case([&](tile::ShrOp) { return shift(to, a, b, type, /*to_the_left=*/false); })
      .Case([&](tile::NegOp) { return to.sub(zero, a); })
      .Case([&](tile::AbsOp) { return is_signed(type) ? max(to.sub(zero, a)) : a; })
      .Case([&](tile::ReluOp) { return max(zero); })
      .Case([&](tile::NotOp) {
        // As a difference, the bounds analysis can follow it. Loops that count down use it.
        const Value ones = to.number(a.getType(), -1);
        return type == ElementType::Mask ? to.compute<arith::XOrIOp>(a, ones) : to.sub(ones, a);
      })
      .DefaultUnreachable("every operation on integers is handled");
}

/// On f32.
Value float_arithmetic(Lowering& to, Operation* op, Value a, Value b) {
  const auto max = [&](Value other) { return to.compute<arith::MaximumFOp>(a, other); };
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case([&](tile::AddOp) { return to.compute<arith::AddFOp>(a, b); })
      .Case([&](tile::SubOp) { return to.compute<arith::SubFOp>(a, b); })
      .Case([&](tile::MulOp) { return to.compute<arith::MulFOp>(a, b); })
      .Case([&](tile::DivOp) { return to.compute<arith::DivFOp>(a, b); })
      .Case([&](tile::MaxOp) { return max(b); })
      .Case([&](tile::MinOp) { return to.compute<arith::MinimumFOp>(a, b); })
      .Case([&](tile::NegOp) { return to.compute<arith::NegFOp>(a); })
      .Case([&](tile::AbsOp) { return max(to.compute<arith::NegFOp>(a)); })
      .Case([&](tile::ReluOp) { return max(to.number(a.getType(), 0)); })
      .DefaultUnreachable("legalization has moved the others to the vector unit");
}

}  // namespace

Value compare_scalars(Lowering& to, tile::Predicate predicate, Value a, Value b, ElementType type) {
  const Comparison& tests = comparisons[static_cast<size_t>(predicate)];
  if (is_float(type)) {
    const Value lhs = widen_scalar(to, a);
    return to.compute<arith::CmpFOp>(tests.floats, lhs, widen_scalar(to, b));
  }
  return to.compute<arith::CmpIOp>(is_signed(type) ? tests.with_sign : tests.without_sign, a, b);
}

Value compute_scalar(Lowering& to, Operation* op, llvm::ArrayRef<Value> operands) {
  const ElementType type = tile::element_type_of(op->getOperand(0));
  const ElementType target = tile::element_type_of(op->getResult(0));
  const Value a = operands.front();
  const Value b = operands.back();

  if (auto cmp = llvm::dyn_cast<tile::CmpOp>(op)) {
    return compare_scalars(to, cmp.getPredicate(), a, b, type);
  }
  if (auto cast = llvm::dyn_cast<tile::CastOp>(op)) {
    return cast_scalar(to, a, type, target, cast.getEffectiveRounding());
  }
  if (llvm::isa<tile::SelectOp>(op)) return to.select(a, operands[1], b);
  if (llvm::isa<tile::BitcastOp>(op)) {
    const mlir::Type bits = to.scalar_type(target);
    return bits == a.getType() ? a : to.compute<arith::BitcastOp>(bits, a);
  }
  if (!is_float(type)) return integer_arithmetic(to, op, a, b, type);

  const Value wide = widen_scalar(to, a);
  const Value result = float_arithmetic(to, op, wide, widen_scalar(to, b));
  return cast_scalar(to, result, ElementType::F32, type, tile::Rounding::NearestEven);
}

}  // namespace tw::ascend

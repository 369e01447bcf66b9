// Rewrites arithmetic on integer tiles into what the vector unit has. Each rule is exact.
//
//   a + b on 8 bits, for A2/A3     the same on i16, between two casts
//   max(a, b) on u16 or u32        the same on signed lanes, with the top bits flipped
//   a < b on i32, for A2/A3        max(a, b) != a
//   a == b on 32 bits, for 310P    f32(a - b) == 0
//   a / b on up to 16 bits         b != 0 ? trunc(a (1 + 2^-20) / b) : 0, in f32
//   a / 1000 on i32, for A2/A3     a quotient in f32 that is too small, plus that of the rest
//   a % b                          b != 0 ? a - a / b * b : 0
//   a << n                         n within the width ? a << clamp(n) : 0
//
// Afterwards, on up to 32 bits, the count of a shift lies within the width; and for A5, which alone
// has the instruction, a divisor is neither 0 nor -1. All else stays, and goes lane by lane.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/legalizer.h"
#include "ir/tile/term.h"

namespace tw::ascend {
namespace {

using namespace tile;
using enum ElementType;
using chip::Opcode;
using mlir::Operation;
using mlir::Value;
using tile::element_type_of;

ElementType signed_twin(ElementType type) {
  if (size_of(type) == 1) return I8;
  return size_of(type) == 2 ? I16 : I32;
}

/// By a sum, as A2/A3 has that with a scalar and in one instruction.
Value flip_top_bit(Legalizer& to, Value value) {
  const int64_t top_bit = int64_t{1} << ((8 * size_of(element_type_of(value))) - 1);
  return to.make<AddOp>(value, to.number_like(value, top_bit));
}

bool lacks_bytes(const Legalizer& to, Operation* op) {
  return llvm::isa<MulOp, NegOp, ReduceOp>(op) ||
         (!to.is_a5() && llvm::isa<AddOp, SubOp, MaxOp, MinOp, AbsOp, ReluOp, ShlOp, ShrOp>(op));
}

bool lacks_unsigned_order(const Legalizer& to, Operation* op) {
  if (auto reduce = llvm::dyn_cast<ReduceOp>(op)) {
    return reduce.getKind() == Combiner::Max || reduce.getKind() == Combiner::Min;
  }
  if (auto cmp = llvm::dyn_cast<CmpOp>(op)) {
    return !to.is_a5() && cmp.getPredicate() != Predicate::Eq &&
           cmp.getPredicate() != Predicate::Ne;
  }
  return llvm::isa<ArgReduceOp>(op) || (!to.is_a5() && llvm::isa<MaxOp, MinOp>(op));
}

Value in_signed_order(Legalizer& to, Operation* op, ElementType type) {
  const auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value v) { return to_signed_order(to, v); });
  const mlir::Type result = op->getResult(0).getType();
  if (llvm::isa<CmpOp, ArgReduceOp>(op)) return to.legalize(to.copy_with(op, operands, result));
  Operation* copy = to.copy_with(op, operands, with_element(result, signed_twin(type)));
  return from_signed_order(to, to.legalize(copy), type);
}

Value equals(Legalizer& to, Value value, int64_t number) {
  return to.compare(Predicate::Eq, value, to.number_like(value, number));
}

Value unless_zero(Legalizer& to, Value divisor, Value result) {
  const Value is_nonzero = to.compare(Predicate::Ne, divisor, to.number_like(divisor, 0));
  return to.make<SelectOp>(is_nonzero, result, to.number_like(result, 0));
}

/// The divisor of i32 lanes if it is one constant that `divide_in_two_steps` takes.
std::optional<int64_t> small_divisor(Value divisor) {
  auto splat = divisor.getDefiningOp<SplatOp>();
  if (!splat || element_type_of(divisor) != I32) return std::nullopt;
  const int64_t number = constant_integer(splat.getSource()).value_or(0);
  return number >= 1 && number <= 1 << 16 ? std::optional(number) : std::nullopt;
}

/// The first quotient falls short, so the rest keeps the dividend's sign, and is below 2^13 plus
/// the divisor. Unless the second is whole, it lies at least 2^-18 of itself below the next whole
/// number.
Value divide_in_two_steps(Term<OpMaker> dividend, int64_t divisor) {
  const double inverse = 1.0 / static_cast<double>(divisor);
  const auto most = (dividend.as(F32) * (inverse * (1 - 0x1p-20))).as(I32);
  const auto rest = dividend - (most * divisor);
  return most + (rest.as(F32) * (inverse * (1 + 0x1p-20))).as(I32);
}

Value rewrite(Legalizer& to, DivOp op) {
  const Value a = op.getLhs();
  const Value b = op.getRhs();
  const ElementType type = element_type_of(a);
  if (size_of(type) <= 2) {
    // A quotient that is not whole lies at least 2^-16 of itself below the next whole number. So
    // the nudge crosses none, and yet outweighs a division that is an ulp or two off.
    const Value dividend = to.cast(a, F32);
    const Value divisor = to.cast(b, F32);
    const Value nudged = to.make<MulOp>(dividend, to.real_like(dividend, 1 + 0x1p-20));
    const Value quotient = unless_zero(to, divisor, to.make<DivOp>(nudged, divisor));
    return to.cast(to.cast(quotient, I32), type);
  }
  if (!to.has(Opcode::TDiv, type)) {
    const std::optional<int64_t> divisor = small_divisor(b);
    return divisor ? divide_in_two_steps({to, a}, *divisor) : Value();
  }
  Value divisor = to.make<SelectOp>(equals(to, b, 0), to.number_like(b, 1), b);
  Value dividend = a;
  if (is_signed(type)) {
    const Value negates = equals(to, b, -1);
    divisor = to.make<SelectOp>(negates, to.number_like(b, 1), divisor);
    dividend = to.make<SelectOp>(negates, to.make<NegOp>(a), a);
  }
  return unless_zero(to, b, to.create<DivOp>(dividend, divisor));
}

Value rewrite(Legalizer& to, RemOp op) {
  const Value a = op.getLhs();
  const Value b = op.getRhs();
  const ElementType type = element_type_of(a);
  if (size_of(type) == 1) return to.widened(op, I16);
  if (size_of(type) > 2 && !to.has(Opcode::TDiv, type)) {
    return small_divisor(b) ? to.make<SubOp>(a, to.make<MulOp>(to.make<DivOp>(a, b), b)) : Value();
  }
  return unless_zero(to, b, to.make<SubOp>(a, to.make<MulOp>(to.make<DivOp>(a, b), b)));
}

Value rewrite(Legalizer& to, CmpOp op) {
  const Predicate predicate = op.getPredicate();
  const Value a = op.getLhs();
  const Value b = op.getRhs();
  if (predicate == Predicate::Eq || predicate == Predicate::Ne) {
    if (to.is_310p() && size_of(element_type_of(a)) == 4) {
      const Value apart = to.cast(to.bitcast(to.make<SubOp>(a, b), I32), F32);
      return to.compare(predicate, apart, to.number_like(apart, 0));
    }
    if (element_type_of(a) != U16) return {};
    return to.compare(predicate, to.bitcast(a, I16), to.bitcast(b, I16));
  }
  if (to.is_a5() || element_type_of(a) != I32) return {};
  // a > b unless min(a, b) is a, and a < b unless max(a, b) is a.
  const bool by_min = predicate == Predicate::Gt || predicate == Predicate::Le;
  const bool is_strict = predicate == Predicate::Gt || predicate == Predicate::Lt;
  const Value picked = by_min ? to.make<MinOp>(a, b) : to.make<MaxOp>(a, b);
  return to.compare(is_strict ? Predicate::Ne : Predicate::Eq, picked, a);
}

Value rewrite(Legalizer& to, SelectOp op) {
  const bool is_a_copy = op.getMask().getDefiningOp<SplatOp>();
  if (is_a_copy || to.has(Opcode::TSel, element_type_of(op.getType()))) return {};
  return to.widened(op, F16);
}

Value rewrite(Legalizer& to, NotOp op) {
  const Value a = op.getSource();
  if (to.has(Opcode::TNot, element_type_of(a))) return {};
  return size_of(element_type_of(a)) == 1
             ? to.widened(op, I16)
             : to.make<AddOp>(to.make<NegOp>(a), to.number_like(a, -1));
}

Value rewrite(Legalizer& to, AbsOp op) {
  return to.make<MaxOp>(op.getSource(), to.make<NegOp>(op.getSource()));
}

Value rewrite(Legalizer& to, ReluOp op) {
  const Value a = op.getSource();
  return to.has(Opcode::TRelu, element_type_of(a)) ? Value()
                                                   : to.make<MaxOp>(a, to.number_like(a, 0));
}

/// One count for all lanes is tested as a scalar, and a constant one costs nothing.
Value guard_shift(Legalizer& to, Operation* op) {
  const Value a = op->getOperand(0);
  const ElementType type = element_type_of(a);
  // As signed, a huge count is negative, and so still outside.
  const Value count = to.bitcast(op->getOperand(1), signed_twin(type));
  const Value last_bit = to.number_like(count, (8 * size_of(type)) - 1);
  const Value not_negative = to.make<MaxOp>(count, to.number_like(count, 0));
  const Value is_inside = to.compare(Predicate::Eq, to.make<MinOp>(not_negative, last_bit), count);

  const Value clamped = to.bitcast(to.make<SelectOp>(is_inside, count, last_bit), type);
  const Value shifted = to.copy_with(op, {a, clamped}, a.getType())->getResult(0);
  if (llvm::isa<ShrOp>(op) && !is_unsigned(type)) return shifted;
  return to.make<SelectOp>(is_inside, shifted, to.number_like(a, 0));
}

}  // namespace

Value to_signed_order(Legalizer& to, Value value) {
  const ElementType type = signed_twin(element_type_of(value));
  if (auto broadcast = value.getDefiningOp<BroadcastOp>()) {
    return to.make<BroadcastOp>(with_element(value.getType(), type),
                                to_signed_order(to, broadcast.getSource()));
  }
  return flip_top_bit(to, to.bitcast(value, type));
}

Value from_signed_order(Legalizer& to, Value value, ElementType unsigned_type) {
  return to.bitcast(flip_top_bit(to, value), unsigned_type);
}

Value rewrite_on_integers(Legalizer& to, Operation* op) {
  const ElementType type = element_type_of(op->getOperands().back());
  if (is_unsigned(type) && llvm::isa<AbsOp, ReluOp>(op)) return op->getOperand(0);
  if (size_of(type) == 8) return {};
  if (size_of(type) == 1 && lacks_bytes(to, op)) return to.widened(op, I16);
  if (size_of(type) > 1 && is_unsigned(type) && lacks_unsigned_order(to, op)) {
    return in_signed_order(to, op, type);
  }
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case<DivOp, RemOp, CmpOp, SelectOp, NotOp, AbsOp, ReluOp>(
          [&](auto typed) { return rewrite(to, typed); })
      .Case<ShlOp, ShrOp>([&](auto) { return guard_shift(to, op); })
      .Default(Value());
}

}  // namespace tw::ascend

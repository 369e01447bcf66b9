#include "cpu/codegen/lanewise.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/IR/Matchers.h>

#include "cpu/codegen/casts.h"
#include "cpu/codegen/math.h"

namespace tw::cpu {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;
using tile::Combiner;

Value float_extreme(Code& code, bool is_max, Value a, Value b) {
  if (code.target().isa == Isa::Neon) {
    return is_max ? code.make<arith::MaximumFOp>(a, b) : code.make<arith::MinimumFOp>(a, b);
  }
  // The x86 instruction gives b if either is NaN, which leaves only a to test; so let a be the one
  // that does not change. LLVM's own `maximum` also orders the zeros, at twice the cost.
  if (is_vector(a) && !is_vector(b)) std::swap(a, b);
  const Value picked = code.select(code.test(is_max ? FloatTest::OGT : FloatTest::OLT, a, b), a, b);
  return code.select(code.is_nan(a), a, picked);
}

Value divide_integers(Code& code, ElementType type, Value a, Value b) {
  const Value by_zero = code.test(IntTest::eq, b, 0);
  // The lowest value over -1 would trap.
  const Value by_minus_one = is_signed(type) ? code.test(IntTest::eq, b, -1) : by_zero;
  const Value divisor = code.select(code.bit_or(by_zero, by_minus_one), 1, b);

  Value quotient;
  if (is_vector(b) || (is_vector(a) && !mlir::matchPattern(b, mlir::m_Constant()))) {
    // No vector unit of ours divides integers, but a float with room for them does so exactly.
    if (size_of(type) <= 4) {
      const mlir::Type real =
          size_of(type) == 4 ? mlir::Type(code.getF64Type()) : code.getF32Type();
      const bool fits_i32 = type != ElementType::U32;
      const auto to_real = [&](Value x) {
        x = code.resize(x, 32, is_signed(type));
        return fits_i32 ? code.convert<arith::SIToFPOp>(x, real)
                        : code.convert<arith::UIToFPOp>(x, real);
      };
      const Value dividend = to_real(a);
      const Value exact = code.make<arith::DivFOp>(dividend, to_real(divisor));
      quotient = code.resize(fits_i32 ? code.convert<arith::FPToSIOp>(exact, code.getI32Type())
                                      : code.convert<arith::FPToUIOp>(exact, code.getI32Type()),
                             8 * size_of(type), false);
    }
  }
  if (!quotient) {
    quotient = is_signed(type) ? code.make<arith::DivSIOp>(a, divisor)
                               : code.make<arith::DivUIOp>(a, divisor);
  }
  return code.select(by_zero, 0, code.select(by_minus_one, code.sub(0, a), quotient));
}

Value remainder(Code& code, ElementType type, Value a, Value b) {
  const Value rest = code.sub(a, code.mul(divide_integers(code, type, a, b), b));
  return code.select(code.test(IntTest::eq, b, 0), 0, rest);
}

template <class Shift>
Value shift(Code& code, ElementType type, Value a, Value count) {
  const int last = (8 * size_of(type)) - 1;
  const Value shifted = code.make<Shift>(a, code.make<arith::MinUIOp>(count, last));
  if constexpr (std::same_as<Shift, arith::ShRSIOp>) return shifted;
  return code.select(code.test(IntTest::ugt, count, last), 0, shifted);
}

Value compute_on_integers(Code& code, mlir::Operation* op, ElementType type, Value a, Value b) {
  return llvm::TypeSwitch<mlir::Operation*, Value>(op)
      .Case([&](tile::DivOp) { return divide_integers(code, type, a, b); })
      .Case([&](tile::RemOp) { return remainder(code, type, a, b); })
      .Case([&](tile::AndOp) { return code.bit_and(a, b); })
      .Case([&](tile::OrOp) { return code.bit_or(a, b); })
      .Case([&](tile::XorOp) { return code.bit_xor(a, b); })
      .Case([&](tile::NotOp) { return code.bit_not(a); })
      .Case([&](tile::NegOp) { return code.sub(0, a); })
      .Case([&](tile::ShlOp) { return shift<arith::ShLIOp>(code, type, a, b); })
      .Case([&](tile::ShrOp) {
        return is_signed(type) ? shift<arith::ShRSIOp>(code, type, a, b)
                               : shift<arith::ShRUIOp>(code, type, a, b);
      })
      .Case([&](tile::AbsOp) { return is_signed(type) ? code.make<math::AbsIOp>(a) : a; })
      .Case([&](tile::ReluOp) { return is_signed(type) ? code.make<arith::MaxSIOp>(a, 0) : a; });
}

Value compute_on_floats(Code& code, mlir::Operation* op, Value a, Value b) {
  return llvm::TypeSwitch<mlir::Operation*, Value>(op)
      .Case([&](tile::DivOp) { return divide(code, a, b); })
      .Case([&](tile::NegOp) { return code.make<arith::NegFOp>(a); })
      .Case([&](tile::AbsOp) { return code.make<math::AbsFOp>(a); })
      .Case([&](tile::ReluOp) { return code.select(code.test(FloatTest::OGT, 0, a), 0, a); })
      .Case([&](tile::FloorOp) { return code.make<math::FloorOp>(a); })
      .Case([&](tile::CeilOp) { return code.make<math::CeilOp>(a); })
      .Case([&](tile::SqrtOp) { return code.make<math::SqrtOp>(a); })
      .Case([&](tile::RsqrtOp) { return code.make<arith::DivFOp>(1, code.make<math::SqrtOp>(a)); })
      .Case([&](tile::ExpOp) { return exp(code, a); })
      .Case([&](tile::LogOp) { return log(code, a); })
      .Case([&](tile::TanhOp) { return tanh(code, a); })
      .Case([&](tile::ErfOp) { return erf(code, a); })
      .Case([&](tile::SinOp) { return sin(code, a); })
      .Case([&](tile::CosOp) { return cos(code, a); });
}

}  // namespace

Value combine(Code& code, Combiner kind, ElementType type, Value a, Value b) {
  if (kind == Combiner::Add) return code.add(a, b);
  if (kind == Combiner::Mul) return code.mul(a, b);
  const bool is_max = kind == Combiner::Max;
  if (is_float(type)) return float_extreme(code, is_max, a, b);
  if (type == ElementType::Mask) return is_max ? code.bit_or(a, b) : code.bit_and(a, b);
  if (is_signed(type))
    return is_max ? code.make<arith::MaxSIOp>(a, b) : code.make<arith::MinSIOp>(a, b);
  return is_max ? code.make<arith::MaxUIOp>(a, b) : code.make<arith::MinUIOp>(a, b);
}

Value compare(Code& code, tile::Predicate predicate, ElementType type, Value a, Value b) {
  using enum FloatTest;
  using enum IntTest;
  // In the order of tile::Predicate.
  constexpr FloatTest for_floats[] = {OEQ, UNE, OLT, OLE, OGT, OGE};
  constexpr IntTest for_signed[] = {eq, ne, slt, sle, sgt, sge};
  constexpr IntTest for_unsigned[] = {eq, ne, ult, ule, ugt, uge};
  const auto index = static_cast<size_t>(predicate);
  if (is_float(type)) return code.test(for_floats[index], a, b);
  return code.test(is_signed(type) ? for_signed[index] : for_unsigned[index], a, b);
}

Value compute_constant(Code& code, tile::ConstantOp op) {
  const mlir::Type type = register_type(code, tile::element_type_of(op.getType()));
  if (const auto integer = tile::constant_integer(op)) return code.constant(type, *integer);
  const llvm::APFloat number = llvm::cast<mlir::FloatAttr>(op.getValue()).getValue();
  if (type.isFloat()) return code.constant(mlir::FloatAttr::get(type, number));
  return code.constant(type, number.bitcastToAPInt().getZExtValue());
}

Value compute_lanewise(Code& code, mlir::Operation* op, const Values& operands) {
  const ElementType from = tile::element_type_of(op->getOperand(0));
  const ElementType to = tile::element_type_of(op->getResult(0));
  if (llvm::isa<tile::SelectOp>(op)) return code.select(operands[0], operands[1], operands[2]);
  if (llvm::isa<tile::BitcastOp>(op)) return code.bitcast(operands[0], register_type(code, to));
  if (auto conversion = llvm::dyn_cast<tile::CastOp>(op)) {
    return cast(code, operands[0], from, to, conversion.getEffectiveRounding());
  }

  const Value a = widen(code, operands[0], from);
  const Value b = operands.size() > 1 ? widen(code, operands[1], from) : nullptr;
  const Value result =
      llvm::TypeSwitch<mlir::Operation*, Value>(op)
          .Case([&](tile::CmpOp cmp) { return compare(code, cmp.getPredicate(), from, a, b); })
          .Case([&](tile::AddOp) { return code.add(a, b); })
          .Case([&](tile::SubOp) { return code.sub(a, b); })
          .Case([&](tile::MulOp) { return code.mul(a, b); })
          .Case([&](tile::MaxOp) { return combine(code, Combiner::Max, from, a, b); })
          .Case([&](tile::MinOp) { return combine(code, Combiner::Min, from, a, b); })
          .Default([&](mlir::Operation*) {
            return is_float(from) ? compute_on_floats(code, op, a, b)
                                  : compute_on_integers(code, op, from, a, b);
          });
  return narrow(code, result, to);
}

}  // namespace tw::cpu

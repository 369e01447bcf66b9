#include "cpu/codegen/casts.h"

#include <mlir/Dialect/Math/IR/Math.h>

namespace tw::cpu {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;
using tile::Rounding;

unsigned bits_of(ElementType type) { return 8 * size_of(type); }

/// Significant bits, the hidden one included.
int precision_of(ElementType type) {
  if (type == ElementType::F64) return 53;
  if (type == ElementType::F32) return 24;
  return type == ElementType::F16 ? 11 : 8;
}

/// A magnitude that was truncated, and what was lost. All but the first are masks.
struct Truncation {
  Value is_negative;
  Value is_odd;
  Value is_inexact;
  Value lost_half;
  Value lost_more_than_half;
};

/// Whether the mode wants the next larger magnitude.
Value rounds_away(Code& code, const Truncation& t, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven:
      return code.bit_or(t.lost_more_than_half, code.bit_and(t.lost_half, t.is_odd));
    case Rounding::NearestAway: return code.bit_or(t.lost_more_than_half, t.lost_half);
    case Rounding::TowardZero: return code.constant(t.is_inexact.getType(), 0);
    case Rounding::Down: return code.bit_and(t.is_inexact, t.is_negative);
    case Rounding::Up: return code.bit_and(t.is_inexact, code.bit_not(t.is_negative));
    case Rounding::Odd: return code.bit_and(t.is_inexact, code.bit_not(t.is_odd));
  }
  llvm_unreachable("every mode is handled");
}

/// The hardware rounds x to `nearest`, of a narrower type; other modes correct that by one step at
/// most.
Value correct_rounding(Code& code, Value x, Value nearest, ElementType to, Rounding rounding) {
  if (rounding == Rounding::NearestEven) return nearest;
  const auto magnitude = [&](Value bits) {
    const Value wide =
        to == ElementType::F32
            ? code.convert<arith::ExtFOp>(code.bitcast(bits, code.getF32Type()), code.getF64Type())
            : widen(code, bits, to);
    return code.make<math::AbsFOp>(wide);
  };
  const Value bits = code.bitcast(nearest, code.getIntegerType(bits_of(to)));
  const Value exact = code.make<math::AbsFOp>(x);
  const Value went_away = code.test(FloatTest::OGT, magnitude(bits), exact);
  const Value truncated = code.sub(bits, code.resize(went_away, bits_of(to), false));
  const Value next = code.add(truncated, 1);
  const Value lost = code.sub(exact, magnitude(truncated));
  const Value is_tie = code.test(FloatTest::OEQ, lost, code.sub(magnitude(next), exact));
  const Truncation t{code.test(FloatTest::OLT, x, 0),
                     code.test(IntTest::ne, code.bit_and(truncated, 1), 0),
                     code.test(FloatTest::OGT, lost, 0), is_tie, went_away};
  return code.bitcast(code.select(rounds_away(code, t, rounding), next, truncated),
                      register_type(code, to));
}

/// `from` is f32 or f64.
Value round_float(Code& code, Value x, ElementType from, ElementType to, Rounding rounding) {
  using enum ElementType;
  if (from == to) return x;
  if (to == F64) return code.convert<arith::ExtFOp>(x, code.getF64Type());
  if (from == F32) return correct_rounding(code, x, narrow(code, x, to), to, rounding);
  // After a rounding to odd, a second one to fewer bits gives what a single one would.
  const Value nearest = code.convert<arith::TruncFOp>(x, code.getF32Type());
  const Value single =
      correct_rounding(code, x, nearest, F32, to == F32 ? rounding : Rounding::Odd);
  return round_float(code, single, F32, to, rounding);
}

Value float_from_integer(Code& code, Value x, ElementType from, ElementType to, Rounding rounding) {
  const ElementType through = computed_type(to);
  const mlir::Type real = register_type(code, through);
  // Going through that is right if it is exact, or is the only rounding, or overflows f16 anyway.
  if (size_of(from) < size_of(through) || to == ElementType::F16 ||
      (to == through && rounding == Rounding::NearestEven)) {
    const Value wide = size_of(from) < 4 ? code.resize(x, 32, is_signed(from)) : x;
    const bool has_sign_bit = is_signed(from) || size_of(from) < 4;
    return round_float(code,
                       has_sign_bit ? code.convert<arith::SIToFPOp>(wide, real)
                                    : code.convert<arith::UIToFPOp>(wide, real),
                       through, to, rounding);
  }

  const Value is_negative = is_signed(from) ? code.test(IntTest::slt, x, 0)
                                            : code.constant(Code::like(x, code.getI1Type()), 0);
  const Value magnitude = code.select(is_negative, code.sub(0, x), x);
  const Value excess = code.sub(static_cast<int>(bits_of(from)) - precision_of(to),
                                code.make<math::CountLeadingZerosOp>(magnitude));
  const Value unit = code.make<arith::ShLIOp>(1, code.make<arith::MaxSIOp>(excess, 0));
  const Value lost = code.bit_and(magnitude, code.sub(unit, 1));
  const Value twice_lost = code.add(lost, lost);
  const Truncation t{is_negative, code.test(IntTest::ne, code.bit_and(magnitude, unit), 0),
                     code.test(IntTest::ne, lost, 0), code.test(IntTest::eq, twice_lost, unit),
                     code.test(IntTest::ugt, twice_lost, unit)};
  const Value step = code.select(rounds_away(code, t, rounding), unit, 0);
  const Value rounded = code.add(code.convert<arith::UIToFPOp>(code.sub(magnitude, lost), real),
                                 code.convert<arith::UIToFPOp>(step, real));
  return narrow(code, code.select(is_negative, code.make<arith::NegFOp>(rounded), rounded), to);
}

Value round_to_whole(Code& code, Value x, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return code.make<math::RoundEvenOp>(x);
    case Rounding::NearestAway: return code.make<math::RoundOp>(x);
    case Rounding::Down: return code.make<math::FloorOp>(x);
    case Rounding::Up: return code.make<math::CeilOp>(x);
    default: return x;  // The conversion truncates.
  }
}

/// LLVM has a saturating conversion, but does it lane by lane on x86.
Value integer_from_float(Code& code, Value x, ElementType to, Rounding rounding) {
  const unsigned bits = bits_of(to);
  const int value_bits = static_cast<int>(bits) - (is_signed(to) ? 1 : 0);
  const double end = std::ldexp(1.0, value_bits);
  const double lowest = is_signed(to) ? -end : 0;
  const uint64_t highest = ~uint64_t{0} >> (64 - value_bits);

  const Value whole = code.select(code.is_nan(x), 0, round_to_whole(code, x, rounding));
  const Value is_too_large = code.test(FloatTest::OGE, whole, end);
  const Value raised = code.select(code.test(FloatTest::OGT, whole, lowest), whole, lowest);
  const Value in_range = code.select(is_too_large, 0, raised);
  const mlir::Type wide = code.getIntegerType(std::max(bits, 32U));
  const Value converted = is_signed(to) || bits < 32
                              ? code.convert<arith::FPToSIOp>(in_range, wide)
                              : code.convert<arith::FPToUIOp>(in_range, wide);
  return code.resize(code.select(is_too_large, highest, converted), bits, false);
}

}  // namespace

mlir::Type register_type(Code& code, ElementType type) {
  if (type == ElementType::F32) return code.getF32Type();
  if (type == ElementType::F64) return code.getF64Type();
  return code.getIntegerType(type == ElementType::Mask ? 1 : bits_of(type));
}

Value widen(Code& code, Value value, ElementType type) {
  if (type == ElementType::F16) {
    return code.convert<arith::ExtFOp>(code.bitcast(value, code.getF16Type()), code.getF32Type());
  }
  if (type != ElementType::BF16) return value;
  return code.bitcast(code.make<arith::ShLIOp>(code.resize(value, 32, false), 16),
                      code.getF32Type());
}

Value narrow(Code& code, Value value, ElementType type) {
  if (type == ElementType::F16) {
    return code.bitcast(code.convert<arith::TruncFOp>(value, code.getF16Type()), code.getI16Type());
  }
  if (type != ElementType::BF16) return value;
  const Value bits = code.bitcast(value, code.getI32Type());
  const Value is_odd = code.bit_and(code.make<arith::ShRUIOp>(bits, 16), 1);
  const Value rounded = code.select(code.is_nan(value), code.bit_or(bits, 0x400000),
                                    code.add(code.add(bits, 0x7fff), is_odd));
  return code.resize(code.make<arith::ShRUIOp>(rounded, 16), 16, false);
}

Value cast(Code& code, Value value, ElementType from, ElementType to, Rounding rounding) {
  if (from == to) return value;
  if (is_float(from)) {
    const Value x = widen(code, value, from);
    if (to == ElementType::Mask) return code.test(FloatTest::UNE, x, 0);
    return is_float(to) ? round_float(code, x, computed_type(from), to, rounding)
                        : integer_from_float(code, x, to, rounding);
  }
  if (to == ElementType::Mask) return code.test(IntTest::ne, value, 0);
  if (is_float(to)) return float_from_integer(code, value, from, to, rounding);
  return code.resize(value, bits_of(to), is_signed(from));
}

}  // namespace tw::cpu

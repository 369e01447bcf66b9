// Each polynomial is a minimax fit of relative error on the interval beside it, with coefficients
// rounded to f32 one at a time from the lowest, and the rest fitted again.

#include "cpu/codegen/math.h"

#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/IR/TypeUtilities.h>

#include <numbers>

namespace tw::cpu {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr int mantissa_bits = 23;
/// Adding this rounds to an integer, and leaves that integer in the low bits.
constexpr float rounder = 0x1.8p23F;
constexpr float ln2 = std::numbers::ln2_v<float>;
// The sum of its parts, so that subtracting a multiple of it loses nothing.
constexpr float half_pi_parts[] = {0x1.921fb6p0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F};

/// c[0] + c[1] x + c[2] x^2...
Value polynomial(Code& code, Value x, llvm::ArrayRef<float> c) {
  Value sum = code.constant(x.getType(), c.back());
  for (const float coefficient : llvm::reverse(c.drop_back())) sum = code.fma(sum, x, coefficient);
  return sum;
}

Value bits_of(Code& code, Value x) { return code.bitcast(x, code.getI32Type()); }
Value float_of(Code& code, Value bits) { return code.bitcast(bits, code.getF32Type()); }

bool is_f64(Value x) { return mlir::getElementTypeOrSelf(x).isF64(); }

Value call_library(Code& code, abi::Function function, Value x) {
  const Value lanes = code.stack(width_of(x) * static_cast<int64_t>(sizeof(double)));
  code.store(x, lanes);
  code.call("tilewright_apply", {static_cast<int>(function), lanes, width_of(x)});
  return code.load(x.getType(), lanes);
}

constexpr int avx512_lanes = 16;

/// x * 2^n in one instruction for each register, or 0 where the mask is clear.
Value scale_avx512(Code& code, Value x, Value n, Value mask) {
  const Value current_rounding = code.constant(code.getI32Type(), 4);
  Values parts;
  for (int first = 0; first < width_of(x); first += avx512_lanes) {
    const Value part = code.part(x, first, avx512_lanes);
    const Value zero = code.constant(part.getType(), 0);
    const Value all = code.constant(code.getI16Type(), -1);
    const Value scaled =
        code.intrinsic("llvm.x86.avx512.mask.scalef.ps.512", part.getType(),
                       {part, code.part(n, first, avx512_lanes), zero, all, current_rounding});
    parts.push_back(code.select(code.part(mask, first, avx512_lanes), scaled, zero));
  }
  return code.concat(parts);
}

/// fraction * 2^exponent
struct Power {
  Value fraction;
  Value exponent;
  /// The exponent plus `rounder`.
  Value rounded;
};

Power power_of_e(Code& code, Value x) {
  const Value rounded = code.fma(x, std::numbers::log2e, rounder);
  const Value n = code.sub(rounded, rounder);
  // r = x - n ln(2). The float nearest to ln(2) is unusually near, so one part costs only n/32 ulp.
  // |r| <= ln(2) / 2. Far outside, the polynomial is still positive, so a huge n gives infinity.
  return {
      polynomial(code, code.fma(n, -ln2, x),
                 {1, 1, 0.49999994F, 0.166665211F, 0.0416682772F, 0.0083686877F, 0.00138198538F}),
      n, rounded};
}

/// Lanes that underflow are masked rather than computed: many processors take a hundred cycles over
/// each underflow, and softmax pads with -inf.
Value has_nonzero_exp(Code& code, Value x) { return code.test(FloatTest::UGE, x, -104); }

Value exp_of_any(Code& code, Value x) {
  const Value is_nonzero = has_nonzero_exp(code, x);
  const Power power = power_of_e(
      code, code.select(is_nonzero, code.select(code.test(FloatTest::OLT, 89, x), 89, x), 0));
  // 2^n itself may be out of range, so apply it in two halves, whose biased exponents these are.
  const Value both =
      code.sub(bits_of(code, power.rounded), std::bit_cast<int32_t>(rounder) - (2 * 127));
  const Value half = code.make<arith::ShRSIOp>(both, 1);
  const auto scale = [&](Value value, Value exponent) {
    return code.mul(value, float_of(code, code.make<arith::ShLIOp>(exponent, mantissa_bits)));
  };
  return code.select(is_nonzero, scale(scale(power.fraction, half), code.sub(both, half)), 0);
}

/// Whether a lane is NaN, or further than this from zero. As integers, the bits of magnitudes are
/// in order, so the registers can be folded before a single test.
Value any_beyond(Code& code, Value x, float limit) {
  Value largest = code.bit_and(bits_of(code, x), std::numeric_limits<int32_t>::max());
  for (int half = width_of(x) / 2; 4 * half >= code.target().vector_bytes(); half /= 2) {
    largest =
        code.make<arith::MaxSIOp>(code.part(largest, 0, half), code.part(largest, half, half));
  }
  return code.any(code.test(IntTest::sgt, largest, std::bit_cast<int32_t>(limit)));
}

Value sin_or_cos(Code& code, Value x, bool is_cosine) {
  if (is_f64(x)) return call_library(code, is_cosine ? abi::Function::Cos : abi::Function::Sin, x);
  const Value magnitude = code.make<math::AbsFOp>(x);
  const Value rounded = code.fma(magnitude, 2 / std::numbers::pi, rounder);
  const Value quarter_turns = code.sub(rounded, rounder);
  Value r = magnitude;
  for (const float part : half_pi_parts) r = code.fma(quarter_turns, -part, r);
  const Value s = code.mul(r, r);
  // |r| <= 0.8
  const Value sine = code.fma(
      code.mul(r, s), polynomial(code, s, {-0.166666538F, 0.00833209511F, -0.0001950554F}), r);
  const Value cosine =
      polynomial(code, s, {1, -0.5F, 0.0416666418F, -0.00138871302F, 2.44120802e-05F});

  const Value quadrant = code.add(bits_of(code, rounded), is_cosine ? 1 : 0);
  const Value unsigned_result =
      code.select(code.test(IntTest::eq, code.bit_and(quadrant, 1), 0), sine, cosine);
  Value sign = code.make<arith::ShLIOp>(quadrant, 30);
  if (!is_cosine) sign = code.bit_xor(sign, bits_of(code, x));
  const Value result =
      float_of(code, code.bit_xor(bits_of(code, unsigned_result), code.bit_and(sign, 0x80000000U)));

  const auto call_host = [&] {
    const int64_t bytes = width_of(x) * static_cast<int64_t>(sizeof(float));
    const Value arguments = code.stack(2 * bytes);
    const Value results = code.advance_bytes(arguments, bytes);
    code.store(x, arguments);
    code.store(result, results);
    code.call("tilewright_sin_cos", {arguments, results, width_of(x), is_cosine});
    return Values{code.load(x.getType(), results)};
  };
  const Value is_large = code.test(FloatTest::OGT, magnitude, abi::sin_cos_inline_limit);
  return code.branch(code.any(is_large), x.getType(), call_host, [&] { return Values{result}; })[0];
}

}  // namespace

Value exp(Code& code, Value x) {
  if (is_f64(x)) return call_library(code, abi::Function::Exp, x);
  if (code.target().isa == Isa::Avx512 && width_of(x) >= avx512_lanes) {
    const Power power = power_of_e(code, x);
    return scale_avx512(code, power.fraction, power.exponent, has_nonzero_exp(code, x));
  }
  // A result that is a normal number needs no more than an addition to its exponent. Both ways give
  // the same bits, so no lane depends on its neighbours.
  const auto in_normal_range = [&] {
    const Power power = power_of_e(code, x);
    const Value step = code.make<arith::ShLIOp>(bits_of(code, power.rounded), mantissa_bits);
    return Values{float_of(code, code.add(bits_of(code, power.fraction), step))};
  };
  return code.branch(
      any_beyond(code, x, 86), x.getType(), [&] { return Values{exp_of_any(code, x)}; },
      in_normal_range)[0];
}

Value log(Code& code, Value x) {
  if (is_f64(x)) return call_library(code, abi::Function::Log, x);
  const Value is_subnormal = code.test(FloatTest::OLT, x, std::numeric_limits<float>::min());
  const Value bits = bits_of(code, code.select(is_subnormal, code.mul(x, 0x1p23F), x));
  // x = 2^e (1 + m), with |m| <= 1/3
  const Value exponent_bits =
      code.bit_and(code.sub(bits, std::bit_cast<int32_t>(2.0F / 3)), 0xff800000U);
  const Value m = code.sub(float_of(code, code.sub(bits, exponent_bits)), 1);
  const Value scaled = code.convert<arith::SIToFPOp>(
      code.make<arith::ShRSIOp>(exponent_bits, mantissa_bits), code.getF32Type());
  const Value e = code.select(is_subnormal, code.sub(scaled, mantissa_bits), scaled);

  const Value tail = polynomial(code, m,
                                {-0.5F, 0.333332151F, -0.249998018F, 0.200104445F, -0.166803166F,
                                 0.140053391F, -0.121864736F, 0.139867231F, -0.128825396F});
  Value result = code.fma(e, ln2, code.fma(code.mul(m, m), tail, m));
  result =
      code.select(code.test(FloatTest::ULT, x, 0), std::numeric_limits<float>::quiet_NaN(), result);
  result = code.select(code.test(FloatTest::OEQ, x, 0), -infinity, result);
  return code.select(code.test(FloatTest::OEQ, x, infinity), x, result);
}

Value tanh(Code& code, Value x) {
  if (is_f64(x)) return call_library(code, abi::Function::Tanh, x);
  const Value a = code.make<math::AbsFOp>(x);
  const Value s = code.mul(a, a);
  // a <= 0.625
  const Value tail = polynomial(
      code, s, {-0.333332807F, 0.133314058F, -0.0537365153F, 0.0206281673F, -0.0056922962F});
  const Value small = code.fma(code.mul(a, s), tail, a);
  const Value growth = exp(code, code.add(a, a));
  const Value large = code.sub(1, code.make<arith::DivFOp>(2, code.add(growth, 1)));
  return code.make<math::CopySignOp>(code.select(code.test(FloatTest::OGT, a, 0.625), large, small),
                                     x);
}

Value erf(Code& code, Value x) {
  if (is_f64(x)) return call_library(code, abi::Function::Erf, x);
  const Value a = code.make<math::AbsFOp>(x);
  // erf(a) / a - 1, for a <= 1
  const Value tail = polynomial(code, code.mul(a, a),
                                {0.128379166F, -0.37612626F, 0.112835787F, -0.0268533472F,
                                 0.0051871622F, -0.00079978531F, 7.80690316e-05F});
  // log(1 - erf(a)), for 1 <= a <= 4; from there on, erf rounds to 1
  const Value t = code.sub(code.select(code.test(FloatTest::OLT, a, 4), a, 4), 1);
  const Value decay = polynomial(code, t,
                                 {-1.84960556F, -2.63896298F, -0.843165994F, -0.0413060486F,
                                  0.00956536829F, -0.00159800111F, 0.000131129374F});
  const Value large = code.sub(1, exp(code, decay));
  return code.make<math::CopySignOp>(
      code.select(code.test(FloatTest::OGT, a, 1), large, code.fma(a, tail, a)), x);
}

Value sin(Code& code, Value x) { return sin_or_cos(code, x, false); }
Value cos(Code& code, Value x) { return sin_or_cos(code, x, true); }

Value divide(Code& code, Value x, Value divisor) {
  const auto plain = [&] { return Values{code.make<arith::DivFOp>(x, divisor)}; };
  if (!is_vector(x) || is_vector(divisor) || is_f64(x)) return plain()[0];

  // A product with the reciprocal can be a unit off, so that 41 / 41 < 1. With the reciprocal in
  // two parts, the sum is right to 2^-45 before its one rounding, at a tenth of a division's cost.
  // The first part errs toward zero, so both have one sign, and zeros and infinities come out
  // right.
  const Value reciprocal = code.make<arith::DivFOp>(1, divisor);
  const Value high = float_of(code, code.sub(bits_of(code, reciprocal), 1));
  const Value low = code.mul(code.fma(code.make<arith::NegFOp>(high), divisor, 1), reciprocal);
  const auto multiply = [&] { return Values{code.fma(x, high, code.mul(x, low))}; };

  // Beyond these bounds, a part or its product could leave the normal range too soon.
  const Value magnitude = code.make<math::AbsFOp>(divisor);
  const Value is_tame = code.bit_and(code.test(FloatTest::OGE, magnitude, 0x1p-20F),
                                     code.test(FloatTest::OLE, magnitude, 0x1p100F));
  return code.branch(is_tame, x.getType(), multiply, plain)[0];
}

}  // namespace tw::cpu

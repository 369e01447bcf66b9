// No step here is fused, and each is exact or rounds as IEEE says, but for exp, log, sin and cos.
// So the bounds on the error hold on every device.

#include "frontend/functions.h"

#include <llvm/ADT/StringSwitch.h>
#include <mlir/IR/Matchers.h>

#include <numbers>

namespace tw::frontend {
namespace {

using enum ElementType;
using detail::Literal;
using mlir::Value;
using Term = tile::Term<Builder>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// How f32 and f64 are laid out.
struct Format {
  ElementType real;
  ElementType word;
  int fraction_bits;
  int bias;
  int64_t bits_of_sqrt_half;

  /// Beyond this, a power of two is 0 or infinite.
  constexpr int max_exponent() const { return bias + 73; }
};

constexpr Format f32_format{F32, I32, 23, 127,
                            std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2)};
constexpr Format f64_format{F64, I64, 52, 1023, std::bit_cast<int64_t>(std::numbers::sqrt2 / 2)};

const Format& format_of(Term x) { return x.type() == F64 ? f64_format : f32_format; }

Term bits_of(Term x) { return x.bits_as(format_of(x).word); }

/// The cast undoes the widening of integer scalars.
Term from_bits(Term bits, const Format& format) {
  return bits.as(format.word).bits_as(format.real);
}

Term nearest_integer(Term x) {
  return x.with(x.maker().cast(x, format_of(x).word, Rounding::NearestEven));
}

Term shaped_like(Term x, Value other) {
  return tile::is_tile(other) ? x.with(x.maker().broadcast(x, tile::shape_of(other))) : x;
}

/// Whether any lane is set.
Value any(Term mask) {
  return tile::is_tile(mask) ? mask.maker().reduce("max", mask, std::nullopt) : Value(mask);
}

/// x 2^n, in two steps so that n may reach twice the range of an exponent.
Term scale(Term x, Term n) {
  const Format& format = format_of(x);
  const auto power_of_two = [&](Term k) {
    return from_bits((k + format.bias) << format.fraction_bits, format);
  };
  const Term half = n >> 1;
  const Term partly = x * power_of_two(half);
  return partly * power_of_two(n - half);
}

/// 2^(n + fraction)
Term exp2_of_parts(Term n, Term fraction) {
  return scale((fraction * std::numbers::ln2).apply("exp"), n);
}

/// The n for which a positive normal x / 2^n lies between sqrt(1/2) and sqrt(2).
Term nearest_exponent(Term x) {
  return (bits_of(x) - format_of(x).bits_of_sqrt_half) >> format_of(x).fraction_bits;
}

/// The first 12 bits of an f32. The product of two of these is exact.
Term head(Term x) { return from_bits(bits_of(x) & -(1 << 12), f32_format); }

Term sigmoid(Term x) { return ((-x).apply("exp") + 1).divides(1); }

Term exp2(Term x) {
  const Term clamped = x.clamp(format_of(x).max_exponent());
  const Term n = nearest_integer(clamped);
  return exp2_of_parts(n, clamped - n.as(x.type()));
}

Term log2(Term x) {
  const Term n = nearest_exponent(x.abs());
  const Term fraction = scale(x, -n).apply("log") * std::numbers::log2e;
  return fraction + n.as(x.type());
}

Term tan(Term x) {
  const Term sine = x.apply("sin");
  return sine / x.apply("cos");
}

/// (e^a + sign e^-a) / 2, for a >= 0. That is finite a little further than e^a is.
Term half_sum_of_exps(Term a, int sign) {
  constexpr double exp_of_16 = 8886110.520507872;
  const Term is_large = a > 80;
  const Term growth = is_large.choose(a - 16, a).apply("exp");
  const Term large_factor = a.with(a.maker().scalar(Literal::of(exp_of_16 / 2), a.type()));
  const Term half = growth * is_large.choose(large_factor, 0.5);
  return half + growth.divides(0.5 * sign);
}

Term cosh(Term x) { return half_sum_of_exps(x.abs(), 1); }

Term sinh(Term x) {
  const Term a = x.abs();
  const Term magnitude = half_sum_of_exps(a, -1);
  const Term large = (x < 0).choose(-magnitude, magnitude);
  const Term square = x * x;
  // 1 / 3!, 1 / 5! and so on.
  llvm::SmallVector<double> taylor{1 / 6.0};
  for (int n = 5; n <= (x.type() == F64 ? 19 : 11); n += 2)
    taylor.push_back(taylor.back() / (n * (n - 1)));
  const Term series = polynomial(square, taylor);
  const Term small = (series * square * x) + x;
  return (a < 1).choose(small, large);
}

Term hf32(Term x) {
  constexpr int dropped = f32_format.fraction_bits - 11;
  const Term bits = bits_of(x);
  const Term to_even = ((bits >> dropped) & 1) + ((1 << (dropped - 1)) - 1);
  const Term rounded = from_bits((bits + to_even) & -(1 << dropped), f32_format);
  return x.is(x).choose(rounded, x);
}

template <Term (*formula)(Term)>
Value evaluate(Builder& builder, Value x) {
  return formula({builder, x});
}

/// A number as a `head` and the rest, which together have some 30 bits.
struct Split {
  Term head;
  Term tail;
};

/// Of a positive finite f32, as n + 2 atanh(s) / ln 2, where s = (m - 1) / (m + 1).
Split precise_log2(Term a) {
  const Term is_subnormal = a < 0x1p-126;
  const Term normal = is_subnormal.choose(a * 0x1p24, a);
  const Term exponent = nearest_exponent(normal);
  const Term shifted = exponent << f32_format.fraction_bits;
  const Term m = from_bits(bits_of(normal) - shifted, f32_format);
  const Term n = exponent.as(F32) - is_subnormal.choose(24.0, 0.0);

  const Term sum = m + 1;
  const Term s = (m - 1) / sum;
  const Term s_head = head(s);
  const Term sum_head = head(sum);
  const Term most = s_head * sum_head;
  const Term left = (m - 1) - most;
  const Term s_tail = (left - (s_head * (m - (sum_head - 1)))) / sum;
  const Term square = s * s;
  const Term series = polynomial(square, {1 / 3.0, 1 / 5.0, 1 / 7.0, 1 / 9.0, 1 / 11.0});

  constexpr double factor = 2 * std::numbers::log2e;
  constexpr double factor_head = 0x1.714p1;
  const Term rest = ((series * square * s) + s_tail) * factor;
  const Term small = rest + (s_head * (factor - factor_head));
  const Term exact = s_head * factor_head;
  const Term first = head((exact + small) + n);
  return {first, ((n - first) + exact) + small};
}

/// a^y for a >= 0. Each bit that log2(a) y has before the point would cost the result one, so it is
/// kept in two parts.
Term power_of_magnitude(Term a, Term y) {
  const Split logarithm = precise_log2(a);
  // Even the neighbours of 1 overflow or vanish before this.
  const Term bounded = y.clamp(0x1p40);
  const Term y_head = head(bounded);
  const Term cross = (bounded - y_head) * logarithm.head;
  const Term tail = cross + (bounded * logarithm.tail);
  const Term exact = y_head * logarithm.head;
  const Term n = nearest_integer((exact + tail).clamp(f32_format.max_exponent()));
  const Term ordinary = exp2_of_parts(n, ((exact - n.as(F32)) + tail).clamp(1));

  // The logarithm of 0, of infinity or of NaN.
  const Term extreme = a.is(0).choose(-infinity, a);
  const Term limit = (extreme * y).apply("exp");
  return (extreme.abs() < infinity).choose(ordinary, limit);
}

Term power_of_floats(Term x, Term y) {
  Term result = power_of_magnitude(x.abs(), y);
  const Term half = y.abs() * 0.5;
  const Term is_odd = (half - half.apply("floor")).is(0.5);
  const Term flips = (bits_of(x) < 0) & is_odd;
  result = flips.choose(-result, result);

  const Term is_fraction = y.apply("floor").is_not(y);
  const Term is_finite = x > -infinity;
  result = ((x < 0) & is_finite & is_fraction).choose(not_a_number, result);
  const Term is_zeroth = y.is(0);
  return (x.is(1) | is_zeroth).choose(1, result);
}

/// By squaring.
Term power_of_constant(Term x, uint64_t exponent) {
  if (exponent == 1) return x;
  const Term root = power_of_constant(x, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * x;
}

Term power_of_integers(Builder& builder, Term x, Term y) {
  if (is_signed(tile::element_type_of(Value(y)))) {
    // 1 / x truncates to 0 unless x is 1 or -1, whose powers depend only on the last bit.
    const Term is_negative = y < 0;
    const Term is_large = x > 1;
    x = (((x < -1) | is_large) & is_negative).choose(0, x);
    y = is_negative.choose((y & 1) + 2, y);
  }
  const Term one = (x & 0) + 1;
  // The sum widens a scalar, as the shift below does.
  const Values tested = builder.begin_while({one, x, y + 0});
  const Values carried = builder.begin_while_body(any(x.with(tested[2]).is_not(0)));
  const Term product = x.with(carried[0]);
  const Term square = x.with(carried[1]);
  const Term left = x.with(carried[2]);
  const Term larger = product * square;
  return x.with(
      builder.end_while({(left & 1).is(1).choose(larger, product), square * square, left >> 1})[0]);
}

std::optional<double> constant_float(Value value) {
  // The builder widens a constant of 16 bits by a cast.
  if (auto cast = value.getDefiningOp<tile::CastOp>()) value = cast.getSource();
  llvm::APFloat number(0.0);
  if (!mlir::matchPattern(value, mlir::m_ConstantFloat(&number))) return std::nullopt;
  return number.convertToDouble();
}

}  // namespace

Function find_function(std::string_view name) {
  return llvm::StringSwitch<Function>(name)
      .Case("sigmoid", evaluate<sigmoid>)
      .Case("exp2", evaluate<exp2>)
      .Case("log2", evaluate<log2>)
      .Case("tan", evaluate<tan>)
      .Case("sinh", evaluate<sinh>)
      .Case("cosh", evaluate<cosh>)
      .Case("hf32", evaluate<hf32>)
      .Default(nullptr);
}

Value power(Builder& builder, Value base, Value exponent) {
  const Term x(builder, base);
  const Term y(builder, exponent);
  if (!is_float(tile::element_type_of(base))) {
    const int64_t known = tile::constant_integer(exponent).value_or(0);
    if (known > 0) return power_of_constant(x, known);
    const Term spread = shaped_like(x, y);
    return power_of_integers(builder, spread, y);
  }
  const std::optional<double> known = constant_float(exponent);
  if (known == 1 || known == 2 || known == 3 || known == 4) {
    return power_of_constant(x, static_cast<uint64_t>(*known));
  }
  if (known == -1) return x.divides(1);
  if (known == 0.5) {
    const Term root = x.apply("sqrt").abs();
    return x.is(-infinity).choose(infinity, root);
  }
  if (x.type() == F64) {
    builder.fail(
        "pow: on f64, the exponent must be the constant -1, 0.5, 1, 2, 3 or 4; write exp(y * "
        "log(x)), or cast to f32");
  }
  return power_of_floats(x, y);
}

// Long division in binary. Each subtraction is of a number at least half as large, and so is exact.
Value modulo(Builder& builder, Value dividend, Value divisor) {
  const Term x(builder, dividend);
  const Term y(builder, divisor);
  const Term b = y.abs();
  const Term is_finite = x.abs() < infinity;
  const Term a = (is_finite & (b > 0)).choose(x.abs(), not_a_number);

  const Value tried = builder.begin_while({shaped_like(b, a)})[0];
  const Term smaller = x.with(builder.begin_while_body(any(a >= x.with(tried) * 2))[0]);
  const Term twice = smaller * 2;
  const Value largest = builder.end_while({(a >= twice).choose(twice, smaller)})[0];

  const Values tested = builder.begin_while({a, largest});
  const Values carried = builder.begin_while_body(any(x.with(tested[0]) >= b));
  const Term left = x.with(carried[0]);
  const Term multiple = x.with(carried[1]);
  const Term fits = left >= multiple;
  const Term rest =
      x.with(builder.end_while({fits.choose(left - multiple, left), (multiple * 0.5).max(b)})[0]);

  const Term is_negative = y < 0;
  const Term is_opposed = (x < 0).is_not(is_negative);
  const Term wraps = is_opposed & (rest > 0);
  const Term magnitude = wraps.choose(b - rest, rest);
  return is_negative.choose(-magnitude, magnitude);
}

}  // namespace tw::frontend

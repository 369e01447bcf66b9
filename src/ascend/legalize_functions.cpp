// Builds tanh, erf, sin and cos of f32 from sums, products, exp and a selection.
//
//   tanh x     |x| <= 0.625 ? x P(x^2) : sign(x) (1 - 2 / (exp(2|x|) + 1))
//   erf x      |x| <= 1 ? x + x P(x^2) : sign(x) (1 - exp(Q(|x| - 1)))
//   sin x      r P(r^2), where r = +-(x - k pi) lies within a quarter turn of 0
//
// Each polynomial is a minimax fit of relative error. The chip has no fused multiply-add. Every
// step reads one tile where it can, and so may work in place; few tiles are alive at once.

#include <mlir/Dialect/SCF/IR/SCF.h>

#include <numbers>

#include "ascend/legalizer.h"

namespace tw::ascend {
namespace {

using enum ElementType;
using mlir::Value;
using Term = tile::Term<tile::OpMaker>;

/// -1 or 1, where |x| >= 0.5.
Term sign_of(Term x) { return (x * 2).clamp(1); }

Term tanh(Term x) {
  const Term growth = (x.abs() * 2).apply("exp") + 1;
  const Term magnitude = growth.divides(-2) + 1;
  const Term large = magnitude * sign_of(x);
  const Term small = x * polynomial(x * x, {1, -0.333332807, 0.133314058, -0.0537365153,
                                            0.0206281673, -0.0056922962});
  return (x.abs() > 0.625).choose(large, small);
}

Term erf(Term x) {
  // log(1 - erf |x|); from 4 on, erf rounds to 1.
  const Term decay =
      polynomial(x.abs().min(4) + -1, {-1.84960556, -2.63896298, -0.843165994, -0.0413060486,
                                       0.00956536829, -0.00159800111, 0.000131129374});
  const Term magnitude = (decay.apply("exp") * -1) + 1;
  const Term large = magnitude * sign_of(x);
  const Term tail = polynomial(x * x, {0.128379166, -0.37612626, 0.112835787, -0.0268533472,
                                       0.0051871622, -0.00079978531, 7.80690316e-05});
  const Term small = (x * tail) + x;
  return (x.abs() > 1).choose(large, small);
}

/// Up to here, an angle has fewer than 2^16 quarter turns.
constexpr double short_angle_limit = 1e5;

Term round_to_whole(Term x) { return (x + 0x1.8p23) + -0x1.8p23; }

/// The angle near 0 whose sine is the sine or cosine of x, by Cody and Waite's method.
Term reduce_short_angle(Term x, bool is_cosine) {
  // All but the last have 8 bits, so their products with a count are exact. All are positive,
  // which keeps the sign of a zero.
  constexpr double half_pi_parts[] = {0x1.92p0,   0x1.fap-12, 0x1.54p-20,
                                      0x1.10p-30, 0x1.68p-39, 0x1.84698ap-48};
  const Term scaled = x * std::numbers::inv_pi;
  const Term half_turns = round_to_whole(is_cosine ? scaled + 0.5 : scaled);
  const Term quarter_turns = is_cosine ? (half_turns * 2) + -1 : half_turns * 2;
  Term rest = x;
  for (const double part : half_pi_parts) rest = rest - (quarter_turns * part);
  const Term turns = half_turns * 0.5;
  return rest * (((turns - round_to_whole(turns)).abs() * -4) + 1);
}

/// 64 bits of floor(2^256 / pi), from the bit at `place` up.
Term bits_of_inverse_pi(Term place) {
  constexpr uint64_t words[] = {0xff28b1d5ef5de2b0, 0x6db14acc9e21c820, 0xfe13abe8fa9a6ee0,
                                0x517cc1b727220a94};
  // A shift by a count outside the width gives 0.
  const auto all = [&](uint64_t word) {
    return place.with(place.maker().number_like(place, static_cast<int64_t>(word)));
  };
  Term bits = all(0);
  for (const auto [index, word] : llvm::enumerate(words)) {
    const Term distance = place - (64 * index);
    const Term lowered = all(word) >> distance;
    const Term raised = all(word) << -distance;
    bits = bits | lowered | raised;
  }
  return bits;
}

/// The same for a large x, by Payne and Hanek's method. It runs on the scalar unit.
Term reduce_long_angle(Term x, bool is_cosine) {
  constexpr uint64_t half = uint64_t{1} << 62;
  const Term bits = x.bits_as(U32).as(U64);
  const Term mantissa = (bits & 0x7fffff) + 0x800000;
  const Term exponent = (bits >> 23) & 0xff;
  // |x| / pi modulo 2, with 63 bits after the point. Higher bits of 1 / pi give whole turns.
  const Term place = -exponent + 343;
  const Term high = mantissa * bits_of_inverse_pi(place);
  const Term low = mantissa * (bits_of_inverse_pi(place - 32) & 0xffffffff);
  const Term magnitude = high + (low >> 32);
  const Term half_turns = is_cosine ? magnitude + half : magnitude + ((bits >> 31) << 63);
  const Term is_odd = (half_turns + half) >> 63;
  const Term fraction = (half_turns << 1).bits_as(I64);
  // One less than the negative, which cannot overflow.
  const Term flipped = fraction ^ (-is_odd).bits_as(I64);
  const Term angle = flipped.as(F32) * (std::numbers::pi * 0x1p-64);
  return angle + (x * 0);  // NaN for an infinity.
}

Term sine_or_cosine(Legalizer& to, Term x, bool is_cosine) {
  const Term short_angle = reduce_short_angle(x, is_cosine);
  // Along the rows first, so that no lane has to move.
  Value largest = x.abs();
  for (size_t axis = tile::shape_of(largest).size(); axis-- > 0;) {
    auto shape = llvm::to_vector(tile::shape_of(largest));
    if (std::exchange(shape[axis], 1) == 1) continue;
    largest = to.make<tile::ReduceOp>(tile::TileType::get(shape, to.ops().getF32Type()), largest,
                                      tile::Combiner::Max, axis);
  }
  const Value peak = to.make<tile::ItemOp>(to.ops().getF32Type(), largest);
  const Value all_short =
      to.compare(tile::Predicate::Le, peak, to.real_like(peak, short_angle_limit));

  auto choice = to.create<mlir::scf::IfOp>(Value(x).getType(), all_short, /*withElseRegion=*/true);
  {
    const mlir::OpBuilder::InsertionGuard guard(to.ops());
    to.ops().setInsertionPointToEnd(choice.thenBlock());
    to.create<mlir::scf::YieldOp>(Value(short_angle));
    to.ops().setInsertionPointToEnd(choice.elseBlock());
    const Term long_angle = reduce_long_angle(x, is_cosine);
    to.create<mlir::scf::YieldOp>(
        Value((x.abs() > short_angle_limit).choose(long_angle, short_angle)));
  }
  const Term angle(to, choice.getResult(0));
  return angle * polynomial(angle * angle, {1, -0.166666672, 0.00833335146, -0.000198432739,
                                            2.76376932e-06, -2.56990003e-08});
}

}  // namespace

Value rewrite_function(Legalizer& to, mlir::Operation* op) {
  const Term x(to, op->getOperand(0));
  if (llvm::isa<tile::TanhOp>(op)) return tanh(x);
  if (llvm::isa<tile::ErfOp>(op)) return erf(x);
  return sine_or_cosine(to, x, llvm::isa<tile::CosOp>(op));
}

}  // namespace tw::ascend

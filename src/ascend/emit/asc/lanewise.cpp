// Instructions that go lane by lane. What Ascend C lacks is built from what it has.

#include "ascend/emit/asc/expansion.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers lanewise_helpers = R"(
// Whole repeats need no change of the mask, and so start sooner than a count does.
template <class T>
__aicore__ inline bool IsWholeRepeats(int32_t count) {
  return count > 0 && count * sizeof(T) % 256 == 0 && count * sizeof(T) <= 255 * 256;
}

$ Add Sub Mul Div Max Min And Or
template <class T>
__aicore__ inline void $Lanes(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int32_t count) {
  if (!IsWholeRepeats<T>(count)) return $(dst, a, b, count);
  $(dst, a, b, 256 / sizeof(T), count * sizeof(T) / 256, {1, 1, 1, 8, 8, 8});
}

$ Abs Relu Exp Ln Sqrt Rsqrt Not
template <class T>
__aicore__ inline void $Lanes(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {
  if (!IsWholeRepeats<T>(count)) return $(dst, src, count);
  $(dst, src, 256 / sizeof(T), count * sizeof(T) / 256, {1, 1, 8, 8});
}

$ Adds Muls Maxs Mins ShiftLeft ShiftRight LeakyRelu
template <class T>
__aicore__ inline void $Lanes(const LocalTensor<T>& dst, const LocalTensor<T>& src, T value, int32_t count) {
  if (!IsWholeRepeats<T>(count)) return $(dst, src, value, count);
  $(dst, src, value, 256 / sizeof(T), count * sizeof(T) / 256, {1, 1, 8, 8});
}

template <class T>
__aicore__ inline void DuplicateLanes(const LocalTensor<T>& dst, T value, int32_t count) {
  if (!IsWholeRepeats<T>(count)) return Duplicate(dst, value, count);
  Duplicate(dst, value, 256 / sizeof(T), count * sizeof(T) / 256, 1, 8);
}

$ Add Sub Mul Div Max Min And Or
template <class T>
__aicore__ inline void $Rows(const Rows<T>& dst, const Rows<T>& a, const Rows<T>& b, int32_t rows, int32_t cols) {
  for (Sweep at(rows, cols, sizeof(T), dst, a, b); at.Next();) {
    $(at.In(dst), at.In(a), at.In(b), at.mask, at.repeats,
        {1, a.step, b.step, at.Stride(dst), at.Stride(a), at.Stride(b)});
  }
}

$ Abs Relu Exp Ln Sqrt Rsqrt Not Copy
template <class T>
__aicore__ inline void $Rows(const Rows<T>& dst, const Rows<T>& src, int32_t rows, int32_t cols) {
  for (Sweep at(rows, cols, sizeof(T), dst, src); at.Next();) {
    $(at.In(dst), at.In(src), at.mask, at.repeats, {1, src.step, at.Stride(dst), at.Stride(src)});
  }
}

$ Adds Muls Maxs Mins ShiftLeft ShiftRight LeakyRelu
template <class T>
__aicore__ inline void $Rows(const Rows<T>& dst, const Rows<T>& src, T value, int32_t rows, int32_t cols) {
  for (Sweep at(rows, cols, sizeof(T), dst, src); at.Next();) {
    $(at.In(dst), at.In(src), value, at.mask, at.repeats, {1, src.step, at.Stride(dst), at.Stride(src)});
  }
}

template <class T>
__aicore__ inline void DuplicateRows(const Rows<T>& dst, T value, int32_t rows, int32_t cols) {
  for (Sweep at(rows, cols, sizeof(T), dst); at.Next();) {
    Duplicate(at.In(dst), value, at.mask, at.repeats, 1, at.Stride(dst));
  }
}

template <class T, class U>
__aicore__ inline void AxpyRows(const Rows<T>& dst, const Rows<U>& src, U value, int32_t rows, int32_t cols) {
  for (Sweep at(rows, cols, sizeof(T), dst, src); at.Next();) {
    Axpy(at.In(dst), at.In(src), value, at.mask, at.repeats, {1, 1, at.Stride(dst), at.Stride(src)});
  }
}

template <class T, class U>
__aicore__ inline void CastRows(const Rows<T>& dst, const Rows<U>& src, RoundMode mode, int32_t rows, int32_t cols) {
  for (Sweep at(rows, cols, sizeof(T) > sizeof(U) ? sizeof(T) : sizeof(U), dst, src); at.Next();) {
    Cast(at.In(dst), at.In(src), mode, at.mask, at.repeats, {1, 1, at.Stride(dst), at.Stride(src)});
  }
}

// These take integers of up to 32 bits. A divisor of 0 gives 0.
__aicore__ inline int64_t Quotient(int64_t a, int64_t b) { return b == 0 ? 0 : a / b; }

__aicore__ inline int64_t TruncatedRest(int64_t a, int64_t b) { return b == 0 ? 0 : a % b; }

__aicore__ inline int64_t FlooredRest(int64_t a, int64_t b) {
  const int64_t rest = TruncatedRest(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

__aicore__ inline int64_t IntegerPower(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 != 0 ? base : 1) : 0;
  uint32_t power = 1;
  for (uint32_t factor = base; exponent != 0; exponent /= 2, factor *= factor) {
    if (exponent % 2 != 0) power *= factor;
  }
  return power;
}
)";

namespace recipes {
namespace {

Matrix result(const Expansion& op) { return matrix_of(op.destination()); }

/// dst = function(a, b). Ascend C adds scalars, and subtracts none.
void combine(Expansion& op, const std::string& function, const Matrix& dst) {
  if (function == "Sub" && !op.is_tile(1)) {
    return op.compute("Add", dst, op.source(0, dst),
                      op.scalar(1, dst.element, /*is_negated=*/true));
  }
  op.compute(function, dst, op.source(0, dst), op.source(1, dst));
}

void on_each_lane(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  op.compute_by_scalars(function, dst, op.source(0, dst), op.source(1, dst));
}

/// Up to so many lanes, the scalar unit shifts sooner than `shift_in_steps`.
constexpr int64_t few_lanes = 32;

/// Shifts by 1, 2, 4 and so on, and keeps each step in the lanes whose count has that bit. The
/// counts must lie within the width.
void shift_in_steps(Expansion& op, const std::string& function, const Matrix& dst, Matrix lanes,
                    const Matrix& counts) {
  const mlir::Type word = op.integer(dst.lane_bytes());
  const int64_t top = (8 * dst.lane_bytes()) - 1;
  const Matrix so_far = op.temporary_like(dst);
  const Matrix change = op.temporary_like(dst);
  const Matrix has_bit = op.temporary(word, dst.rows, dst.cols);
  for (int64_t bit = 0; (1 << bit) <= top; ++bit) {
    if (bit > 0) op.barrier();
    op.apply("ShiftLeft", has_bit, {counts.as(word)}, {op.number(top - bit, word).text});
    op.apply(function, change, {lanes}, {op.number(1 << bit, dst.element).text});
    op.barrier();
    op.apply("ShiftRight", has_bit, {has_bit}, {op.number(top, word).text});
    op.compute("Sub", change, change, lanes);
    op.barrier();
    op.compute("And", change.as(word), change.as(word), has_bit);
    op.barrier();
    op.compute("Add", (2 << bit) > top ? dst : so_far, lanes, change);
    lanes = so_far;
  }
}

}  // namespace

void unary(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  const bool has_call =
      dst.lane_bytes() == 2 || (op.is_a5() && dst.lane_bytes() == 1 && dst.rows.is(1));
  const mlir::Type type = function == "Not" && !has_call ? op.integer(2) : dst.element;
  op.apply(function, dst.as(type), {op.matrix(0, dst).as(type)});
}

void binary(Expansion& op, const std::string& function) { combine(op, function, result(op)); }

void negate(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  op.compute(function, dst, op.matrix(0, dst), op.number(-1, dst.element));
}

void reciprocal(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  op.compute(function, dst, op.number(1, dst.element), op.matrix(0, dst));
}

/// With a scratch tile it is a square root and a division; without, a coarse estimate.
void reciprocal_root(Expansion& op, const std::string& function) {
  if (!op.has_scratch() || op.is_a5()) return unary(op, function);
  const Matrix dst = result(op);
  const Matrix ones = op.temporary(dst.element, literal(1), literal(dst.lanes_per_block()));
  op.fill(ones, op.number(1, dst.element));
  op.apply("Sqrt", dst, {op.matrix(0, dst)});
  op.barrier();
  op.apply("Div", dst, {{ones.tensor, dst.element, dst.rows, dst.cols, 0, true}, dst});
}

void shift(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  const Matrix src = op.matrix(0, dst);
  if (!op.is_tile(1)) return op.apply(function, dst, {src}, {op.scalar(1, dst.element).text});
  if (op.is_a5()) {
    return op.apply(function, dst, {src, op.matrix(1, dst).as(op.integer(dst.lane_bytes()))});
  }
  if (!op.has_our_tiles() || dst.lane_bytes() == 1 ||
      dst.rows.range.high * dst.cols.range.high <= few_lanes) {
    return on_each_lane(op, function == "ShiftLeft" ? "arith::shl" : "arith::ashr");
  }
  op.in_pieces(dst, 3, [&](const Piece& piece) {
    shift_in_steps(op, function, piece.of(dst), piece.of(src), piece.of(op.matrix(1, dst)));
  });
}

/// (a | b) & ~(a & b).
void exclusive_or(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = result(op);
  const Matrix a = op.matrix(0, dst);
  const Source b = op.source(1, dst);
  op.in_pieces(dst, 1, [&](const Piece& piece) {
    const auto* other = std::get_if<Matrix>(&b);
    const Source second = other != nullptr ? Source(piece.of(*other)) : b;
    const Matrix lanes = piece.of(dst);
    const Matrix either = op.temporary_like(lanes);
    op.compute("Or", either, piece.of(a), second);
    op.barrier();
    op.compute("And", lanes, piece.of(a), second);
    op.barrier();
    const Matrix words = lanes.as(op.integer(2));
    // The difference never borrows, but a byte's neighbour may be undefined.
    if (dst.lane_bytes() > 1) return op.apply("Sub", words, {either.as(words.element), words});
    op.apply("Not", words, {words});
    op.barrier();
    op.compute("And", lanes, lanes, either);
  });
}

void on_scalar_unit(Expansion& op, const std::string& function) {
  if (!result(op).element.isInteger()) op.refuse("of floats");
  on_each_lane(op, "tiles::" + function);
}

void leaky_relu(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  op.apply(function, dst, {op.matrix(0, dst)}, {op.scalar(1, dst.element).text});
}

void then_relu(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  combine(op, function, dst);
  op.barrier();
  if (dst.element.isInteger()) return op.compute("Max", dst, dst, op.number(0, dst.element));
  op.apply("Relu", dst, {dst});
}

void then_add(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  const Matrix first = op.temporary_like(dst);
  combine(op, function, first);
  op.barrier();
  op.compute("Add", dst, first, op.source(2, dst));
}

void multiply_add(Expansion& op, const std::string& function) {
  const Matrix dst = result(op);
  const Matrix src = op.matrix(0, dst);
  if (!dst.element.isBF16())
    return op.apply(function, dst, {src}, {op.scalar(1, src.element).text});
  const Matrix product = op.temporary_like(dst);
  op.compute("Mul", product, src, op.scalar(1, src.element));
  op.compute("Add", dst, dst, product);
}

/// Where only one input is valid, the result is a copy of it.
void partial(Expansion& op, const std::string& function) {
  const Matrix dst = op.rows(op.destination());
  const auto valid_part = [&](size_t input) {
    const Matrix src = op.rows(op.tile(input));
    return src.corner(least(src.rows, dst.rows), least(src.cols, dst.cols));
  };
  const Matrix a = valid_part(0);
  const Matrix b = valid_part(1);
  const Matrix both = dst.corner(least(a.rows, b.rows), least(a.cols, b.cols));
  const Matrix lhs = a.corner(both.rows, both.cols);
  const Matrix rhs = b.corner(both.rows, both.cols);
  if (a.rows.text == b.rows.text && a.cols.text == b.cols.text) {
    return op.compute(function, both, lhs, rhs);
  }
  // A copy starts with a block, so the result is made apart, and copied over those last.
  const Matrix combined = op.temporary_like(both);
  op.compute(function, combined, lhs, rhs);
  const auto copy_if_larger = [&](const Matrix& src) {
    if (src.rows.text == both.rows.text && src.cols.text == both.cols.text) return;
    const Expr beyond =
        exact(exact(src.rows, '-', both.rows), '+', exact(src.cols, '-', both.cols));
    unless_empty(op.to, beyond, [&] {
      op.barrier();
      op.copy(dst.corner(src.rows, src.cols), src);
    });
  };
  copy_if_larger(a);
  copy_if_larger(b);
  op.barrier();
  op.copy(both, combined);
}

}  // namespace recipes
}  // namespace tw::ascend::emit::asc

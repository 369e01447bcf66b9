// Instructions that go lane by lane. A2/A3 lacks some, and its library builds them from others.
// Those that first write their destination cannot work in place.

#include "model/tiles/recipes.h"

namespace tw::model::tiles::recipes {
namespace {

using enum ElementType;

struct Operands {
  Matrix to;
  Source a;
  Source b;
};

Operands take(Expansion& op, Sharing on_a2a3 = Sharing::SameLanes) {
  const Sharing sharing = op.is_a5() ? Sharing::SameLanes : on_a2a3;
  const Matrix to = op.lanes(op.destination(), op.destination().valid);
  return {to, op.source(0, to, sharing),
          op.input_count() > 1 ? op.source(1, to, sharing) : Source()};
}

/// For a function that A2/A3 has only between tiles: the scalar is spread over the destination.
void compute_by_fill(Expansion& op, Function function, Matrix to, Source a, Source b) {
  if (op.is_a5()) return op.compute(function, to, a, b);
  const bool is_scalar_first = std::holds_alternative<Immediate>(a);
  auto& tile = std::get<Matrix>(is_scalar_first ? b : a);
  Source& scalar = is_scalar_first ? a : b;
  op.compute(Function::Move, to, scalar);
  op.barrier();
  // As for any function of one tile, narrow rows share repeats.
  if (to.is_dense() && tile.is_dense()) {
    for (Matrix* each : {&to, &tile}) *each = each->part(0, 0, {1, each->rows * each->cols});
  }
  scalar = to;
  op.compute(function, to, a, b);
}

}  // namespace

void lanewise(Expansion& op, Function function) {
  const auto [to, a, b] = take(op);
  op.compute(function, to, a, b);
}

void negate(Expansion& op, Function function) {
  const auto [to, a, b] = take(op);
  op.compute(function, to, a, constant(-1, to.type));
}

void reciprocal(Expansion& op, Function function) {
  const auto [to, a, b] = take(op, Sharing::Never);
  if (is_integer(to.type)) return op.compute_by_scalar_loop(function, to, constant(1, to.type), a);
  compute_by_fill(op, function, to, constant(1, to.type), a);
}

void reciprocal_root(Expansion& op, Function function) {
  const auto [to, a, b] = take(op);
  if (!op.has_scratch() || op.is_a5() || to.empty()) return op.compute(function, to, a);
  const Matrix ones = op.scratch(to.type, {1, lanes_per_block(to.type)});
  op.compute(Function::Move, ones, constant(1, to.type));
  op.compute(Function::Sqrt, to, a);
  op.barrier();
  op.compute(Function::Div, to, Matrix{ones.address, to.type, to.rows, to.cols, 0, true}, to);
}

void divide_with_scalar(Expansion& op, Function function) {
  const bool has_integers = is_integer(op.destination().type);
  const bool divides_tile = std::holds_alternative<Tile>(op.input(0));
  const auto [to, a, b] =
      take(op, has_integers || divides_tile ? Sharing::SameLanes : Sharing::Never);
  if (has_integers) return op.compute_by_scalar_loop(function, to, a, b);
  if (divides_tile && std::get<Matrix>(a).address.offset == to.address.offset) {
    return op.compute(function, to, a, b);
  }
  compute_by_fill(op, function, to, a, b);
}

void shift_by_tile(Expansion& op, Function function) {
  const auto [to, a, b] = take(op);
  op.compute_by_scalar_loop(function, to, a, b);
}

void bitwise_with_scalar(Expansion& op, Function function) {
  const auto [to, a, b] = take(op, Sharing::Never);
  compute_by_fill(op, function, to, a, b);
}

void exclusive_or(Expansion& op, Function function) {
  const auto [to, a, b] = take(op, Sharing::Never);
  if (op.is_a5()) return op.compute(function, to, a, b);
  const Matrix either = op.scratch_rows(to.type, {to.rows, to.cols});
  op.compute(Function::Or, either, a, b);
  op.barrier();
  op.compute(Function::And, to, a, b);
  op.barrier();
  op.compute(Function::Not, to, to);
  op.barrier();
  op.compute(Function::And, to, to, either);
}

void in_several_steps(Expansion& op, Function function) {
  const auto [to, a, b] =
      take(op, function == Function::Power ? Sharing::SameLanes : Sharing::Never);
  op.spoil_scratch(chip::block_bytes);
  op.compute(function, to, a, b);
}

void then_relu(Expansion& op, Function function) {
  const auto [to, a, b] = take(op);
  op.compute(function, to, a, b);
  op.barrier();
  op.compute(Function::Relu, to, to);
}

void then_add(Expansion& op, Function function) {
  const auto [to, a, b] = take(op);
  const Source c = op.source(2, to);
  const Matrix first = op.temporary(to.type, {to.rows, to.cols});
  op.compute(function, first, a, b);
  op.barrier();
  op.compute(Function::Add, to, first, c);
}

void multiply_add(Expansion& op, Function function) {
  const Matrix to = op.lanes(op.destination(), op.destination().valid);
  Matrix a = std::get<Matrix>(op.source(0, to));
  const Matrix product = op.temporary(to.type, {to.rows, to.cols});
  if (a.type != to.type) {
    op.convert(product, std::exchange(a, product), Rounding::NearestEven, false);
    op.barrier();
  }
  op.compute(function, product, a, op.immediate(1, to.type));
  op.barrier();
  op.compute(Function::Add, to, to, product);
}

void fused_relu(Expansion& op, Function function) {
  const Matrix to = op.lanes(op.destination(), op.destination().valid);
  const bool converts = to.type != op.tile(0).type;
  const Sharing sharing = converts ? Sharing::SameStart : Sharing::SameLanes;
  const Matrix result = converts ? op.temporary(op.tile(0).type, {to.rows, to.cols}) : to;
  op.compute(function, result, op.source(0, to, sharing), op.source(1, to, sharing));
  op.fuse();
  op.compute(Function::Relu, result, result);
  if (converts) op.convert(to, result, Rounding::NearestEven, is_integer(to.type));
}

/// d = a b + d.
void multiply_onto(Expansion& op, Function /*function*/) {
  const auto [to, a, b] = take(op);
  const Matrix product = op.temporary(to.type, {to.rows, to.cols});
  op.compute(Function::Mul, product, a, b);
  op.fuse();
  op.compute(Function::Add, to, product, to);
}

/// d = function(a d + b).
void scale_and_add(Expansion& op, Function function) {
  const auto [to, a, b] = take(op);
  const Matrix product = op.temporary(to.type, {to.rows, to.cols});
  op.compute(Function::Mul, product, a, to);
  op.fuse();
  op.compute(Function::Add, to, product, b);
  if (function != Function::Move) op.compute(function, to, to);
}

/// d = relu((a + b) s), from integers by way of f32.
void add_and_scale(Expansion& op, Function /*function*/) {
  const Matrix to = op.lanes(op.destination(), op.destination().valid);
  const Source a = op.source(0, to, Sharing::SameStart);
  const Source b = op.source(1, to, Sharing::SameStart);
  const Matrix sums = op.scratch_rows(I32, {to.rows, to.cols});
  const Matrix scaled = op.temporary(F32, {to.rows, to.cols});
  op.compute(Function::Add, sums, a, b);
  op.barrier();
  op.convert(scaled, sums, Rounding::NearestEven, false);
  op.barrier();
  op.compute(Function::Mul, scaled, scaled, op.immediate(2, F32));
  op.barrier();
  op.compute(Function::Relu, scaled, scaled);
  op.barrier();
  op.convert(to, scaled, Rounding::NearestEven, true);
}

}  // namespace tw::model::tiles::recipes

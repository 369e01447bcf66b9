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

/// The bytes that hold a bit for each lane of `lanes`.
Matrix bits_for(Expansion& op, const Tile& tile, const Matrix& lanes) {
  const int64_t bytes = divide_up(lanes.cols, 8);
  Matrix bits = op.rows(tile, {lanes.rows, divide_up(bytes, size_of(tile.type))});
  bits.type = U8;
  bits.cols = bytes;
  return bits;
}

Input along_rows(const Source& source) {
  if (const auto* matrix = std::get_if<Matrix>(&source)) return matrix->along_rows();
  return std::get<Immediate>(source);
}

void compare_into(Expansion& op, Comparison comparison, const Matrix& bits, const Matrix& a,
                  const Source& b) {
  if (a.empty()) return;
  op.add(VectorCompare{comparison, a.type, bits.along_rows(lanes_per_repeat(a.type) / 8),
                       a.along_rows(), along_rows(b), Sweep::count(a.cols, a.rows)});
}

void select_into(Expansion& op, const Matrix& to, const Matrix& bits, const Source& a,
                 const Source& b) {
  if (to.empty()) return;
  // Between two tiles, A2/A3 points a register at the bits of each row, and waits for that.
  const Sweep sweep = Sweep::count(to.cols, to.rows);
  op.add(VectorSelect{to.type, to.along_rows(), bits.along_rows(lanes_per_repeat(to.type) / 8),
                      along_rows(a), along_rows(b),
                      std::holds_alternative<Matrix>(b) ? op.chained(sweep) : sweep});
}

PackNibbles pack_nibbles(const Matrix& nibbles, const Matrix& bytes) {
  constexpr int64_t width = lanes_per_repeat(F16);
  return {false, nibbles.along_rows(width / 2), bytes.along_rows(width),
          Sweep::count(bytes.cols, bytes.rows)};
}

Extents common(Extents lhs, Extents rhs) {
  return {std::min(lhs.rows, rhs.rows), std::min(lhs.cols, rhs.cols)};
}

/// An input of a partial instruction: the part of it that lies in the destination's valid region.
Matrix valid_part(Expansion& op, size_t input, Extents valid, const Matrix& to) {
  const Matrix from = op.rows(op.tile(input), common(valid, op.destination().valid));
  op.check_overlap(to.part(0, 0, {from.rows, from.cols}), from, Sharing::SameLanes);
  return from;
}

/// Copies the lanes of `from` to the right of and below `both`.
void copy_beyond(Expansion& op, const Matrix& to, const Matrix& from, Extents both) {
  // The lanes at the right start with their block, so this must come before `both` is computed.
  const int64_t first = both.cols - (both.cols % lanes_per_block(to.type));
  if (to.address.offset == from.address.offset) return;
  if (from.cols > both.cols) {
    const Extents right{both.rows, from.cols - first};
    op.copy(to.part(0, first, right), from.part(0, first, right));
  }
  const Extents below{from.rows - both.rows, from.cols};
  op.copy(to.part(both.rows, 0, below), from.part(both.rows, 0, below));
}

/// Writes `both` lanes of `to` by `combine`, and the others from the input that has them.
template <class Combine>
void combine_partly(Expansion& op, const Matrix& to, const Matrix& a, const Matrix& b,
                    Combine combine) {
  const Extents both = common({a.rows, a.cols}, {b.rows, b.cols});
  const bool has_rest = a.rows != b.rows || a.cols != b.cols;
  const Matrix overlap = to.part(0, 0, both);
  const bool is_in_place =
      to.address.offset == a.address.offset || to.address.offset == b.address.offset;
  const Matrix result = has_rest && is_in_place ? op.temporary(to.type, both) : overlap;
  const auto copy_rest = [&] {
    copy_beyond(op, to, a, both);
    copy_beyond(op, to, b, both);
    op.barrier();
  };
  if (has_rest && !is_in_place) copy_rest();
  combine(result, a.part(0, 0, both), b.part(0, 0, both));
  if (has_rest && is_in_place) {
    copy_rest();
    op.copy(overlap, result);
  }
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

void convert_to_nibbles(Expansion& op, Function /*function*/) {
  const Extents valid = op.destination().valid;
  const Matrix from = op.rows(op.tile(0), valid);
  const Matrix to = op.rows(op.destination(), {valid.rows, divide_up(valid.cols, 2)});
  op.check_overlap(to, from, Sharing::SameStart);
  if (to.empty()) return;
  const Matrix bytes = op.temporary(I8, valid);
  op.convert(bytes, from, op.modes().rounding, true);
  op.fuse();
  op.compute(Function::Max, bytes, bytes, constant(-8, I8));
  op.compute(Function::Min, bytes, bytes, constant(7, I8));
  op.add(pack_nibbles(to, bytes));
}

void convert_from_nibbles(Expansion& op, Function /*function*/) {
  const Extents valid = op.destination().valid;
  const Matrix from = op.rows(op.tile(0), {valid.rows, divide_up(valid.cols, 2)});
  const Matrix to = op.rows(op.destination(), valid);
  op.check_overlap(to, from, Sharing::Never);
  if (to.empty()) return;
  const Matrix bytes = op.temporary(I8, valid);
  PackNibbles unpack = pack_nibbles(from, bytes);
  unpack.unpacks = true;
  op.add(unpack);
  op.convert(to, bytes, Rounding::NearestEven, false);
}

void partial(Expansion& op, Function function) {
  const Matrix to = op.rows(op.destination(), op.destination().valid);
  combine_partly(op, to, valid_part(op, 0, op.tile(0).valid, to),
                 valid_part(op, 1, op.tile(1).valid, to),
                 [&](const Matrix& result, const Matrix& a, const Matrix& b) {
                   op.compute(function, result, a, b);
                 });
}

void partial_with_indices(Expansion& op, Function function) {
  const Extents valid = op.destination().valid;
  // A tie goes to the second input, as the manual says, but in the A2/A3 library to the first.
  using enum Comparison;
  const bool is_max = function == Function::Max;
  const Comparison wins = op.is_a5() ? (is_max ? Gt : Lt) : (is_max ? Ge : Le);
  std::optional<Matrix> bits;
  // The values, then the indices.
  for (size_t output = 0; output < 2; ++output) {
    const Matrix to = op.rows(op.destination(output), valid);
    combine_partly(op, to, valid_part(op, 2 * output, op.tile(0).valid, to),
                   valid_part(op, (2 * output) + 1, op.tile(1).valid, to),
                   [&](const Matrix& result, const Matrix& a, const Matrix& b) {
                     if (!bits) {
                       bits = op.temporary(U8, {a.rows, divide_up(a.cols, 8)});
                       compare_into(op, wins, *bits, a, b);
                       op.barrier();
                     }
                     select_into(op, result, *bits, a, b);
                   });
  }
}

/// The 310P always saturates. A lane that overflows then gains its distance from infinity, as an
/// integer. These are the steps of ascend/emit/asc/lanewise.cpp, in the same pieces.
static void narrow_to_half(Expansion& op, const Matrix& to, const Matrix& from) {
  constexpr int64_t most_lanes = 1024;
  // The last f32 that rounds to a finite f16, negated.
  constexpr Immediate threshold{0xC77FEFFF};
  if (to.empty()) return;
  const int64_t cols = std::min(to.cols, most_lanes);
  const int64_t rows = std::min(to.rows, most_lanes / (divide_up(cols, 16) * 16));
  const Matrix wide = op.temporary(F32, {rows, cols});
  const Matrix steps = op.temporary(F16, {rows, cols});
  const Matrix rooms = op.temporary(F16, {rows, cols});
  const auto bits = [](Matrix lanes) {
    lanes.type = I16;
    return lanes;
  };
  // No library fuses them: each is a call of its own.
  const auto barrier = [&] {
    op.issue();
    op.core().barrier(op.site(), chip::Pipe::V);
  };
  const auto then = [&](Function function, const Matrix& result, const Source& a, const Source& b) {
    barrier();
    op.compute(function, result, a, b);
  };
  for (int64_t row = 0; row < to.rows; row += rows) {
    for (int64_t col = 0; col < to.cols; col += cols) {
      const Extents piece{std::min(rows, to.rows - row), std::min(cols, to.cols - col)};
      const Matrix result = to.part(row, col, piece);
      const Matrix excess = wide.part(0, 0, piece);
      const Matrix step = steps.part(0, 0, piece);
      const Matrix room = rooms.part(0, 0, piece);
      if (row + col > 0) barrier();
      op.compute(Function::Abs, excess, from.part(row, col, piece));
      then(Function::Add, excess, excess, threshold);
      op.convert(result, from.part(row, col, piece), Rounding::NearestEven, /*saturates=*/true);
      barrier();
      op.convert(step, excess, Rounding::NearestEven, /*saturates=*/true);
      then(Function::Abs, room, result, {});
      then(Function::Mul, bits(room), bits(room), constant(-1, I16));
      then(Function::Add, bits(room), bits(room), constant(0x7C00, I16));
      then(Function::Min, bits(step), bits(step), bits(room));
      then(Function::Max, bits(step), bits(step), constant(0, I16));
      then(Function::Add, bits(result), bits(result), bits(step));
    }
  }
}

void convert(Expansion& op, Function /*function*/) {
  const Matrix to = op.lanes(op.destination(), op.destination().valid);
  const Matrix from = std::get<Matrix>(op.source(0, to, Sharing::SameStart));
  // To wrap, these go by way of i32, a repeat or more at a time.
  const bool has_detour = (to.type == I16 && (from.type == F32 || from.type == F16)) ||
                          (to.type == I8 && from.type == F16);
  if (has_detour && !op.modes().saturates) op.spoil_scratch(std::min(to.cols * 4, repeat_bytes));
  if (op.core().chip().family() == chip::Family::Ascend310P && from.type == F32 && to.type == F16 &&
      op.modes().rounding == Rounding::NearestEven && !op.modes().saturates) {
    return narrow_to_half(op, to, from);
  }
  op.convert(to, from, op.modes().rounding, op.modes().saturates);
}

void compare(Expansion& op, Function /*function*/) {
  const Matrix a = op.rows(op.tile(0), op.tile(0).valid);
  const Matrix bits = bits_for(op, op.destination(), a);
  op.check_overlap(bits, a, Sharing::SameStart);
  if (std::holds_alternative<Number>(op.input(1))) {
    return compare_into(op, op.modes().comparison, bits, a, op.immediate(1, a.type));
  }
  const Matrix b = op.rows(op.tile(1), op.tile(0).valid);
  op.check_overlap(bits, b, Sharing::SameStart);
  compare_into(op, op.modes().comparison, bits, a, b);
}

void select(Expansion& op, Function /*function*/) {
  const Matrix to = op.rows(op.destination(), op.destination().valid);
  const Matrix bits = bits_for(op, op.tile(0), to);
  op.check_overlap(to, bits, Sharing::Never);
  const Source a = op.source(1, to);
  const Source b = op.source(2, to);
  op.spoil_scratch(16);
  select_into(op, to, bits, a, b);
}

}  // namespace tw::model::tiles::recipes

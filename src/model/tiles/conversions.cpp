// `tcvt`, also to and from 4-bit lanes.

#include <bit>

#include "chip/half_cast.h"
#include "model/tiles/recipes.h"

namespace tw::model::tiles::recipes {
namespace {

using enum ElementType;

PackNibbles pack_nibbles(const Matrix& nibbles, const Matrix& bytes) {
  constexpr int64_t width = lanes_per_repeat(F16);
  return {false, nibbles.along_rows(width / 2), bytes.along_rows(width),
          Sweep::count(bytes.cols, bytes.rows)};
}

/// In the pieces of the emitted Ascend C, which also has a call for each step.
void narrow_to_half(Expansion& op, const Matrix& to, const Matrix& from) {
  namespace cast = chip::half_cast;
  constexpr int64_t most_lanes = 1024;
  // In the order of `Action`.
  constexpr Function functions[] = {Function::Move, Function::Abs, Function::Add,
                                    Function::Mul,  Function::Min, Function::Max};
  if (to.empty()) return;
  const int64_t cols = std::min(to.cols, most_lanes);
  const int64_t rows = std::min(to.rows, most_lanes / whole_units(cols, 16));
  const Matrix excess = op.temporary(F32, {rows, cols});
  const Matrix gain = op.temporary(F16, {rows, cols});
  const Matrix room = op.temporary(F16, {rows, cols});
  const auto barrier = [&] {
    op.issue();
    op.core().barrier(op.site(), chip::Pipe::V);
  };
  const auto take = [&](const cast::Step& step, std::span<const Matrix> operands) {
    const auto lanes = [&](cast::Operand which) {
      Matrix matrix = operands[static_cast<size_t>(which)];
      if (step.is_on_bits) matrix.type = I16;
      return matrix;
    };
    if (step.waits) barrier();
    if (step.action == cast::Action::Cast) {
      return op.convert(lanes(step.to), lanes(step.a), Rounding::NearestEven, /*saturates=*/true);
    }
    const Immediate number = step.is_on_bits ? constant(static_cast<int64_t>(step.number), I16)
                                             : Immediate{std::bit_cast<uint32_t>(step.number)};
    op.compute(functions[static_cast<size_t>(step.action)], lanes(step.to), lanes(step.a),
               step.b == cast::Operand::Number ? Source(number) : lanes(step.b));
  };
  for (int64_t row = 0; row < to.rows; row += rows) {
    for (int64_t col = 0; col < to.cols; col += cols) {
      const Extents piece{std::min(rows, to.rows - row), std::min(cols, to.cols - col)};
      const Matrix operands[] = {from.part(row, col, piece), to.part(row, col, piece),
                                 excess.part(0, 0, piece), gain.part(0, 0, piece),
                                 room.part(0, 0, piece)};
      if (row + col > 0) barrier();
      for (const cast::Step& step : cast::steps) take(step, operands);
    }
  }
}

}  // namespace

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

void convert_to_nibbles(Expansion& op, Function /*function*/) {
  const Extents valid = op.destination().valid;
  const Matrix from = op.rows(op.tile(0), valid);
  const Matrix to = op.rows(op.destination(), {valid.rows, units_for(valid.cols, 2)});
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
  const Matrix from = op.rows(op.tile(0), {valid.rows, units_for(valid.cols, 2)});
  const Matrix to = op.rows(op.destination(), valid);
  op.check_overlap(to, from, Sharing::Never);
  if (to.empty()) return;
  const Matrix bytes = op.temporary(I8, valid);
  PackNibbles unpack = pack_nibbles(from, bytes);
  unpack.unpacks = true;
  op.add(unpack);
  op.convert(to, bytes, Rounding::NearestEven, false);
}

}  // namespace tw::model::tiles::recipes

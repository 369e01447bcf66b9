#include "cpu/codegen/transpose.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

#include "cpu/codegen/evaluator.h"

namespace tw::cpu {
namespace {

/// A shuffle is cheapest within a piece of 16 bytes, or of whole pieces.
constexpr int piece_bytes = 16;

/// Turns each square of `piece` rows and lanes.
Values turn_pieces(Code& code, Values rows, int piece) {
  const int side = static_cast<int>(rows.size());
  const int half = piece / 2;
  for (int done = 1; done < piece; done *= 2) {
    Values zipped;
    for (int row = 0; row < side; ++row) {
      const int first = (row / piece * piece) + (row % piece / 2);
      zipped.push_back(code.shuffle(rows[first], rows[first + half], [&](int lane) {
        return (lane % 2 * side) + (lane / piece * piece) + (row % 2 * half) + (lane % piece / 2);
      }));
    }
    rows = zipped;
  }
  return rows;
}

Values turn(Code& code, Values rows, ElementType element) {
  const int side = static_cast<int>(rows.size());
  const int piece = std::min(piece_bytes / size_of(element), side);
  rows = turn_pieces(code, rows, piece);
  // The squares change places, as one bit after another of row and lane does.
  for (int bit = piece; bit < side; bit *= 2) {
    Values swapped;
    for (int row = 0; row < side; ++row) {
      swapped.push_back(code.shuffle(rows[row & ~bit], rows[row | bit], [&](int lane) {
        return ((lane & bit) != 0 ? side : 0) + (lane & ~bit) + (row & bit);
      }));
    }
    rows = swapped;
  }
  return rows;
}

}  // namespace

void emit_transpose(Frame& frame, tile::TransposeOp op) {
  Code& code = frame.code();
  const Memory home = frame.home_for(op);
  // Everything is in the source's axes, the result included.
  const Memory result{
      home.base, home.element,
      mlir::applyPermutation(home.strides, mlir::invertPermutationVector(op.getOrder()))};
  const Shape shape = tile::shape_of(op.getSource());
  const int columns = lane_axis_of(shape);
  const auto rows = static_cast<int>(op.getOrder()[lane_axis_of(tile::shape_of(op.getResult()))]);
  const int64_t register_lanes = code.target().vector_bytes() / std::max(size_of(home.element), 4);
  const auto side = static_cast<int>(
      std::bit_floor<uint64_t>(std::min({register_lanes, shape[rows], shape[columns]})));

  Evaluator evaluator(frame);
  const auto emit_block = [&](const Values& corner) {
    const auto line = [&](int across, int along, int i) {
      Position position{{corner.begin(), corner.end()}, {along, side, side}};
      position.index[across] = code.add(corner[across], i);
      return position;
    };
    Values block;
    for (int i = 0; i < side; ++i) {
      block.push_back(
          code.spread(evaluator.evaluate(op.getSource(), line(rows, columns, i)), side));
    }
    block = turn(code, block, home.element);
    for (int i = 0; i < side; ++i) result.write(code, line(columns, rows, i), block[i]);
  };

  Values corner(shape.size());
  const std::function<void(int)> emit_loops = [&](int axis) {
    if (axis == std::ssize(shape)) return emit_block(corner);
    const int step = axis == rows || axis == columns ? side : 1;
    code.loop(shape[axis], step, [&](Value index) {
      // A last block that would hang over moves back instead, and does some lanes twice.
      corner[axis] = shape[axis] % step == 0
                         ? index
                         : code.make<mlir::arith::MinSIOp>(index, shape[axis] - step);
      emit_loops(axis + 1);
    });
  };
  emit_loops(0);
  frame.set_memory(op, home);
}

}  // namespace tw::cpu

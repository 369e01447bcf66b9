#include "cpu/codegen/transpose.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

#include "cpu/codegen/evaluator.h"

namespace tw::cpu {
namespace {

Values turn(Code& code, Values rows) {
  const size_t half = rows.size() / 2;
  for (size_t done = 1; done < rows.size(); done *= 2) {
    Values zipped;
    for (size_t i = 0; i < half; ++i) {
      zipped.push_back(code.zip(rows[i], rows[half + i], /*upper=*/false));
      zipped.push_back(code.zip(rows[i], rows[half + i], /*upper=*/true));
    }
    rows = zipped;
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
    block = turn(code, block);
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

// Comparisons, which give a bit for each lane, and choices by those bits.

#include "model/tiles/recipes.h"

namespace tw::model::tiles::recipes {
namespace {

using enum ElementType;

/// The bytes that hold a bit for each lane of `lanes`.
Matrix bits_for(Expansion& op, const Tile& tile, const Matrix& lanes) {
  const int64_t bytes = units_for(lanes.cols, 8);
  Matrix bits = op.rows(tile, {lanes.rows, units_for(bytes, size_of(tile.type))});
  bits.type = U8;
  bits.cols = bytes;
  return bits;
}

Input along_rows(const Source& source) {
  if (const auto* matrix = std::get_if<Matrix>(&source)) return matrix->along_rows();
  return std::get<Immediate>(source);
}

}  // namespace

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

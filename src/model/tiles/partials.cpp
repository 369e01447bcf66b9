// Instructions whose inputs may differ in their valid shapes. Where only one has a lane, the result
// is a copy of it.

#include "model/tiles/recipes.h"

namespace tw::model::tiles::recipes {
namespace {

using enum ElementType;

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
                       bits = op.temporary(U8, {a.rows, units_for(a.cols, 8)});
                       compare_into(op, wins, *bits, a, b);
                       op.barrier();
                     }
                     select_into(op, result, *bits, a, b);
                   });
  }
}

}  // namespace tw::model::tiles::recipes

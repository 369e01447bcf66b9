// How an expansion covers a matrix with repeats. As the A2/A3 library does, it takes the first of:
//
//   no gaps between rows        one instruction over all lanes
//   fewer rows than repeats     a call for each row
//   otherwise                   a call for each strip of 256 bytes, with a repeat for each row

#include "model/tiles/expansion.h"

namespace tw::model::tiles {
namespace {

/// Repeat counts and strides are 8-bit fields.
constexpr int64_t max_field = 255;

struct Plan {
  Sweep sweep;
  /// Where it starts in each row.
  int64_t first_col = 0;
  bool goes_down_rows = false;
  int64_t width = 0;

  Strided place(const Matrix& matrix) const {
    const Matrix rest = matrix.part(0, first_col, {});
    return goes_down_rows ? rest.down_rows(width) : rest.along_rows(width);
  }

  Input place(const Source& source) const {
    if (const auto* matrix = std::get_if<Matrix>(&source)) return place(*matrix);
    return std::get<Immediate>(source);
  }
};

/// Visits the one or two instructions that cover `to`, with repeats of `width` lanes.
template <class Visitor>
void for_each_plan(const Matrix& to, const Source& a, const Source& b, int64_t width,
                   bool needs_row_order, Visitor visit) {
  if (to.empty()) return;
  const Matrix* matrices[] = {&to, std::get_if<Matrix>(&a), std::get_if<Matrix>(&b)};
  bool is_dense = true;
  bool fits_strides = true;
  for (const Matrix* matrix : matrices) {
    if (matrix == nullptr) continue;
    is_dense = is_dense && matrix->is_dense();
    fits_strides = fits_strides && matrix->pitch <= max_field * chip::block_bytes;
  }
  // The library gives each narrow row of two tiles a repeat, and runs others together.
  if (to.cols < width && to.rows <= max_field && matrices[2] != nullptr) is_dense = false;

  const int64_t strips = to.cols / width;
  const int64_t rest = to.cols % width;
  if (is_dense) {
    const int64_t lanes = to.rows * to.cols;
    if ((strips > 0 && rest > 0) || lanes > max_field * width) {
      return visit(Plan{Sweep::count(lanes), 0, false, width});
    }
    if (lanes >= width) visit(Plan{Sweep::prefix(width, lanes / width), 0, false, width});
    if (lanes % width > 0) {
      visit(Plan{Sweep::prefix(lanes % width, 1), lanes / width * width, false, width});
    }
  } else if (strips >= to.rows || !fits_strides || needs_row_order) {
    visit(Plan{Sweep::count(to.cols, to.rows), 0, false, width});
  } else {
    if (strips > 0) visit(Plan{Sweep::prefix(width, to.rows, strips), 0, true, width});
    if (rest > 0) visit(Plan{Sweep::prefix(rest, to.rows), strips * width, true, width});
  }
}

}  // namespace

void Expansion::add(Instruction instruction) {
  const bool follows_barrier = std::exchange(needs_barrier_, false);
  if (follows_barrier) {
    std::visit(
        [](auto& op) {
          if constexpr (requires { op.sweep.is_chained; }) {
            op.sweep.is_chained = op.sweep.is_chained || op.sweep.calls == 1;
          }
        },
        instruction);
  }
  if (is_fused_) {
    std::visit(
        [](auto& op) {
          if constexpr (requires { op.is_fused; }) op.is_fused = true;
        },
        instruction);
  }
  operation_.parts.push_back({instruction, follows_barrier});
}

Sweep Expansion::chained(Sweep sweep) const {
  sweep.is_chained = !is_a5_ && sweep.calls > 1;
  return sweep;
}

void Expansion::compute(Function function, const Matrix& to, const Source& a, const Source& b) {
  for_each_plan(to, a, b, lanes_per_repeat(to.type), false, [&](const Plan& plan) {
    add(VectorOp{function, to.type, plan.place(to), plan.place(a), plan.place(b), plan.sweep});
  });
}

void Expansion::compute_by_scalar_loop(Function function, const Matrix& to, const Source& a,
                                       const Source& b) {
  if (is_a5_ || to.empty()) return compute(function, to, a, b);
  const Plan plan{Sweep::count(to.cols, to.rows), 0, false, lanes_per_repeat(to.type)};
  add(VectorOp{function, to.type, plan.place(to), plan.place(a), plan.place(b), plan.sweep, true});
}

void Expansion::convert(const Matrix& to, const Matrix& from, Rounding rounding, bool saturates) {
  const int64_t width = std::min(lanes_per_repeat(to.type), lanes_per_repeat(from.type));
  // In place, a narrower row lands on earlier rows of the source.
  const bool is_in_place = to.address.offset == from.address.offset;
  for_each_plan(to, from, {}, width, is_in_place, [&](const Plan& plan) {
    add(VectorConvert{to.type, from.type, rounding, saturates, plan.place(to), plan.place(from),
                      plan.sweep});
  });
}

void Expansion::copy(const Matrix& to, const Matrix& from) {
  if (to.empty()) return;
  if (to.is_aligned() && from.is_aligned()) return compute(Function::Move, to, from);
  add(Rearrange{any_lane_engine(), to.lane_bytes(), to.lattice(), from.lattice(), to.rows,
                to.cols});
}

void Expansion::fill(const Matrix& to, Immediate value) {
  if (to.empty()) return;
  const int64_t skipped = to.address.offset % chip::block_bytes / to.lane_bytes();
  const int64_t head = skipped == 0 ? 0 : std::min(to.cols, lanes_per_block(to.type) - skipped);
  if (head > 0) {
    const uint64_t bitmap = ((uint64_t{1} << head) - 1) << skipped;
    add(VectorOp{Function::Move,
                 to.type,
                 to.part(0, -skipped, {}).down_rows(),
                 value,
                 {},
                 Sweep::of_bits({bitmap, 0}, to.rows)});
  }
  compute(Function::Move, to.part(0, head, {to.rows, to.cols - head}), value);
}

}  // namespace tw::model::tiles

// Reductions along rows and down columns. Floats are added in the order of the PTO library.
//
// The hardware reduces one repeat at a time, so a longer row is first folded into one repeat. What
// it cannot reduce along rows is transposed and combined lane by lane, or left to the scalar unit.

#include "ascend/emit/asc/reductions.h"

#include "chip/memories.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers reduction_helpers = R"(
$ Add Mul Max Min
// Combines `count` rows into `total`, in order. With a stride of 0, a repeat sees the last's result.
template <class T>
__aicore__ inline void $Onto(const LocalTensor<T>& total, const Rows<T>& parts, int32_t count, int32_t cols) {
  constexpr int32_t width = 256 / sizeof(T);
  const int32_t at_once = parts.Blocks() <= 255 ? 255 : 1;
  for (int32_t row = 0; row < count; row += at_once) {
    if (row > 0) PipeBarrier<PIPE_V>();
    for (int32_t col = 0; col < cols; col += width) {
      $(total[col], parts.At(row, col), total[col], Least(width, cols - col), Least(at_once, count - row),
          BinaryRepeatParams(1, 1, 1, 0, parts.Blocks(), 0));
    }
  }
}

$ Add Mul Max Min
// Combines the strips of rows that are longer than `width`, in any order. If no lane minds being
// counted twice, a short last strip is taken whole, with lanes from before it.
template <class T, bool may_accumulate, bool may_overlap>
__aicore__ inline void $Strips(const Rows<T>& work, const Rows<T>& src, int32_t rows, int32_t cols, int32_t width) {
  int32_t col = width;
  if (cols % width == 0 || (may_overlap && cols * sizeof(T) % 32 == 0)) {
    $Rows<T>(work, src, src.From(cols - width), rows, width);
    cols = (cols - 1) / width * width;
  } else if (cols > 2 * width) {
    $Rows<T>(work, src, src.From(width), rows, width);
    col += width;
  } else {
    MoveRows<T>(work, src, rows, width);
  }
  if (const int32_t whole = (cols - col) / width; may_accumulate && whole > 1) {
    PipeBarrier<PIPE_V>();
    for (int32_t row = 0; row < rows; ++row) $Onto<T>(work.At(row), {src.At(row, col), width}, whole, width);
    col += whole * width;
  }
  for (; col < cols; col += width) {
    PipeBarrier<PIPE_V>();
    $Rows<T>(work, work, src.From(col), rows, Least(width, cols - col));
  }
}

// Adds the repeats of rows that have more than one, as a tree. `work` takes half of each row.
template <class T>
__aicore__ inline void AddStripsAsTree(const Rows<T>& work, const Rows<T>& src, int32_t rows, int32_t cols) {
  constexpr int32_t width = 256 / sizeof(T);
  int32_t left = cols / width / 2;
  if (const int32_t rest = cols - width; left == 0 && rest * sizeof(T) % 32 == 0) {
    MoveRows<T>(work.From(rest), src.From(rest), rows, width - rest);
    return AddRows<T>(work, src, src.From(width), rows, rest);
  }
  if (left == 0) MoveRows<T>(work, src, rows, width);
  for (int32_t col = 0; col < left * width; col += width) {
    AddRows<T>(work.From(col), src.From(2 * col), src.From(2 * col + width), rows, width);
  }
  for (int32_t col = left == 0 ? width : 2 * left * width; col < cols; col += width) {
    PipeBarrier<PIPE_V>();
    AddRows<T>(work, work, src.From(col), rows, Least(width, cols - col));
  }
  for (int32_t step = width; left > 1; left /= 2, step *= 2) {
    const int32_t last = (left / 2 - 1) * 2 * step;
    PipeBarrier<PIPE_V>();
    for (int32_t col = 0; col <= last; col += 2 * step) {
      AddRows<T>(work.From(col), work.From(col), work.From(col + step), rows, width);
    }
    if (left % 2 == 0) continue;
    PipeBarrier<PIPE_V>();
    AddRows<T>(work.From(last), work.From(last), work.From(last + 2 * step), rows, width);
  }
}

// Adds pairs of rows, then pairs of those, into the first row of `work`. An odd row joins the first.
template <class T>
__aicore__ inline void AddRowsAsTree(Rows<T> work, Rows<T> src, int32_t rows, int32_t cols) {
  if (rows == 1) MoveRows<T>(work, src, 1, cols);
  for (; rows > 1; rows /= 2, src = work, work.pitch *= 2) {
    PipeBarrier<PIPE_V>();
    for (int32_t row = 0; row < rows / 2; ++row) Add(work.At(row), src.At(2 * row), src.At(2 * row + 1), cols);
    if (rows % 2 == 0) continue;
    PipeBarrier<PIPE_V>();
    Add(work.first, work.first, src.At(rows - 1), cols);
  }
}
)";

namespace recipes {
namespace {

using Finish = llvm::function_ref<void(const Matrix&)>;

/// From so many rows on, a transpose is quicker than the scalar unit.
constexpr int64_t few_rows = 3;
/// A product of floats is transposed whole, if that takes no more than this.
constexpr int64_t max_transposed_bytes = 32 * chip::kib;

bool is_real(const Matrix& lanes) { return lanes.element.isF16() || lanes.element.isF32(); }

/// Whether a call's repeats may each add to the last's result. The 950 has no need.
bool may_accumulate(const Expansion& op, const Matrix& lanes) {
  return !op.is_a5() && (is_real(lanes) || lanes.element.isSignlessInteger(32));
}

bool is_packed(const Matrix& column) { return column.pitch == 1 && column.starts_block(); }

void reduce_by_scalars(Expansion& op, const std::string& function, const Matrix& dst,
                       const Matrix& src) {
  std::string step = "arith::" + llvm::StringRef(function).lower();
  if (function == "Max" || function == "Min") step.insert(step.size() - function.size(), "s");
  op.for_each_lane(dst, [&](const Expr& row, const Expr& zero) {
    const Expr total = declare_number(op, "total", src, number_at(src, row, zero));
    after_first(op, src.cols, "col", [&](const Expr& col) {
      const Expr lane = number_at(src, row, col);
      const Expr next =
          src.element.isInteger() ? call(step, {total, lane}) : infix(total, "*", lane);
      op.to.lines.add(total.text + " = " + next.text + ";");
    });
    op.set_lane(dst, row, zero, call(element_text(dst.element), total));
  });
}

/// Combines the rows of `src`, in order, into the one of `dst`.
void reduce_down(Expansion& op, const std::string& function, const Matrix& dst, const Matrix& src) {
  const Expr one = literal(1);
  op.copy(dst, src.rows_from(literal(0), one));
  if (!may_accumulate(op, src)) {
    return after_first(op, src.rows, "row", [&](const Expr& row) {
      op.barrier();
      op.compute(function, dst, dst, src.rows_from(row, one));
    });
  }
  const Expr others = exact(src.rows, '-', one);
  unless_empty(op.to, others, [&] {
    op.barrier();
    op.helper(function + "Onto", src.element,
              {dst.tensor, src.rows_from(one, others).text(), others.text, src.cols.text});
  });
}

/// The library multiplies the lanes of a row in order, as f32.
void multiply_rows(Expansion& op, const Matrix& dst, const Matrix& src) {
  const int64_t bytes = round_up(src.rows.range.high, 16) * src.cols.range.high * 4;
  if (bytes > max_transposed_bytes || !is_packed(dst) || lanes_in(src) <= few_reduced_lanes)
    return reduce_by_scalars(op, "Mul", dst, src);
  const Matrix results = turned(dst, /*gives_row=*/true);
  if (src.element.isF32()) return reduce_down(op, "Mul", results, transposed(op, src));
  const Matrix wide = op.temporary(op.real(4), src.rows, src.cols);
  const Matrix products = op.temporary(op.real(4), literal(1), src.rows);
  op.convert(wide, src);
  op.barrier();
  reduce_down(op, "Mul", products, transposed(op, wide));
  op.barrier();
  narrow_to_half(op, results, products);
}

void reduce_repeats(Expansion& op, const std::string& function, const Matrix& dst,
                    const Matrix& src) {
  if (function != "Add" && op.is_310p()) {
    // It has no form without the indices. A buffer's result lies in lanes that are all scratch.
    if (dst.rows.is(1) && op.is_result_scratch()) return find_pairs(op, function, dst.tensor, src);
    const Matrix pairs = op.temporary(src.element, literal(1), exact(src.rows, '*', literal(2)));
    find_pairs(op, function, pairs.tensor, src);
    return keep_of_pairs(op, dst, pairs, 0);
  }
  std::vector<std::string> arguments = {dst.tensor,
                                        src.tensor,
                                        src.cols.text,
                                        src.rows.text,
                                        cat(dst.rows.is(1) ? 1 : dst.pitch),
                                        "1",
                                        cat(src.pitch_in_blocks())};
  if (function != "Add") arguments.emplace_back("ReduceOrder::ORDER_ONLY_VALUE");
  op.to.invoke(function == "Add" ? "WholeReduceSum" : "WholeReduce" + function, arguments);
}

bool adds_as_tree(const std::string& function, const Matrix& src) {
  return function == "Add" && is_real(src);
}

/// How many lanes of each row folding takes.
int64_t lanes_to_fold(const std::string& function, const Matrix& src, int64_t width) {
  if (!adds_as_tree(function, src)) return width;
  return std::max<int64_t>(src.cols.range.high / width / 2, 1) * width;
}

/// Gives `finish` rows of at most `width` lanes.
void fold(Expansion& op, const std::string& function, const Matrix& src, int64_t width,
          Finish finish) {
  if (src.cols.range.high <= width) return finish(src);
  const Matrix work =
      op.temporary(src.element, src.rows, literal(lanes_to_fold(function, src, width)));
  const bool may_be_short = src.cols.range.low <= width;
  if (may_be_short) {
    op.to.lines.open("if (" + infix(src.cols, "<=", literal(width)).text + ")");
    finish(src);
    op.to.lines.reopen("else");
  }
  if (adds_as_tree(function, src)) {
    op.helper("AddStripsAsTree", src.element,
              {work.text(), src.text(), src.rows.text, src.cols.text});
  } else {
    op.to.invoke("tiles::" + function + "Strips",
                 {work.text(), src.text(), src.rows.text, src.cols.text, cat(width)},
                 {element_text(src.element), may_accumulate(op, src) ? "true" : "false",
                  function == "Max" || function == "Min" ? "true" : "false"});
  }
  op.barrier();
  finish(work.corner(src.rows, literal(width)));
  if (may_be_short) op.to.lines.close();
}

/// Whether the hardware finds its extremes, once it is f32.
bool widens_for_extreme(const Expansion& op, const std::string& function, const Matrix& src) {
  return src.element.isSignlessInteger(16) && (function == "Max" || function == "Min") &&
         !op.is_a5() && !op.is_310p() && lanes_in(src) > few_reduced_lanes;
}

/// To how many lanes its rows are folded.
int64_t folded_width(const Expansion& op, const std::string& function, const Matrix& src) {
  if (has_whole_reduce(op, function, src)) return src.lanes_per_repeat();
  return widens_for_extreme(op, function, src) ? repeat_bytes / 4 : src.lanes_per_block();
}

/// Whether the library takes its shortcut for whole tiles of 32 KiB.
bool reduces_by_blocks(const Expansion& op, const Matrix& src) {
  const pto::TileSpec spec = pto::spec_of(op.input(0));
  return spec.element.isF32() && spec.valid == spec.shape && src.is_contiguous() &&
         !op.destination().spec.is_row_major() &&
         chip::reduces_by_blocks(op.to.file.chip.family(), ElementType::F32, spec.shape.rows,
                                 spec.shape.cols);
}

void reduce_by_blocks(Expansion& op, const std::string& function, const Matrix& dst,
                      const Matrix& src) {
  const int64_t block = src.lanes_per_block();
  const int64_t width = src.lanes_per_repeat();
  const int64_t rows = src.rows.range.high;
  const Matrix work = op.temporary(src.element, literal(1), literal(rows * src.pitch / block));
  std::string lanes = src.tensor;
  for (int64_t cols = src.pitch; cols > 1; lanes = work.tensor) {
    const int64_t repeats = rows * cols / width;
    if (cols != src.pitch) op.barrier();
    if (cols == block || cols >= block * block) {
      cols /= block;
      op.to.invoke(
          function == "Add" ? "BlockReduceSum" : "BlockReduce" + function,
          {cols == 1 ? dst.tensor : work.tensor, lanes, cat(repeats), cat(width), "1, 1, 8"});
    } else {
      cols /= 2;
      op.to.invoke(function, {work.tensor, lanes, advanced(lanes, literal(block)), cat(width),
                              cat(repeats / 2), "{1, 2, 2, 8, 16, 16}"});
    }
  }
}

}  // namespace

bool has_whole_reduce(const Expansion& op, const std::string& function, const Matrix& src) {
  if (function == "Mul") return false;
  if (!op.is_a5() || !src.element.isInteger()) return is_real(src);
  return src.lane_bytes() == 4 || (src.lane_bytes() == 2 && function != "Add");
}

Matrix turned(const Matrix& line, bool gives_row) {
  Matrix result =
      gives_row ? line.corner(literal(1), line.rows) : line.corner(line.cols, literal(1));
  result.pitch = gives_row ? 0 : 1;
  return result;
}

Expr number_at(const Matrix& lanes, const Expr& row, const Expr& col) {
  return as_float(Expansion::get_lane(lanes, row, col), lanes.element);
}

Expr declare_number(Expansion& op, const std::string& wish, const Matrix& like, const Expr& value) {
  const std::string name = op.to.names.variable(wish);
  op.to.lines.add(
      cat(like.element.isInteger() ? "int64_t " : "float ", name, " = ", value.text, ";"));
  return {name};
}

void after_first(Expansion& op, const Expr& end, llvm::StringRef wish,
                 llvm::function_ref<void(const Expr&)> body) {
  for_each(op.to, exact(end, '-', literal(1)), 1, wish,
           [&](const Expr& before) { body(exact(before, '+', literal(1))); });
}

void find_pairs(Expansion& op, const std::string& function, const std::string& pairs,
                const Matrix& src) {
  op.to.invoke("WholeReduce" + function, {pairs, src.tensor, src.cols.text, src.rows.text, "1", "1",
                                          cat(src.pitch_in_blocks())});
}

void keep_of_pairs(Expansion& op, const Matrix& dst, const Matrix& pairs, int64_t which) {
  op.barrier();
  if (is_packed(dst)) {
    return keep_lanes(op, dst, pairs.corner(literal(1), exact(dst.rows, '*', literal(2))),
                      which + 1);
  }
  op.for_each_lane(dst, [&](const Expr& row, const Expr& zero) {
    const Expr place = exact(exact(row, '*', literal(2)), '+', literal(which));
    op.set_lane(dst, row, zero, Expansion::get_lane(pairs, zero, place));
  });
}

void reduce_batch(Expansion& op, const std::string& function, const Matrix& dst,
                  const Matrix& src) {
  const int64_t width = folded_width(op, function, src);
  fold(op, function, src, width, [&](const Matrix& folded) {
    if (has_whole_reduce(op, function, src)) return reduce_repeats(op, function, dst, folded);
    const Matrix narrow = folded.corner(src.rows, least(folded.cols, literal(width)));
    const bool is_wide = widens_for_extreme(op, function, src);
    if (!is_packed(dst) || (!is_wide && src.rows.range.high < few_rows)) {
      return reduce_by_scalars(op, function, dst, narrow);
    }
    const Matrix results = turned(dst, /*gives_row=*/true);
    if (!is_wide) return reduce_down(op, function, results, transposed(op, narrow));
    const Matrix wide = op.temporary(op.real(4), narrow.rows, narrow.cols);
    const Matrix extremes = op.temporary(wide.element, literal(1), src.rows);
    op.convert(wide, narrow);
    op.barrier();
    reduce_repeats(op, function, turned(extremes, /*gives_row=*/false), wide);
    op.barrier();
    op.convert(results, extremes);
  });
}

void reduce_rows(Expansion& op, const std::string& function) {
  const Matrix src = op.rows(op.tile(0));
  const Matrix dst = column_of(op.destination(), src.rows);
  if (function != "Mul" && reduces_by_blocks(op, src))
    return reduce_by_blocks(op, function, dst, src);
  const int64_t width = folded_width(op, function, src);
  const auto reduce = [&](const Expr& first, const Expr& count) {
    reduce_batch(op, function, dst.rows_from(first, count), src.rows_from(first, count));
  };
  unless_empty(op.to, src.cols, [&] {
    if (function == "Mul" && is_real(src)) {
      return unless_empty(op.to, src.rows, [&] { multiply_rows(op, dst, src); });
    }
    int64_t lanes = src.cols.range.high > width ? lanes_to_fold(function, src, width) : 1;
    if (widens_for_extreme(op, function, src)) lanes = 2 * width;
    op.in_batches(src.rows, lanes * src.lane_bytes(), reduce,
                  is_real(src) ? 1 : src.lanes_per_block());
  });
}

void reduce_columns(Expansion& op, const std::string& function) {
  const Matrix src = op.rows(op.tile(0));
  const Matrix dst = op.rows(op.destination()).corner(literal(1), src.cols);
  unless_empty(op.to, {src.rows, src.cols}, [&] {
    if (!op.flag("isBinary") || src.element.isInteger()) return reduce_down(op, function, dst, src);
    const Matrix work = op.temporary(src.element, units_for(src.rows, 2), src.cols);
    op.helper("AddRowsAsTree", src.element,
              {work.text(), src.text(), src.rows.text, src.cols.text});
    op.barrier();
    op.copy(dst, work.corner(literal(1), src.cols));
  });
}

}  // namespace recipes
}  // namespace tw::ascend::emit::asc

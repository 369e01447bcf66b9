// The index of the first extreme along rows or down columns.
//
// The hardware searches one repeat of floats at a time. Other types are first made into those, and
// the scalar unit chooses among the repeats.

#include "ascend/emit/asc/reductions.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers search_helpers = R"(
$ Max Min
// Gives `pairs` the best lane of each repeat and its index, and `tops` the best of each repeat of those.
template <class T>
__aicore__ inline void Find$(const Rows<T>& tops, const Rows<T>& pairs, const Rows<T>& src, int32_t rows, int32_t cols) {
  constexpr int32_t width = 256 / sizeof(T);
  const int32_t whole = cols / width, lanes = 2 * UnitsFor(cols, width);
  for (int32_t row = 0; row < rows; ++row) {
    for (int32_t strip = 0; strip < whole; strip += 248) {
      WholeReduce$(pairs.At(row, 2 * strip), src.At(row, strip * width), width, Least(248, whole - strip), 1, 1, 8);
    }
  }
  if (cols % width != 0) {
    WholeReduce$(pairs.At(0, 2 * whole), src.At(0, whole * width), cols % width, rows, pairs.pitch / 2, 1, src.Blocks());
  }
  PipeBarrier<PIPE_V>();
  for (int32_t col = 0; col < lanes; col += width) {
    const int32_t count = Least(width, lanes - col);
    const uint64_t even = 0x5555555555555555;
    uint64_t values[2] = {even >> (64 - Least(count, 64)), count > 64 ? even >> (128 - count) : 0};
    WholeReduce$(tops.At(col / width), pairs.At(0, col), values, rows, 1, 1, pairs.Blocks());
  }
}
)";

namespace recipes {
namespace {

/// Prints a search among `count` lanes, and gives the index of the first that is best. NaN beats
/// all.
Expr first_best(Expansion& op, const std::string& function, const Matrix& like, const Expr& count,
                llvm::function_ref<Expr(const Expr&)> lane_at) {
  if (count.range.high <= 1) return literal(0);
  const Expr index{op.to.names.variable("best_index"), Binding::Word, {0, count.range.high - 1}};
  op.to.lines.add("int32_t " + index.text + " = 0;");
  const Expr best = declare_number(op, "best", like, lane_at(literal(0)));
  after_first(op, count, "i", [&](const Expr& at) {
    const Expr lane = declare_number(op, "lane", like, lane_at(at));
    std::string is_beaten = infix(lane, function == "Max" ? "<=" : ">=", best).text;
    if (!like.element.isInteger()) is_beaten += " || arith::is_nan(" + best.text + ")";
    op.to.lines.open("if (!(" + is_beaten + "))");
    op.to.lines.add(best.text + " = " + lane.text + ";");
    op.to.lines.add(index.text + " = " + at.text + ";");
    op.to.lines.close();
  });
  return index;
}

/// Finds the best of each repeat, and the best of those. The scalar unit joins their indices.
void find_in_two_rounds(Expansion& op, const std::string& function, const Matrix& dst,
                        const Matrix& src) {
  const Expr two = literal(2);
  const Expr width = literal(src.lanes_per_repeat());
  const Matrix pairs =
      op.temporary(src.element, src.rows, exact(units_for(src.cols, width.range.low), '*', two));
  const Expr groups = units_for(pairs.cols, width.range.low);
  const Matrix tops = op.temporary(src.element, groups, exact(src.rows, '*', two));
  op.helper("Find" + function, src.element,
            {tops.text(), pairs.text(), src.text(), src.rows.text, src.cols.text});
  const auto index_after = [&](const Matrix& found, const Expr& row, const Expr& col) {
    return Expansion::get_lane(found.as(op.integer(src.lane_bytes())), row,
                               exact(col, '+', literal(1)));
  };
  op.for_each_lane(dst, [&](const Expr& row, const Expr& zero) {
    const Expr top = exact(row, '*', two);
    const Expr group = first_best(op, function, src, groups,
                                  [&](const Expr& each) { return number_at(tops, each, top); });
    const Expr pair =
        op.to.shorten(exact(exact(group, '*', width), '+', index_after(tops, group, top)), "pair");
    const Expr first = exact(pair, '*', literal(width.range.low / 2));
    op.set_lane(dst, row, zero, exact(first, '+', index_after(pairs, row, pair)));
  });
}

/// Finds the best of each repeat, and leaves the choice among those to the scalar unit.
void find_by_repeats(Expansion& op, const std::string& function, const Matrix& dst,
                     const Matrix& src) {
  const int64_t width = src.lanes_per_repeat();
  const Expr strips = units_for(src.cols, width);
  if (strips.range.high > 2) return find_in_two_rounds(op, function, dst, src);
  const Matrix pairs = op.temporary(src.element, strips, exact(src.rows, '*', literal(2)));
  const Matrix indices = pairs.as(op.integer(src.lane_bytes()));
  for_each(op.to, strips, 1, "strip", [&](const Expr& strip) {
    const Expr col = exact(strip, '*', literal(width));
    find_pairs(
        op, function, pairs.rows_from(strip, literal(1)).tensor,
        src.part(literal(0), col, src.rows, least(literal(width), exact(src.cols, '-', col))));
  });
  if (strips.range.high == 1 && dst.lane_bytes() == src.lane_bytes()) {
    return keep_of_pairs(op, dst.as(indices.element), indices, 1);
  }
  op.for_each_lane(dst, [&](const Expr& row, const Expr& zero) {
    const Expr pair = exact(row, '*', literal(2));
    const Expr strip = first_best(op, function, src, strips,
                                  [&](const Expr& each) { return number_at(pairs, each, pair); });
    const Expr within = Expansion::get_lane(indices, strip, exact(pair, '+', literal(1)));
    op.set_lane(dst, row, zero, exact(exact(strip, '*', literal(width)), '+', within));
  });
}

/// Whether f32, which the vector unit can search, holds all its values, and the chip converts them.
bool widens_for_search(const Expansion& op, const Matrix& src, const Expr& length) {
  const bool is_short = length.range.high <= repeat_bytes / 4;
  if (src.element.isF16()) return is_short;
  return src.element.isSignlessInteger(16) && !op.is_310p() && (is_short || !op.is_a5());
}

/// Whether its lanes are searched by how far they are from their row's extreme.
bool searches_by_distance(const Expansion& op, const Matrix& src) {
  return src.element.isSignlessInteger(32) && !op.is_a5() && lanes_in(src) > 4 * few_reduced_lanes;
}

/// A difference may wrap and round, but only that of equal lanes is 0.
void find_by_distance(Expansion& op, const std::string& function, const Matrix& dst,
                      const Matrix& src) {
  const Matrix differences = op.temporary_like(src);
  const Matrix distances = differences.as(op.real(4));
  const Matrix extremes =
      turned(op.temporary(src.element, literal(1), src.rows), /*gives_row=*/false);
  reduce_batch(op, function, extremes, src);
  op.barrier();
  op.compute("Sub", differences, src, spread_column(op, extremes, src));
  op.barrier();
  op.convert(distances, differences);
  op.barrier();
  op.apply("Abs", distances, {distances});
  op.barrier();
  find_by_repeats(op, "Min", dst, distances);
}

void find_along_rows(Expansion& op, const std::string& function, const Matrix& dst,
                     const Matrix& src) {
  if (src.element.isInteger(32) && !op.is_a5()) return find_by_distance(op, function, dst, src);
  if (!widens_for_search(op, src, src.cols)) return find_by_repeats(op, function, dst, src);
  const Matrix wide = op.temporary(op.real(4), src.rows, src.cols);
  op.convert(wide, src);
  op.barrier();
  find_by_repeats(op, function, dst, wide);
}

/// Of the rows of `src`, or else of its columns.
void find(Expansion& op, const std::string& function, const Matrix& dst, const Matrix& src,
          bool is_along_rows) {
  const Expr& length = is_along_rows ? src.cols : src.rows;
  if (!has_whole_reduce(op, function, src) && !widens_for_search(op, src, length) &&
      !searches_by_distance(op, src)) {
    return op.for_each_lane(dst, [&](const Expr& line, const Expr& zero) {
      op.set_lane(dst, line, zero, first_best(op, function, src, length, [&](const Expr& at) {
                    return is_along_rows ? number_at(src, line, at) : number_at(src, at, line);
                  }));
    });
  }
  const int64_t bytes = round_up(length.range.high, 16) * src.lane_bytes();
  const bool needs_copy =
      !is_along_rows || widens_for_search(op, src, length) || searches_by_distance(op, src);
  const auto search = [&](const Expr& first, const Expr& count) {
    const Matrix lines = is_along_rows ? src.rows_from(first, count)
                                       : transposed(op, src.part(literal(0), first, length, count));
    find_along_rows(op, function, dst.rows_from(first, count), lines);
  };
  op.in_batches(dst.rows, needs_copy ? bytes : round_up(bytes / 16, chip::block_bytes), search,
                src.lanes_per_block());
}

}  // namespace

void find_in_rows(Expansion& op, const std::string& function) {
  const Matrix src = op.rows(op.tile(0));
  unless_empty(op.to, src.cols, [&] {
    find(op, function, column_of(op.destination(), src.rows), src, /*is_along_rows=*/true);
  });
}

void find_in_columns(Expansion& op, const std::string& function) {
  const Matrix src = op.rows(op.tile(0));
  const Matrix dst = op.rows(op.destination()).corner(literal(1), src.cols);
  unless_empty(op.to, src.rows, [&] {
    find(op, function, turned(dst, /*gives_row=*/false), src, /*is_along_rows=*/false);
  });
}

}  // namespace recipes
}  // namespace tw::ascend::emit::asc

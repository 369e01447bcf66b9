// Gathers, scatters and sorts.

#include "ascend/emit/asc/expansion.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

void keep_lanes(Expansion& op, const Matrix& dst, const Matrix& src, int64_t pattern) {
  const std::string kept = op.to.names.variable("kept");
  op.to.lines.add("uint64_t " + kept + " = 0;");
  op.to.invoke(
      "GatherMask",
      {dst.tensor, src.as(dst.element).tensor, cat("uint8_t(", pattern, ")"), "true", src.cols.text,
       cat("GatherMaskParams(1, ", src.rows.text, ", ", src.pitch_in_blocks(), ", 0)"), kept});
}

namespace recipes {
namespace {

/// A sort takes so many lanes at a time, and gives a record of so many bytes for each.
constexpr int64_t sort_group = 32;
constexpr int64_t record_bytes = 8;
constexpr int64_t merge_ways = 4;

/// The lanes that a mask pattern names: one in every `step`, from `first`.
struct Pattern {
  /// As `GatherMask` counts.
  int64_t number;
  int64_t first;
  int64_t step;
  bool picks_rows;

  Expr count_in(const Expr& lanes) const {
    return units_for(exact(lanes, '-', literal(first)), step);
  }

  Matrix rows_of(const Matrix& all, const Expr& count) const {
    Matrix rows = all.rows_from(literal(first), count);
    rows.pitch *= step;
    return rows;
  }
};

Pattern pattern_of(const Expansion& op) {
  const auto attribute = op.op->getAttrOfType<pto::MaskPatternAttr>("maskPattern");
  const pto::MaskPattern pattern = attribute ? attribute.getValue() : pto::MaskPattern::P1111;
  const llvm::StringRef bits = stringifyEnum(pattern).drop_front();
  const auto axis = op.op->getAttrOfType<mlir::StringAttr>("axis");
  constexpr std::array<llvm::StringRef, 7> numbered = {"0101", "1010", "0001", "0010",
                                                       "0100", "1000", "1111"};
  return {std::ranges::find(numbered, bits) - numbered.begin() + 1,
          static_cast<int64_t>(bits.size() - 1 - bits.rfind('1')),
          static_cast<int64_t>(bits.size() / bits.count('1')), axis && axis.getValue() == "col"};
}

void gather_by_pattern(Expansion& op) {
  const Pattern pattern = pattern_of(op);
  const Matrix src = op.rows(op.tile(0));
  const Matrix dst = op.rows(op.destination());
  if (dst.lane_bytes() != src.lane_bytes()) op.refuse("between types of two sizes");
  if (pattern.picks_rows) {
    const Matrix picked = pattern.rows_of(src, pattern.count_in(src.rows));
    return op.copy(dst.corner(picked.rows, picked.cols), picked);
  }
  // The hardware packs all that it keeps, so a long row takes the lanes of several.
  const Expr cols = pattern.count_in(src.cols);
  const bool is_packed = op.destination().spec.shape.rows == 1 || cols.is(dst.pitch) ||
                         dst.cols.range.low > cols.range.high;
  unless_empty(op.to, {src.rows, src.cols}, [&] {
    if (is_packed) return keep_lanes(op, dst, src, pattern.number);
    for_each(op.to, src.rows, 1, "row", [&](const Expr& row) {
      keep_lanes(op, dst.rows_from(row, literal(1)), src.rows_from(row, literal(1)),
                 pattern.number);
    });
  });
}

Expr records_in(const Matrix& list) {
  const int64_t lanes = record_bytes / list.lane_bytes();
  if (list.cols.constant()) return literal(list.cols.range.low / lanes);
  return infix(list.cols, "/", literal(lanes));
}

void call_merge(Expansion& op, const Matrix& dst, llvm::ArrayRef<Matrix> lists,
                const std::string& repeats) {
  std::vector<std::string> tensors(merge_ways, lists[0].tensor);
  std::vector<std::string> lengths(merge_ways, "0");
  for (const auto [index, list] : llvm::enumerate(lists)) {
    const Expr records = records_in(list);
    tensors[index] = list.tensor;
    lengths[index] = records.constant() ? records.text : call("uint16_t", records).text;
  }
  const std::string name = op.to.names.variable("lengths");
  op.to.lines.add("const uint16_t " + name + "[4] = {" + joined(lengths) + "};");
  op.to.invoke("MrgSort",
               {dst.tensor, "{" + joined(tensors) + "}",
                cat("MrgSort4Info(", name, ", false, 0b", std::string(lists.size(), '1'), ", ",
                    repeats, ")")},
               {element_text(dst.element)});
}

void merge_runs(Expansion& op) {
  const Matrix src = op.rows(op.tile(0));
  const Expr run = op.to[op.input(1)];
  std::vector<Matrix> lists;
  lists.reserve(merge_ways);
  for (int64_t list = 0; list < merge_ways; ++list) {
    lists.push_back(src.part(literal(0), exact(run, '*', literal(list)), literal(1), run));
  }
  const Expr span = exact(run, '*', literal(merge_ways));
  const bool is_known = src.cols.constant() && span.constant() && span.range.low > 0;
  call_merge(op, op.rows(op.destination()), lists,
             is_known ? cat(src.cols.range.low / span.range.low) : infix(src.cols, "/", span).text);
}

void merge_tiles(Expansion& op) {
  if (op.flag("exhausted")) op.refuse("that stops when a list is exhausted");
  if (std::cmp_greater(op.input_count(), merge_ways)) op.refuse("of more than four lists");
  const Matrix dst = op.rows(op.destination());
  std::vector<Matrix> lists;
  Expr lanes = literal(0);
  for (size_t input = 0; input < op.input_count(); ++input) {
    lists.push_back(op.rows(op.tile(input)));
    lanes = exact(lanes, '+', lists.back().cols);
  }
  if (lanes.range.high <= dst.cols.range.low) return call_merge(op, dst, lists, "1");
  const Matrix merged = op.temporary(dst.element, literal(1), lanes);
  call_merge(op, merged, lists, "1");
  op.barrier();
  const Expr kept = least(lanes, dst.cols);
  op.copy(dst.corner(literal(1), kept), merged.corner(literal(1), kept));
}

}  // namespace

/// `Gather` counts bytes.
void gather(Expansion& op, const std::string& /*function*/) {
  if (op.input_count() == 1) return gather_by_pattern(op);
  if (op.output_count() > 1 || !op.is_tile(1)) op.refuse("by comparison");
  const Matrix dst = op.rows(op.destination());
  const std::string table = op.rows(op.tile(0)).as(dst.element).tensor;
  const mlir::Type word = op.integer(4);
  const auto gather_rows = [&](const Expr& first, const Expr& count) {
    const Matrix lanes = dst.rows_from(first, count);
    const Matrix offsets = op.temporary(word, count, dst.cols);
    Matrix indices = op.matrix(1, dst).rows_from(first, count);
    if (indices.lane_bytes() < offsets.lane_bytes()) {
      op.convert(indices.element.isUnsignedInteger() ? offsets.as(op.integer(4, true)) : offsets,
                 indices);
      op.barrier();
      indices = offsets;
    }
    op.compute("Mul", offsets, indices.as(word), op.number(dst.lane_bytes(), word));
    op.barrier();
    const Matrix bytes = offsets.as(op.integer(4, /*is_unsigned=*/true));
    const bool is_one_row = lanes.is_contiguous() && bytes.is_contiguous();
    for_each(op.to, is_one_row ? literal(1) : count, 1, "row", [&](const Expr& row) {
      op.to.invoke("Gather", {lanes.rows_from(row, literal(1)).tensor, table,
                              bytes.rows_from(row, literal(1)).tensor, "0",
                              (is_one_row ? exact(count, '*', dst.cols) : dst.cols).text});
    });
  };
  op.in_batches(dst.rows, round_up(dst.cols.range.high * 4, chip::block_bytes), gather_rows);
}

void gather_blocks(Expansion& op, const std::string& /*function*/) {
  const mlir::Type word = op.integer(4, /*is_unsigned=*/true);
  const Matrix dst = op.rows(op.destination()).as(word);
  const Matrix table = op.rows(op.tile(0)).as(word);
  const Matrix offsets = op.rows(op.tile(1)).as(word);
  // `Gatherb` takes only eight blocks at a time, and a row may have any number.
  const Expr block = literal(dst.lanes_per_block());
  const Matrix blocks = offsets.corner(dst.rows, units_for(dst.cols, dst.lanes_per_block()));
  op.for_each_lane(blocks, [&](const Expr& row, const Expr& col) {
    const Expr start =
        infix(Expansion::get_lane(offsets, row, col), "/", literal(dst.lane_bytes()));
    op.copy(dst.part(row, exact(col, '*', block), literal(1), block),
            table.part(literal(0), start, literal(1), block));
  });
}

void scatter(Expansion& op, const std::string& /*function*/) {
  const pto::TileSpec own = pto::spec_of(op.op->getOperands().back());
  const Matrix dst =
      op.rows(op.destination()).corner(literal(own.shape.rows), literal(own.shape.cols));
  const Matrix src = op.rows(op.tile(0));
  if (op.is_scalar_work()) op.order("S_V");
  op.fill(dst, op.number(0, dst.element));
  if (op.is_scalar_work()) op.order("V_S");
  if (op.input_count() > 1) {
    const Matrix indices = op.rows(op.tile(1));
    return op.for_each_lane(indices, [&](const Expr& row, const Expr& col) {
      op.set_lane(dst, literal(0), Expansion::get_lane(indices, row, col),
                  Expansion::get_lane(src, row, col));
    });
  }
  const Pattern pattern = pattern_of(op);
  if (pattern.picks_rows) {
    op.barrier();
    return op.copy(pattern.rows_of(dst.corner(src.rows, src.cols), src.rows), src);
  }
  op.for_each_lane(src, [&](const Expr& row, const Expr& col) {
    op.set_lane(dst, row,
                exact(exact(col, '*', literal(pattern.step)), '+', literal(pattern.first)),
                Expansion::get_lane(src, row, col));
  });
}

void sort(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = op.rows(op.destination());
  const Matrix values = op.rows(op.tile(0));
  Matrix indices = op.rows(op.tile(1)).as(op.integer(4, /*is_unsigned=*/true));
  if (!values.cols.constant() || values.cols.range.low % sort_group != 0) {
    op.refuse("of rows that may end inside a group of 32", "pad the rows with -inf");
  }
  if (indices.rows.is(1)) indices.pitch = 0;
  const Expr one = literal(1);
  const int64_t most = max_repeats * sort_group;
  for_each(op.to, dst.rows, 1, "row", [&](const Expr& row) {
    for (int64_t col = 0; col < values.cols.range.low; col += most) {
      const int64_t place = col * record_bytes / dst.lane_bytes();
      op.to.invoke("Sort32", {dst.part(row, literal(place), one, one).tensor,
                              values.part(row, literal(col), one, one).tensor,
                              indices.part(row, literal(col), one, one).tensor,
                              cat(std::min(most, values.cols.range.low - col) / sort_group)});
    }
  });
}

void merge(Expansion& op, const std::string& /*function*/) {
  if (op.is_tile(1)) return merge_tiles(op);
  merge_runs(op);
}

}  // namespace recipes
}  // namespace tw::ascend::emit::asc

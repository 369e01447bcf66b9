// Instructions with one value for each row, or for each column.
//
// A row's value first fills a block, which an operand with a block stride of 0 then spreads along
// the row. A column's values are a row with a pitch of 0.

#include "ascend/emit/asc/expansion.h"

namespace tw::ascend::emit::asc::recipes {
namespace {

/// `Brcb` fills so many blocks in each repeat.
constexpr int64_t blocks_per_repeat = repeat_bytes / chip::block_bytes;

Matrix along_each_row(const Matrix& blocks, const Matrix& like) {
  return {blocks.tensor, like.element, like.rows, like.cols, blocks.pitch, true};
}

}  // namespace

Matrix spread_column(Expansion& op, const Matrix& column, const Matrix& like) {
  const Expr block = literal(column.lanes_per_block());
  // For 16-bit lanes, the 310P's `Brcb` writes a repeat too many, and then puts back what was
  // there.
  const bool overruns =
      column.lane_bytes() == 2 && op.to.file.chip.family() == chip::Family::Ascend310P;
  const int64_t count = round_up(column.rows.range.high, blocks_per_repeat);
  const Matrix blocks =
      op.temporary(column.element, literal(count + (overruns ? blocks_per_repeat : 0)), block);
  const bool is_packed = column.pitch == 1 || column.rows.range.high == 1;
  if (is_packed && column.starts_block() && (column.lane_bytes() > 1 || op.is_a5())) {
    op.to.invoke("Brcb", {blocks.tensor, column.tensor,
                          units_for(column.rows, blocks_per_repeat).text, "{1, 8}"});
  } else {
    op.for_each_lane(column, [&](const Expr& row, const Expr& col) {
      op.fill(blocks.part(row, col, literal(1), block), Expansion::get_lane(column, row, col));
    });
  }
  op.barrier();
  return along_each_row(blocks, like);
}

namespace {

/// Calls `use` for batches of rows, with the first's number and the column's lanes spread over
/// them.
void with_column(Expansion& op, const Tile& tile, const Matrix& like,
                 llvm::function_ref<void(const Expr&, const Matrix&)> use) {
  const Matrix column = column_of(tile, like.rows);
  op.in_batches(like.rows, chip::block_bytes, [&](const Expr& first, const Expr& count) {
    use(first, spread_column(op, column.rows_from(first, count), like.rows_from(first, count)));
  });
}

/// dst = function(wide, column), or the other way round.
void apply_column(Expansion& op, const std::string& function, const Matrix& dst, const Matrix& wide,
                  const Tile& column, bool is_column_first = false) {
  with_column(op, column, dst, [&](const Expr& first, const Matrix& values) {
    const Matrix lanes = wide.rows_from(first, values.rows);
    op.compute(function, dst.rows_from(first, values.rows), is_column_first ? values : lanes,
               is_column_first ? lanes : values);
  });
}

/// Whether it is the first input that has the rows' values.
bool is_first_narrow(const Expansion& op) {
  const Tile a = op.tile(0);
  const Tile b = op.tile(1);
  if (a.spec.order != b.spec.order) return !a.spec.is_row_major();
  const Expr cols = valid_cols(op.destination());
  if (valid_cols(b).text != cols.text) return false;
  return valid_cols(a).text != cols.text || a.spec.shape.cols < b.spec.shape.cols;
}

Matrix first_row(const Expansion& op, size_t input, const Matrix& like) {
  Matrix row = op.rows(op.tile(input)).corner(like.rows, like.cols);
  row.pitch = 0;
  return row;
}

void then_exp(Expansion& op) {
  const Matrix dst = op.rows(op.destination());
  op.barrier();
  op.apply("Exp", dst, {dst});
}

}  // namespace

void expand_rows(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = op.rows(op.destination());
  with_column(op, op.tile(0), dst, [&](const Expr& first, const Matrix& values) {
    op.copy(dst.rows_from(first, values.rows), values);
  });
}

void expand_columns(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = op.rows(op.destination());
  const Matrix row = first_row(op, 0, dst);
  if (!dst.starts_with(row)) return op.copy(dst, row);
  const Expr others = exact(dst.rows, '-', literal(1));
  op.copy(dst.rows_from(literal(1), others), row.corner(others, row.cols));
}

void with_row_values(Expansion& op, const std::string& function) {
  const bool is_flipped = is_first_narrow(op);
  const Tile narrow = op.tile(is_flipped ? 0 : 1);
  const Matrix dst = op.rows(op.destination());
  const Matrix wide = op.rows(op.tile(is_flipped ? 1 : 0)).corner(dst.rows, dst.cols);
  if (!narrow.spec.is_row_major() || (valid_cols(narrow).is(1) && !dst.cols.is(1))) {
    return apply_column(op, function, dst, wide, narrow, is_flipped);
  }
  const Matrix blocks = along_each_row(op.rows(narrow), dst);
  op.compute(function, dst, is_flipped ? blocks : wide, is_flipped ? wide : blocks);
}

void with_column_values(Expansion& op, const std::string& function) {
  const bool is_flipped = valid_rows(op.tile(0)).is(1) && !valid_rows(op.tile(1)).is(1);
  const Matrix dst = op.rows(op.destination());
  const Matrix wide = op.rows(op.tile(is_flipped ? 1 : 0)).corner(dst.rows, dst.cols);
  const Matrix row = first_row(op, is_flipped ? 0 : 1, dst);
  op.compute(function, dst, is_flipped ? row : wide, is_flipped ? wide : row);
}

void exp_of_row_difference(Expansion& op, const std::string& function) {
  with_row_values(op, function);
  then_exp(op);
}

void exp_of_column_difference(Expansion& op, const std::string& function) {
  with_column_values(op, function);
  then_exp(op);
}

/// Bytes come only from f16, which holds every whole number that a byte does.
void quantize(Expansion& op, const std::string& /*function*/) {
  const auto kind = op.op->getAttrOfType<pto::QuantTypeAttr>("quant_type");
  const bool has_offsets = kind && kind.getValue() == pto::QuantType::Asymmetric;
  const Matrix src = op.rows(op.tile(0));
  const Matrix scaled = op.temporary_like(src);
  const Matrix halves = op.temporary(op.real(2), src.rows, src.cols);
  apply_column(op, "Mul", scaled, src, op.tile(1));
  op.barrier();
  if (has_offsets) {
    apply_column(op, "Add", scaled, scaled, op.tile(2));
    op.barrier();
  }
  op.convert(scaled.as(op.integer(4)), scaled);
  op.barrier();
  op.convert(scaled, scaled.as(op.integer(4)));
  op.barrier();
  op.convert(halves, scaled);
  op.barrier();
  op.convert(op.rows(op.destination()).as(op.integer(1, has_offsets)).corner(src.rows, src.cols),
             halves);
}

void dequantize(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = op.rows(op.destination());
  Matrix src = op.matrix(0, dst);
  if (src.lane_bytes() == 1) {
    const Matrix halves = op.temporary(op.real(2), dst.rows, dst.cols);
    op.convert(halves, std::exchange(src, halves));
    op.barrier();
  } else if (op.is_310p()) {
    op.refuse("of i16", "convert bytes");
  }
  op.convert(dst, src);
  op.barrier();
  apply_column(op, "Sub", dst, dst, op.tile(2));
  op.barrier();
  apply_column(op, "Mul", dst, dst, op.tile(1));
}

}  // namespace tw::ascend::emit::asc::recipes

// Instructions with one value for each row, or for each column.
//
// A row's value first fills a block. An operand whose blocks are 0 bytes apart then spreads that
// block along the row. A column's values are a row whose repeats are 0 bytes apart.

#include "model/tiles/recipes.h"

namespace tw::model::tiles::recipes {
namespace {

/// The library's 8 KiB of scratch hold this many blocks, and more rows go 240 at a time.
constexpr int64_t rows_at_once = 255;
constexpr int64_t rows_in_a_batch = 240;

/// The first lane of each row of a tile in either order.
struct Column {
  Matrix lanes;
  Lattice lattice;
};

Column take_column(Expansion& op, const Tile& tile, int64_t rows) {
  return {op.lanes(tile, {rows, 1}), lattice_of(tile)};
}

/// Fills row i of `to` with lane `first + i` of a column.
void spread(Expansion& op, const Matrix& to, const Column& column, int64_t first = 0) {
  if (to.empty()) return;
  const Address from = column.lattice.at(first, 0);
  const bool is_packed = column.lattice.row_pitch == to.lane_bytes();
  if (is_packed && to.row_bytes() == chip::block_bytes && from.offset % chip::block_bytes == 0) {
    op.add(VectorBroadcast{to.type, {to.address, 8 * to.pitch, 0, to.pitch}, from, to.rows});
  } else {
    op.add(Rearrange{op.is_a5() ? Rearrange::Engine::Unaligned : Rearrange::Engine::RowFill,
                     to.lane_bytes(),
                     to.lattice(),
                     {from, column.lattice.row_pitch, 0},
                     to.rows,
                     to.cols});
  }
  op.barrier();
}

Matrix along_each_row(const Matrix& blocks, const Matrix& like) {
  return {blocks.address, like.type, like.rows, like.cols, blocks.pitch, true};
}

/// to = function(a, the first lane of each row of an input), without scratch.
void apply_column(Expansion& op, Function function, const Matrix& to, const Matrix& a,
                  size_t input) {
  const Matrix blocks = op.temporary(to.type, {to.rows, lanes_per_block(to.type)});
  spread(op, blocks, take_column(op, op.tile(input), to.rows));
  op.compute(function, to, a, along_each_row(blocks, to));
  op.barrier();
}

/// Whether it is the first input that has the rows' values.
bool is_first_narrow(const Expansion& op) {
  const Tile& a = op.tile(0);
  const Tile& b = op.tile(1);
  if (a.order != b.order) return a.order == Order::ColMajor;
  const Extents valid = op.destination().valid;
  if (b.valid != valid) return false;
  return a.valid != valid || a.storage.cols < b.storage.cols;
}

void then_exp(Expansion& op) {
  const Matrix to = matrix_of(op.destination(), op.destination().valid);
  op.barrier();
  op.compute(Function::Exp, to, to);
}

}  // namespace

void expand_rows(Expansion& op, Function /*function*/) {
  const Matrix to = op.rows(op.destination(), op.destination().valid);
  const Column column = take_column(op, op.tile(0), to.rows);
  // Each row may hold its own value.
  const bool is_first_lane = column.lattice.address.offset == to.address.offset &&
                             (to.rows == 1 || column.lattice.row_pitch == to.pitch);
  if (!is_first_lane) op.check_overlap(to, column.lanes, Sharing::Never);
  spread(op, to, column);
}

void expand_columns(Expansion& op, Function function) {
  const Matrix to = op.rows(op.destination(), op.destination().valid);
  Matrix row = op.rows(op.tile(0), {1, to.cols});
  if (row.address.offset != to.address.offset) op.check_overlap(to, row, Sharing::Never);
  row.rows = to.rows;
  row.pitch = 0;
  op.compute(function, to, row);
}

void with_row_values(Expansion& op, Function function) {
  const Extents valid = op.destination().valid;
  const bool is_flipped = is_first_narrow(op);
  const Tile& narrow = op.tile(is_flipped ? 0 : 1);
  const Matrix to = op.rows(op.destination(), valid);
  const Matrix wide = op.rows(op.tile(is_flipped ? 1 : 0), valid);
  op.check_overlap(to, wide, Sharing::SameLanes);
  if (to.empty()) return;
  const auto apply = [&](int64_t first, Extents extents, const Matrix& blocks) {
    const Matrix part = to.part(first, 0, extents);
    const Matrix a = wide.part(first, 0, extents);
    const Matrix b = along_each_row(blocks, part);
    op.compute(function, part, is_flipped ? b : a, is_flipped ? a : b);
  };

  const int64_t block = lanes_per_block(to.type);
  if (narrow.order == Order::RowMajor && (narrow.valid.cols > 1 || to.cols == 1)) {
    const Matrix blocks = op.rows(narrow, {to.rows, std::min(block, to.cols)});
    op.check_overlap(to, blocks, Sharing::SameLanes);
    return apply(0, valid, blocks);
  }
  const Column column = take_column(op, narrow, to.rows);
  const int64_t batch = to.rows <= rows_at_once ? to.rows : rows_in_a_batch;
  const bool reads_column_first = !op.is_a5() && batch == to.rows;
  op.check_overlap(to, column.lanes, reads_column_first ? Sharing::Disputed : Sharing::Never);
  const Matrix blocks = op.scratch_or_hidden(to.type, {whole_units(batch, 8), block});
  for (int64_t first = 0; first < to.rows; first += batch) {
    const int64_t rows = std::min(batch, to.rows - first);
    op.barrier();
    spread(op, blocks.part(0, 0, {rows, block}), column, first);
    apply(first, {rows, to.cols}, blocks);
  }
}

void with_column_values(Expansion& op, Function function) {
  const Extents valid = op.destination().valid;
  const bool is_flipped = op.tile(0).valid != valid && op.tile(1).valid == valid;
  const Matrix to = op.rows(op.destination(), valid);
  const Matrix wide = op.rows(op.tile(is_flipped ? 1 : 0), valid);
  Matrix row = op.rows(op.tile(is_flipped ? 0 : 1), {1, valid.cols});
  op.check_overlap(to, wide, Sharing::SameLanes);
  op.check_overlap(to, row, to.rows == 1 ? Sharing::SameLanes : Sharing::Never);
  row.rows = to.rows;
  row.pitch = 0;
  op.compute(function, to, is_flipped ? row : wide, is_flipped ? wide : row);
}

void exp_of_row_difference(Expansion& op, Function function) {
  with_row_values(op, function);
  then_exp(op);
}

void exp_of_column_difference(Expansion& op, Function function) {
  with_column_values(op, function);
  then_exp(op);
}

void quantize(Expansion& op, Function /*function*/) {
  Matrix to = op.rows(op.destination(), op.tile(0).valid);
  to.type = op.modes().is_asymmetric ? ElementType::U8 : ElementType::I8;
  const Matrix a = op.rows(op.tile(0), op.tile(0).valid);
  op.check_overlap(to, a, Sharing::SameStart);
  const Matrix scaled = op.temporary(a.type, {a.rows, a.cols});
  apply_column(op, Function::Mul, scaled, a, 1);
  if (op.modes().is_asymmetric) apply_column(op, Function::Add, scaled, scaled, 2);
  op.spoil_scratch(chip::block_bytes);
  op.convert(to, scaled, Rounding::NearestEven, true);
}

void dequantize(Expansion& op, Function /*function*/) {
  const Matrix to = op.rows(op.destination(), op.destination().valid);
  op.convert(to, std::get<Matrix>(op.source(0, to, Sharing::Never)), Rounding::NearestEven, false);
  apply_column(op, Function::Sub, to, to, 2);
  apply_column(op, Function::Mul, to, to, 1);
}

}  // namespace tw::model::tiles::recipes

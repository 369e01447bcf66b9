// Lanes in UB as rows at a pitch, and the arithmetic on their extents.

#include "ascend/emit/asc/expansion.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Matrix Matrix::part(const Expr& row, const Expr& col, const Expr& height,
                    const Expr& length) const {
  const Expr offset = index(row, col);
  Matrix result{advanced(tensor, offset), element, height, length, pitch, repeats_block};
  if (address && offset.constant()) result.address = *address + (offset.range.low * lane_bytes());
  if (offset.is(0)) result.start = start;
  const auto is_whole = [&](const Expr& lanes) {
    return lanes.constant() && lanes.range.low % lanes_per_block() == 0;
  };
  result.is_misaligned = is_misaligned || (!repeats_block && !is_whole(col)) ||
                         (!is_whole(literal(pitch)) && !is_whole(exact(row, '*', literal(pitch))));
  return result;
}

Matrix Matrix::rows_from(const Expr& first, const Expr& count) const {
  Matrix result = part(first, literal(0), count, cols);
  if (!first.constant()) result.is_misaligned = is_misaligned;
  return result;
}

Matrix Matrix::flat() const {
  const Expr above = exact(exact(rows, '-', literal(1)), '*', literal(pitch));
  return corner(literal(1), cols.is(pitch) ? exact(rows, '*', cols) : exact(above, '+', cols));
}

Matrix Matrix::corner(const Expr& height, const Expr& length) const {
  return part(literal(0), literal(0), height, length);
}

Matrix Matrix::as(mlir::Type other) const {
  Matrix result = *this;
  result.tensor = reinterpreted(tensor, element, other);
  result.element = other;
  const int64_t size = result.lane_bytes();
  if (size == lane_bytes()) return result;
  result.pitch = pitch * lane_bytes() / size;
  result.cols = size <= lane_bytes() ? exact(cols, '*', literal(lane_bytes() / size))
                                     : units_for(cols, size / lane_bytes());
  return result;
}

std::string Matrix::text() const {
  return cat("{", tensor, ", ", pitch, repeats_block ? ", 0}" : "}");
}

Expr Matrix::index(const Expr& row, const Expr& col) const {
  return exact(exact(row, '*', literal(pitch)), '+', repeats_block ? literal(0) : col);
}

Matrix matrix_of(const Tile& tile) {
  Matrix matrix{tile.name, tile.spec.element, valid_rows(tile), valid_cols(tile),
                tile.spec.shape.cols};
  if (tile.address) {
    matrix.address = tile.address->constant();
    matrix.start = tile.address->text;
    matrix.is_misaligned = matrix.address.value_or(0) % chip::block_bytes != 0;
  }
  if (tile.spec.order == pto::BlockOrder::ColMajor) {
    std::swap(matrix.rows, matrix.cols);
    matrix.pitch = tile.spec.shape.rows;
  }
  return matrix;
}

Matrix column_of(const Tile& tile, const Expr& rows) {
  Matrix column = matrix_of(tile).corner(rows, literal(1));
  if (!tile.spec.is_row_major()) column.pitch = 1;
  return column;
}

Expr pad_of(const pto::TileSpec& spec) {
  const bool is_zero = spec.pad != pto::Pad::Max && spec.pad != pto::Pad::Min;
  const bool is_lowest = spec.pad == pto::Pad::Min;
  if (auto real = llvm::dyn_cast<mlir::FloatType>(spec.element)) {
    const llvm::fltSemantics& format = real.getFloatSemantics();
    return float_literal(
        is_zero ? llvm::APFloat(format, 0) : llvm::APFloat::getInf(format, is_lowest), real);
  }
  const Range all =
      spec.element.isUnsignedInteger() ? Range{0, -1} : Range::of_width(width_of(spec.element));
  const int64_t limit = is_lowest ? all.low : all.high;
  return call(element_text(spec.element), literal(is_zero ? 0 : limit));
}

Expr least(const Expr& a, const Expr& b) {
  if (a.text == b.text || a.range.high <= b.range.low) return a;
  if (b.range.high <= a.range.low) return b;
  return {call("arith::smin", {a, b}).text,
          Binding::Call,
          {std::min(a.range.low, b.range.low), std::min(a.range.high, b.range.high)},
          true};
}

Expr units_for(const Expr& count, int64_t unit) {
  if (unit == 1) return count;
  const Range range{llvm::divideCeilSigned(count.range.low, unit),
                    llvm::divideCeilSigned(count.range.high, unit)};
  if (range.low == range.high) return literal(range.low);
  Expr result = infix(exact(count, '+', literal(unit - 1)), "/", literal(unit));
  result.range = range;
  return result;
}

Expr parity_of(const Expr& count) {
  if (count.constant()) return literal(count.range.low % 2);
  Expr parity = infix(count, "%", literal(2));
  parity.range = {0, 1};
  return parity;
}

Expr doubled(const Expr& byte) {
  return call("uint16_t", infix(call("uint8_t", byte), "*", Expr{"0x101"}));
}

}  // namespace tw::ascend::emit::asc

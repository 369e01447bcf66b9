// Tiles in the terms of the hardware: lines, lanes and columns of boxes.

#include "ascend/emit/asc/cube.h"

namespace tw::ascend::emit::asc {

using pto::BlockOrder;
using pto::BoxOrder;
using pto::Memory;

Layout::Layout(const Tile& tile, pto::Extents own_shape)
    : tensor(tile.name),
      spec(tile.spec),
      shape(own_shape),
      valid{valid_rows(tile), valid_cols(tile)},
      lines_are_rows(spec.box_order == BoxOrder::None ? spec.order == BlockOrder::RowMajor
                                                      : spec.box_order == BoxOrder::RowMajor),
      is_boxed(spec.box_order != BoxOrder::None),
      has_columns(is_boxed && lines_are_rows != (spec.order == BlockOrder::RowMajor)),
      width(lines_are_rows ? spec.box().cols : spec.box().rows),
      height(literal(lines_are_rows ? spec.shape.rows : spec.shape.cols)) {
  if (!is_boxed) width = chip::block_bytes / spec.element_bytes();
  if (llvm::is_contained({Memory::Left, Memory::Right, Memory::Acc}, spec.memory)) {
    height = whole_units(spec.compact == 1 ? lines(valid).count : height, fractal_lines);
  }
}

Lines Layout::lines(const Pair& pair) const {
  return lines_are_rows ? Lines{pair.rows, pair.cols} : Lines{pair.cols, pair.rows};
}

Expr Layout::line_pitch() const {
  if (is_boxed) return literal(width);
  return literal(lines_are_rows ? spec.shape.cols : spec.shape.rows);
}

Expr Layout::column_pitch() const {
  return is_boxed ? exact(height, '*', literal(width)) : literal(width);
}

std::string Layout::at(const Lines& place) const {
  const Expr across = is_boxed ? exact(place.lanes, '*', height) : place.lanes;
  return advanced(tensor, exact(exact(place.count, '*', line_pitch()), '+', across));
}

bool Layout::is_one_line() const {
  return spec.memory != Memory::Acc && (lines_are_rows ? spec.shape.rows : spec.shape.cols) == 1;
}

Expr quotient(const Expr& dividend, int64_t divisor) {
  if (divisor == 1) return dividend;
  const Range range{dividend.range.low / divisor, dividend.range.high / divisor};
  if (range.low == range.high) return literal(range.low);
  Expr result = infix(dividend, "/", literal(divisor));
  result.range = range;
  return result;
}

Expr whole_units(const Expr& count, int64_t unit) {
  return exact(units_for(count, unit), '*', literal(unit));
}

bool is_known_ragged(const Expr& count, int64_t unit) {
  return count.constant().value_or(0) % unit != 0;
}

void refuse_form(mlir::Operation* op, const std::string& form, const std::string& fix) {
  refuse(op->getLoc(), op->getName().stripDialect().str() + " " + form, fix);
}

}  // namespace tw::ascend::emit::asc

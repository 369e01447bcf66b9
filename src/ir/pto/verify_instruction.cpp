// Verifies an instruction against its row in the instruction table: its types, its memories, and
// the rule of its form. ODS has checked the number and kinds of its operands.

#include "ir/pto/checker.h"
#include "ir/pto/hooks.h"
#include "ir/tile/types.h"
#include "support/elements.h"
#include "support/text.h"

namespace tw::pto {

using chip::Form;

mlir::LogicalResult verify_instruction(mlir::Operation* op) {
  return mlir::success(Checker(op).verify());
}

bool Checker::verify() {
  return require(!row_.types(family_).empty(), family_name(), " has no such instruction") &&
         scalars_are_known() && has_a_pipe() && types_are_known() && follows_its_form();
}

bool Checker::scalars_are_known() {
  return llvm::all_of(op_->getOperandTypes(), [&](mlir::Type type) {
    if (!type.isIntOrFloat()) return true;
    if (tile::is_element_type(type) && is_chip_type(tile::element_type_of(type))) return true;
    unsupported(reject(op_)) << "a scalar of " << type << " is not supported";
    return false;
  });
}

bool Checker::has_a_pipe() {
  const llvm::SmallVector<chip::Place> places = places_of(op_->getOperandTypes());
  if (row_.pipe_for(family_, places)) return true;
  std::string memories;
  for (const chip::Place place : places) {
    if (place != chip::Place::Register)
      memories += cat(memories.empty() ? "" : ", ", to_string(place));
  }
  const bool is_product = row_.pipe == chip::Pipe::M;
  return require(false, family_name(), " has no such instruction on operands in ", memories,
                 is_product ? "; it multiplies left by right into acc" : "");
}

bool Checker::types_are_known() {
  // The scaling buffer holds packed parameters, which no instruction computes on.
  if (is_tile(last()) && spec_of(last()).memory == Memory::Scaling) return true;
  // The data is the first operand in memory, but for a selection's bits and a product's sum.
  const bool skips =
      row_.form == Form::Select || row_.form == Form::SelectScalar || row_.form == Form::MatmulAcc;
  if (row_.form == Form::Fill) return is_one_of(data_type(last()), row_.types(family_), "one of ");
  const auto operands = op_->getOperands().drop_front(skips ? 1 : 0);
  const auto data = llvm::find_if(operands, [](Value v) { return element_of(v.getType()); });
  return is_one_of(data_type(*data), row_.types(family_), "one of ");
}

bool Checker::follows_its_form() {
  Value a = operand(0);
  Value b = count() > 1 ? operand(1) : Value();
  const Value d = last();

  switch (row_.form) {
    case Form::Load: return has_width_of(d, a);
    case Form::Store: return stores();
    case Form::GetElement:
      return require(op_->getResult(0).getType() == data_type(a), "expected a result of ",
                     data_type(a), ", got ", op_->getResult(0).getType());
    case Form::SetElement: return holds(b, data_type(d));
    case Form::Copy:
    case Form::Extract:
    case Form::Insert: return moves();
    case Form::FillPad: return fills_padding();
    case Form::Transpose: return (is_a5() || is_matrix(a)) && holds(d, data_type(a));
    case Form::Fill: return holds(a, data_type(d));
    case Form::Triangle: return is_matrix(d) && has_range("upperOrLower", 0, 1);
    case Form::Random: return is_matrix(d) && has_range("rounds", 7, 10);
    case Form::Convert: return converts();
    case Form::Quantize:
    case Form::Dequantize: return quantizes();
    case Form::Print: return is_supported(is_tile(a), "printing a window");

    case Form::Unary: return is_matrix(a) && is_like(d, a);
    case Form::Binary: return is_matrix(a) && is_like(b, a) && is_like(d, a);
    case Form::Ternary:
      return is_matrix(a) && is_like(b, a) && is_like(operand(2), a) && is_like(d, a);
    case Form::ScalarBetween: return is_matrix(a) && is_like(operand(2), a) && is_like(d, a);
    case Form::WithScalar:
      if (!is_tile(a)) std::swap(a, b);
      return require(is_tile(a) && !is_tile(b), "expected one tile and one scalar") &&
             is_scalar_for(b, a) && holds(d, data_type(a)) && has_valid(d, {dynamic, cols(a)});
    case Form::Accumulate:
      return is_matrix(a) && is_matrix(d) && has_valid(d, spec_of(a).valid) &&
             ((data_type(a).isF16() && data_type(d).isF32()) || holds(d, data_type(a)));
    case Form::Partial:
    case Form::PartialArg: return combines_parts();
    case Form::Compare: return compares();
    case Form::Select:
      return holds_integers(a, {8, 16, 32}) && is_matrix(b) && is_like(operand(2), b) &&
             is_like(d, b);
    case Form::SelectScalar: return holds_integers(a, {8, 16, 32}) && is_matrix(b) && is_like(d, b);

    case Form::RowExpand:
      return is_matrix(d) && holds(d, data_type(a)) && has_valid(d, {rows(a), dynamic});
    case Form::WithRowValues: return combines_rows();
    case Form::ColExpand:
    case Form::ColReduce:
      return is_matrix(a) && is_matrix(d) && holds(d, data_type(a)) &&
             has_valid(d, {dynamic, cols(a)});
    case Form::WithColValues:
      return is_matrix(a) && is_matrix(b) && holds(b, data_type(a)) &&
             has_valid(b, {dynamic, cols(a)}) && is_like(d, a) && has_same_shape(d, a);
    case Form::RowReduce:
      return is_matrix(a) && holds(d, data_type(a)) && has_valid(d, {rows(a), 1});
    case Form::RowArgReduce:
      return is_matrix(a) && holds_integers(d, {32}) && has_valid(d, {rows(a), 1});
    case Form::ColArgReduce:
      return is_matrix(a) && is_matrix(d) && holds_integers(d, {32}) && has_valid(d, {1, cols(a)});

    case Form::Concat:
    case Form::ConcatCounted: return concatenates();
    case Form::Gather: return gathers();
    case Form::GatherBlocks: return holds_integers(b, {32});
    case Form::Scatter: return scatters();
    case Form::GatherGlobal:
    case Form::ScatterGlobal: return holds_integers(b, {32}) && has_width_of(d, a);
    case Form::Sort: return is_matrix(a) && holds_integers(b, {32}) && holds(d, data_type(a));
    case Form::Merge: return merges();
    case Form::Histogram:
      return is_matrix(a) && holds_integers(b, {8}) && holds_integers(d, {32}) &&
             has_range("byte", 0, 3);

    case Form::Matmul: return multiplies(a, b);
    case Form::MatmulAcc: return multiplies(b, operand(2)) && holds(a, data_type(d));
    case Form::MatmulBias: return multiplies(a, b) && holds(operand(2), data_type(d));
  }
  llvm_unreachable("every form is handled");
}

bool Checker::converts() {
  const ElementType from = tile::element_type_of(data_type(operand(0)));
  return is_one_of(data_type(last()), chip::conversions_from(from, family_),
                   cat("a conversion from ", to_string(from), " to ")) &&
         has_valid(last(), spec_of(operand(0)).valid);
}

bool Checker::compares() {
  const Value lhs = operand(0);
  const Value rhs = operand(1);
  const auto mode = op_->getAttrOfType<CmpModeAttr>("cmpMode");
  const bool orders = mode && mode.getValue() != CmpMode::Eq && mode.getValue() != CmpMode::Ne;
  return is_matrix(lhs) && (!is_tile(rhs) || is_like(rhs, lhs)) && holds_integers(last(), {8}) &&
         has_valid(last(), {rows(lhs), dynamic}) &&
         (!is_a5() || !is_tile(rhs) || has_same_shape(last(), lhs)) &&
         // ptoas lets this pass, and the library then tests for equality.
         require(is_a5() || !orders || !data_type(lhs).isInteger(32),
                 "A2/A3 compares i32 only for equality");
}

bool Checker::combines_rows() {
  // Either input may be the one with a value per row: a column, or one block in each row.
  Value wide = operand(0);
  Value narrow = operand(1);
  const TileSpec whole = spec_of(last());
  if (whole.valid == Extents{0, 0})
    return holds(wide, whole.element) && holds(narrow, whole.element);
  if (!spec_of(wide).is_row_major() || !agree(cols(wide), whole.valid.cols))
    std::swap(wide, narrow);
  const bool has_blocks = spec_of(narrow).is_row_major() && cols(narrow) != 1;
  const int64_t width = has_blocks ? chip::block_bytes / whole.element_bytes() : 1;
  return is_matrix(last()) && is_like(wide, last()) && holds(narrow, whole.element) &&
         has_valid(narrow, {whole.valid.rows, width});
}

bool Checker::combines_parts() {
  const bool has_indices = row_.form == Form::PartialArg;
  const Value whole = operand(has_indices ? 4 : 2);
  const auto is_part = [&](Value part) {
    const auto fits = [](int64_t a, int64_t b) { return agree(a, b) || a < b; };
    return holds(part, data_type(whole)) &&
           require(fits(rows(part), rows(whole)) && fits(cols(part), cols(whole)), "expected ",
                   name(part), " to have a valid shape inside ", to_string(spec_of(whole).valid),
                   ", got ", to_string(spec_of(part).valid));
  };
  return is_part(operand(0)) && is_part(operand(1)) &&
         (!has_indices || (holds_integers(last(), {32}) && holds(operand(2), data_type(last())) &&
                           holds(operand(3), data_type(last()))));
}

bool Checker::quantizes() {
  const mlir::Type f32 = mlir::Float32Type::get(op_->getContext());
  if (row_.form == Form::Dequantize) {
    return holds(operand(1), f32) && holds(operand(2), f32) && holds(last(), f32);
  }
  const bool has_offset =
      op_->getAttrOfType<QuantTypeAttr>("quant_type").getValue() == QuantType::Asymmetric;
  const size_t least = has_offset ? 4 : 3;
  return require(count() == least || count() == least + 1, "expected a tile, its scales",
                 has_offset ? " and its offsets" : " and no offsets") &&
         holds(operand(1), f32) && (!has_offset || holds(operand(2), f32)) &&
         holds_integers(last(), {8}) && has_valid(last(), spec_of(operand(0)).valid);
}

}  // namespace tw::pto

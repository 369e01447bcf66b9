// The recipe of each instruction that works in UB.

#include "ascend/emit/asc/expansion.h"

namespace tw::ascend::emit::asc {
namespace {

using enum chip::Opcode;

struct Rule {
  chip::Opcode opcode{};
  Recipe* recipe = nullptr;
  const char* function = "";
};

constexpr Rule rules[] = {
    {TSetVal, recipes::set_lane},
    {TMov, recipes::move},
    {TExtract, recipes::extract},
    {TInsert, recipes::insert},
    {TConcat, recipes::concatenate},
    {TFillPad, recipes::fill_pad},
    {TTrans, recipes::transpose},
    {TExpands, recipes::fill},
    {TCi, recipes::sequence},
    {TTri, recipes::triangle},
    {TCvt, recipes::convert},
    {TQuant, recipes::quantize},
    {TDequant, recipes::dequantize},
    {TPrint, recipes::print},

    {TNeg, recipes::negate, "Mul"},
    {TAbs, recipes::unary, "Abs"},
    {TRelu, recipes::unary, "Relu"},
    {TExp, recipes::unary, "Exp"},
    {TLog, recipes::unary, "Ln"},
    {TSqrt, recipes::unary, "Sqrt"},
    {TRsqrt, recipes::reciprocal_root, "Rsqrt"},
    {TRecip, recipes::reciprocal, "Div"},
    {TNot, recipes::unary, "Not"},

    {TAdd, recipes::binary, "Add"},
    {TAddS, recipes::binary, "Add"},
    {TSub, recipes::binary, "Sub"},
    {TSubS, recipes::binary, "Sub"},
    {TMul, recipes::binary, "Mul"},
    {TMulS, recipes::binary, "Mul"},
    {TDiv, recipes::binary, "Div"},
    {TDivS, recipes::binary, "Div"},
    {TMax, recipes::binary, "Max"},
    {TMaxS, recipes::binary, "Max"},
    {TMin, recipes::binary, "Min"},
    {TMinS, recipes::binary, "Min"},
    {TAnd, recipes::binary, "And"},
    {TAndS, recipes::binary, "And"},
    {TOr, recipes::binary, "Or"},
    {TOrS, recipes::binary, "Or"},
    {TXor, recipes::exclusive_or},
    {TXorS, recipes::exclusive_or},
    {TShl, recipes::shift, "ShiftLeft"},
    {TShlS, recipes::shift, "ShiftLeft"},
    {TShr, recipes::shift, "ShiftRight"},
    {TShrS, recipes::shift, "ShiftRight"},
    {TRem, recipes::on_scalar_unit, "FlooredRest"},
    {TRemS, recipes::on_scalar_unit, "FlooredRest"},
    {TFmod, recipes::on_scalar_unit, "TruncatedRest"},
    {TFmodS, recipes::on_scalar_unit, "TruncatedRest"},
    {TPow, recipes::on_scalar_unit, "IntegerPower"},
    {TPowS, recipes::on_scalar_unit, "IntegerPower"},
    {TPRelu, recipes::leaky_relu_by_tile},
    {TLRelu, recipes::leaky_relu, "LeakyRelu"},
    {TAddRelu, recipes::then_relu, "Add"},
    {TAddC, recipes::then_add, "Add"},
    {TAddSC, recipes::then_add, "Add"},
    {TSubC, recipes::then_add, "Sub"},
    {TSubSC, recipes::then_add, "Sub"},
    {TAxpy, recipes::multiply_add, "Axpy"},
    {TPartAdd, recipes::partial, "Add"},
    {TPartMul, recipes::partial, "Mul"},
    {TPartMax, recipes::partial, "Max"},
    {TPartMin, recipes::partial, "Min"},

    {TCmp, recipes::compare},
    {TCmpS, recipes::compare},
    {TSel, recipes::select},
    {TSelS, recipes::select},

    {TRowExpand, recipes::expand_rows},
    {TRowExpandAdd, recipes::with_row_values, "Add"},
    {TRowExpandSub, recipes::with_row_values, "Sub"},
    {TRowExpandMul, recipes::with_row_values, "Mul"},
    {TRowExpandDiv, recipes::with_row_values, "Div"},
    {TRowExpandMax, recipes::with_row_values, "Max"},
    {TRowExpandMin, recipes::with_row_values, "Min"},
    {TRowExpandExpdif, recipes::exp_of_row_difference, "Sub"},
    {TRowSum, recipes::reduce_rows, "Add"},
    {TRowProd, recipes::reduce_rows, "Mul"},
    {TRowMax, recipes::reduce_rows, "Max"},
    {TRowMin, recipes::reduce_rows, "Min"},
    {TRowArgMax, recipes::find_in_rows, "Max"},
    {TRowArgMin, recipes::find_in_rows, "Min"},

    {TColExpand, recipes::expand_columns},
    {TColExpandAdd, recipes::with_column_values, "Add"},
    {TColExpandSub, recipes::with_column_values, "Sub"},
    {TColExpandMul, recipes::with_column_values, "Mul"},
    {TColExpandDiv, recipes::with_column_values, "Div"},
    {TColExpandMax, recipes::with_column_values, "Max"},
    {TColExpandMin, recipes::with_column_values, "Min"},
    {TColExpandExpdif, recipes::exp_of_column_difference, "Sub"},
    {TColSum, recipes::reduce_columns, "Add"},
    {TColProd, recipes::reduce_columns, "Mul"},
    {TColMax, recipes::reduce_columns, "Max"},
    {TColMin, recipes::reduce_columns, "Min"},
    {TColArgMax, recipes::find_in_columns, "Max"},
    {TColArgMin, recipes::find_in_columns, "Min"},

    {TGather, recipes::gather},
    {TGatherB, recipes::gather_blocks},
    {TScatter, recipes::scatter},
    {TSort32, recipes::sort},
    {TMrgSort, recipes::merge},
};

}  // namespace

bool emit_vector(Emitter& to, mlir::Operation* op) {
  if (pto::instruction_of(op) == nullptr) return false;
  Expansion expansion(to, op);
  const Rule* rule = std::ranges::find(rules, expansion.row.opcode, &Rule::opcode);
  if (rule == std::end(rules)) expansion.refuse();
  rule->recipe(expansion, rule->function);
  return true;
}

}  // namespace tw::ascend::emit::asc

// The entry to the tile library, and the recipe of each instruction that runs on the vector unit.

#include "model/tiles/library.h"

#include "chip/memories.h"
#include "chip/rules.h"
#include "model/tiles/matmul.h"
#include "model/tiles/recipes.h"
#include "model/tiles/transfers.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using enum chip::Opcode;
using enum Function;

struct Rule {
  chip::Opcode opcode{};
  recipes::Recipe* recipe = nullptr;
  Function function = Move;
};

constexpr Rule rules[] = {
    {TSetVal, recipes::set_lane},
    {TMov, recipes::move},
    {TExtract, recipes::extract},
    {TInsert, recipes::insert},
    {TConcat, recipes::concatenate},
    {TConcatIdx, recipes::concatenate_counted},
    {TFillPad, recipes::fill_pad},
    {TTrans, recipes::transpose},
    {TExpands, recipes::fill},
    {TCi, recipes::sequence},
    {TTri, recipes::triangle},
    {TCvt, recipes::convert},
    {TQuant, recipes::quantize},
    {TDequant, recipes::dequantize},
    {TPrint, recipes::print},

    {TNeg, recipes::negate, Mul},
    {TAbs, recipes::lanewise, Abs},
    {TRelu, recipes::lanewise, Relu},
    {TExp, recipes::lanewise, Exp},
    {TLog, recipes::lanewise, Log},
    {TSqrt, recipes::lanewise, Sqrt},
    {TRsqrt, recipes::reciprocal_root, Rsqrt},
    {TRecip, recipes::reciprocal, Div},
    {TNot, recipes::lanewise, Not},

    {TAdd, recipes::lanewise, Add},
    {TSub, recipes::lanewise, Sub},
    {TMul, recipes::lanewise, Mul},
    {TDiv, recipes::lanewise, Div},
    {TMax, recipes::lanewise, Max},
    {TMin, recipes::lanewise, Min},
    {TAnd, recipes::lanewise, And},
    {TOr, recipes::lanewise, Or},
    {TXor, recipes::exclusive_or, Xor},
    {TShl, recipes::shift_by_tile, ShiftLeft},
    {TShr, recipes::shift_by_tile, ShiftRight},
    {TRem, recipes::in_several_steps, Remainder},
    {TFmod, recipes::in_several_steps, Fmod},
    {TPow, recipes::in_several_steps, Power},
    {TPRelu, recipes::in_several_steps, LeakyRelu},
    {TAddRelu, recipes::then_relu, Add},
    {TAddC, recipes::then_add, Add},
    {TSubC, recipes::then_add, Sub},
    {TAddSC, recipes::then_add, Add},
    {TSubSC, recipes::then_add, Sub},
    {TPartAdd, recipes::partial, Add},
    {TPartMul, recipes::partial, Mul},
    {TPartMax, recipes::partial, Max},
    {TPartMin, recipes::partial, Min},
    {TPartArgMax, recipes::partial_with_indices, Max},
    {TPartArgMin, recipes::partial_with_indices, Min},

    {TAddS, recipes::lanewise, Add},
    {TSubS, recipes::lanewise, Sub},
    {TMulS, recipes::lanewise, Mul},
    {TMaxS, recipes::lanewise, Max},
    {TMinS, recipes::lanewise, Min},
    {TDivS, recipes::divide_with_scalar, Div},
    {TAndS, recipes::bitwise_with_scalar, And},
    {TOrS, recipes::bitwise_with_scalar, Or},
    {TXorS, recipes::exclusive_or, Xor},
    {TShlS, recipes::lanewise, ShiftLeft},
    {TShrS, recipes::lanewise, ShiftRight},
    {TRemS, recipes::in_several_steps, Remainder},
    {TFmodS, recipes::in_several_steps, Fmod},
    {TPowS, recipes::in_several_steps, Power},
    {TLRelu, recipes::lanewise, LeakyRelu},
    {TAxpy, recipes::multiply_add, Mul},
    {TCmp, recipes::compare},
    {TCmpS, recipes::compare},
    {TSel, recipes::select},
    {TSelS, recipes::select},

    {TRowExpand, recipes::expand_rows},
    {TRowExpandAdd, recipes::with_row_values, Add},
    {TRowExpandSub, recipes::with_row_values, Sub},
    {TRowExpandMul, recipes::with_row_values, Mul},
    {TRowExpandDiv, recipes::with_row_values, Div},
    {TRowExpandMax, recipes::with_row_values, Max},
    {TRowExpandMin, recipes::with_row_values, Min},
    {TRowExpandExpdif, recipes::exp_of_row_difference, Sub},
    {TRowSum, recipes::reduce_rows, Add},
    {TRowProd, recipes::reduce_rows, Mul},
    {TRowMax, recipes::reduce_rows, Max},
    {TRowMin, recipes::reduce_rows, Min},
    {TRowArgMax, recipes::find_in_rows, Max},
    {TRowArgMin, recipes::find_in_rows, Min},

    {TColExpand, recipes::expand_columns},
    {TColExpandAdd, recipes::with_column_values, Add},
    {TColExpandSub, recipes::with_column_values, Sub},
    {TColExpandMul, recipes::with_column_values, Mul},
    {TColExpandDiv, recipes::with_column_values, Div},
    {TColExpandMax, recipes::with_column_values, Max},
    {TColExpandMin, recipes::with_column_values, Min},
    {TColExpandExpdif, recipes::exp_of_column_difference, Sub},
    {TColSum, recipes::reduce_columns, Add},
    {TColProd, recipes::reduce_columns, Mul},
    {TColMax, recipes::reduce_columns, Max},
    {TColMin, recipes::reduce_columns, Min},
    {TColArgMax, recipes::find_in_columns, Max},
    {TColArgMin, recipes::find_in_columns, Min},

    {TGather, recipes::gather},
    {TGatherB, recipes::gather_blocks},
    {TScatter, recipes::scatter},
    {TSort32, recipes::sort},
    {TMrgSort, recipes::merge},
};

constexpr auto rules_by_opcode = [] {
  std::array<Rule, size_t{1} << (8 * sizeof(chip::Opcode))> table;
  for (const Rule& rule : rules) table[static_cast<size_t>(rule.opcode)] = rule;
  return table;
}();

}  // namespace

void issue(const Call& call) {
  if (issue_transfer(call) || issue_matmul(call)) return;
  const Rule& rule = rules_by_opcode[static_cast<size_t>(call.opcode)];
  Expansion expansion(call);
  if (rule.recipe == nullptr) expansion.refuse("");
  rule.recipe(expansion, rule.function);
  expansion.issue();
}

void order_pipes(Core& core, const Site& site, chip::Pipe first, chip::Pipe then) {
  constexpr int id = chip::flags_per_pair - 1;
  core.set_flag(site, first, then, id, /*takes_turns=*/true);
  core.wait_flag(site, first, then, id);
}

void check_placement(Core& core, const Site& site, const Tile& tile) {
  const auto [space, tensor, offset, name] = tile.address;
  const int64_t bytes = tile.shape.rows * tile.shape.cols * size_of(tile.type);
  const int64_t capacity = core.capacity(space);
  if (offset < 0 || offset > capacity - bytes) {
    const auto excess = static_cast<uint64_t>(offset) + bytes - capacity;
    core.fail(
        Finding::Kind::Capacity, site,
        {cat(name_of(tile.address), " takes ", bytes, " bytes at ", offset, " in ",
             to_string(space), ", which has ", capacity, " on ", core.chip().name, ": it ",
             offset < 0 ? "starts before the buffer" : cat("ends ", excess, " bytes past the end")),
         bytes > capacity ? "use a smaller tile"
                          : cat("use an address from 0 to ", capacity - bytes)});
  }
  const int64_t alignment = chip::alignment_of(static_cast<chip::Place>(space));
  if (offset % alignment == 0) return;
  core.report(Finding::Kind::Alignment, site, [&] {
    const int64_t below = offset - (offset % alignment);
    return Complaint{
        cat(name_of(tile.address), " is at ", offset, " in ", to_string(space), ", which is not ",
            alignment, "-byte aligned"),
        cat("use a multiple of ", alignment, ", such as ", below, " or ", below + alignment)};
  });
}

}  // namespace tw::model::tiles

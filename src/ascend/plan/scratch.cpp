#include "ascend/plan/scratch.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "ascend/limits_310p.h"
#include "ascend/plan/given.h"
#include "ascend/plan/tiles.h"
#include "chip/memories.h"

namespace tw::ascend {
namespace {

using enum chip::Opcode;
using mlir::Operation;
using plan::is_any_of;
using plan::largest_valid;
using pto::Extents;
using pto::TileSpec;
using Scratch = std::optional<TileSpec>;

/// What the vector unit takes in one step, and how many steps one of its instructions has at most.
constexpr int64_t repeat_bytes = 256;
constexpr int64_t max_repeats = 255;

TileSpec input(Operation* op, unsigned index = 0) { return pto::spec_of(op->getOperand(index)); }
TileSpec result(Operation* op) { return pto::spec_of(op->getOperands().back()); }
mlir::Type integer(Operation* op, unsigned bits) {
  return mlir::IntegerType::get(op->getContext(), bits);
}

/// At least so many lanes, in rows of whole blocks.
TileSpec lanes(mlir::Type element, Extents extents) {
  const int64_t block = chip::block_bytes * 8 / element.getIntOrFloatBitWidth();
  const Extents shape{std::max<int64_t>(extents.rows, 1),
                      round_up(std::max<int64_t>(extents.cols, 1), block)};
  return {element, shape, shape};
}

TileSpec shaped_like(const TileSpec& spec) {
  TileSpec scratch = lanes(spec.element, spec.shape);
  scratch.valid = largest_valid(spec);
  return scratch;
}

Scratch like_source(Operation* op) { return shaped_like(input(op)); }
Scratch like_result(Operation* op) { return shaped_like(result(op)); }

/// A5 works in registers, but its library has the same parameters.
Scratch placeholder(Operation* op) {
  if (is_any_of(op, {TPRelu})) return lanes(integer(op, 8), {});
  if (is_any_of(op, {TSel})) return lanes(integer(op, 32), {});
  return lanes((is_any_of(op, {TSelS}) ? result(op) : input(op)).element, {});
}

Scratch nothing(Operation* /*op*/) { return std::nullopt; }

/// A row of more than a repeat is folded first: a sum as a tree, an extreme into one repeat.
Scratch for_row_reduction(Operation* op) {
  const TileSpec source = input(op);
  const auto [rows, cols] = largest_valid(source);
  const int64_t repeat = repeat_bytes / source.element_bytes();
  if (source.element.isInteger() || is_any_of(op, {TRowProd})) {
    return lanes(source.element, {rows, 1});
  }
  if (cols <= repeat) return lanes(source.element, {});
  if (is_any_of(op, {TRowSum})) {
    return lanes(source.element, {rows, std::max<int64_t>(cols / repeat / 2, 1) * repeat});
  }
  // The first step of the shortcut leaves one lane of each block.
  const bool has_shortcut =
      source.element.isF32() &&
      chip::reduces_by_blocks(chip::Family::A2A3, ElementType::F32, rows, cols);
  return lanes(source.element, {rows, has_shortcut ? std::max(repeat, cols / 8) : repeat});
}

bool has_column_operand(Operation* op) {
  return !input(op, 0).is_row_major() || !input(op, 1).is_row_major();
}

/// A block for each row, eight rows at a time.
Scratch for_row_values(Operation* op) {
  if (!has_column_operand(op)) return std::nullopt;
  const TileSpec to = result(op);
  const int64_t rows = to.valid.rows == pto::dynamic ? max_repeats : to.valid.rows;
  const int64_t bytes = round_up(std::min(rows, max_repeats), 8) * chip::block_bytes;
  return lanes(to.element, {1, bytes / to.element_bytes()});
}

Scratch for_column_sum(Operation* op) {
  const auto is_tree = op->getAttrOfType<mlir::BoolAttr>("isBinary");
  if (!is_tree || !is_tree.getValue()) return std::nullopt;
  const auto [rows, cols] = largest_valid(input(op));
  return lanes(input(op).element, {(rows + 1) / 2, cols});
}

/// The transposer takes rows in groups, and is used only if those fit the result's rows.
Scratch for_transpose(Operation* op) {
  const TileSpec source = input(op);
  const int64_t group = source.element_bytes() == 1 ? 32 : 16;
  if (result(op).shape.cols % group != 0 && plan::is_whole_buffer(op->getOperands().back())) {
    return lanes(source.element, {});
  }
  return lanes(source.element, {source.shape.cols, round_up(source.shape.rows, group)});
}

/// To wrap instead of saturating, three conversions go by way of i32.
Scratch for_conversion(Operation* op) {
  const TileSpec from = input(op);
  const TileSpec to = result(op);
  const auto mode = op->getAttrOfType<pto::SaturationAttr>("satmode");
  if (mode && mode.getValue() == pto::Saturation::On) return std::nullopt;
  if (from.element.isF16() && (to.element.isInteger(16) || to.element.isInteger(8))) {
    return lanes(integer(op, 8), {1, repeat_bytes});
  }
  if (!from.element.isF32() || !to.element.isInteger(16)) return std::nullopt;
  const auto [rows, cols] = largest_valid(to);
  const int64_t repeat = repeat_bytes / 4;
  const int64_t rest = to.valid.cols == pto::dynamic ? repeat : cols % repeat;
  const int64_t for_repeats = std::min(cols / repeat, max_repeats) * repeat;
  const int64_t for_rest = ((std::min(rows, max_repeats) - 1) * from.shape.cols) + rest;
  return lanes(integer(op, 8), {1, 4 * std::max(for_repeats, rest == 0 ? 0 : for_rest)});
}

Scratch for_select(Operation* op) { return lanes(integer(op, 32), {1, 16}); }
Scratch one_row(Operation* op) { return lanes(result(op).element, {1, result(op).shape.cols}); }
Scratch two_rows(Operation* op) { return lanes(result(op).element, {2, result(op).shape.cols}); }

/// A bit for each lane, and one more row.
Scratch for_leaky_relu(Operation* op) {
  const auto [rows, cols] = largest_valid(result(op));
  TileSpec scratch = lanes(integer(op, 8), {rows + 1, (cols + 7) / 8});
  scratch.valid = {rows, (cols + 7) / 8};
  return scratch;
}

Scratch for_power(Operation* op) {
  return result(op).element.isInteger() ? std::nullopt : like_result(op);
}

Scratch for_gather(Operation* op) {
  if (op->getNumOperands() != 3 || !plan::is_tile(op->getOperand(1))) return std::nullopt;
  return shaped_like(input(op, 1));
}

/// A short last group is padded there.
Scratch for_sort(Operation* op) {
  const TileSpec source = input(op);
  if (source.valid.cols != pto::dynamic && source.valid.cols % 32 == 0) return std::nullopt;
  return lanes(source.element, {source.shape.rows, round_up(source.shape.cols, 32)});
}

struct Rule {
  chip::Opcode opcode;
  Scratch (*on_a2a3)(Operation*);
  Scratch (*on_a5)(Operation*);
  bool is_optional = false;  ///< The library also has a form without scratch.
};

constexpr Rule rules[] = {
    {TRowSum, for_row_reduction, placeholder},
    {TRowProd, for_row_reduction, placeholder},
    {TRowMax, for_row_reduction, placeholder},
    {TRowMin, for_row_reduction, placeholder},
    {TRowArgMax, like_source, placeholder},
    {TRowArgMin, like_source, placeholder},
    {TColArgMax, like_source, placeholder},
    {TColArgMin, like_source, placeholder},
    {TColSum, for_column_sum, for_column_sum},
    {TRowExpandAdd, for_row_values, nothing, true},
    {TRowExpandSub, for_row_values, nothing, true},
    {TRowExpandMul, for_row_values, nothing, true},
    {TRowExpandDiv, for_row_values, nothing, true},
    {TRowExpandMax, for_row_values, nothing, true},
    {TRowExpandMin, for_row_values, nothing, true},
    {TRowExpandExpdif, for_row_values, nothing, true},
    {TCvt, for_conversion, nothing, true},
    {TQuant, like_source, nothing},
    {TTrans, for_transpose, placeholder},
    {TSel, for_select, placeholder},
    {TSelS, one_row, placeholder},
    {TXor, like_result, placeholder},
    {TXorS, like_result, placeholder},
    {TRem, two_rows, placeholder},
    {TRemS, one_row, placeholder},
    {TPRelu, for_leaky_relu, placeholder},
    {TPow, for_power, for_power},
    {TPowS, for_power, for_power},
    {TGather, for_gather, for_gather},
    {TSort32, for_sort, for_sort},
};

/// Null unless the operation is an instruction that could name a scratch tile, and does not.
const chip::Instruction* lacks_scratch(Operation* op) {
  const chip::Instruction* row = pto::instruction_of(op);
  if (row == nullptr || !row->takes_scratch) return nullptr;
  const auto is_scratch = [](mlir::OpOperand& operand) {
    return pto::role_of(operand) == chip::Role::Scratch;
  };
  return llvm::any_of(op->getOpOperands(), is_scratch) ? nullptr : row;
}

void give_scratch(Operation* op, const chip::Instruction& row, const TileSpec& spec) {
  mlir::OpBuilder builder(op);
  const auto name = builder.getStringAttr(llvm::Twine(row.spelling.substr(1)) + "_scratch");
  const mlir::Value scratch = pto::AllocTileOp::create(
      builder, mlir::NameLoc::get(name, op->getLoc()),
      pto::TileBufType::get(op->getContext(), spec), mlir::Value(), mlir::Value(), mlir::Value());
  op->insertOperands(row.form == chip::Form::SelectScalar ? 2 : op->getNumOperands() - 1, scratch);
}

void add_scratch(mlir::func::FuncOp function, chip::Family family) {
  bool has_addresses = false;
  for (const plan::Given& given : plan::find_given(function)) {
    if (given.place != chip::Place::Vec || llvm::isa<pto::ReserveBufferOp>(given.op)) continue;
    if (!given.bytes) return;
    has_addresses = true;
  }
  function.walk([&](Operation* op) {
    const chip::Instruction* row = lacks_scratch(op);
    if (row == nullptr) return;
    const Rule* rule = std::ranges::find(rules, row->opcode, &Rule::opcode);
    if (rule == std::end(rules)) return;
    const auto find = family == chip::Family::A5 ? rule->on_a5 : rule->on_a2a3;
    if (has_addresses && (rule->is_optional || find == placeholder)) return;
    if (const Scratch scratch = find(op)) give_scratch(op, *row, *scratch);
  });
}

}  // namespace

void add_scratch(mlir::ModuleOp module, const chip::Chip& chip) {
  for (auto function : module.getOps<mlir::func::FuncOp>()) add_scratch(function, chip.family());
}

bool uses_hidden_scratch(Operation* op, chip::Family family) {
  if (family == chip::Family::A5) return false;
  if (is_any_of(op, {TStore})) {
    return family == chip::Family::Ascend310P && may_be_ragged(op);
  }
  // Bytes that do not start a block are extracted by way of f16.
  if (is_any_of(op, {TExtract})) {
    const std::optional<int64_t> col = pto::constant_of(op->getOperand(2));
    return input(op).memory == pto::Memory::Vec && input(op).element_bytes() == 1 &&
           (!col || *col % chip::block_bytes != 0 ||
            result(op).valid.cols % chip::block_bytes != 0);
  }
  const chip::Instruction* row = lacks_scratch(op);
  if (row == nullptr) return false;
  if (row->opcode == TCvt) return for_conversion(op).has_value();
  return row->form == chip::Form::WithRowValues &&
         (has_column_operand(op) || input(op, 0).valid.cols == 1 || input(op, 1).valid.cols == 1);
}

}  // namespace tw::ascend

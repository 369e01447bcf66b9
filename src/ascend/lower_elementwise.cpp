// Lowers arithmetic, comparison and selection on tiles. An operand that only repeats something
// smaller picks the instruction that takes the smaller thing:
//
//   x * splat(s)              tmuls x, s
//   x * broadcast(column)     trowexpandmul x, column
//   x * broadcast(row)        tcolexpandmul x, row
//
// The repeated tile is still built, and is removed later if nothing reads it.

#include "ascend/lowering.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

using enum chip::Opcode;
using Kind = Repetition::Kind;

enum Property : uint8_t {
  Commutes = 1,
  ReadsSign = 2,  ///< The same bits give another result if they are unsigned.
  OnlyFloats = 4  ///< The instruction on integers is not the language's: it may divide by 0.
};

struct Rule {
  llvm::StringLiteral operation;
  unsigned properties;
  Opcode on_tiles;
  std::optional<Opcode> with_scalar;
  std::optional<Opcode> with_row_values;
  std::optional<Opcode> with_col_values;

  std::optional<Opcode> with(Kind kind) const {
    if (kind == Kind::None) return std::nullopt;
    if (kind == Kind::Scalar) return with_scalar;
    return kind == Kind::RowValues ? with_row_values : with_col_values;
  }
};

constexpr Rule rules[] = {
    {"add", Commutes, TAdd, TAddS, TRowExpandAdd, TColExpandAdd},
    {"sub", 0, TSub, TSubS, TRowExpandSub, TColExpandSub},
    {"mul", Commutes, TMul, TMulS, TRowExpandMul, TColExpandMul},
    {"div", OnlyFloats, TDiv, TDivS, TRowExpandDiv, TColExpandDiv},
    {"max", Commutes | ReadsSign, TMax, TMaxS, TRowExpandMax, TColExpandMax},
    {"min", Commutes | ReadsSign, TMin, TMinS, TRowExpandMin, TColExpandMin},
    {"and", Commutes, TAnd, TAndS},
    {"or", Commutes, TOr, TOrS},
    {"xor", Commutes, TXor},
    {"shl", 0, TShl, TShlS},
    {"shr", ReadsSign, TShr, TShrS},
    {"neg", 0, TNeg},
    {"abs", 0, TAbs},
    {"relu", 0, TRelu},
    {"not", 0, TNot},
    {"exp", 0, TExp},
    {"log", 0, TLog},
    {"sqrt", 0, TSqrt},
    {"rsqrt", 0, TRsqrt},
};

const Rule* find_rule(mlir::Operation* op, ElementType type) {
  llvm::StringRef name = op->getName().stripDialect();
  // The lanes of a mask are the floats 0 and 1.
  if (type == ElementType::Mask) name = llvm::isa<tile::AndOp>(op) ? "min" : "max";
  const Rule* rule = std::ranges::find(rules, name, &Rule::operation);
  if (rule == std::end(rules)) return nullptr;
  return (rule->properties & OnlyFloats) != 0 && !is_float(type) ? nullptr : rule;
}

/// Emits an instruction whose tiles are all read as `type`.
void emit_as(Lowering& to, Opcode opcode, ElementType type, Values operands) {
  for (Value& operand : operands) {
    if (llvm::isa<pto::TileBufType>(operand.getType())) {
      operand = to.bitcast(operand, to.exact_lane_type(type));
    }
  }
  to.emit(opcode, operands);
}

/// Emits `whole` with `repeated` in its small form, if there is an instruction for that.
bool emit_with_repetition(Lowering& to, const Rule& rule, ElementType type, Value whole,
                          Value repeated, Value destination) {
  const Repetition repetition = find_repetition(to, repeated);
  const std::optional<Opcode> opcode = rule.with(repetition.kind);
  if (!opcode || !to.has(*opcode, type)) return false;
  emit_as(to, *opcode, type, {to[whole], repetition.source, destination});
  return true;
}

/// One bit for each lane of `tile`. `other` is a tile or a scalar.
Value compare(Lowering& to, pto::CmpMode mode, Value tile, Value other) {
  const pto::TileSpec lanes = pto::spec_of(tile);
  const Extents valid = {lanes.valid.rows, llvm::divideCeilSigned(lanes.valid.cols, 8)};
  // For A5, ptoas wants the bits allocated like the lanes.
  const mlir::Type byte = to.ops().getI8Type();
  const Value bits = to.chip().family() == chip::Family::A5
                         ? to.allocate({byte, lanes.shape, valid}, "bits")
                         : to.allocate(byte, valid, "bits");
  to.emit(llvm::isa<pto::TileBufType>(other.getType()) ? TCmp : TCmpS, {tile, other, bits},
          to.setting<pto::CmpModeAttr>("cmpMode", mode));
  return bits;
}

Value filled(Lowering& to, Value model, int64_t value, llvm::StringRef name) {
  const Value tile = to.allocate(pto::spec_of(model), name);
  to.fill(tile, to.number(pto::spec_of(model).element, value));
  return tile;
}

}  // namespace

void lower_elementwise(Lowering& to, mlir::Operation* op) {
  const ElementType written = tile::element_type_of(op->getResult(0));
  const Rule* rule = find_rule(op, written);
  if (rule == nullptr) to.refuse_missing(op, cat("it on tiles of ", to_string(written)));
  const bool keeps_sign = (rule->properties & ReadsSign) != 0 && is_unsigned(written);
  const ElementType type = keeps_sign ? written : lane_element(written);
  to.require(op, rule->on_tiles, type);

  Values operands = to[op->getOperands()];
  if (rule->on_tiles == TRsqrt) {
    // With a scratch tile it is a square root and a division; without, a coarse estimate.
    operands.push_back(to.allocate(to.lane_type(type), {1, to.granule()}, "scratch"));
  }
  const Value result = to.define(op->getResult(0));
  if (op->getNumOperands() == 2) {
    const Value lhs = op->getOperand(0);
    const Value rhs = op->getOperand(1);
    const bool commutes = (rule->properties & Commutes) != 0;
    if (emit_with_repetition(to, *rule, type, lhs, rhs, result) ||
        (commutes && emit_with_repetition(to, *rule, type, rhs, lhs, result))) {
      return;
    }
  }
  operands.push_back(result);
  emit_as(to, rule->on_tiles, type, operands);
}

void lower(Lowering& to, tile::CmpOp op) {
  const tile::Predicate predicate = op.getPredicate();
  const ElementType written = tile::element_type_of(op.getLhs());
  const bool orders = predicate != tile::Predicate::Eq && predicate != tile::Predicate::Ne;
  const ElementType type = orders && is_unsigned(written) ? written : lane_element(written);
  to.require(op, TCmp, type);

  const Repetition rhs = find_repetition(to, op.getRhs());
  const mlir::Type element = to.exact_lane_type(type);
  const Value other = rhs.kind == Kind::Scalar ? rhs.source : to.bitcast(to[op.getRhs()], element);
  const pto::CmpMode mode =
      pto::symbolizeCmpMode(stringifyEnum(predicate)).value_or(pto::CmpMode());
  const Value bits = compare(to, mode, to.bitcast(to[op.getLhs()], element), other);
  to.packed_bits(op) = bits;

  const Value mask = to.define(op);
  to.emit(TSel, {bits, filled(to, mask, 1, "ones"), filled(to, mask, 0, "zeros"), mask});
}

void lower(Lowering& to, tile::SelectOp op) {
  const Value on_true = to[op.getOnTrue()];
  const Value on_false = to[op.getOnFalse()];
  if (auto uniform = op.getMask().getDefiningOp<tile::SplatOp>()) {
    const Value condition = to[uniform.getSource()];
    if (const std::optional<int64_t> decided = known(condition)) {
      to.bind(op, *decided != 0 ? on_true : on_false);
      return;
    }
    const Value result = to.define(op);
    to.branch(condition, [&] { to.copy(result, on_true); }, [&] { to.copy(result, on_false); });
    return;
  }

  to.require(op, TSel, lane_element(tile::element_type_of(op.getType())));
  Value bits = to.packed_bits(op.getMask());
  if (!bits) {
    bits = compare(to, pto::CmpMode::Gt, to[op.getMask()], to.number(to.ops().getF16Type(), 0));
  }
  to.emit(TSel, {bits, on_true, on_false, to.define(op)});
}

}  // namespace tw::ascend

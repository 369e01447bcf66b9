// Lowers arithmetic, comparison and selection on tiles. An operand that only repeats something
// smaller picks the instruction that takes the smaller thing:
//
//   x * splat(s)              tmuls x, s
//   x * broadcast(column)     trowexpandmul x, column
//   x * broadcast(row)        tcolexpandmul x, row
//
// The repeated tile is still built, and is removed later if nothing reads it.

#include "ascend/lowering.h"

namespace tw::ascend {
namespace {

using enum chip::Opcode;
using Kind = Repeats;

enum Property : uint8_t {
  Commutes = 1,
  ReadsSign = 2  ///< The same bits give another result if they are unsigned.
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
    {"div", ReadsSign, TDiv, TDivS, TRowExpandDiv, TColExpandDiv},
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

const Rule* find_rule(mlir::Operation* op) {
  llvm::StringRef name = op->getName().stripDialect();
  // The lanes of a mask are the floats 0 and 1.
  if (tile::element_type_of(op->getResult(0)) == ElementType::Mask) {
    name = llvm::isa<tile::AndOp>(op) ? "min" : "max";
  }
  const Rule* rule = std::ranges::find(rules, name, &Rule::operation);
  return rule == std::end(rules) ? nullptr : rule;
}

/// The type that an instruction reads the lanes of a tile as.
ElementType read_as(Value tile, bool reads_sign) {
  const ElementType type = tile::element_type_of(tile);
  return reads_sign && is_unsigned(type) ? type : lane_element(type);
}

ElementType read_as(mlir::Operation* op, const Rule& rule) {
  return read_as(op->getResult(0), (rule.properties & ReadsSign) != 0);
}

ElementType read_as(tile::CmpOp op) {
  const tile::Predicate predicate = op.getPredicate();
  return read_as(op.getLhs(), predicate != tile::Predicate::Eq && predicate != tile::Predicate::Ne);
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

/// Emits a binary operation with one operand in its small form, if there is an instruction for it.
bool emit_with_repetition(Lowering& to, mlir::Operation* op, const Rule& rule, unsigned repeated) {
  const Value result = op->getResult(0);
  const ElementType type = read_as(op, rule);
  const Repetition repetition = find_repetition(to, op->getOperand(repeated), to.needed(result));
  const std::optional<Opcode> opcode = rule.with(repetition.kind);
  const bool is_reversed = repeated == 0 && (rule.properties & Commutes) == 0;
  if (!opcode || !to.has(*opcode, type) || (is_reversed && opcode != TDivS)) return false;
  Values operands = {to.operand(op, op->getOperand(1 - repeated)), repetition.source, to[result]};
  if (is_reversed) std::swap(operands[0], operands[1]);
  emit_as(to, *opcode, type, operands);
  return true;
}

/// One bit for each lane of `tile`. `other` is a tile or a scalar.
Value compare(Lowering& to, pto::CmpMode mode, Value tile, Value other) {
  const bool with_tile = llvm::isa<pto::TileBufType>(other.getType());
  const mlir::Type byte = to.ops().getI8Type();
  Extents shape = pto::spec_of(tile).shape;
  // For A5, ptoas wants the bits of two tiles allocated like their lanes.
  if (!with_tile || to.chip().family() != chip::Family::A5) {
    shape.cols = llvm::divideCeilSigned(shape.cols, 8 * chip::block_bytes) * chip::block_bytes;
  }
  const auto [rows, cols] = to.valid_of(tile);
  const Value bytes = to.compute<mlir::arith::DivUIOp>(to.add(cols, to.index(7)), to.index(8));
  const Value bits = to.allocate({byte, shape}, {rows, bytes}, "bits");
  to.emit(with_tile ? TCmp : TCmpS, {tile, other, bits},
          to.setting<pto::CmpModeAttr>("cmpMode", mode));
  return bits;
}

}  // namespace

bool has_instruction(const Lowering& to, mlir::Operation* op) {
  const ElementType type = tile::element_type_of(op->getResult(0));
  if (auto cast = llvm::dyn_cast<tile::CastOp>(op)) {
    return has_conversion(to, tile::element_type_of(cast.getSource()), type,
                          cast.getEffectiveRounding());
  }
  if (auto cmp = llvm::dyn_cast<tile::CmpOp>(op)) return to.has(TCmp, read_as(cmp));
  if (auto select = llvm::dyn_cast<tile::SelectOp>(op)) {
    const bool is_a_copy = select.getMask().getDefiningOp<tile::SplatOp>();
    return to.has(is_a_copy ? TMov : TSel, lane_element(type));
  }
  if (llvm::isa<tile::BitcastOp, tile::FloorOp, tile::CeilOp>(op)) return true;
  const Rule* rule = find_rule(op);
  return rule != nullptr && to.has(rule->on_tiles, read_as(op, *rule));
}

void lower_elementwise(Lowering& to, mlir::Operation* op) {
  const Rule& rule = *find_rule(op);
  const ElementType type = read_as(op, rule);
  const Value result = to.define(op->getResult(0));
  if (op->getNumOperands() == 2 &&
      (emit_with_repetition(to, op, rule, 1) || emit_with_repetition(to, op, rule, 0))) {
    return;
  }
  Values operands;
  for (const Value operand : op->getOperands()) operands.push_back(to.operand(op, operand));
  if (rule.on_tiles == TRsqrt) {
    // With a scratch tile it is a square root and a division; without, a coarse estimate.
    const mlir::Type element = to.lane_type(type);
    operands.push_back(to.allocate(element, {1, lanes_per_block(element)}, "scratch"));
  }
  operands.push_back(result);
  emit_as(to, rule.on_tiles, type, operands);
}

void lower(Lowering& to, tile::CmpOp op) {
  const mlir::Type element = to.exact_lane_type(read_as(op));
  const Repetition rhs = find_repetition(to, op.getRhs(), to.needed(op));
  const Value other =
      rhs.kind == Kind::Scalar ? rhs.source : to.bitcast(to.operand(op, op.getRhs()), element);
  const pto::CmpMode mode =
      pto::symbolizeCmpMode(stringifyEnum(op.getPredicate())).value_or(pto::CmpMode());
  const Value bits = compare(to, mode, to.bitcast(to.operand(op, op.getLhs()), element), other);
  to.packed_bits(op) = bits;

  const mlir::Type lane = to.lane_type(ElementType::Mask);
  const Value mask = to.define(op);
  const Value ones = to.allocate_like(mask, lane, "ones");
  to.fill(ones, to.number(lane, 1));
  to.emit(TSelS, {bits, ones, to.number(lane, 0), mask});
}

void lower(Lowering& to, tile::SelectOp op) {
  const Value on_true = to.operand(op, op.getOnTrue());
  const Value on_false = to.operand(op, op.getOnFalse());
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

  Value bits = to.packed_bits(op.getMask());
  if (!bits) {
    const Value zero = to.number(to.lane_type(ElementType::Mask), 0);
    bits = compare(to, pto::CmpMode::Gt, to.operand(op, op.getMask()), zero);
  }
  const Repetition other = find_repetition(to, op.getOnFalse(), to.needed(op));
  if (other.kind == Kind::Scalar && to.has(TSelS, other.source.getType())) {
    to.emit(TSelS, {bits, on_true, other.source, to.define(op)});
  } else {
    to.emit(TSel, {bits, on_true, on_false, to.define(op)});
  }
}

}  // namespace tw::ascend

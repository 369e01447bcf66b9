// Scalar arithmetic, the grid and local arrays. Floats are not followed.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include "ascend/check/evaluator.h"
#include "ascend/check/reader.h"
#include "chip/rules.h"

namespace tw::ascend::checking {
namespace {

namespace arith = mlir::arith;
using Op = Expr::Op;
using mlir::Operation;

/// A larger array counts as data.
constexpr int64_t max_array_elements = 32;

constexpr std::pair<llvm::StringLiteral, Op> binary_operations[] = {
    {"addi", Op::Add},
    {"subi", Op::Sub},
    {"muli", Op::Mul},
    {"divsi", Op::Div},
    {"remsi", Op::Rem},
    {"floordivsi", Op::FloorDiv},
    {"ceildivsi", Op::CeilDiv},
    {"divui", Op::DivUnsigned},
    {"remui", Op::RemUnsigned},
    {"minsi", Op::Min},
    {"maxsi", Op::Max},
    {"minui", Op::MinUnsigned},
    {"maxui", Op::MaxUnsigned},
    {"andi", Op::And},
    {"ori", Op::Or},
    {"xori", Op::Xor},
    {"shli", Op::ShiftLeft},
    {"shrsi", Op::ShiftRight},
    {"shrui", Op::ShiftRightUnsigned}};

bool is_followed(mlir::Type type) { return type.isIntOrIndex() && width_of(type) <= 64; }

ExprId compare(Reader& reader, arith::CmpIOp op) {
  using enum arith::CmpIPredicate;
  const arith::CmpIPredicate predicate = op.getPredicate();
  const auto is = [&](auto... any) { return ((predicate == any) || ...); };
  ExprId lhs = reader.scalar(op.getLhs());
  ExprId rhs = reader.scalar(op.getRhs());
  if (is(sgt, sle, ugt, ule)) std::swap(lhs, rhs);
  const Op order = is(ult, ule, ugt, uge) ? Op::LessUnsigned : Op::Less;
  const ExprId truth =
      reader.compute(is(eq, ne) ? Op::Equal : order, lhs, rhs, width_of(op.getLhs().getType()));
  return is(ne, sge, sle, uge, ule) ? reader.negation(truth) : truth;
}

ExprId resize(Reader& reader, Operation* op) {
  const ExprId source = reader.scalar(op->getOperand(0));
  const int from = width_of(op->getOperand(0).getType());
  const int to = width_of(op->getResult(0).getType());
  if (to < from) return reader.compute(Op::Truncate, source, 0, to);
  if (to == from) return source;
  if (llvm::isa<arith::ExtUIOp, arith::IndexCastUIOp>(op)) {
    return from == 1 ? source : reader.compute(Op::ZeroExtend, source, 0, from);
  }
  return from == 1 ? reader.scale(source, -1) : source;
}

std::optional<ExprId> compute(Reader& reader, Operation* op) {
  if (op->getNumResults() != 1 || !is_followed(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), is_followed)) {
    return std::nullopt;
  }
  const int width = width_of(op->getResult(0).getType());
  if (llvm::isa<arith::ConstantOp>(op)) {
    const std::optional<int64_t> value = pto::constant_of(op->getResult(0));
    if (!value) return std::nullopt;
    return reader.constant(width == 1 ? *value & 1 : *value);
  }
  if (auto comparison = llvm::dyn_cast<arith::CmpIOp>(op)) return compare(reader, comparison);
  if (llvm::isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp, arith::ExtUIOp,
                arith::TruncIOp>(op)) {
    return resize(reader, op);
  }
  if (llvm::isa<mlir::UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
      width_of(op->getOperand(0).getType()) == width) {
    return reader.scalar(op->getOperand(0));
  }
  for (const auto& [name, kind] : binary_operations) {
    if (op->getName().stripDialect() != name) continue;
    return reader.compute(kind, reader.scalar(op->getOperand(0)), reader.scalar(op->getOperand(1)),
                          width);
  }
  return std::nullopt;
}

void define_unknown(Reader& reader, mlir::Value value) {
  reader.define(value, {reader.make({.op = Op::Unknown, .width = width_of(value.getType())})});
}

void read_select(Reader& reader, arith::SelectOp op) {
  Tuple parts = reader[op.getTrueValue()];
  const Tuple others = reader[op.getFalseValue()];
  if (parts.size() != others.size()) reader.refuse("a choice between views of two ranks");
  for (const Tuple& each : {parts, others}) reader.let_escape(op.getType(), each);
  for (const auto [part, other] : llvm::zip_equal(parts, others)) {
    part = reader.select(reader.scalar(op.getCondition()), part, other, width_of(op.getType()));
    if (!op.getType().isIntOrIndexOrFloat()) part = reader.pinned(part);
  }
  reader.define(op, parts);
}

llvm::SmallVector<int64_t> shape_of_array(mlir::Value array) {
  if (auto type = llvm::dyn_cast<pto::LocalArrayType>(array.getType())) {
    return llvm::to_vector(type.getShape());
  }
  return {llvm::cast<pto::EventIdArrayType>(array.getType()).getSize()};
}

void declare_array(Reader& reader, mlir::Value array) {
  int64_t count = 1;
  for (const int64_t size : shape_of_array(array)) {
    count = std::min(count * std::min(size, max_array_elements + 1), max_array_elements + 1);
  }
  Tuple elements;
  while (count <= max_array_elements && std::ssize(elements) < count) {
    elements.push_back(reader.make({.op = Op::Unknown}));
  }
  reader.define(array, elements);
}

ExprId index_into(Reader& reader, mlir::Value array, mlir::ValueRange indices) {
  ExprId flat = 0;
  for (const auto [size, index] : llvm::zip_equal(shape_of_array(array), indices)) {
    flat = reader.add(reader.scale(flat, size), reader.scalar(index));
  }
  return flat;
}

void get_element(Reader& reader, Operation* op) {
  const mlir::Value array = op->getOperand(0);
  const int width = width_of(op->getResult(0).getType());
  const ExprId index = reader.pinned(index_into(reader, array, op->getOperands().drop_front()));
  ExprId value = reader.make({.op = Op::Unknown, .width = width});
  for (const auto [at, element] : llvm::enumerate(reader.current(array))) {
    const ExprId is_here = reader.compute(Op::Equal, index, reader.constant(at));
    value = reader.select(is_here, element, value, width);
  }
  const ExprId copy = reader.variable(width);
  reader.assign(copy, value);
  reader.define(op->getResult(0), {copy});
}

void set_element(Reader& reader, Operation* op) {
  const mlir::Value array = op->getOperand(0);
  const ExprId index = index_into(reader, array, op->getOperands().drop_front().drop_back());
  const Tuple elements = reader.changeable(array);
  Tuple values;
  for (const auto [at, element] : llvm::enumerate(elements)) {
    const ExprId is_here = reader.compute(Op::Equal, index, reader.constant(at));
    values.push_back(reader.select(is_here, reader.scalar(op->getOperands().back()), element));
  }
  reader.assign(elements, values);
}

std::optional<ExprId> read_grid(Reader& reader, Operation* op) {
  using Kind = Input::Kind;
  if (llvm::isa<pto::GetBlockIdxOp>(op)) {
    return reader.input(Kind::Block, "block", {0, chip::max_blocks - 1});
  }
  if (llvm::isa<pto::GetBlockNumOp>(op)) {
    return reader.input(Kind::Blocks, "blocks", {1, chip::max_blocks});
  }
  if (!llvm::isa<pto::GetSubblockIdxOp, pto::GetSubblockNumOp>(op)) return std::nullopt;
  const bool is_count = llvm::isa<pto::GetSubblockNumOp>(op);
  if (!reader.role.has_neighbours || reader.role.core == Core::Cube) {
    return reader.constant(is_count ? 1 : 0);
  }
  if (!is_count) return reader.input(Kind::Subblock, "the vector core", {0, 1});
  return reader.constant(2);
}

}  // namespace

bool read_scalar(Reader& reader, Operation* op) {
  using namespace pto;
  const llvm::StringRef dialect = op->getName().getDialectNamespace();
  if (auto choice = llvm::dyn_cast<arith::SelectOp>(op)) {
    read_select(reader, choice);
  } else if (dialect == "arith" || dialect == "math" || dialect == "builtin") {
    if (const std::optional<ExprId> value = compute(reader, op)) {
      reader.define(op->getResult(0), {*value});
      return true;
    }
    if (llvm::any_of(op->getResultTypes(), element_of)) return false;
    for (const mlir::Value result : op->getResults()) define_unknown(reader, result);
  } else if (const std::optional<ExprId> value = read_grid(reader, op)) {
    reader.define(op->getResult(0), {*value});
  } else if (llvm::isa<DeclareLocalArrayOp, DeclareEventIdArrayOp>(op)) {
    declare_array(reader, op->getResult(0));
  } else if (llvm::isa<LocalArrayGetOp, EventIdArrayGetOp>(op)) {
    get_element(reader, op);
  } else if (llvm::isa<LocalArraySetOp, EventIdArraySetOp>(op)) {
    set_element(reader, op);
  } else {
    return llvm::isa<PrintOp>(op);
  }
  return true;
}

}  // namespace tw::ascend::checking

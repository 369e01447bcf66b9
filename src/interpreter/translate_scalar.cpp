// Arithmetic, local arrays, the grid and debugging.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include "interpreter/translator.h"
#include "ir/pto/open_ended.h"
#include "support/text.h"

namespace tw::interpreter {
namespace {

namespace arith = mlir::arith;

constexpr int64_t max_array_elements = int64_t{1} << 16;

void translate(Translator& to, arith::ConstantOp op) {
  const Register result = to.define(op);
  if (const auto integer = llvm::dyn_cast<mlir::IntegerAttr>(op.getValue())) {
    to.set_constant(result, integer.getValue().getZExtValue());
  } else if (const auto real = llvm::dyn_cast<mlir::FloatAttr>(op.getValue())) {
    to.set_constant(result, real.getValue().bitcastToAPInt().getZExtValue());
  }
}

void translate(Translator& to, arith::SelectOp op) {
  if (!op.getCondition().getType().isInteger(1)) refuse(op.getLoc(), "arithmetic on vectors");
  const Register result = to.define(op);
  to.emit(steps::select, to[op->getOperands()], result);
  to.dataflow.join(result, to[op.getTrueValue()]);
  to.dataflow.join(result, to[op.getFalseValue()]);
}

/// Front ends use it between integers that differ only in their sign.
void translate(Translator& to, mlir::UnrealizedConversionCastOp op) {
  const auto width_of = [](mlir::TypeRange types) {
    return types.size() == 1 && types[0].isInteger() ? types[0].getIntOrFloatBitWidth() : 0;
  };
  const unsigned width = width_of(op->getOperandTypes());
  if (width == 0 || width != width_of(op->getResultTypes())) {
    refuse(op.getLoc(), "an unrealized cast, other than between integers of one width");
  }
  to.copy(to[op->getOperand(0)], to.define(op->getResult(0)));
}

int64_t predicate_of(mlir::Operation* op) {
  if (auto compare = llvm::dyn_cast<arith::CmpIOp>(op))
    return static_cast<int64_t>(compare.getPredicate());
  if (auto compare = llvm::dyn_cast<arith::CmpFOp>(op))
    return static_cast<int64_t>(compare.getPredicate());
  return 0;
}

bool translate_formulas(Translator& to, mlir::Operation* op) {
  const llvm::StringRef dialect = op->getName().getDialectNamespace();
  if (dialect != "arith" && dialect != "math") return false;
  const std::span<const Formula> formulas = find_formulas(op->getName().stripDialect());
  if (formulas.empty()) return false;
  if (llvm::isa<mlir::VectorType>(op->getOperand(0).getType())) {
    refuse(op->getLoc(), "arithmetic on vectors");
  }
  if (auto narrowing = llvm::dyn_cast<arith::TruncFOp>(op)) {
    constexpr auto nearest = arith::RoundingMode::to_nearest_even;
    if (narrowing.getRoundingmode().value_or(nearest) != nearest) {
      refuse(op->getLoc(), "arith.truncf with another rounding than to nearest even");
    }
  }
  const std::vector<Register> operands = to[op->getOperands()];
  const std::optional<uint64_t> a = to.constant_in(operands.front());
  const std::optional<uint64_t> b = to.constant_in(operands.back());
  for (const auto& [formula, value] : llvm::zip_equal(formulas, op->getResults())) {
    const Register result = to.define(value);
    if (a && b && (formula.trait != Formula::Trait::Divides || *b != 0)) {
      to.set_constant(result, formula({*a, *b, operands[0].type, result.type, predicate_of(op)}));
    } else {
      const size_t step = to.emit(steps::calculate, operands, result, predicate_of(op));
      to.program.steps[step].formula = &formula;
    }
  }
  return true;
}

llvm::SmallVector<int64_t> shape_of(mlir::Value array) {
  if (const auto ids = llvm::dyn_cast<pto::EventIdArrayType>(array.getType()))
    return {ids.getSize()};
  return llvm::to_vector(llvm::cast<pto::LocalArrayType>(array.getType()).getShape());
}

void declare_array(Translator& to, mlir::Value array, mlir::Type element) {
  int64_t count = 1;
  for (const int64_t size : shape_of(array)) {
    if (size < 1 || size > max_array_elements / count) {
      refuse(array.getLoc(), cat("a local array of no or over ", max_array_elements, " elements"));
    }
    count *= size;
  }
  const Register first = to.make_scalars(element, array.getLoc(), count);
  to.bind(array, first);
  to.emit(steps::declare_array, {to.constant(count)}, first, to.keep(name_of(array)));
}

void access_array(Translator& to, Action action, mlir::Value array, mlir::ValueRange indices,
                  Register element) {
  std::vector<Register> operands = {to[array]};
  for (const auto [index, size] : llvm::zip_equal(indices, shape_of(array))) {
    operands.insert(operands.end(), {to[index], to.constant(size)});
  }
  to.emit(action, operands, element);
}

void translate(Translator& to, pto::DeclareLocalArrayOp op) {
  declare_array(to, op, op.getType().getElementType());
}

void translate(Translator& to, pto::DeclareEventIdArrayOp op) {
  declare_array(to, op, mlir::IndexType::get(op.getContext()));
}

void translate(Translator& to, pto::LocalArrayGetOp op) {
  access_array(to, steps::read_array, op.getArray(), op.getIndices(), to.define(op));
}

void translate(Translator& to, pto::LocalArraySetOp op) {
  access_array(to, steps::write_array, op.getArray(), op.getIndices(), to[op.getValue()]);
}

void translate(Translator& to, pto::EventIdArrayGetOp op) {
  access_array(to, steps::read_array, op.getArray(), op.getIndex(), to.define(op));
}

void translate(Translator& to, pto::EventIdArraySetOp op) {
  access_array(to, steps::write_array, op.getArray(), op.getIndex(), to[op.getValue()]);
}

void translate(Translator& to, pto::GetBlockIdxOp op) {
  to.emit(steps::block_index, {}, to.define(op));
}

void translate(Translator& to, pto::GetBlockNumOp op) {
  to.emit(steps::block_count, {}, to.define(op));
}

void translate(Translator& to, pto::GetSubblockIdxOp op) {
  to.emit(steps::subblock_index, {}, to.define(op));
}

void translate(Translator& to, pto::GetSubblockNumOp op) {
  to.emit(steps::subblock_count, {}, to.define(op));
}

/// A trap has no message, so a kernel prints a line just before. Sync may stand in between.
bool explains_trap(pto::PrintOp op) {
  for (mlir::Operation* next = op->getNextNode(); next != nullptr && next->getNumRegions() == 0;
       next = next->getNextNode()) {
    if (llvm::isa<pto::TrapOp>(next)) return true;
    if (auto print = llvm::dyn_cast<pto::PrintOp>(next)) {
      return !op.getFormat().ends_with("\n") && explains_trap(print);
    }
  }
  return false;
}

void translate(Translator& to, pto::PrintOp op) {
  to.emit(explains_trap(op) ? steps::explain_trap : steps::print, {to[op.getValue()]}, {},
          to.keep(op.getFormat().str()));
}

void translate(Translator& to, pto::TrapOp op) {
  const auto kind =
      op->hasAttr(pto::capacity_attribute) ? Finding::Kind::Capacity : Finding::Kind::Trap;
  to.emit(steps::trap, {}, {}, static_cast<int64_t>(kind));
}

}  // namespace

bool translate_scalar(Translator& to, mlir::Operation* op) {
  using namespace pto;
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<arith::ConstantOp, arith::SelectOp, mlir::UnrealizedConversionCastOp,
            DeclareLocalArrayOp, DeclareEventIdArrayOp, LocalArrayGetOp, LocalArraySetOp,
            EventIdArrayGetOp, EventIdArraySetOp, GetBlockIdxOp, GetBlockNumOp, GetSubblockIdxOp,
            GetSubblockNumOp, PrintOp, TrapOp>([&](auto typed) {
        translate(to, typed);
        return true;
      })
      .Default([&](mlir::Operation*) { return translate_formulas(to, op); });
}

}  // namespace tw::interpreter

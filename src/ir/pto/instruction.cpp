// Questions about operations: their rows in the instruction table, and their effects on memory.

#include <mlir/Dialect/Arith/IR/Arith.h>

#include "ir/pto/hooks.h"
#include "ir/pto/ops.h"

namespace tw::pto {

chip::Family target_family(mlir::Operation* op) {
  for (; op != nullptr; op = op->getParentOp()) {
    if (const auto arch = op->getAttrOfType<mlir::StringAttr>(target_arch_attribute)) {
      // The 310P has no name in PTO.
      if (arch.empty()) return chip::Family::Ascend310P;
      return arch.getValue() == "a5" ? chip::Family::A5 : chip::Family::A2A3;
    }
  }
  return chip::Family::A2A3;
}

const chip::Instruction* instruction_of(mlir::Operation* op) {
  if (!llvm::isa_and_present<PtoDialect>(op->getDialect())) return nullptr;
  return chip::find_instruction(op->getName().stripDialect());
}

llvm::SmallVector<chip::Place> places_of(mlir::TypeRange operands) {
  return llvm::map_to_vector(operands, [](mlir::Type type) {
    if (auto tile = llvm::dyn_cast<TileBufType>(type)) {
      return static_cast<chip::Place>(tile.getSpec().memory);
    }
    return element_of(type) ? chip::Place::Global : chip::Place::Register;
  });
}

chip::Role role_of(mlir::OpOperand& operand) {
  mlir::Operation* op = operand.getOwner();
  const size_t index = operand.getOperandNumber();
  const chip::Role role = instruction_of(op)->role(index, places_of(op->getOperandTypes()));
  // Twice, only an attribute tells a scratch tile from an input.
  if (role == chip::Role::Scratch && op->hasAttr("no_tmp")) return chip::Role::Read;
  const auto quantisation = op->getAttrOfType<QuantTypeAttr>("quant_type");
  const bool has_no_offset = quantisation && quantisation.getValue() == QuantType::Symmetric;
  return has_no_offset && index == 2 && role == chip::Role::Read ? chip::Role::Scratch : role;
}

mlir::Value underlying_buffer(mlir::Value tile) {
  while (auto alias = tile.getDefiningOp<mlir::ViewLikeOpInterface>()) tile = alias.getViewSource();
  return tile;
}

mlir::InFlightDiagnostic reject(mlir::Operation* op) {
  return mlir::emitError(op->getLoc()) << op->getName().stripDialect() << ": ";
}

std::optional<int64_t> constant_of(mlir::Value value) {
  if (auto cast = value.getDefiningOp<mlir::arith::IndexCastOp>();
      cast && cast->getNumOperands() == 1) {
    value = cast->getOperand(0);
  }
  auto constant = value.getDefiningOp<mlir::arith::ConstantOp>();
  if (!constant) return std::nullopt;
  const auto integer = llvm::dyn_cast_if_present<mlir::IntegerAttr>(constant.getProperties().value);
  return integer ? integer.getValue().trySExtValue() : std::nullopt;
}

void add_instruction_effects(mlir::Operation* op, Effects& effects) {
  using Read = mlir::MemoryEffects::Read;
  using Write = mlir::MemoryEffects::Write;
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    if (!element_of(operand.get().getType())) continue;
    const chip::Role role = role_of(operand);
    if (role == chip::Role::Read || role == chip::Role::ReadAndWritten) {
      effects.emplace_back(Read::get(), &operand);
    }
    if (role != chip::Role::Read) effects.emplace_back(Write::get(), &operand);
  }
  if (instruction_of(op)->form == chip::Form::Print) effects.emplace_back(Write::get());
}

}  // namespace tw::pto

#include "ascend/lowering.h"

#include "ascend/legalize.h"
#include "ir/diagnostics.h"
#include "support/text.h"

namespace tw::ascend {

namespace arith = mlir::arith;

Extents matrix_of(Shape shape) { return {llvm::product_of(shape) / shape.back(), shape.back()}; }

Extents layout_of(Shape shape) {
  return shape.back() == 1 ? Extents{1, llvm::product_of(shape)} : matrix_of(shape);
}

ElementType lane_element(ElementType type) {
  switch (type) {
    case ElementType::Mask: return ElementType::F16;
    case ElementType::U8: return ElementType::I8;
    case ElementType::U16: return ElementType::I16;
    case ElementType::U32: return ElementType::I32;
    case ElementType::U64: return ElementType::I64;
    default: return type;
  }
}

Values Lowering::operator[](mlir::ValueRange originals) const {
  return llvm::map_to_vector<5>(originals, [&](Value original) { return (*this)[original]; });
}

mlir::Type Lowering::scalar_type(ElementType type) {
  if (type == ElementType::Mask) return ops().getI1Type();
  return size_of(type) == 8 ? ops().getIndexType() : lane_type(type);
}

mlir::Type Lowering::lane_type(ElementType type) {
  return tile::to_mlir(ops().getContext(), lane_element(type));
}

mlir::Type Lowering::exact_lane_type(ElementType type) {
  return is_unsigned(type) ? tile::to_mlir(ops().getContext(), type) : lane_type(type);
}

Value Lowering::scalar_to_lane(Value scalar, ElementType type) {
  const mlir::Type lane = lane_type(type);
  if (type == ElementType::Mask) return select(scalar, number(lane, 1), number(lane, 0));
  return is_float(type) ? scalar : resize(scalar, lane);
}

Value Lowering::lane_to_scalar(Value lane, ElementType type) {
  if (type != ElementType::Mask) return is_float(type) ? lane : resize(lane, scalar_type(type));
  const Value wide = compute<arith::ExtFOp>(ops().getF32Type(), lane);
  return compute<arith::CmpFOp>(arith::CmpFPredicate::UNE, wide, number(wide.getType(), 0));
}

Value Lowering::allocate_for(Value tile) {
  mlir::Operation* maker = tile.getDefiningOp();
  const bool is_carried = maker == nullptr || maker->getNumRegions() != 0;
  return allocate(lane_type(tile::element_type_of(tile)), layout_of(tile::shape_of(tile)),
                  is_carried ? "carried" : maker->getName().stripDialect());
}

Value Lowering::define(Value tile) {
  const Value buffer = allocate_for(tile);
  bind(tile, buffer);
  return buffer;
}

void Lowering::refuse(mlir::Operation* op, const std::string& reason) {
  std::string name = written_name(op).str();
  if (const auto kind = op->getAttrOfType<tile::CombinerAttr>("kind")) {
    name += " " + stringifyEnum(kind.getValue()).str();
  }
  throw CompileError(cat(name, ": ", reason), ir::to_location(op->getLoc()));
}

void Lowering::refuse_missing(mlir::Operation* op, const std::string& what,
                              chip::TypeSet alternatives) const {
  refuse(op, cat(chip().name, " has no instruction for ", what,
                 alternatives.empty() ? "" : "; cast to one of " + alternatives.text()));
}

void Lowering::require(mlir::Operation* op, Opcode opcode, ElementType type) const {
  if (has(opcode, type)) return;
  // Name the type as the user wrote it, which may be the unsigned twin.
  const ElementType written = tile::element_type_of(op->getOperands().back());
  refuse_missing(op, cat("it on tiles of ", to_string(written)),
                 chip::instruction(opcode).types(chip().family()));
}

}  // namespace tw::ascend

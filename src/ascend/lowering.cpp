#include "ascend/lowering.h"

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

/// At least 1, as instructions take no empty tiles.
Value Lowering::lanes_up_to(const Edge& edge) {
  const Shape shape = tile::shape_of(tile_of(edge.access));
  // Rows go missing along the first long axis, a whole slab at a time.
  size_t axis = edge.counts_rows ? 0 : shape.size() - 1;
  while (shape[axis] == 1 && axis + 1 < shape.size()) ++axis;
  const int64_t slab = edge.counts_rows ? matrix_of(shape).rows / shape[axis] : 1;

  const Value start = max((*this)[offsets_of(edge.access)[axis]], index(-shape[axis]));
  const Value left = sub(tensor(edge.access->getOperand(0)).sizes[axis], start);
  return mul(max(min(left, index(shape[axis])), index(1)), index(slab));
}

Value Lowering::lanes_up_to(const Reach& reach, int64_t all, mlir::Block* block) {
  if (!reach) return index(all);
  for (const auto& [place, edges, lanes] : llvm::reverse(reaches_)) {
    if (place == block && edges && std::ranges::is_permutation(*edges, *reach)) return lanes;
  }
  Value lanes = index(1);
  for (const Edge& edge : *reach) lanes = max(lanes_up_to(edge), lanes);
  reaches_.emplace_back(block, reach, lanes);
  return lanes;
}

Corner Lowering::needed(Value tile) {
  const Shape shape = tile::shape_of(tile);
  const Extents all = layout_of(shape);
  // A column is small, and is computed whole: its other lanes may hold anything.
  const Need need = shape.back() == 1 ? Need() : tails_.need(tile);
  return {named(lanes_up_to(need.rows, all.rows, tile.getParentBlock()), "rows"),
          named(lanes_up_to(need.cols, all.cols, tile.getParentBlock()), "cols")};
}

Value Lowering::needed_of_column(Value tile) {
  const int64_t lanes = layout_of(tile::shape_of(tile)).cols;
  return named(lanes_up_to(tails_.need(tile).rows, lanes, tile.getParentBlock()), "rows");
}

/// The author's name for the tile, else that of the operation.
static llvm::StringRef buffer_name(Value tile) {
  mlir::Operation* maker = tile.getDefiningOp();
  const bool is_carried = maker == nullptr || maker->getNumRegions() != 0;
  if (maker != nullptr && is_carried) {
    mlir::Operation* yield = maker->getRegions().back().front().getTerminator();
    // A `while` need not carry as many values as it gives.
    const unsigned index = llvm::cast<mlir::OpResult>(tile).getResultNumber();
    if (yield->getNumOperands() == maker->getNumResults()) tile = yield->getOperand(index);
  }
  if (const auto given = llvm::dyn_cast<mlir::NameLoc>(tile.getLoc())) return given.getName();
  return is_carried ? "carried" : maker->getName().stripDialect();
}

Value Lowering::allocate_for(Value tile) {
  const mlir::Type element = lane_type(tile::element_type_of(tile));
  const Extents all = layout_of(tile::shape_of(tile));
  return allocate({element, {all.rows, padded(element, all.cols)}}, needed(tile),
                  buffer_name(tile));
}

Value Lowering::define(Value tile) {
  const Value buffer = allocate_for(tile);
  bind(tile, buffer);
  return buffer;
}

void Lowering::refuse(mlir::Operation* op, const std::string& reason) {
  std::string name = op->getName().stripDialect().str();
  if (const auto kind = op->getAttrOfType<tile::CombinerAttr>("kind")) {
    name += " " + stringifyEnum(kind.getValue()).str();
  }
  throw CompileError(cat(name, ": ", reason), ir::to_location(op->getLoc()));
}

}  // namespace tw::ascend

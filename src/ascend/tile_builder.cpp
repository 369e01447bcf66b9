#include "ascend/tile_builder.h"

#include "ascend/tile_names.h"
#include "ir/tile/types.h"

namespace tw::ascend {

using pto::spec_of;
using pto::TileSpec;
using Position = llvm::ArrayRef<Value>;

bool TileBuilder::has(Opcode opcode, ElementType type) const {
  return chip::instruction(opcode).types(chip_->family()).contains(type);
}

bool TileBuilder::has(Opcode opcode, mlir::Type type) const {
  return has(opcode, tile::element_type_of(type));
}

void TileBuilder::emit(Opcode opcode, mlir::ValueRange operands,
                       llvm::ArrayRef<mlir::NamedAttribute> attributes) {
  mlir::OperationState state(location(), "pto." + std::string(chip::instruction(opcode).spelling));
  state.addOperands(operands);
  state.addAttributes(attributes);
  ops().create(state);
}

pto::TileBufType TileBuilder::type_of(const TileSpec& spec) {
  return pto::TileBufType::get(ops().getContext(), spec);
}

Value TileBuilder::allocate(const TileSpec& spec, llvm::StringRef name) {
  return named(create<pto::AllocTileOp>(type_of(spec), Value(), Value(), Value()), name);
}

int64_t TileBuilder::padded(mlir::Type element, int64_t cols) const {
  const int64_t granule = std::max(granules_.lookup(cols), lanes_per_block(element));
  return round_up(cols, granule);
}

Value TileBuilder::allocate(mlir::Type element, Extents valid, llvm::StringRef name) {
  return allocate({element, {valid.rows, padded(element, valid.cols)}, valid}, name);
}

Value TileBuilder::allocate(TileSpec spec, Corner valid, llvm::StringRef name) {
  spec.valid = {static_extent(valid.rows), static_extent(valid.cols)};
  const auto operand = [](Value extent) { return known(extent) ? Value() : extent; };
  return named(
      create<pto::AllocTileOp>(type_of(spec), Value(), operand(valid.rows), operand(valid.cols)),
      name);
}

Value TileBuilder::allocate_like(Value model, mlir::Type element, llvm::StringRef name) {
  return allocate({element, spec_of(model).shape}, valid_of(model), name);
}

Value TileBuilder::allocate_column(mlir::Type element, int64_t rows, llvm::StringRef name) {
  return allocate({.element = element,
                   .shape = {padded(element, rows), 1},
                   .valid = {rows, 1},
                   .order = pto::BlockOrder::ColMajor},
                  name);
}

Value TileBuilder::alias(Value tile, const TileSpec& spec) {
  while (auto earlier = tile.getDefiningOp<pto::TReshapeOp>()) tile = earlier.getSource();
  if (spec_of(tile) == spec) return tile;
  return create<pto::TReshapeOp>(type_of(spec), tile);
}

Value TileBuilder::bitcast(Value tile, mlir::Type element) {
  TileSpec spec = spec_of(tile);
  if (spec.element == element) return tile;
  if (auto earlier = tile.getDefiningOp<pto::BitcastOp>()) {
    return bitcast(earlier.getSource(), element);
  }
  spec.element = element;
  return create<pto::BitcastOp>(type_of(spec), tile);
}

Value TileBuilder::flip(Value vector) {
  TileSpec spec = spec_of(vector);
  std::swap(spec.shape.rows, spec.shape.cols);
  std::swap(spec.valid.rows, spec.valid.cols);
  spec.order = spec.is_row_major() ? pto::BlockOrder::ColMajor : pto::BlockOrder::RowMajor;
  return alias(vector, spec);
}

Corner TileBuilder::valid_of(Value tile) {
  if (auto bitcast = tile.getDefiningOp<pto::BitcastOp>()) return valid_of(bitcast.getSource());
  Corner given;
  if (auto buffer = tile.getDefiningOp<pto::AllocTileOp>()) {
    given = {buffer.getValidRows(), buffer.getValidCols()};
  } else if (auto part = tile.getDefiningOp<pto::SubviewOp>()) {
    given = {part.getValidRows(), part.getValidCols()};
  }
  const Extents typed = spec_of(tile).valid;
  return {given.rows ? given.rows : index(typed.rows), given.cols ? given.cols : index(typed.cols)};
}

Value TileBuilder::rectangle(Value tile, Value row, Value col, Extents shape, Corner valid) {
  TileSpec spec = spec_of(tile);
  if (spec.shape == shape && valid_of(tile) == valid) return tile;
  spec.shape = shape;
  spec.valid = {static_extent(valid.rows), static_extent(valid.cols)};
  if (spec.valid == shape) valid = {};
  return named(create<pto::SubviewOp>(type_of(spec), tile, row, col, Shape{shape.rows, shape.cols},
                                      valid.rows, valid.cols),
               name_for_view_of(tile));
}

Value TileBuilder::subview(Value tile, Value row, Value col, Extents valid) {
  const Extents shape = {valid.rows, padded(spec_of(tile).element, valid.cols)};
  return rectangle(tile, row, col, shape, {index(valid.rows), index(valid.cols)});
}

Value TileBuilder::corner(Value tile, Corner valid) {
  return rectangle(tile, index(0), index(0), spec_of(tile).shape, valid);
}

void TileBuilder::fill(Value destination, Value scalar) {
  const TileSpec spec = spec_of(destination);
  if (has(Opcode::TExpands, spec.element)) {
    emit(Opcode::TExpands, {scalar, destination});
  } else if (spec.element_bytes() == 1 && destination.getDefiningOp<pto::AllocTileOp>()) {
    // Two bytes at a time, padding and all.
    const mlir::Type word = ops().getI16Type();
    const Extents shape = {spec.shape.rows, spec.shape.cols / 2};
    const Value pair = mul(resize(scalar, word, /*is_unsigned=*/true), number(word, 0x101));
    emit(Opcode::TExpands, {pair, alias(destination, {word, shape, shape})});
  } else {
    const Corner valid = valid_of(destination);
    const Values extents = {valid.rows, valid.cols};
    for_each_position(extents, [&](Position at) { set_lane(destination, extents, at, scalar); });
  }
}

void TileBuilder::copy(Value destination, Value source) {
  if (has(Opcode::TMov, spec_of(source).element)) {
    emit(Opcode::TMov, {source, destination});
    return;
  }
  const Corner valid = valid_of(destination);
  const Values extents = {valid.rows, valid.cols};
  for_each_position(extents, [&](Position at) {
    set_lane(destination, extents, at, get_lane(source, extents, at));
  });
}

Value TileBuilder::reshape(Value tile, Extents valid) {
  const TileSpec source = spec_of(tile);
  if (source.valid == valid) return tile;
  if (source.valid == source.shape && valid.cols == padded(source.element, valid.cols)) {
    return alias(tile, {source.element, valid, valid});
  }

  const Value result = allocate(source.element, valid, "reshaped");
  const bool turns_a_vector =
      (source.valid.rows == 1 && valid.cols == 1) || (source.valid.cols == 1 && valid.rows == 1);
  if (turns_a_vector && has(Opcode::TTrans, source.element)) {
    emit(Opcode::TTrans, {tile, result});
    return result;
  }
  const Values old_extents = indices({source.valid.rows, source.valid.cols});
  set_each_lane(result, {valid.rows, valid.cols}, [&](Position position) {
    const Value flat = linearize(position, indices({valid.rows, valid.cols}));
    const Value row = compute<mlir::arith::DivUIOp>(flat, old_extents[1]);
    return get_lane(tile, old_extents, {row, sub(flat, mul(row, old_extents[1]))});
  });
  return result;
}

Value TileBuilder::lane_offset(Value tile, Position extents, Position position) {
  // A tile whose last extent is 1 may be held as one dense row.
  const TileSpec spec = spec_of(tile);
  const Value pitch = index(spec.shape.rows == 1 ? 1 : spec.shape.cols);
  return add(mul(linearize(position.drop_back(), extents), pitch), position.back());
}

Value TileBuilder::get_lane(Value tile, Position extents, Position position) {
  return create<pto::TGetValOp>(spec_of(tile).element, tile, lane_offset(tile, extents, position));
}

void TileBuilder::set_lane(Value tile, Position extents, Position position, Value scalar) {
  emit(Opcode::TSetVal, {lane_offset(tile, extents, position), scalar, tile});
}

void TileBuilder::set_each_lane(Value tile, Shape shape, llvm::function_ref<Value(Position)> at) {
  const Values extents = indices(shape);
  for_each_position(extents,
                    [&](Position position) { set_lane(tile, extents, position, at(position)); });
}

}  // namespace tw::ascend

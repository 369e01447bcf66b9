// Lowers reductions. Any axis splits a tile into outer x length x inner lanes:
//
//   inner is 1     one row reduction of `outer` rows
//   otherwise      a column reduction of `length` rows, for each of `outer` slabs

#include "ascend/lowering.h"

namespace tw::ascend {
namespace {

using enum chip::Opcode;
using tile::Combiner;

struct Rule {
  Opcode along_rows;
  Opcode down_columns;
};

/// In the order of tile::Combiner.
constexpr Rule rules[] = {
    {TRowSum, TColSum}, {TRowProd, TColProd}, {TRowMax, TColMax}, {TRowMin, TColMin}};
constexpr Rule arg_max = {TRowArgMax, TColArgMax};
constexpr Rule arg_min = {TRowArgMin, TColArgMin};

template <class Op>
Value reduce(Lowering& to, Op op, Rule rule) {
  const Shape shape = tile::shape_of(op.getSource());
  const int64_t length = shape[op.getAxis()];
  const int64_t outer = llvm::product_of(shape.take_front(op.getAxis()));
  const int64_t inner = llvm::product_of(shape.drop_front(op.getAxis() + 1));

  const ElementType written = tile::element_type_of(op.getSource());
  const bool orders = op.getKind() == Combiner::Max || op.getKind() == Combiner::Min;
  const ElementType type = orders && is_unsigned(written) ? written : lane_element(written);
  const Opcode opcode = inner == 1 ? rule.along_rows : rule.down_columns;
  to.require(op, opcode, type);

  const auto source_as = [&](Extents rows) {
    return to.bitcast(to.reshape(to[op.getSource()], rows), to.exact_lane_type(type));
  };
  const mlir::Type element =
      to.exact_lane_type(std::is_same_v<Op, tile::ReduceOp> ? type : ElementType::I32);
  const llvm::StringRef name = chip::instruction(opcode).spelling.substr(1);
  Value result;
  if (inner == 1) {
    const Value source = source_as({outer, length});
    const Value column = to.allocate_column(element, outer, name);
    to.emit(opcode, {source, column});
    result = to.flip(column);
  } else {
    const Value source = source_as({outer * length, inner});
    result = to.allocate(element, {outer, inner}, name);
    to.for_each_position(to.index(outer), [&](llvm::ArrayRef<Value> slab) {
      const Value first_row = to.mul(slab[0], to.index(length));
      to.emit(opcode, {to.subview(source, first_row, to.index(0), {length, inner}),
                       to.subview(result, slab[0], to.index(0), {1, inner})});
    });
  }
  result = to.bitcast(result, to.lane_type(tile::element_type_of(op.getType())));
  return to.reshape(result, layout_of(tile::shape_of(op.getType())));
}

}  // namespace

void lower(Lowering& to, tile::ReduceOp op) {
  const bool is_identity = op.getType() == op.getSource().getType();
  to.bind(op, is_identity ? to[op.getSource()]
                          : reduce(to, op, rules[static_cast<size_t>(op.getKind())]));
}

void lower(Lowering& to, tile::ArgReduceOp op) {
  if (tile::shape_of(op.getSource())[op.getAxis()] == 1) {
    to.fill(to.define(op), to.number(to.ops().getI32Type(), 0));
  } else {
    to.bind(op, reduce(to, op, op.getKind() == Combiner::Max ? arg_max : arg_min));
  }
}

}  // namespace tw::ascend

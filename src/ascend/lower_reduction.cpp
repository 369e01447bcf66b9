// Lowers reductions. Any axis splits a tile into outer x length x inner lanes:
//
//   inner is 1     one row reduction of `outer` rows
//   otherwise      a column reduction of `length` rows, for each of `outer` slabs

#include "ascend/lowering.h"
#include "chip/memories.h"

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

/// The same on the scalar unit, for the integers that no instruction takes.
template <class Op>
void reduce_by_lanes(Lowering& to, Op op) {
  const ElementType type = tile::element_type_of(op.getSource());
  const Values extents = to.indices(tile::shape_of(op.getSource()));
  const Combiner kind = op.getKind();
  const auto beats = [&](Value lane, Value best) {
    const auto order = kind == Combiner::Max ? tile::Predicate::Gt : tile::Predicate::Lt;
    return compare_scalars(to, order, lane, best, type);
  };
  to.set_each_lane(to.define(op), op.getType().getShape(), [&](llvm::ArrayRef<Value> place) {
    const auto at = [&](Value index) {
      Values position(place);
      position[op.getAxis()] = index;
      return to.get_lane(to[op.getSource()], extents, position);
    };
    const Value rest = to.sub(extents[op.getAxis()], to.index(1));
    if constexpr (std::is_same_v<Op, tile::ArgReduceOp>) {
      const Value found = to.accumulate(rest, to.index(0), [&](Value before, Value best) {
        const Value index = to.add(before, to.index(1));
        const Value lane = at(index);
        return to.select(beats(lane, at(best)), index, best);
      });
      return to.resize(found, to.ops().getI32Type());
    } else {
      return to.accumulate(rest, at(to.index(0)), [&](Value before, Value total) {
        const Value lane = at(to.add(before, to.index(1)));
        if (kind == Combiner::Add) return to.add(total, lane);
        if (kind == Combiner::Mul) return to.mul(total, lane);
        return to.select(beats(lane, total), lane, total);
      });
    }
  });
}

/// A sum of nothing but -0 is -0, but not once the +0 of the padding is added.
Value add_padding(Lowering& to, Value sums, Value leaves_none_out) {
  const mlir::Type element = pto::spec_of(sums).element;
  const Value zero = to.select(leaves_none_out, to.constant(to.ops().getFloatAttr(element, -0.0)),
                               to.number(element, 0));
  const Value result = to.allocate_like(sums, element, "rowsum");
  to.emit(TAddS, {sums, zero, result});
  return result;
}

/// The library reduces a row in one step for each 256 bytes, and each step waits for
/// the last. So a few long rows go faster as many short ones, whose results are reduced again.
bool goes_in_parts(Opcode opcode, const pto::TileSpec& spec) {
  const int64_t parts = lanes_per_block(spec.element);
  return llvm::is_contained({TRowSum, TRowMax, TRowMin}, opcode) && spec.element.isFloat() &&
         spec.shape.rows <= 4 && spec.shape.cols >= 2048 && spec.shape.cols % (parts * parts) == 0;
}

void reduce_in_parts(Lowering& to, Opcode opcode, Value whole, Value column) {
  const pto::TileSpec spec = pto::spec_of(whole);
  const auto [rows, cols] = spec.shape;
  const int64_t parts = lanes_per_block(spec.element);
  const Value partial = to.allocate_column(spec.element, rows * parts, "partial");
  to.emit(opcode, {to.reshape(whole, {rows * parts, cols / parts}), partial});
  to.emit(opcode, {to.reshape(to.flip(partial), {rows, parts}), column});
}

/// A valid shape that is left to run time would cost every whole tile the library's shortcut.
void reduce_rows(Lowering& to, Opcode opcode, Value source, Value column) {
  const Corner valid = to.valid_of(source);
  pto::TileSpec whole = pto::spec_of(source);
  whole.valid = whole.shape;
  const auto [rows, cols] = whole.shape;
  const bool has_parts = goes_in_parts(opcode, whole);
  const bool has_shortcut =
      has_parts || (llvm::is_contained({TRowSum, TRowMax, TRowMin}, opcode) &&
                    chip::reduces_by_blocks(to.chip().family(),
                                            tile::element_type_of(whole.element), rows, cols));
  const Value is_whole = has_shortcut ? to.both(to.equal(valid.rows, to.index(rows)),
                                                to.equal(valid.cols, to.index(cols)))
                                      : to.truth(false);
  // Not one branch of two arms, which the sync pass would take for a choice of buffers.
  to.branch(Lowering::named(is_whole, "is_whole"), [&] {
    const Value all = Lowering::named(to.alias(source, whole), "whole");
    if (has_parts) return reduce_in_parts(to, opcode, all, column);
    to.emit(opcode, {all, column});
  });
  to.branch(Lowering::named(to.negation(is_whole), "is_part"),
            [&] { to.emit(opcode, {source, to.corner(column, valid.rows, to.index(1))}); });
}

/// Legalization has made the order of the lanes that of a signed type.
template <class Op>
void reduce(Lowering& to, Op op, Rule rule) {
  const Shape shape = tile::shape_of(op.getSource());
  const int64_t length = shape[op.getAxis()];
  const int64_t outer = llvm::product_of(shape.take_front(op.getAxis()));
  const int64_t inner = llvm::product_of(shape.drop_front(op.getAxis() + 1));

  const ElementType type = lane_element(tile::element_type_of(op.getSource()));
  const Opcode opcode = inner == 1 ? rule.along_rows : rule.down_columns;
  if (!to.has(opcode, type)) return reduce_by_lanes(to, op);

  const mlir::Type element = to.lane_type(tile::element_type_of(op.getType()));
  const llvm::StringRef name = chip::instruction(opcode).spelling.substr(1);
  Value result;
  if (inner == 1) {
    // The source's valid shape may leave out rows that are not needed, and identities.
    const Value source = length == shape.back() ? to[op.getSource()]
                                                : to.reshape(to[op.getSource()], {outer, length});
    const Corner valid = to.valid_of(source);
    const Value column = to.allocate_column(element, outer, name);
    reduce_rows(to, opcode, source, column);
    result = to.flip(column);
    const bool has_no_minus_zero =
        !is_float(type) || op.getSource().template getDefiningOp<tile::ExpOp>();
    if (opcode == TRowSum && known(valid.cols) != length && !has_no_minus_zero) {
      result = add_padding(to, result, to.equal(valid.cols, to.index(length)));
    }
  } else {
    const Value source = to.reshape(to[op.getSource()], {outer * length, inner});
    result = to.allocate(element, {outer, inner}, name);
    to.for_each_position(to.index(outer), [&](llvm::ArrayRef<Value> slab) {
      const Value first_row = to.mul(slab[0], to.index(length));
      to.emit(opcode, {to.subview(source, first_row, to.index(0), {length, inner}),
                       to.subview(result, slab[0], to.index(0), {1, inner})});
    });
  }
  to.bind(op, to.reshape(result, layout_of(tile::shape_of(op.getType()))));
}

}  // namespace

void lower(Lowering& to, tile::ReduceOp op) {
  if (op.getType() == op.getSource().getType()) {
    to.bind(op, to[op.getSource()]);
  } else {
    reduce(to, op, rules[static_cast<size_t>(op.getKind())]);
  }
}

void lower(Lowering& to, tile::ArgReduceOp op) {
  if (tile::shape_of(op.getSource())[op.getAxis()] == 1) {
    to.fill(to.define(op), to.number(to.ops().getI32Type(), 0));
  } else {
    reduce(to, op, op.getKind() == Combiner::Max ? arg_max : arg_min);
  }
}

}  // namespace tw::ascend

// Lowers the operations that make tiles and rearrange their lanes.
//
// Each is an alias or one instruction where rows stay whole and start on a block. Any other case
// goes line by line (box.h):
//
//   slice of 8x64 from [2, 32]     subview, tmov
//   slice of 8x64 from [2, 3]      for i { tgather a, 64 (2 + i) + 3 + iota -> d[i] }

#include "ascend/box.h"
#include "ascend/lowering.h"

namespace tw::ascend {
namespace {

using Kind = Repeats;
using Position = llvm::ArrayRef<Value>;
using tile::count_lanes;
using tile::shape_of;

/// Defines the result of an operation on one tile as a box of that.
void rearrange(Lowering& to, mlir::Operation* op, Position starts = {}, Shape axes = {}) {
  const Value source = op->getOperand(0);
  const Value result = op->getResult(0);
  move_box(to, {.shape = shape_of(result),
                .source = to[source],
                .source_shape = shape_of(source),
                .source_starts = starts,
                .source_axes = axes,
                .destination = to.define(result),
                .destination_shape = shape_of(result)});
}

/// The part of `whole` at `offsets` as a subview that `tmov` can copy, or null if it is none.
Value find_rectangle(Lowering& to, Value whole, Shape part, Position offsets) {
  const Shape shape = shape_of(whole);
  // Its rows are adjacent if it spans every leading axis after the first on which it is long.
  const Shape spanned = part.drop_back().drop_while([](int64_t extent) { return extent == 1; });
  const bool rows_are_adjacent =
      spanned.empty() || spanned.drop_front() == shape.drop_back().take_back(spanned.size() - 1);
  const pto::TileSpec spec = pto::spec_of(to[whole]);
  const int64_t room = spec.shape.cols - to.padded(spec.element, part.back());
  if (part.back() == 1 || !rows_are_adjacent || !to.has(Opcode::TMov, spec.element) ||
      !to.bounds().is_multiple(offsets.back(), lanes_per_block(spec.element)) ||
      to.bounds().max(offsets.back()) > room) {
    return {};
  }
  const Value row = to.linearize(offsets.drop_back(), to.indices(shape));
  return to.subview(to[whole], row, offsets.back(), layout_of(part));
}

}  // namespace

Repetition find_repetition(Lowering& to, Value tile, Corner valid) {
  if (auto splat = tile.getDefiningOp<tile::SplatOp>()) {
    return {Kind::Scalar, to.scalar_to_lane(to[splat.getSource()], tile::element_type_of(tile))};
  }
  auto broadcast = tile.getDefiningOp<tile::BroadcastOp>();
  const Kind kind = broadcast ? find_repeats(broadcast) : Kind::None;
  if (kind == Kind::None) return {};
  const Value source = to[broadcast.getSource()];
  if (kind == Kind::Scalar) return {kind, to.first_lane(source)};
  if (kind == Kind::ColValues) return {kind, to.corner(source, to.index(1), valid.cols)};
  return {kind, to.corner(to.flip(source), valid.rows, to.index(1))};
}

void lower(Lowering& to, tile::SplatOp op) {
  const Value lane = find_repetition(to, op, {}).source;
  to.fill(to.define(op), lane);
}

/// Legalization leaves only those with one long axis, which are one row.
void lower(Lowering& to, tile::IotaOp op) {
  const Value result = to.define(op);
  const mlir::Type element = pto::spec_of(result).element;
  if (to.has(Opcode::TCi, element)) {
    to.emit(Opcode::TCi, {to.number(element, 0), result});
  } else {
    to.set_each_lane(result, count_lanes(op),
                     [&](Position position) { return to.resize(position[0], element); });
  }
}

void lower(Lowering& to, tile::BroadcastOp op) {
  const Value source = op.getSource();
  if (source.getType() == op.getType()) {
    to.bind(op, to[source]);
    return;
  }
  const auto [kind, repeated] = find_repetition(to, op, to.needed(op));
  const Opcode opcode = kind == Kind::RowValues ? Opcode::TRowExpand : Opcode::TColExpand;
  if (kind == Kind::Scalar) {
    to.fill(to.define(op), repeated);
  } else if (kind != Kind::None && to.has(opcode, pto::spec_of(repeated).element)) {
    to.emit(opcode, {repeated, to.define(op)});
  } else {
    rearrange(to, op);
  }
}

void lower(Lowering& to, tile::ReshapeOp op) {
  to.bind(op, to.reshape(to[op.getSource()], layout_of(shape_of(op.getType()))));
}

void lower(Lowering& to, tile::TransposeOp op) {
  const Value source = op.getSource();
  const Shape shape = shape_of(source);
  const Extents layout = layout_of(shape_of(op.getType()));
  const mlir::Type element = pto::spec_of(to[source]).element;
  // Axes of extent 1 move no lane.
  const auto order =
      llvm::filter_to_vector(op.getOrder(), [&](int64_t axis) { return shape[axis] > 1; });

  if (llvm::is_sorted(order)) {
    to.bind(op, to.reshape(to[source], layout));
  } else if (order.size() == 2 && to.has(Opcode::TTrans, element)) {
    const Value matrix = to.reshape(to[source], {shape[order[1]], shape[order[0]]});
    const Value turned = to.allocate(element, {shape[order[0]], shape[order[1]]}, "transpose");
    to.emit(Opcode::TTrans, {matrix, turned});
    to.bind(op, to.reshape(turned, layout));
  } else {
    rearrange(to, op, {}, op.getOrder());
  }
}

void lower(Lowering& to, tile::SliceOp op) {
  const Shape part = shape_of(op.getType());
  Values offsets;
  for (const auto [offset, extent, whole] :
       llvm::zip_equal(op.getOffsets(), part, shape_of(op.getSource()))) {
    const Value inside = to.max(to[offset], to.index(0));
    offsets.push_back(to.min(inside, to.index(whole - extent)));
  }
  if (const Value rectangle = find_rectangle(to, op.getSource(), part, offsets)) {
    to.copy(to.define(op), rectangle);
  } else {
    rearrange(to, op, offsets);
  }
}

void lower(Lowering& to, tile::ConcatOp op) {
  const Value result = to.define(op);
  llvm::SmallVector<int64_t> offsets(op.getType().getRank(), 0);
  // In order, because `tmov` may write to the end of a block, where the next piece starts.
  for (const Value piece : op.getSources()) {
    const Shape shape = shape_of(piece);
    if (const Value rectangle = find_rectangle(to, op, shape, to.indices(offsets))) {
      to.copy(rectangle, to[piece]);
    } else {
      move_box(to, {.shape = shape,
                    .source = to[piece],
                    .source_shape = shape,
                    .destination = result,
                    .destination_shape = shape_of(op.getType()),
                    .destination_starts = offsets});
    }
    offsets[op.getAxis()] += shape[op.getAxis()];
  }
}

void lower(Lowering& to, tile::TakeOp op) {
  const Value indices = to[op.getIndices()];
  const mlir::Type i32 = to.ops().getI32Type();
  const Value first = to.number(i32, 0);
  const Value last = to.number(i32, count_lanes(op.getSource()) - 1);
  const pto::TileSpec source = pto::spec_of(to[op.getSource()]);
  if (source.element_bytes() > 1 && to.has(Opcode::TGather, source.element)) {
    const Value raised = to.allocate_like(indices, i32, "raised");
    to.emit(Opcode::TMaxS, {indices, first, raised});
    const Value clamped = to.allocate_like(indices, i32, "clamped");
    to.emit(Opcode::TMinS, {raised, last, clamped});
    to.emit(Opcode::TGather, {to[op.getSource()], clamped, to.define(op)});
    return;
  }
  const Shape shape = shape_of(op.getType());
  to.set_each_lane(to.define(op), shape, [&](Position position) {
    const Value index = to.get_lane(indices, to.indices(shape), position);
    const Value place = to.resize(to.min(to.max(index, first), last), to.ops().getIndexType());
    return to.get_lane(to[op.getSource()], to.index(count_lanes(op.getSource())), place);
  });
}

void lower(Lowering& to, tile::ItemOp op) {
  const Value lane = Lowering::named(to.first_lane(to[op.getSource()]), "item");
  to.bind(op, to.lane_to_scalar(lane, tile::element_type_of(op.getType())));
}

}  // namespace tw::ascend

// Operations that make tiles or rearrange their lanes.

#include <numeric>

#include "frontend/builder.h"
#include "support/text.h"

namespace tw::frontend {

using detail::Literal;
using mlir::Value;

Value Builder::full(Shape shape, const Operand& value, ElementType element) {
  const tile::TileType type = tile_type(shape, element);
  return broadcast(convert("full", value, element), type.getShape());
}

Value Builder::iota(Shape shape, int64_t axis, ElementType element) {
  const ElementType counter = is_integer(element) ? element : ElementType::I32;
  const auto along = static_cast<uint64_t>(normalize_axis(axis, shape.size()));
  return cast(create<tile::IotaOp>(tile_type(shape, counter), along), element);
}

Value Builder::broadcast(Value source, Shape shape) {
  const tile::TileType type = tile_type(shape, tile::element_type_of(source));
  if (!tile::is_tile(source)) return create<tile::SplatOp>(type, source);

  llvm::SmallVector<int64_t> aligned(tile::shape_of(source));
  if (aligned.size() < shape.size())
    aligned.insert(aligned.begin(), shape.size() - aligned.size(), 1);
  source = reshape(source, aligned);
  return source.getType() == type ? source : create<tile::BroadcastOp>(type, source);
}

Value Builder::reshape(Value source, Shape shape) {
  if (tile::shape_of(source) == shape) return source;
  return create<tile::ReshapeOp>(tile_type(shape, tile::element_type_of(source)), source);
}

Value Builder::transpose(Value source, llvm::ArrayRef<int64_t> order) {
  const Shape from = tile::shape_of(source);
  llvm::SmallVector<int64_t> axes(order);
  if (axes.empty()) {
    if (from.size() == 1) return source;
    axes.resize(from.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes[from.size() - 2], axes.back());
  }
  // An order that is no permutation gets some valid type here, and the verifier's message.
  llvm::SmallVector<int64_t> shape(from.size(), 1);
  llvm::SmallVector<int64_t> unused(from);
  for (auto [extent, axis] : llvm::zip(shape, axes)) {
    axis = normalize_axis(axis, from.size());
    if (static_cast<size_t>(axis) < from.size()) std::swap(extent, unused[axis]);
  }
  return create<tile::TransposeOp>(tile_type(shape, tile::element_type_of(source)), source, axes);
}

Value Builder::slice(Value source, Operands offsets, Shape shape) {
  const Values starts = to_indices("slice", offsets);
  auto op = create<tile::SliceOp>(tile_type(shape, tile::element_type_of(source)), source, starts);

  // The operation clamps run-time offsets to stay safe, which would hide the user's mistake.
  const mlir::OpBuilder::InsertionGuard guard(ops_);
  ops_.setInsertionPoint(op);
  for (const auto [axis, start] : llvm::enumerate(starts)) {
    if (tile::constant_integer(start)) continue;
    const int64_t last = tile::shape_of(source)[axis] - shape[axis];
    const Value not_before = binary("ge", start, Literal::of(0));
    check(binary("and", not_before, binary("le", start, Literal::of(last))),
          cat("slice: expected an offset from 0 to ", last, " on axis ", axis, " of ",
              tile::describe(source.getType())));
  }
  return op;
}

Value Builder::concat(llvm::ArrayRef<Value> sources, int64_t axis) {
  if (sources.empty()) fail("concat: expected at least one tile");
  llvm::SmallVector<int64_t> shape(tile::shape_of(sources.front()));
  const auto along = static_cast<uint64_t>(normalize_axis(axis, shape.size()));
  for (const Value source : sources.drop_front()) {
    const Shape part = tile::shape_of(source);
    if (along < std::min(shape.size(), part.size())) shape[along] += part[along];
  }
  return create<tile::ConcatOp>(tile_type(shape, tile::element_type_of(sources.front())), sources,
                                along);
}

Value Builder::reindex(Value source, Value indices) {
  const ElementType counter = tile::element_type_of(indices);
  if (!tile::is_tile(indices) || !is_integer(counter)) {
    fail(cat("reindex: expected a tile of integers as indices, got ",
             tile::describe(indices.getType())));
  }
  if (size_of(counter) < 4) indices = cast(indices, ElementType::I32);
  const int64_t count = llvm::product_of(tile::shape_of(source));
  const Value line = reshape(source, {count});
  const Value taken =
      create<tile::TakeOp>(tile::with_element(indices.getType(), tile::element_type_of(source)),
                           line, cast(indices, ElementType::I32));
  const Value not_before = binary("ge", indices, Literal::of(0));
  return select(binary("and", not_before, binary("lt", indices, Literal::of(count))), taken,
                Literal::of(0));
}

Value Builder::item(Value source) { return create<tile::ItemOp>(source); }

}  // namespace tw::frontend

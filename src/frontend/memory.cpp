// Operations on tensors in global memory.

#include "frontend/builder.h"
#include "support/text.h"

namespace tw::frontend {

using detail::Literal;
using mlir::Value;

void Builder::fix_rank(std::string_view op, Value tensor, size_t rank) {
  if (!unranked_.contains(tensor)) return;
  if (rank < 1 || rank > tile::max_rank) {
    fail(cat(op, ": expected 1 to ", tile::max_rank, " indices, one for each axis, got ", rank));
  }
  unranked_.erase(tensor);
  tensor.setType(
      tile::TensorType::getDynamic(static_cast<int64_t>(rank), tile::element_of(tensor.getType())));
  for (mlir::Operation* user : tensor.getUsers()) {
    auto dim = llvm::cast<tile::DimOp>(user);
    dim.setAxis(normalize_axis(static_cast<int64_t>(dim.getAxis()), rank));
    errors_.check(dim.verify());
  }
}

Value Builder::size(Value tensor, int64_t axis) {
  // With no rank yet, the axis can be neither counted from the end nor checked. `fix_rank` does it.
  if (unranked_.contains(tensor)) {
    return tile::DimOp::create(ops_, location_, tensor, static_cast<uint64_t>(axis));
  }
  const int64_t rank = llvm::cast<tile::TensorType>(tensor.getType()).getRank();
  return create<tile::DimOp>(tensor, static_cast<uint64_t>(normalize_axis(axis, rank)));
}

Value Builder::view(Value tensor, const Operand& offset, Operands sizes) {
  fix_rank("view", tensor, 1);
  const Value start = to_indices("view", offset).front();
  const Values extents = to_indices("view", sizes);
  // A wrong number of sizes gets some valid type here, and the verifier's message.
  const auto type =
      tile::TensorType::getDynamic(std::clamp<int64_t>(std::ssize(sizes), 1, tile::max_rank),
                                   tile::element_of(tensor.getType()));
  return create<tile::ViewOp>(type, tensor, start, extents);
}

Value Builder::clip(Value tensor, Operands offsets, Operands counts) {
  fix_rank("clip", tensor, offsets.size());
  if (counts.size() > offsets.size()) {
    fail(cat("clip: expected at most ", count_text(offsets.size(), "count"),
             ", one for each offset, got ", counts.size()));
  }
  constexpr int64_t limit = tile::max_tensor_extent;
  Values ends(offsets.size() - counts.size(), scalar(Literal::of(limit), ElementType::I64));
  const Values starts = to_indices("clip", offsets.take_back(counts.size()));
  for (auto [start, count] : llvm::zip_equal(starts, to_indices("clip", counts))) {
    // The sum then wraps only for a start that is outside anyway.
    const Value bounded = binary("max", binary("min", count, Literal::of(limit)), Literal::of(0));
    ends.push_back(binary("add", start, bounded));
  }
  const auto source = llvm::cast<tile::TensorType>(tensor.getType());
  return create<tile::ClipOp>(
      tile::TensorType::getDynamic(source.getRank(), source.getElementType()), tensor, ends);
}

Value Builder::load(std::string_view op, Value tensor, Operands offsets, Shape shape,
                    const Operand& pad) {
  const ElementType element = tile::element_type_of(tensor);
  llvm::SmallVector<int64_t> window(tile_type(shape, element).getShape());
  fix_rank(op, tensor, offsets.size());
  if (window.size() < offsets.size())
    window.insert(window.begin(), offsets.size() - window.size(), 1);

  const tile::TileType type = tile_type(window, element);
  const Values starts = to_indices(op, offsets);
  const Value filler = convert("pad", pad, element);
  if (op == "prefetch")
    return reshape(create<tile::PrefetchOp>(type, tensor, starts, filler), shape);
  return reshape(create<tile::LoadOp>(type, tensor, starts, filler), shape);
}

Value Builder::load_scalar(Value tensor, Operands offsets, const Operand& pad) {
  fix_rank("load", tensor, offsets.size());
  const ElementType element = tile::element_type_of(tensor);
  const Values indices = to_indices("load", offsets);
  return create<tile::LoadScalarOp>(scalar_type(element), tensor, indices,
                                    convert("pad", pad, element));
}

Value Builder::fit_to_tensor(Value value, size_t rank) {
  llvm::SmallVector<int64_t> shape(tile::shape_of(value));
  if (shape.size() < rank) {
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return broadcast(value, shape);
  }
  // A reduction's row or column can only mean one thing in a tensor of rank 1.
  const int64_t longest = *llvm::max_element(shape);
  const bool is_line = llvm::cast<tile::TileType>(value.getType()).getNumElements() == longest;
  return rank == 1 && is_line ? reshape(value, {longest}) : value;
}

void Builder::store(Value tensor, Operands offsets, const Operand& value) {
  fix_rank("store", tensor, offsets.size());
  const Values starts = to_indices("store", offsets);
  if (type_of(value).form == detail::Form::Tile) {
    create<tile::StoreOp>(tensor, starts, fit_to_tensor(std::get<Value>(value), starts.size()));
  } else {
    create<tile::StoreScalarOp>(tensor, starts,
                                convert("store", value, tile::element_type_of(tensor)));
  }
}

void Builder::atomic(std::string_view op, Value tensor, Operands offsets, const Operand& value) {
  const auto kind = tile::symbolizeCombiner(op);
  if (!kind) fail(cat("there is no atomic '", op, "'"));
  fix_rank("atomic", tensor, offsets.size());
  const Values starts = to_indices("atomic", offsets);
  const Value data = type_of(value).form == detail::Form::Tile
                         ? std::get<Value>(value)
                         : full({1}, value, tile::element_type_of(tensor));
  create<tile::AtomicOp>(tensor, starts, fit_to_tensor(data, starts.size()), *kind);
}

/// The indices as tiles of one shape, followed by `value` in that shape if it is not null.
Values Builder::index_tiles(std::string_view op, Value tensor, Operands indices, Value value) {
  fix_rank(op, tensor, indices.size());
  Values all;
  for (const Operand& index : indices) {
    const bool is_tile = type_of(index).form == detail::Form::Tile;
    all.push_back(is_tile ? std::get<Value>(index) : to_indices(op, index).front());
  }
  if (llvm::none_of(all, tile::is_tile)) {
    fail(cat(op, ": expected at least one index tile; load and store take scalar indices"));
  }
  if (value) all.push_back(value);
  return broadcast_together(op, all);
}

Value Builder::gather(Value tensor, Operands indices, const Operand& pad) {
  const ElementType element = tile::element_type_of(tensor);
  const Values tiles = index_tiles("gather", tensor, indices, nullptr);
  return create<tile::GatherOp>(tile::with_element(tiles.front().getType(), element), tensor, tiles,
                                convert("pad", pad, element));
}

void Builder::scatter(Value tensor, Operands indices, const Operand& value) {
  const Value data = type_of(value).form == detail::Form::Tile
                         ? std::get<Value>(value)
                         : convert("scatter", value, tile::element_type_of(tensor));
  Values tiles = index_tiles("scatter", tensor, indices, data);
  const Value spread = tiles.pop_back_val();
  create<tile::ScatterOp>(tensor, tiles, spread);
}

/// The operands of a gather or a scatter of whole rows. The back ends know them by their iotas.
llvm::SmallVector<Operand> Builder::row_indices(std::string_view op, Operands offsets,
                                                Value indices, Shape row_shape,
                                                const std::optional<Operand>& count) {
  if (tile::shape_of(indices).size() != 1 || !is_integer(tile::element_type_of(indices))) {
    fail(cat(op, ": expected a tile of integers of rank 1 as indices, got ",
             tile::describe(indices.getType())));
  }
  if (offsets.empty()) fail(cat(op, ": expected an offset for the axis that is indexed"));
  const Value first = to_indices(op, offsets.back()).front();
  Value rows = indices;
  if (count || tile::constant_integer(first) != 0) {
    const Value wide = cast(indices, ElementType::I64);
    const Value moved = binary("add", wide, first);
    rows = select(binary("lt", wide, Literal::of(0)), wide, moved);
  }
  if (count) {
    const Value place = iota(tile::shape_of(indices), 0, ElementType::I64);
    rows = select(binary("lt", place, to_indices(op, *count).front()), rows, Literal::of(-1));
  }

  llvm::SmallVector<Operand> all(offsets.drop_back());
  llvm::SmallVector<int64_t> line(row_shape.size() + 1, 1);
  line.front() = tile::shape_of(indices).front();
  all.emplace_back(reshape(rows, line));
  for (const auto [axis, extent] : llvm::enumerate(row_shape)) {
    line.assign(line.size(), 1);
    line[axis + 1] = extent;
    all.emplace_back(iota(line, static_cast<int64_t>(axis) + 1, ElementType::I32));
  }
  return all;
}

Value Builder::gather_rows(Value tensor, Operands offsets, Value indices, Shape row_shape,
                           const std::optional<Operand>& count, const Operand& pad) {
  return gather(tensor, row_indices("gather", offsets, indices, row_shape, count), pad);
}

void Builder::scatter_rows(Value tensor, Operands offsets, Value indices, Value value,
                           const std::optional<Operand>& count) {
  const Shape shape = tile::shape_of(value);
  if (shape.empty() || shape.take_front() != tile::shape_of(indices)) {
    fail(cat("scatter: expected a tile with one row for each index of ",
             tile::describe(indices.getType()), ", got ", tile::describe(value.getType())));
  }
  scatter(tensor, row_indices("scatter", offsets, indices, shape.drop_front(), count), value);
}

}  // namespace tw::frontend

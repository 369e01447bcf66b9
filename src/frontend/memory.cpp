// Operations on tensors in global memory.

#include "frontend/builder.h"
#include "support/text.h"

namespace tw::frontend {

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

}  // namespace tw::frontend

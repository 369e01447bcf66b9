// Avoids tiles with a very short last axis, as pooling and rotary embeddings make. Each of their
// rows would take a block, and be filled by the scalar unit.
//
//   slice(reshape(x, [N, 2]), column 1)      take(x, 2 iota + 1)
//   max(reshape(x, [N, 2]), axis 1)          max(take(x, 2 iota), take(x, 2 iota + 1))
//   reshape(broadcast(a, [N, 2]), [2 N])     take(a, iota / 2)
//   reshape(concat(a, b, axis 1), [2 N])     take(concat(a, b), iota / 2 + iota % 2 N)
//
// It runs before the rest of the legalization. Tested by tests/python/test_lowering.py.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/legalizer.h"
#include "chip/memories.h"
#include "ir/tile/term.h"

namespace tw::ascend {
namespace {

using namespace tile;
using enum ElementType;
using mlir::Operation;
using mlir::Value;
using tile::element_type_of;

constexpr int64_t max_ways = 8;
/// With fewer, the scalar unit is as quick.
constexpr int64_t min_rows = 32;

/// Whether `narrow` has a short last axis, and `wide`, its reshape, has rows of whole blocks.
bool is_interleaving(Value narrow, Value wide) {
  const int64_t ways = shape_of(narrow).back();
  const int64_t lanes = count_lanes(narrow);
  const ElementType type = element_type_of(narrow);
  const int size = size_of(type);
  return ways >= 2 && ways <= max_ways && lanes >= ways * min_rows && size <= 4 && type != Mask &&
         ways * size < chip::block_bytes && shape_of(wide).back() * size % chip::block_bytes == 0;
}

Value reshaped(OpMaker& to, Value tile, llvm::ArrayRef<int64_t> shape) {
  return to.make<ReshapeOp>(TileType::get(shape, element_of(tile.getType())), tile);
}

Term<OpMaker> count_to(OpMaker& to, int64_t count) {
  return {to, to.make<IotaOp>(TileType::get({count}, to.ops().getI32Type()), 0)};
}

Value take(OpMaker& to, Value tile, Value indices) {
  const Value line = reshaped(to, tile, count_lanes(tile));
  return to.make<TakeOp>(with_element(indices.getType(), element_type_of(tile)), line, indices);
}

/// The tile whose rows an operation's source splits into short ones, or null.
Value before_split(Operation* op) {
  auto split = op->getOperand(0).getDefiningOp<ReshapeOp>();
  if (!split || !is_interleaving(split, split.getSource())) return {};
  const llvm::ArrayRef<int64_t> result = shape_of(op->getResult(0));
  const bool gives_column =
      result.back() == 1 && result.drop_back() == shape_of(split.getResult()).drop_back();
  return gives_column ? split.getSource() : Value();
}

Value column_of(OpMaker& to, Value wide, int64_t ways, int64_t column) {
  return take(to, wide, (count_to(to, count_lanes(wide) / ways) * ways) + column);
}

Value rewrite(OpMaker& to, SliceOp op) {
  const Value wide = before_split(op);
  const std::optional<int64_t> column = constant_integer(op.getOffsets().back());
  return wide && column ? column_of(to, wide, shape_of(op.getSource()).back(), *column) : Value();
}

Value rewrite(OpMaker& to, ReduceOp op) {
  const Value wide = before_split(op);
  if (!wide) return {};
  const int64_t ways = shape_of(op.getSource()).back();
  const ElementType type = element_type_of(wide);
  const auto column = [&](int64_t index) {
    return to.cast(column_of(to, wide, ways, index), is_float(type) ? F32 : type);
  };
  Value total = column(0);
  for (int64_t index = 1; index < ways; ++index) {
    total = to.binary(stringifyEnum(op.getKind()), total, column(index));
  }
  return to.cast(total, type);
}

Value rewrite(OpMaker& to, ReshapeOp op) {
  if (auto repeat = op.getSource().getDefiningOp<BroadcastOp>()) {
    const llvm::ArrayRef<int64_t> shape = shape_of(repeat.getResult());
    const llvm::ArrayRef<int64_t> column = shape_of(repeat.getSource());
    const bool repeats_lanes = column.back() == 1 && column.drop_back() == shape.drop_back();
    if (!repeats_lanes || !is_interleaving(repeat, op)) return {};
    return take(to, repeat.getSource(), count_to(to, count_lanes(op)) / shape.back());
  }
  auto join = op.getSource().getDefiningOp<ConcatOp>();
  if (!join || !is_interleaving(join, op)) return {};
  const auto is_column = [](Value source) { return shape_of(source).back() == 1; };
  if (!llvm::all_of(join.getSources(), is_column)) return {};
  const int64_t lanes = count_lanes(op);
  const int64_t ways = std::ssize(join.getSources());
  const auto lines = llvm::map_to_vector(
      join.getSources(), [&](Value source) { return reshaped(to, source, lanes / ways); });
  const Value all = to.make<ConcatOp>(TileType::get({lanes}, element_of(op.getType())), lines, 0);
  const Term<OpMaker> place = count_to(to, lanes);
  const Term<OpMaker> spread = place * (lanes / ways);
  return take(to, all, spread - ((place / ways) * (lanes - 1)));
}

}  // namespace

void avoid_short_rows(mlir::func::FuncOp kernel) {
  kernel.walk([](Operation* op) {
    OpMaker to(op);
    const Value line =
        llvm::TypeSwitch<Operation*, Value>(op)
            .Case<SliceOp, ReduceOp, ReshapeOp>([&](auto typed) { return rewrite(to, typed); })
            .Default(Value());
    if (line) op->getResult(0).replaceAllUsesWith(reshaped(to, line, shape_of(op->getResult(0))));
  });
}

}  // namespace tw::ascend

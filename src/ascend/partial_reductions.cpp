#include "ascend/partial_reductions.h"

#include "ascend/cube/access.h"
#include "ascend/strips.h"

namespace tw::ascend {
namespace {

using namespace tile;
using mlir::Operation;
using tile::element_type_of;
using Numbers = llvm::SmallVector<int64_t, 5>;

constexpr int64_t part_lanes = 2 * strip_lanes;

/// Numbers the reduction that a slice is for. Two that shared their slices would keep them all.
constexpr llvm::StringLiteral owner_attribute = "ascend.reduction";

/// With the padding of its rows, which for short ones is most of them.
int64_t count_padded_lanes(Shape shape) {
  const auto [rows, cols] = layout_of(shape);
  return rows * padded_for_strips(cols);
}

/// What a box of the source reduces to.
struct Partial {
  Value value;
  Value index;  ///< Only for argmax and argmin.
};

class Reducer {
 public:
  Reducer(Operation* op, int64_t number)
      : op_(op),
        build_(op),
        number_(number),
        kind_(op->getAttrOfType<CombinerAttr>("kind").getValue()),
        axis_(op->getAttrOfType<mlir::IntegerAttr>("axis").getInt()) {}

  Value run() {
    const Shape shape = shape_of(op_->getOperand(0));
    const Partial all = reduce(Numbers(shape.size(), 0), Numbers(shape));
    return all.index ? all.index : cast(all.value, element_type_of(op_->getResult(0)));
  }

 private:
  /// Cuts the first long axis, so that the rows of a part are adjacent.
  Partial reduce(const Numbers& corner, const Numbers& shape) {
    const int64_t lanes = count_padded_lanes(shape);
    if (lanes <= part_lanes) return reduce_whole(corner, shape);
    const size_t axis = llvm::find_if(shape, [](int64_t n) { return n > 1; }) - shape.begin();
    const int64_t step = std::max<int64_t>(part_lanes / (lanes / shape[axis]), 1);
    llvm::SmallVector<Partial> parts;
    for (int64_t done = 0; done < shape[axis]; done += step) {
      Numbers first = corner;
      Numbers extents = shape;
      first[axis] += done;
      extents[axis] = std::min(step, shape[axis] - done);
      parts.push_back(reduce(first, extents));
      if (axis == axis_ && parts.size() == 2) parts = {combine(parts[0], parts[1])};
    }
    if (axis == axis_) return parts.front();
    return {join(parts, &Partial::value, axis), join(parts, &Partial::index, axis)};
  }

  Partial reduce_whole(const Numbers& corner, Numbers shape) {
    const Value source = op_->getOperand(0);
    auto slice = build_.make<SliceOp>(
        TileType::get(shape, element_of(source.getType())), source,
        llvm::map_to_vector(corner, [&](int64_t offset) { return build_.index(offset); }));
    slice->setAttr(owner_attribute, build_.ops.getI64IntegerAttr(number_));
    const bool accumulates =
        is_float(element_type_of(source)) && (kind_ == Combiner::Add || kind_ == Combiner::Mul);
    const Value part = accumulates ? cast(slice, ElementType::F32) : slice;

    shape[axis_] = 1;
    const auto type = TileType::get(shape, element_of(part.getType()));
    const Value value = build_.make<ReduceOp>(type, part, kind_, axis_);
    if (llvm::isa<ReduceOp>(op_)) return {value, {}};
    const Value index =
        build_.make<ArgReduceOp>(with_element(type, ElementType::I32), part, kind_, axis_);
    return {value, build_.make<AddOp>(index, build_.full(index.getType(), corner[axis_]))};
  }

  Partial combine(const Partial& first, const Partial& second) {
    const Value value = combine(first.value, second.value);
    if (!first.index) return {value, {}};
    const auto holds = [&](Predicate predicate, Value other) -> Value {
      return build_.make<CmpOp>(mask_like(value.getType()), predicate, first.value, other);
    };
    // Of equal lanes the first wins, and so does the first NaN.
    const Value stays =
        build_.make<OrOp>(holds(Predicate::Eq, value), holds(Predicate::Ne, first.value));
    return {value, build_.make<SelectOp>(stays, first.index, second.index)};
  }

  Value combine(Value a, Value b) {
    const bool is_mask = element_type_of(a) == ElementType::Mask;
    switch (kind_) {
      case Combiner::Add: return build_.make<AddOp>(a, b);
      case Combiner::Mul: return build_.make<MulOp>(a, b);
      case Combiner::Max:
        return is_mask ? Value(build_.make<OrOp>(a, b)) : build_.make<MaxOp>(a, b);
      case Combiner::Min:
        return is_mask ? Value(build_.make<AndOp>(a, b)) : build_.make<MinOp>(a, b);
    }
    llvm_unreachable("every kind is handled");
  }

  Value join(llvm::ArrayRef<Partial> parts, Value Partial::* member, size_t axis) {
    if (!(parts.front().*member)) return {};
    const auto tiles =
        llvm::map_to_vector(parts, [&](const Partial& part) { return part.*member; });
    Numbers shape(shape_of(tiles.front()));
    for (const Value tile : llvm::drop_begin(tiles)) shape[axis] += shape_of(tile)[axis];
    return build_.make<ConcatOp>(TileType::get(shape, element_of(tiles.front().getType())), tiles,
                                 axis);
  }

  Value cast(Value tile, ElementType element) {
    if (element_type_of(tile) == element) return tile;
    return build_.make<CastOp>(with_element(tile.getType(), element), tile, RoundingAttr());
  }

  Operation* op_;
  cube::TileOps build_;
  int64_t number_;
  Combiner kind_;
  size_t axis_;
};

}  // namespace

void reduce_in_parts(mlir::func::FuncOp kernel) {
  int64_t count = 0;
  kernel.walk([&](Operation* op) {
    if (!llvm::isa<ReduceOp, ArgReduceOp>(op)) return;
    const Value source = op->getOperand(0);
    const ElementType type = element_type_of(source);
    const bool is_converted = size_of(type) < 4 || type == ElementType::U32;
    if (!is_converted || count_padded_lanes(shape_of(source)) <= part_lanes) return;
    op->getResult(0).replaceAllUsesWith(Reducer(op, count++).run());
    op->erase();
  });
}

}  // namespace tw::ascend

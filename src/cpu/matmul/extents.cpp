#include "cpu/matmul/extents.h"

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Dominance.h>
#include <mlir/IR/Matchers.h>

namespace tw::cpu {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using mlir::Operation;

/// Where an axis of more than one lane is after a reshape that only adds or drops axes of one.
std::optional<int> matching_axis(Shape from, int axis, Shape to) {
  if (from[axis] == 1) return std::nullopt;
  auto before = llvm::count_if(from.take_front(axis), [](int64_t n) { return n != 1; });
  int found = 0;
  while (to[found] == 1 || before-- != 0) ++found;
  return found;
}

/// How many lanes of a window come before its tensor's end. The difference wraps only if the window
/// lies wholly outside.
Value lanes_inside(Frame& frame, Value tensor, int axis, Value offset, int64_t extent) {
  Code& code = frame.code();
  const Value room = code.sub(frame.tensor(tensor).size(axis), frame.scalar(offset));
  return code.make<arith::MinSIOp>(code.make<arith::MaxSIOp>(room, 0), extent);
}

/// Follows one axis of a tile to the stores that it reaches, through operations whose lanes at one
/// index of that axis depend on no other.
class Reach {
 public:
  struct Store {
    Value tensor;
    int axis;
    Value offset;
  };

  Reach(Operation* op, int axis) : scope_(op) {
    visit(op->getResult(0), axis);
    for (size_t next = 0; is_known_ && next < tiles_.size(); ++next) {
      const auto [tile, its_axis] = tiles_[next];
      for (mlir::OpOperand& use : tile.getUses()) is_known_ = is_known_ && follow(use, its_axis);
    }
    const mlir::DominanceInfo dominance;
    is_known_ = is_known_ && llvm::all_of(stores_, [&](const Store& store) {
                  return dominance.properlyDominates(store.tensor, scope_) &&
                         dominance.properlyDominates(store.offset, scope_);
                });
  }

  /// Whether the stores are all that the tile reaches, and their places are known in time.
  bool is_known() const { return is_known_; }
  llvm::ArrayRef<Store> stores() const { return stores_; }

 private:
  bool visit(Value tile, int axis) {
    tiles_.insert({tile, axis});
    return true;
  }

  bool follow(mlir::OpOperand& use, int axis) {
    Operation* user = use.getOwner();
    const unsigned number = use.getOperandNumber();
    if (llvm::isa<tile::StoreOp, tile::AtomicOp>(user)) {
      stores_.push_back({user->getOperand(0), axis, user->getOperand(1 + axis)});
      return true;
    }
    if (auto loop = llvm::dyn_cast<scf::ForOp>(user)) {
      return visit(loop.getTiedLoopRegionIterArg(&use), axis) &&
             visit(loop.getTiedLoopResult(&use), axis);
    }
    if (llvm::isa<scf::YieldOp>(user)) return follow_yield(user->getParentOp(), number, axis);
    if (user->getNumResults() != 1 || !tile::is_tile(user->getResult(0))) return false;

    const Value result = user->getResult(0);
    const Shape from = tile::shape_of(use.get());
    const Shape to = tile::shape_of(result);
    if (auto reduce = llvm::dyn_cast<tile::ReduceOp>(user))
      return std::cmp_not_equal(reduce.getAxis(), axis) && visit(result, axis);
    if (llvm::isa<tile::MatmulOp>(user))
      return (number == 2 || std::cmp_equal(number, axis)) && visit(result, axis);
    if (llvm::isa<tile::ReshapeOp>(user))
      return floats(user) && visit(result, matching_axis(from, axis, to).value_or(axis));
    return (tile::is_lanewise(user) || llvm::isa<tile::BroadcastOp>(user)) && visit(result, axis);
  }

  bool follow_yield(Operation* parent, unsigned number, int axis) {
    if (auto loop = llvm::dyn_cast<scf::ForOp>(parent)) {
      // A later trip may store the tile, so the place must be the same in every trip.
      if (loop->isAncestor(scope_)) scope_ = loop;
      visit(loop.getRegionIterArg(number), axis);
    }
    return llvm::isa<scf::ForOp, scf::IfOp>(parent) && visit(parent->getResult(number), axis);
  }

  /// The stores' places must be known in front of this.
  Operation* scope_;
  bool is_known_ = true;
  llvm::SetVector<std::pair<Value, int>> tiles_;
  llvm::SmallVector<Store> stores_;
};

bool is_zero(Value scalar) {
  if (const auto integer = tile::constant_integer(scalar)) return *integer == 0;
  auto constant = scalar.getDefiningOp<tile::ConstantOp>();
  return constant && llvm::cast<mlir::FloatAttr>(constant.getValue()).getValue().isZero();
}

/// Null unless the operand is known to be zero from there on.
Value filled_lanes(Frame& frame, Value operand, int axis) {
  const std::optional<Origin> origin = origin_of(operand);
  if (!origin || !is_zero(origin->pad)) return nullptr;
  const std::optional<int> along = origin->axes[axis];
  if (!along) return nullptr;
  return lanes_inside(frame, origin->tensor, *along, origin->offsets[*along],
                      origin->shape[*along]);
}

}  // namespace

std::optional<Origin> origin_of(Value operand) {
  std::array<std::optional<int>, 2> axes{0, 1};
  const auto move_axes = [&](auto to_source) {
    for (std::optional<int>& axis : axes) {
      if (axis) axis = to_source(*axis);
    }
  };
  while (Operation* op = operand.getDefiningOp()) {
    const Shape shape = tile::shape_of(operand);
    if (llvm::isa<tile::LoadOp, tile::PrefetchOp>(op)) {
      return Origin{op->getOperand(0), op->getOperands().drop_front().drop_back(), shape,
                    op->getOperands().back(), axes};
    }
    if (!llvm::isa<tile::TransposeOp, tile::ReshapeOp, tile::CastOp>(op)) break;
    const Value source = op->getOperand(0);
    if (auto transpose = llvm::dyn_cast<tile::TransposeOp>(op)) {
      move_axes([&](int axis) { return static_cast<int>(transpose.getOrder()[axis]); });
    } else if (llvm::isa<tile::ReshapeOp>(op)) {
      if (!floats(op)) break;
      move_axes([&](int axis) { return matching_axis(shape, axis, tile::shape_of(source)); });
    } else if (size_of(tile::element_type_of(operand)) == 1) {
      break;  // One of these types has no zero.
    }
    operand = source;
  }
  return std::nullopt;
}

Value visible_extent(Frame& frame, tile::MatmulOp op, int axis) {
  Code& code = frame.code();
  const int64_t extent = op.getType().getShape()[axis];
  if (extent == 1) return code.index(1);
  const Reach reach(op, axis);
  if (!reach.is_known()) return code.index(extent);
  Value visible = code.index(0);
  for (const Reach::Store& store : reach.stores()) {
    visible = code.make<arith::MaxSIOp>(
        visible, lanes_inside(frame, store.tensor, store.axis, store.offset, extent));
  }
  return visible;
}

Value filled_depth(Frame& frame, tile::MatmulOp op) {
  Code& code = frame.code();
  const int64_t depth = tile::shape_of(op.getLhs())[1];
  const Value left = filled_lanes(frame, op.getLhs(), 1);
  const Value right = filled_lanes(frame, op.getRhs(), 0);
  if (!left || !right) return code.index(depth);
  // The first term of zeros stays, as it may change the sign of a sum that is zero.
  return code.make<arith::MinSIOp>(code.add(code.make<arith::MaxSIOp>(left, right), 1), depth);
}

}  // namespace tw::cpu

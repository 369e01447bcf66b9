#include "ascend/cube/halves.h"

#include <llvm/ADT/MapVector.h>

#include "ascend/cube/access.h"
#include "ascend/cube/slices.h"

namespace tw::ascend::cube {
namespace {

using namespace tile;
using mlir::Operation;
using mlir::OpOperand;
namespace scf = mlir::scf;

/// An axis of a tile, with its extent.
using Cut = std::pair<size_t, int64_t>;

Cut cut_of(Value tile) {
  const Shape shape = shape_of(tile);
  const size_t axis =
      llvm::find_if(shape.drop_back(), [](int64_t extent) { return extent > 1; }) - shape.begin();
  return {axis, shape[axis]};
}

class Halves {
 public:
  bool find(mlir::func::FuncOp part) {
    bool is_possible = true;
    part.walk([&](Operation* op) {
      if (reads_tensor(op) || writes_tensor(op)) accesses_.push_back(op);
      if (llvm::isa<StoreOp, AtomicOp>(op)) {
        demand(op->getOpOperands().back());
      } else if (writes_tensor(op) || llvm::isa<PrintOp>(op)) {
        is_possible = false;
      }
    });
    for (size_t next = 0; next < cuts_.size() && is_possible; ++next) {
      const auto [tile, cut] = cuts_.begin()[next];
      is_possible = cut.second % 2 == 0 && pass_on(tile, cut);
    }
    const auto is_only_halved = [&](Value tile) {
      return llvm::all_of(tile.getUses(), [&](OpOperand& use) { return uses_.contains(&use); });
    };
    return is_possible && !cuts_.empty() &&
           llvm::all_of(llvm::make_first_range(cuts_), is_only_halved) &&
           llvm::all_of(accesses_, [&](Operation* op) { return keeps_order(op); });
  }

  /// `core` is 0 or 1.
  void cut(Value core) {
    const auto skipped = [&](TileOps& build, Cut where) -> Value {
      return build.make<MulOp>(core, build.index(where.second / 2));
    };
    for (Operation* op : accesses_) {
      const std::optional<Cut> where = cut_of_access(op);
      if (!where) continue;
      TileOps build(op);
      OpOperand& start = op->getOpOperand(1 + where->first);
      start.set(build.make<AddOp>(start.get(), skipped(build, *where)));
    }
    for (auto [tile, where] : cuts_) {
      llvm::SmallVector<int64_t> shape(shape_of(tile));
      shape[where.first] /= 2;
      const mlir::Type element = element_of(tile.getType());
      tile.setType(TileType::get(shape, element));
      auto iota = tile.getDefiningOp<IotaOp>();
      if (!iota || iota.getAxis() != where.first) continue;
      TileOps build(iota->getNextNode());
      const Value first = build.make<CastOp>(element, skipped(build, where), RoundingAttr());
      auto shifted = build.make<AddOp>(tile, build.make<SplatOp>(tile.getType(), first));
      tile.replaceAllUsesExcept(shifted, shifted);
    }
  }

 private:
  void demand(OpOperand& use) {
    uses_.insert(&use);
    demand(use.get());
  }
  void demand(Value tile) { cuts_.insert({tile, cut_of(tile)}); }

  /// Demands what each half of the tile is made of. Fails if that is not the same half of others.
  bool pass_on(Value tile, Cut where) {
    if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(tile)) {
      auto loop = llvm::dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp());
      if (loop) demand(loop.getTiedLoopResult(argument));
      return static_cast<bool>(loop);
    }
    Operation* op = tile.getDefiningOp();
    if (llvm::isa<scf::ForOp, scf::IfOp>(op)) {
      const unsigned position = llvm::cast<mlir::OpResult>(tile).getResultNumber();
      for (mlir::Region& region : op->getRegions()) {
        demand(region.front().getTerminator()->getOpOperand(position));
      }
      if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) {
        demand(loop.getInitArgsMutable()[position]);
        demand(loop.getRegionIterArg(position));
      }
      return true;
    }
    if (!is_lanewise(op) && !llvm::isa<LoadOp, PrefetchOp, SplatOp, IotaOp, BroadcastOp, ReshapeOp,
                                       SliceOp, ConcatOp, ReduceOp, ArgReduceOp>(op)) {
      return false;
    }
    return llvm::all_of(op->getOpOperands(), [&](OpOperand& use) {
      if (!is_tile(use.get())) return true;
      const bool is_alike = llvm::isa<ReshapeOp>(op) || cut_of(use.get()) == where;
      if (is_alike) demand(use);
      return is_alike || llvm::isa<BroadcastOp>(op);
    });
  }

  std::optional<Cut> cut_of_access(Operation* op) const {
    if (!llvm::isa<LoadOp, PrefetchOp, StoreOp, AtomicOp>(op)) return std::nullopt;
    const auto* found = cuts_.find(tile_of(op));
    return found == cuts_.end() ? std::nullopt : std::optional(found->second);
  }

  /// Nothing orders the two cores, so each row of a tensor that is written must belong to one.
  bool keeps_order(Operation* op) const {
    if (!writes_tensor(op)) return true;
    const Value tensor = op->getOperand(0);
    const std::optional<Cut> where = cut_of_access(op);
    return llvm::all_of(accesses_, [&](Operation* other) {
      if (!overlap(other->getOperand(0), tensor, /*may_alias=*/false)) return true;
      const std::optional<Access> access = access_of(other);
      return access && where && access->tensor == tensor && cut_of_access(other) == where &&
             access->starts_at_multiple(where->first);
    });
  }

  llvm::SmallVector<Operation*> accesses_;
  llvm::MapVector<Value, Cut> cuts_;
  /// The operands that take a half.
  llvm::DenseSet<OpOperand*> uses_;
};

}  // namespace

bool share_rows(mlir::func::FuncOp part) {
  access_parts_apart(part);
  Halves halves;
  if (!halves.find(part)) return false;
  TileOps build(&part.front().front());
  halves.cut(build.make<pto::GetSubblockIdxOp>(build.ops.getI64Type()));
  return true;
}

}  // namespace tw::ascend::cube

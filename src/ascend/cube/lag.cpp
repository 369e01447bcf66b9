#include "ascend/cube/lag.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/PatternMatch.h>

#include "ascend/cube/access.h"

namespace tw::ascend::cube {
namespace {

using namespace tile;
using mlir::Operation;
namespace scf = mlir::scf;
using Operations = llvm::SmallVector<Operation*>;

/// The wait, the load and the signal by which a loop that also sends a tile takes its last one.
/// Empty if it has no such end, or if another tile comes under the same flags.
Operations find_last_receipt(scf::ForOp loop) {
  Operations signals;
  loop.walk([&](Operation* op) {
    if (llvm::isa<pto::SyncSetOp, pto::SyncWaitOp, pto::SyncAllOp>(op)) signals.push_back(op);
  });
  if (signals.size() < 2 || signals.back()->getParentOp() != loop) return {};
  const auto follows = [](Operation* op, chip::Pipe pipe) {
    auto signal = llvm::dyn_cast<pto::SyncSetOp>(op);
    return signal && signal.getPipeAttr().getValue() == pipe;
  };
  auto wait = llvm::dyn_cast<pto::SyncWaitOp>(signals.end()[-2]);
  if (!wait || wait->getParentOp() != loop || !follows(signals.back(), chip::Pipe::Mte2)) return {};
  const auto sends = [&](Operation* op) { return follows(op, chip::Pipe::Mte3); };
  const auto shares_flag = [&](Operation* op) {
    auto other = llvm::dyn_cast<pto::SyncWaitOp>(op);
    return other && other != wait && other.getEventId() == wait.getEventId();
  };
  if (llvm::none_of(signals, sends) || llvm::any_of(signals, shares_flag)) return {};

  Operations receipt{wait, signals.back()};
  for (Operation* op = wait; op != signals.back(); op = op->getNextNode()) {
    if (llvm::isa<LoadOp>(op)) receipt.push_back(op);
  }
  return receipt;
}

/// Whether it is better made again than carried to the next trip.
bool is_cheap(Operation* op) {
  return llvm::isa<ConstantOp, SplatOp, BroadcastOp>(op) ||
         (is_lanewise(op) && !is_tile(op->getResult(0)));
}

class Lag {
 public:
  explicit Lag(scf::ForOp loop) : loop_(loop) {}

  bool find() {
    late_.insert_range(find_last_receipt(loop_));
    for (Operation* op : Operations(late_.getArrayRef())) {
      if (op->getNumResults() == 1 && !delay_users(op->getResult(0))) return false;
    }
    return !late_.empty() && llvm::all_of(late_, [&](Operation* op) { return add_step(op); });
  }

  /// False on the shadow, which only repeats the signals.
  bool has_work() const { return !positions_.empty(); }

  void apply() {
    TileOps before(loop_);
    const auto blanks = llvm::map_to_vector(inputs_, [&](Value input) {
      return is_tile(input) ? before.full(input.getType(), 0) : before.number(input.getType(), 0);
    });
    mlir::IRRewriter rewriter(loop_);
    const auto pass_on = [&](auto&&...) { return llvm::SmallVector<Value>(inputs_.getArrayRef()); };
    loop_ = llvm::cast<scf::ForOp>(
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): an scf.for always takes more.
        loop_.replaceWithAdditionalYields(rewriter, blanks, false, pass_on)->getOperation());

    TileOps after(loop_->getNextNode());
    scf::IfOp last = catch_up(after, loop_.getUpperBound(), loop_.getResults());
    for (const auto [position, result] : llvm::zip_equal(positions_, last.getResults())) {
      loop_.getResult(position).replaceUsesWithIf(
          result, [&](mlir::OpOperand& use) { return !last->isAncestor(use.getOwner()); });
    }
    Operation* yield = loop_.getBody()->getTerminator();
    TileOps inside(yield);
    scf::IfOp each = catch_up(inside, loop_.getInductionVar(), loop_.getRegionIterArgs());
    for (const auto [position, result] : llvm::zip_equal(positions_, each.getResults())) {
      yield->setOperand(position, result);
    }
    for (Operation& op : llvm::make_early_inc_range(llvm::reverse(*loop_.getBody()))) {
      if (late_.contains(&op)) op.erase();
    }
  }

 private:
  /// What uses a late value is late too, also in the next trip. Fails if that does more than
  /// compute.
  bool delay_users(Value value) {
    return llvm::all_of(value.getUses(), [&](mlir::OpOperand& use) {
      Operation* user = use.getOwner();
      if (user == loop_.getBody()->getTerminator()) {
        const unsigned position = use.getOperandNumber();
        return !positions_.insert(position) || delay_users(loop_.getRegionIterArg(position));
      }
      if (user->getParentOp() != loop_ || user->getNumRegions() != 0 || !mlir::isPure(user)) {
        return false;
      }
      return !late_.insert(user) ||
             llvm::all_of(user->getResults(), [&](Value result) { return delay_users(result); });
    });
  }

  /// Sees to it that the operands are there a trip later. Fails if that takes a whole matrix.
  bool add_step(Operation* op) {
    return !steps_.insert(op).second || llvm::all_of(op->getOperands(), [&](Value operand) {
      if (loop_.isDefinedOutsideOfLoop(operand) || is_carried_late(operand)) return true;
      Operation* maker = operand.getDefiningOp();
      if (maker != nullptr && (late_.contains(maker) || is_cheap(maker))) return add_step(maker);
      inputs_.insert(operand);
      return is_tile(operand) ? layout_of(shape_of(operand)).rows == 1
                              : operand.getType().isIntOrFloat();
    });
  }

  bool is_carried_late(Value value) {
    return llvm::any_of(
        positions_, [&](unsigned position) { return loop_.getRegionIterArg(position) == value; });
  }

  /// Does the late work of the trip before `index`, if there was one. `state` is what that yielded.
  scf::IfOp catch_up(TileOps& build, Value index, mlir::ValueRange state) {
    const Values yielded(loop_.getYieldedValues());
    mlir::IRMapping values;
    values.map(llvm::ArrayRef(yielded).take_back(inputs_.size()), state.take_back(inputs_.size()));
    Values unchanged;
    for (const unsigned position : positions_) {
      unchanged.push_back(state[position]);
      values.map(loop_.getRegionIterArg(position), state[position]);
    }
    const Value has_trip = build.make<CmpOp>(Predicate::Lt, loop_.getLowerBound(), index);
    auto choice = build.make<scf::IfOp>(mlir::ValueRange(unchanged).getTypes(), has_trip,
                                        /*addThenBlock=*/true, /*addElseBlock=*/true);
    build.ops.setInsertionPointToEnd(choice.thenBlock());
    for (Operation& op : *loop_.getBody()) {
      if (steps_.contains(&op)) build.ops.clone(op, values);
    }
    build.make<scf::YieldOp>(llvm::map_to_vector(
        positions_, [&](unsigned position) { return values.lookup(yielded[position]); }));
    build.ops.setInsertionPointToEnd(choice.elseBlock());
    build.make<scf::YieldOp>(unchanged);
    return choice;
  }

  scf::ForOp loop_;
  /// The receipt, and all that depends on it.
  llvm::SetVector<Operation*> late_;
  /// Of the carried values that are then a trip behind.
  llvm::SetVector<unsigned> positions_;
  /// The late operations, and the cheap ones that they need.
  llvm::DenseSet<Operation*> steps_;
  /// What else they need of their own trip.
  llvm::SetVector<Value> inputs_;
};

}  // namespace

void receive_late(mlir::func::FuncOp part) {
  llvm::SmallVector<scf::ForOp> loops;
  part.walk([&](scf::ForOp loop) { loops.push_back(loop); });
  // The shadow's loops come last, and gain nothing unless the first core's have changed.
  bool has_changed = false;
  for (const scf::ForOp loop : loops) {
    Lag lag(loop);
    if (!lag.find() || !(lag.has_work() || has_changed)) continue;
    lag.apply();
    has_changed = true;
  }
}

}  // namespace tw::ascend::cube

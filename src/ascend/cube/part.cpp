// The loops, branches and ordinary operations of a part.

#include "ascend/cube/part.h"

namespace tw::ascend::cube {

using namespace tile;
using mlir::Operation;
using InsertionGuard = mlir::OpBuilder::InsertionGuard;
namespace scf = mlir::scf;

/// A loop or a branch only passes a result on. Its hand-over belongs to the line that makes it.
static Value origin_of(mlir::OpResult result) {
  Operation* op = result.getOwner();
  for (mlir::Region& region : op->getRegions()) {
    auto yield = llvm::dyn_cast<scf::YieldOp>(region.front().getTerminator());
    if (!yield || yield.getNumOperands() != op->getNumResults()) continue;
    const auto inner = llvm::dyn_cast<mlir::OpResult>(yield.getOperand(result.getResultNumber()));
    if (inner && op->isAncestor(inner.getOwner())) return origin_of(inner);
  }
  return result;
}

Part::Part(Core core, mlir::func::FuncOp kernel, const Sums& sums, const Placement& placement,
           const Lookaheads& lookaheads, mlir::func::FuncOp function, CubeWork& work)
    : core_(core),
      kernel_(kernel),
      sums_(sums),
      placement_(placement),
      lookaheads_(lookaheads),
      function_(function),
      work_(work),
      build_(function.front().getTerminator()) {
  values_.map(kernel.getArguments(), function.getArguments().take_front(kernel.getNumArguments()));
}

void Part::build_before(Operation* end) {
  build_.ops.setInsertionPoint(end);
  if (!placement_.is_mixed()) {
    copy_block(kernel_.front());
    return;
  }
  open_flags();
  run_blocks();
  build_.location = kernel_.getLoc();
  close_flags();
}

/// Cores that signal each other must all run at once, so each takes several blocks in turn.
void Part::run_blocks() {
  const Value given = function_.getArgument(kernel_.getNumArguments());
  const Value limit = build_.index(std::numeric_limits<int32_t>::max());
  blocks_ = build_.make<MinOp>(build_.make<MaxOp>(given, build_.index(1)), limit);
  const Value started = build_.make<BlockNumOp>();
  kernel_.walk([&](BarrierOp barrier) {
    build_.location = barrier.getLoc();
    build_.make<AssertOp>(
        build_.make<CmpOp>(Predicate::Le, blocks_, started),
        "barrier: a kernel with a matmul can have no more blocks than the chip has cube cores");
    return mlir::WalkResult::interrupt();
  });
  build_.location = kernel_.getLoc();
  loop(build_.make<BlockIdxOp>(), blocks_, started, [&](Value block) {
    block_ = block;
    copy_block(kernel_.front());
  });
}

void Part::copy_block(mlir::Block& block) {
  for (const Value argument : block.getArguments()) hand_over(argument);
  for (Operation& op : block.without_terminator()) {
    build_.location = op.getLoc();
    if (is_done_early(&op)) continue;
    if (placement_.meets_before(&op)) meet();
    copy(&op);
    for (const mlir::OpResult result : op.getResults()) {
      build_.location = origin_of(result).getLoc();
      hand_over(result);
    }
    build_.location = op.getLoc();
  }
}

void Part::copy(Operation* op) {
  if (copy_cube_work(op) || !placement_.runs(core_, op)) return;
  if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) {
    copy_loop(loop);
  } else if (auto repetition = llvm::dyn_cast<scf::WhileOp>(op)) {
    copy_loop(repetition);
  } else if (auto choice = llvm::dyn_cast<scf::IfOp>(op)) {
    copy_choice(choice);
  } else if (llvm::isa<BarrierOp>(op)) {
    build_.make<pto::SyncAllOp>(
        Value(), Value(), pto::SyncAllMode::Hard,
        placement_.is_mixed() ? pto::SyncCores::Both : pto::SyncCores::CubeOnly);
  } else if (block_ && llvm::isa<BlockIdxOp, BlockNumOp>(op)) {
    values_.map(op->getResult(0), llvm::isa<BlockIdxOp>(op) ? block_ : blocks_);
  } else {
    build_.ops.clone(*op, values_);
  }
}

llvm::SmallVector<unsigned> Part::kept_results(Operation* op) const {
  llvm::SmallVector<unsigned> kept;
  for (const mlir::OpResult result : op->getResults()) {
    const bool is_received = core_ != Core::Cube && sums_.find(result) != nullptr;
    if (placement_.has(core_, result) && !is_received) kept.push_back(result.getResultNumber());
  }
  return kept;
}

void Part::copy_body(mlir::Block& from, mlir::Block& to, llvm::ArrayRef<unsigned> kept) {
  const InsertionGuard guard(build_.ops);
  build_.ops.setInsertionPointToEnd(&to);
  copy_block(from);
  build_.make<scf::YieldOp>(llvm::map_to_vector(kept, [&](unsigned position) {
    return values_.lookup(from.getTerminator()->getOperand(position));
  }));
}

void Part::copy_loop(scf::ForOp op) {
  if (core_ == Core::Cube && lookahead_in(op) != nullptr) {
    const Value first = values_.lookup(op.getLowerBound());
    hand_over_early(op, less(first, values_.lookup(op.getUpperBound())), first);
  }
  const llvm::SmallVector<unsigned> kept = kept_results(op);
  const auto initial = llvm::map_to_vector(
      kept, [&](unsigned position) { return values_.lookup(op.getInitArgs()[position]); });
  auto loop = build_.make<scf::ForOp>(
      values_.lookup(op.getLowerBound()), values_.lookup(op.getUpperBound()),
      values_.lookup(op.getStep()), initial,
      [](mlir::OpBuilder&, mlir::Location, Value, mlir::ValueRange) {});
  if (core_ != Core::Shadow) loop->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  values_.map(op.getInductionVar(), loop.getInductionVar());
  for (const auto [index, position] : llvm::enumerate(kept)) {
    values_.map(op.getRegionIterArg(position), loop.getRegionIterArg(index));
    values_.map(op.getResult(position), loop.getResult(index));
  }
  copy_body(*op.getBody(), *loop.getBody(), kept);

  // A sum to which a trip surely adds is not empty.
  const std::optional<int64_t> begin = constant_integer(op.getLowerBound());
  const std::optional<int64_t> end = constant_integer(op.getUpperBound());
  if (!begin || !end || *begin >= *end) return;
  for (const auto [position, last] : llvm::zip_equal(kept, loop.getYieldedValues())) {
    if (sums_.find(op.getResult(position)) != nullptr && last.getDefiningOp<ConstantOp>()) {
      values_.map(op.getResult(position), truth(false));
    }
  }
}

void Part::copy_loop(scf::WhileOp op) {
  const llvm::SmallVector<unsigned> kept = kept_results(op);
  const auto initial = llvm::map_to_vector(
      kept, [&](unsigned position) { return values_.lookup(op.getInits()[position]); });
  const auto leave_empty = [](mlir::OpBuilder&, mlir::Location, mlir::ValueRange) {};
  auto loop = build_.make<scf::WhileOp>(mlir::ValueRange(initial).getTypes(), initial, leave_empty,
                                        leave_empty);
  for (const auto [index, position] : llvm::enumerate(kept)) {
    values_.map(op.getBeforeArguments()[position], loop.getBeforeArguments()[index]);
    values_.map(op.getAfterArguments()[position], loop.getAfterArguments()[index]);
    values_.map(op.getResult(position), loop.getResult(index));
  }
  const InsertionGuard guard(build_.ops);
  build_.ops.setInsertionPointToEnd(loop.getBeforeBody());
  copy_block(*op.getBeforeBody());
  build_.make<scf::ConditionOp>(values_.lookup(op.getConditionOp().getCondition()),
                                loop.getBeforeArguments());
  copy_body(*op.getAfterBody(), *loop.getAfterBody(), kept);
}

void Part::copy_choice(scf::IfOp op) {
  const llvm::SmallVector<unsigned> kept = kept_results(op);
  const auto types = llvm::map_to_vector(kept, [&](unsigned position) -> mlir::Type {
    const Value result = op.getResult(position);
    return sums_.find(result) != nullptr ? build_.ops.getI1Type() : result.getType();
  });
  auto choice =
      build_.make<scf::IfOp>(types, values_.lookup(op.getCondition()),
                             /*addThenBlock=*/true, /*addElseBlock=*/op.elseBlock() != nullptr);
  for (const auto [original, copy] : llvm::zip_equal(op->getRegions(), choice->getRegions())) {
    if (!original.empty()) copy_body(original.front(), copy.front(), kept);
  }
  for (const auto [position, result] : llvm::zip_equal(kept, choice.getResults())) {
    values_.map(op.getResult(position), result);
  }
}

void Part::branch(Value condition, Body on_true, Body on_false) {
  auto choice = build_.make<scf::IfOp>(condition, /*withElseRegion=*/true);
  const InsertionGuard guard(build_.ops);
  build_.ops.setInsertionPoint(choice.thenYield());
  on_true();
  build_.ops.setInsertionPoint(choice.elseYield());
  on_false();
}

void Part::loop(Value begin, Value end, Value step, llvm::function_ref<void(Value)> body) {
  auto made = build_.make<scf::ForOp>(begin, end, step);
  const InsertionGuard guard(build_.ops);
  build_.ops.setInsertionPoint(made.getBody()->getTerminator());
  body(made.getInductionVar());
}

Value Part::truth(bool value) { return build_.number(build_.ops.getI1Type(), value ? 1 : 0); }

Value Part::less(Value lhs, Value rhs) { return build_.make<CmpOp>(Predicate::Lt, lhs, rhs); }

}  // namespace tw::ascend::cube

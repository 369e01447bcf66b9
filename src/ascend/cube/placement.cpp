#include "ascend/cube/placement.h"

#include "ascend/cube/cube_builder.h"

namespace tw::ascend::cube {
namespace {

using namespace tile;
using mlir::Operation;
namespace scf = mlir::scf;

/// Whether a scalar may differ between the trips of the loops around it.
bool may_vary(Value value, int depth = 0) {
  constexpr int max_depth = 6;
  const bool is_in_loop = value.getParentRegion()->getParentOfType<scf::ForOp>() ||
                          value.getParentRegion()->getParentOfType<scf::WhileOp>();
  if (!is_in_loop) return false;
  Operation* op = value.getDefiningOp();
  if (op == nullptr || op->getNumRegions() != 0 || reads_tensor(op) || depth == max_depth)
    return true;
  return llvm::any_of(op->getOperands(), [&](Value each) { return may_vary(each, depth + 1); });
}

bool is_stored_by_vector_cores(Value tensor, const Placement& placement) {
  return llvm::any_of(tensor.getUsers(), [&](Operation* user) {
    if (llvm::isa<ViewOp, ClipOp>(user))
      return is_stored_by_vector_cores(user->getResult(0), placement);
    return writes_tensor(user) && placement.runs(Core::Vector, user);
  });
}

/// The two vector cores share a tensor by its rows, which says nothing of the bytes that the same
/// view had a trip ago.
bool moves_written_rows(Operation* op, const Placement& placement) {
  auto view = llvm::dyn_cast<ViewOp>(op);
  return view && may_vary(view) && is_stored_by_vector_cores(view, placement);
}

bool is_written_by_fixpipe(Operation* op) {
  auto atomic = llvm::dyn_cast<AtomicOp>(op);
  return !atomic || atomic.getKind() == Combiner::Add;
}

}  // namespace

Placement::Placement(mlir::func::FuncOp kernel, const Sums& sums, bool may_alias)
    : sums_(sums), may_alias_(may_alias) {
  for (const Sum& sum : sums.all()) {
    const std::optional<Access> bias = access_of(sum.bias ? sum.bias.getDefiningOp() : nullptr);
    if (bias) place_access(*bias, sum.bias);
    require(Core::Cube, sum.result);
  }
  kernel.walk([&](Operation* op) { place_root(op); });
  settle();

  // These alone are no reason to start vector cores.
  const Core core = is_mixed() ? Core::Vector : Core::Cube;
  kernel.walk([&](AssertOp op) {
    assign(core, op);
    require(core, op.getCondition());
  });
  settle();
  kernel.walk([&](BarrierOp op) { assign(Core::Cube, op); });
  settle();
  if (!is_mixed()) return;
  kernel.walk([&](BarrierOp op) {
    for (const Core each : all_cores) assign(each, op);
  });
  settle();
  order(kernel.front(), {});
  settle();
}

const Panel* Placement::panel(Value value) const {
  const auto found = panels_.find(value);
  return found == panels_.end() ? nullptr : &found->second;
}

llvm::ArrayRef<Drain> Placement::drains(const Sum& sum) const {
  const auto found = drains_.find(&sum);
  return found == drains_.end() ? llvm::ArrayRef<Drain>() : found->second;
}

Operation* Placement::only_store(const Sum& sum) const {
  const auto stores = stores_.lookup(&sum);
  return stores.size() == 1 && drains(sum).empty() ? stores.front() : nullptr;
}

bool Placement::sends_tiles_to(Core core) const {
  return llvm::any_of(llvm::make_first_range(core == Core::Cube ? to_cube_ : to_vector_),
                      [](Value value) { return is_tile(value); });
}

void Placement::place_root(Operation* op) {
  if (auto product = llvm::dyn_cast<MatmulOp>(op)) {
    place_factor(product, /*is_lhs=*/true);
    place_factor(product, /*is_lhs=*/false);
  }
  if (!writes_tensor(op) && !llvm::isa<PrintOp>(op)) return;

  const std::optional<Access> store = access_of(op);
  const std::optional<Drain> drain =
      store ? sums_.drain_of(op->getOperands().back()) : std::nullopt;
  if (drain && is_written_by_fixpipe(op)) {
    stores_[drain->sum].push_back(op);
    place_access(*store, drain->value);
    return;
  }
  assign(Core::Vector, op);
  for (const Value operand : op->getOperands()) require(Core::Vector, operand);
}

void Placement::place_factor(MatmulOp product, bool is_lhs) {
  auto [source, is_transposed] = factor_of(is_lhs ? product.getLhs() : product.getRhs());
  Panel& panel = panels_[source];
  panel.uses.push_back({product, is_lhs, is_transposed});
  if (panel.uses.size() > 1) return;

  const std::optional<Drain> drain = sums_.drain_of(source);
  if (const std::optional<Access> load = access_of(source.getDefiningOp())) {
    panel.from = Panel::From::Tensor;
    place_access(*load, source);
  } else if (drain && moves_to_l1(matrix_of(shape_of(source)), element_type_of(source))) {
    panel.from = Panel::From::Sum;
    add_drain(*drain);
  } else {
    require(Core::Vector, source);
    involve_all(source.getParentBlock());
    to_cube_[source] = add_workspace(source);
  }
}

/// Where the cube core cannot make the access, the vector core copies between the tensor and a
/// workspace. All cores must know when that is.
void Placement::place_access(const Access& access, Value matrix) {
  assign(Core::Cube, access.op);
  const mlir::ValueRange place = access.op->getOperands().drop_back();
  for (const Value operand : place) require(Core::Cube, operand);
  if (access.is_always_direct()) return;

  const bool loads = !writes_tensor(access.op);
  involve_all(access.op->getBlock());
  for (const Core core : all_cores) {
    for (const Value operand : place) require(core, operand);
  }
  if (loads) require(Core::Vector, access.op->getOperands().back());
  detours_[access.op] = add_workspace(matrix);
}

void Placement::assign(Core core, Operation* op) {
  for (; !llvm::isa<mlir::func::FuncOp>(op); op = op->getParentOp()) {
    if (!work_of(core).operations.insert(op).second) return;
    if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) {
      for (const Value limit : loop->getOperands().take_front(3)) require(core, limit);
    } else if (auto repetition = llvm::dyn_cast<scf::WhileOp>(op)) {
      require(core, repetition.getConditionOp().getCondition());
    } else if (auto choice = llvm::dyn_cast<scf::IfOp>(op)) {
      require(core, choice.getCondition());
    }
  }
}

void Placement::add_drain(const Drain& drain) {
  llvm::SmallVector<Drain, 1>& drains = drains_[drain.sum];
  if (!llvm::is_contained(llvm::map_range(drains, [](const Drain& each) { return each.value; }),
                          drain.value)) {
    drains.push_back(drain);
  }
}

size_t Placement::add_workspace(Value content) {
  workspaces_.push_back(content.getType());
  return workspaces_.size() - 1;
}

void Placement::involve_all(mlir::Block* block) {
  for (const Core core : all_cores) assign(core, block->getParentOp());
}

void Placement::settle() {
  while (!required_.empty()) {
    const auto [core, value] = required_.pop_back_val();
    if (work_of(core).values.insert(value).second) supply(core, value);
  }
}

void Placement::supply(Core core, Value value) {
  if (const std::optional<Drain> drain =
          core == Core::Vector ? sums_.drain_of(value) : std::nullopt) {
    add_drain(*drain);
    involve_all(drain->sum->result.getDefiningOp()->getBlock());
    to_vector_[value] = add_workspace(value);
    return;
  }

  if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value)) {
    Operation* owner = argument.getOwner()->getParentOp();
    if (llvm::isa<scf::WhileOp>(owner)) require(core, owner->getResult(argument.getArgNumber()));
    auto loop = llvm::dyn_cast<scf::ForOp>(owner);
    if (loop && value != loop.getInductionVar()) require(core, loop.getTiedLoopResult(argument));
    return;
  }

  Operation* op = value.getDefiningOp();
  const bool is_sum = sums_.find(value) != nullptr;
  if (core != Core::Vector && !is_sum && !any_core_computes(op)) {
    require(Core::Vector, value);
    involve_all(op->getBlock());
    if (!is_handed_over(value)) to_cube_[value] = add_workspace(value);
    return;
  }

  assign(core, op);
  const unsigned position = llvm::cast<mlir::OpResult>(value).getResultNumber();
  if (auto loop = llvm::dyn_cast<scf::WhileOp>(op)) {
    require(core, loop.getInits()[position]);
    require(core, loop.getYieldedValues()[position]);
    return;
  }
  for (mlir::Region& region : op->getRegions()) {
    require(core, region.front().getTerminator()->getOperand(position));
  }
  if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) {
    require(core, loop.getInitArgs()[position]);
    require(core, loop.getRegionIterArg(position));
  } else if (auto product = llvm::dyn_cast<MatmulOp>(op)) {
    require(core, product.getAcc());
  } else if (!is_sum) {
    for (const Value operand : op->getOperands()) require(core, operand);
  }
}

/// For an operation that gives a scalar. Arithmetic on floats may need the vector unit.
bool Placement::any_core_computes(Operation* op) const {
  if (llvm::isa<LoadScalarOp>(op)) return !may_change(op->getOperand(0), may_alias_);
  if (!is_lanewise(op)) return !llvm::isa<ItemOp>(op);
  const auto is_real = [](mlir::Type type) { return type.isFloat(); };
  return llvm::isa<CmpOp, SelectOp>(op) || (llvm::none_of(op->getOperandTypes(), is_real) &&
                                            llvm::none_of(op->getResultTypes(), is_real));
}

Placement::Touches Placement::touches_of(Operation* root) const {
  Touches touches;
  root->walk([&](Operation* op) {
    if (!reads_tensor(op) && !writes_tensor(op)) return;
    for (const Core core : {Core::Cube, Core::Vector}) {
      const Touch touch{core, op->getOperand(0), writes_tensor(op)};
      if (runs(core, op) && !llvm::is_contained(touches, touch)) touches.push_back(touch);
    }
  });
  return touches;
}

bool Placement::conflict(const Touches& earlier, const Touches& later) const {
  return llvm::any_of(earlier, [&](const Touch& first) {
    return llvm::any_of(later, [&](const Touch& second) {
      return first.core != second.core && (first.writes || second.writes) &&
             overlap(first.tensor, second.tensor, may_alias_);
    });
  });
}

/// `pending` is what either core may have touched since they last met.
void Placement::order(mlir::Block& block, Touches pending) {
  for (Operation& op : block) {
    const Touches touches = touches_of(&op);
    if (conflict(pending, touches) || moves_written_rows(&op, *this)) {
      meetings_.insert(&op);
      involve_all(&block);
    }
    if (meets_before(&op) || llvm::isa<BarrierOp>(op)) pending.clear();
    for (mlir::Region& region : op.getRegions()) {
      // A trip follows another, which may have touched anything that the loop does.
      if (!region.empty()) order(region.front(), llvm::isa<scf::IfOp>(op) ? Touches() : touches);
    }
    for (const Touch& touch : touches) {
      if (!llvm::is_contained(pending, touch)) pending.push_back(touch);
    }
  }
}

}  // namespace tw::ascend::cube

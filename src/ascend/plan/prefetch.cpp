#include "ascend/plan/prefetch.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/IRMapping.h>

#include "ascend/plan/tiles.h"
#include "chip/timing.h"
#include "ir/tile/types.h"

namespace tw::ascend::plan {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using chip::Opcode;
using mlir::Operation;
using mlir::Value;

bool stalls_scalar_unit(scf::ForOp loop) {
  int vector_steps = 0;
  for (Operation& op : *loop.getBody()) {
    if (llvm::isa<pto::TGetValOp>(op)) return true;
    const chip::Instruction* row = pto::instruction_of(&op);
    if (row != nullptr && row->pipe == chip::Pipe::V) vector_steps += 2;  // With its barrier.
  }
  return vector_steps > chip::queue_depth;
}

/// Whether it has no sync, and no calls, by which other code could order its writes with a load.
bool is_self_contained(scf::ForOp loop) {
  const auto visit = [](Operation* op) {
    const bool is_plain = pto::instruction_of(op) != nullptr || mlir::isMemoryEffectFree(op) ||
                          llvm::isa<pto::AllocTileOp, scf::ForOp, scf::IfOp>(op);
    return is_plain ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
  };
  return !loop.walk(visit).wasInterrupted();
}

bool is_only_read(Value global) {
  return llvm::all_of(global.getUsers(), [](Operation* user) {
    if (llvm::isa<pto::AddPtrOp, pto::MakeTensorViewOp, pto::PartitionViewOp>(user)) {
      return is_only_read(user->getResult(0));
    }
    return is_any_of(user, {Opcode::TLoad, Opcode::LoadScalar});
  });
}

bool reads_constant_tensor(Operation* load) {
  auto window = load->getOperand(0).getDefiningOp<pto::PartitionViewOp>();
  auto view = window ? window.getSource().getDefiningOp<pto::MakeTensorViewOp>() : nullptr;
  if (!view) return false;
  Value start = view.getPointer();
  while (auto sum = start.getDefiningOp<pto::AddPtrOp>()) start = sum.getPointer();
  const auto pointer = llvm::dyn_cast<mlir::BlockArgument>(start);
  return pointer && pointer.getOwner()->getParentOp()->hasAttr(pto::entry_attribute) &&
         is_only_read(pointer);
}

/// The rows and the columns that an allocation or a subview is given. Either may be null.
std::array<Value, 2> valid_operands(Value tile) {
  if (auto part = tile.getDefiningOp<pto::SubviewOp>())
    return {part.getValidRows(), part.getValidCols()};
  auto buffer = tile.getDefiningOp<pto::AllocTileOp>();
  return {buffer.getValidRows(), buffer.getValidCols()};
}

/// A load in a loop, with all that it takes to issue it for another trip.
class Load {
 public:
  static std::optional<Load> find(scf::ForOp loop, Operation* op) {
    const Value tile = op->getOperand(1);
    auto buffer = pto::underlying_buffer(tile).getDefiningOp<pto::AllocTileOp>();
    if (!buffer || !loop->isAncestor(buffer) || buffer.getAddress() || !is_whole_buffer(tile) ||
        !llvm::isa<pto::AllocTileOp, pto::SubviewOp>(tile.getDefiningOp()) ||
        !reads_constant_tensor(op)) {
      return {};
    }
    const pto::TileSpec spec = pto::spec_of(tile);
    const bool has_fixed_valid = llvm::all_of(uses_of(buffer), [](mlir::OpOperand* use) {
      return pto::instruction_of(use->getOwner()) != nullptr;
    });
    if (spec.memory != pto::Memory::Vec || !spec.is_row_major() || !has_fixed_valid ||
        !chip::instruction(Opcode::TMov).a2a3_types.contains(tile::element_type_of(spec.element))) {
      return {};
    }
    Load load(loop, op, tile);
    llvm::SmallVector<Value> inputs = {op->getOperand(0)};
    for (const Value extent : valid_operands(tile)) {
      if (extent) inputs.push_back(extent);
    }
    for (Operation* inner = op; inner->getParentOp() != loop; inner = inner->getParentOp()) {
      auto branch = llvm::dyn_cast<scf::IfOp>(inner->getParentOp());
      if (!branch || inner->getBlock() != branch.thenBlock()) return {};
      load.conditions_.push_back(branch.getCondition());
      inputs.push_back(branch.getCondition());
    }
    return load.depend_on(std::move(inputs)) ? std::optional(std::move(load)) : std::nullopt;
  }

  void issue_early() {
    mlir::OpBuilder builder(loop_);
    const Value current = allocate(builder);
    issue(builder, loop_.getLowerBound(), current);

    builder.setInsertionPointToStart(loop_.getBody());
    const Value next = allocate(builder);
    issue(builder,
          arith::AddIOp::create(builder, op_->getLoc(), loop_.getInductionVar(), loop_.getStep()),
          next);
    builder.setInsertionPoint(loop_.getBody()->getTerminator());
    add_copy(builder, op_->getLoc(), next, current);

    builder.setInsertionPoint(tile_.getDefiningOp());
    const Value loaded = valid_part(builder, current, {});
    const bool has_other_writers = llvm::any_of(uses_of(tile_), [&](mlir::OpOperand* use) {
      return use->getOwner() != op_ && pto::role_of(*use) != chip::Role::Read;
    });
    if (has_other_writers || pto::underlying_buffer(tile_) != tile_) {
      builder.setInsertionPoint(op_);
      add_copy(builder, op_->getLoc(), loaded, tile_);
    } else {
      tile_.replaceAllUsesWith(loaded);
    }
    op_->erase();
  }

 private:
  Load(scf::ForOp loop, Operation* op, Value tile) : loop_(loop), op_(op), tile_(tile) {}

  /// Fails unless the values follow from the loop's index alone.
  bool depend_on(llvm::SmallVector<Value> values) {
    while (!values.empty()) {
      const Value value = values.pop_back_val();
      if (loop_.isDefinedOutsideOfLoop(value) || value == loop_.getInductionVar()) continue;
      Operation* op = value.getDefiningOp();
      if (op == nullptr || op->getNumRegions() > 0 || !mlir::isPure(op)) return false;
      if (slice_.insert(op).second) llvm::append_range(values, op->getOperands());
    }
    return true;
  }

  Value allocate(mlir::OpBuilder& builder) {
    pto::TileSpec spec = pto::spec_of(tile_);
    spec.valid = largest_valid(spec);
    return pto::AllocTileOp::create(builder, tile_.getLoc(),
                                    pto::TileBufType::get(builder.getContext(), spec), Value(),
                                    Value(), Value());
  }

  /// `buffer` with the valid shape of the loaded tile.
  Value valid_part(mlir::OpBuilder& builder, Value buffer, const mlir::IRMapping& trip) {
    if (buffer.getType() == tile_.getType()) return buffer;
    const auto extent = [&](Value given, int64_t fixed) -> Value {
      if (given) return trip.lookupOrDefault(given);
      return arith::ConstantIndexOp::create(builder, builder.getUnknownLoc(), fixed);
    };
    const pto::TileSpec spec = pto::spec_of(tile_);
    const Value zero = extent({}, 0);
    const Value rows = extent(valid_operands(tile_)[0], spec.valid.rows);
    const Value cols = extent(valid_operands(tile_)[1], spec.valid.cols);
    return pto::SubviewOp::create(builder, tile_.getLoc(), tile_.getType(), buffer, zero, zero,
                                  llvm::ArrayRef<int64_t>{spec.shape.rows, spec.shape.cols}, rows,
                                  cols);
  }

  /// Loads the tile of the trip at `index`, if there is one.
  void issue(mlir::OpBuilder& builder, Value index, Value buffer) {
    const mlir::Location place = op_->getLoc();
    mlir::IRMapping trip;
    trip.map(loop_.getInductionVar(), index);
    llvm::SmallVector<Operation*> in_order;
    loop_.walk([&](Operation* op) {
      if (slice_.contains(op)) in_order.push_back(op);
    });
    for (Operation* op : in_order) builder.clone(*op, trip);

    Value runs = builder.createOrFold<arith::CmpIOp>(place, arith::CmpIPredicate::slt, index,
                                                     loop_.getUpperBound());
    for (const Value condition : conditions_) {
      runs = builder.createOrFold<arith::AndIOp>(place, runs, trip.lookupOrDefault(condition));
    }
    auto inside = scf::IfOp::create(builder, place, runs).getThenBodyBuilder();
    trip.map(tile_, valid_part(inside, buffer, trip));
    inside.clone(*op_, trip);
  }

  scf::ForOp loop_;
  Operation* op_;
  Value tile_;
  llvm::SmallVector<Value> conditions_;
  llvm::DenseSet<Operation*> slice_;
};

/// Whether an operation does nothing but load a buffer and then pad it.
bool loads_and_pads(Operation* branch, Value buffer) {
  bool pads = false;
  const auto visit = [&](Operation* op) {
    if (pto::instruction_of(op) == nullptr) {
      return llvm::isa<scf::IfOp>(op) ? op->getNumResults() == 0 : mlir::isMemoryEffectFree(op);
    }
    const bool loads = is_any_of(op, {Opcode::TLoad}) && !pads;
    pads |= !loads;
    return (loads || is_any_of(op, {Opcode::TFillPad, Opcode::TExpands})) &&
           llvm::all_of(op->getOperands(), [&](Value operand) {
             return !is_tile(operand) || pto::underlying_buffer(operand) == buffer;
           });
  };
  const auto walked =
      branch->walk([&](Operation* op) { return mlir::WalkResult(mlir::success(visit(op))); });
  return !walked.wasInterrupted() && pads;
}

}  // namespace

void pad_late(scf::ForOp loop, const Relay& relay) {
  const Value buffer = relay.fresh->getResult(0);
  llvm::SetVector<Operation*> users;
  for (mlir::OpOperand* use : uses_of(buffer)) {
    users.insert(loop.getBody()->findAncestorOpInBlock(*use->getOwner()));
  }
  users.remove(relay.copies.front());
  if (users.size() != 1 || !llvm::isa<scf::IfOp>(users[0]) || !loads_and_pads(users[0], buffer))
    return;

  const auto erase = [](Operation* branch, std::initializer_list<Opcode> opcodes) {
    branch->walk([&](Operation* op) {
      if (is_any_of(op, opcodes)) op->erase();
    });
  };
  erase(mlir::OpBuilder(relay.copies.front()).clone(*users[0]), {Opcode::TLoad});
  erase(users[0], {Opcode::TFillPad, Opcode::TExpands});
}

void prefetch_if_stalled(scf::ForOp loop) {
  if (!stalls_scalar_unit(loop) || !is_self_contained(loop)) return;
  llvm::SmallVector<Operation*> loads;
  loop.walk([&](Operation* op) {
    if (is_any_of(op, {Opcode::TLoad})) loads.push_back(op);
  });
  // Backwards, as each goes to the top of the loop.
  for (Operation* op : llvm::reverse(loads)) {
    if (std::optional<Load> load = Load::find(loop, op)) load->issue_early();
  }
}

}  // namespace tw::ascend::plan

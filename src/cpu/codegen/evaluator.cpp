#include "cpu/codegen/evaluator.h"

#include "cpu/codegen/casts.h"
#include "cpu/codegen/lanewise.h"
#include "cpu/schedule.h"

namespace tw::cpu {

Workload measure(const Frame& frame, llvm::ArrayRef<Value> tiles) {
  Workload workload;
  llvm::SetVector<Value> reached(tiles.begin(), tiles.end());
  for (size_t next = 0; next < reached.size(); ++next) {
    const Value tile = reached[next];
    workload.widest = std::max(workload.widest, computed_size(tile::element_type_of(tile)));
    if (frame.memory(tile) != nullptr) continue;
    workload.instructions += instruction_cost(tile.getDefiningOp());
    reached.insert_range(
        llvm::make_filter_range(tile.getDefiningOp()->getOperands(), tile::is_tile));
  }
  return workload;
}

Value Evaluator::evaluate(Value tile, Position position) {
  // An axis of extent 1 is read at 0 whatever the loops do. That is all there is to broadcasting.
  for (const auto [axis, extent] : llvm::enumerate(tile::shape_of(tile))) {
    if (extent != 1) continue;
    position.index[axis] = code_.index(0);
    if (std::cmp_equal(axis, position.lanes.axis)) position.lanes = {};
  }
  if (const Value value = recall(tile, position)) return value;

  const mlir::OpBuilder::InsertionGuard guard(code_);
  leave_invariant_loops(position);
  const Memory* memory = frame_.memory(tile);
  const Value value =
      memory != nullptr ? memory->read(code_, position) : compute(tile.getDefiningOp(), position);
  known_[tile].push_back({position, value});
  return value;
}

// LLVM cannot do this, as it does not know that the loop's stores miss the tiles that it reads.
void Evaluator::leave_invariant_loops(const Position& position) {
  const auto is_defined_here = [&](Value index) {
    return index.getParentBlock() == code_.getBlock();
  };
  while (code_.getBlock() != outside_ && llvm::none_of(position.index, is_defined_here)) {
    code_.setInsertionPoint(code_.getBlock()->getParentOp());
  }
}

Value Evaluator::recall(Value tile, const Position& position) const {
  const auto found = known_.find(tile);
  if (found == known_.end()) return nullptr;
  const auto key = [](const Position& p) {
    return std::tie(p.index, p.lanes.axis, p.lanes.width, p.lanes.active);
  };
  for (auto [where, value] : found->second) {
    if (key(where) == key(position) &&
        value.getParentRegion()->isAncestor(code_.getBlock()->getParent())) {
      return value;
    }
  }
  return nullptr;
}

Value Evaluator::compute(mlir::Operation* op, const Position& position) {
  if (auto splat = llvm::dyn_cast<tile::SplatOp>(op)) return frame_.scalar(splat.getSource());
  if (auto iota = llvm::dyn_cast<tile::IotaOp>(op)) return compute_iota(iota, position);
  if (auto gather = llvm::dyn_cast<tile::GatherOp>(op)) {
    const Indices indices = evaluate_indices(gather.getIndices(), position);
    return frame_.tensor(gather.getTensor())
        .gather(indices.values, position.lanes, frame_.scalar(gather.getPad()),
                indices.is_consecutive);
  }
  if (!tile::is_lanewise(op)) return evaluate(op->getOperand(0), source_position(op, position));

  const Values operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return evaluate(operand, position); });
  const Value result = compute_lanewise(code_, op, operands);
  const auto is_consecutive = [&](Value value) { return consecutive_.contains(value); };
  if (llvm::isa<tile::AddOp>(op) && llvm::any_of(operands, is_consecutive) &&
      !llvm::all_of(operands, is_vector)) {
    consecutive_.insert(result);
  }
  return result;
}

Value Evaluator::compute_iota(tile::IotaOp op, const Position& position) {
  const ElementType element = tile::element_type_of(op.getType());
  const Value first = code_.resize(position.index[op.getAxis()], 8 * size_of(element), false);
  if (std::cmp_not_equal(op.getAxis(), position.lanes.axis)) return first;
  const Value lanes = code_.add(first, code_.steps(first.getType(), position.lanes.width));
  consecutive_.insert(lanes);
  return lanes;
}

Position Evaluator::source_position(mlir::Operation* view, const Position& position) {
  const Shape from = tile::shape_of(view->getOperand(0));
  const Shape to = tile::shape_of(view->getResult(0));
  Position source = position;
  const auto take_axis = [&](int64_t source_axis, int64_t axis) {
    source.index[source_axis] = position.index[axis];
    if (axis == position.lanes.axis) source.lanes.axis = static_cast<int>(source_axis);
  };

  if (auto transpose = llvm::dyn_cast<tile::TransposeOp>(view)) {
    for (const auto [axis, source_axis] : llvm::enumerate(transpose.getOrder())) {
      take_axis(source_axis, static_cast<int64_t>(axis));
    }
  } else if (llvm::isa<tile::ReshapeOp>(view)) {
    source.index.assign(from.size(), code_.index(0));
    int64_t axis = 0;
    for (int64_t source_axis = 0; source_axis < std::ssize(from); ++source_axis) {
      if (from[source_axis] == 1) continue;
      while (to[axis] == 1) ++axis;
      take_axis(source_axis, axis++);
    }
  } else if (auto slice = llvm::dyn_cast<tile::SliceOp>(view)) {
    for (const auto [axis, offset] : llvm::enumerate(slice.getOffsets())) {
      Value start = frame_.scalar(offset);
      if (!tile::constant_integer(offset)) {
        start = code_.make<mlir::arith::MinSIOp>(code_.make<mlir::arith::MaxSIOp>(start, 0),
                                                 from[axis] - to[axis]);
      }
      source.index[axis] = code_.add(position.index[axis], start);
    }
  }
  return source;
}

Evaluator::Indices Evaluator::evaluate_indices(mlir::ValueRange tiles, const Position& position) {
  Indices indices{{}, false};
  for (const Value tile : tiles) {
    const Value index = evaluate(tile, position);
    const ElementType element = tile::element_type_of(tile);
    // A lane that wraps must land outside every tensor, so it must become and stay negative. This
    // is the type at the use, since a cast may reread the same register as unsigned.
    const bool wraps_outside = is_signed(element) && size_of(element) > 1;
    indices.is_consecutive =
        wraps_outside && consecutive_.contains(index) && llvm::none_of(indices.values, is_vector);
    indices.values.push_back(code_.resize(index, 64, is_signed(element)));
  }
  return indices;
}

void Evaluator::scatter(tile::ScatterOp op, const Position& position) {
  const Indices indices = evaluate_indices(op.getIndices(), position);
  frame_.tensor(op.getTensor())
      .scatter(indices.values, position.lanes, evaluate(op.getValue(), position),
               indices.is_consecutive);
}

}  // namespace tw::cpu

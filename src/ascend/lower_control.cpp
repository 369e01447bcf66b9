// Lowers loops and branches. They still carry scalars; a carried tile lives in one buffer.
//
//   before: %r = for ... (%sum = %zero) { yield %sum + %x }
//   after:  tmov %zero -> %sum
//           for ... { tadd %sum, %x -> %next; tmov %next -> %sum }
//
// These are the only buffers that are written twice.

#include "ascend/lowering.h"
#include "ascend/plan/multi_buffer.h"

namespace tw::ascend {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using InsertionGuard = mlir::OpBuilder::InsertionGuard;

/// Gives each tile among an operation's results its buffer. Returns the types of the others.
llvm::SmallVector<mlir::Type> define_results(Lowering& to, mlir::Operation* op) {
  llvm::SmallVector<mlir::Type> scalar_types;
  for (const Value result : op->getResults()) {
    if (tile::is_tile(result)) {
      to.define(result);
    } else {
      scalar_types.push_back(to.scalar_type(tile::element_type_of(result)));
    }
  }
  return scalar_types;
}

void bind_scalars(Lowering& to, mlir::ValueRange originals, mlir::ValueRange lowered) {
  size_t next = 0;
  for (const Value original : originals) {
    if (!tile::is_tile(original)) to.bind(original, lowered[next++]);
  }
}

/// Binds the values that a loop carries, as one of its blocks sees them.
void bind_carried(Lowering& to, mlir::Operation* loop, mlir::ValueRange arguments,
                  mlir::ValueRange scalars) {
  bind_scalars(to, arguments, scalars);
  for (const Value scalar : scalars) Lowering::named(scalar, "carried");
  for (const auto [argument, result] : llvm::zip_equal(arguments, loop->getResults())) {
    if (tile::is_tile(result)) to.bind(argument, to[result]);
  }
}

/// Copies the tiles among `values` into the buffers of `op`'s results, all as if at once. Returns
/// the scalars.
Values hand_over(Lowering& to, mlir::Operation* op, mlir::ValueRange values) {
  Values scalars;
  llvm::SmallVector<std::pair<Value, Value>> copies;
  for (const auto [result, value] : llvm::zip_equal(op->getResults(), values)) {
    if (!tile::is_tile(result)) {
      scalars.push_back(to[value]);
    } else if (pto::underlying_buffer(to[value]) != to[result]) {
      copies.emplace_back(to[result], to[value]);
    }
  }
  // A source that an earlier copy overwrites, as in a swap, is set aside first.
  llvm::DenseSet<Value> overwritten;
  for (auto& [destination, source] : copies) {
    if (overwritten.contains(pto::underlying_buffer(source))) {
      const Value saved = to.allocate(pto::spec_of(source), "saved");
      to.copy(saved, source);
      source = saved;
    }
    overwritten.insert(destination);
  }
  for (const auto& [destination, source] : copies) to.copy(destination, source);
  return scalars;
}

void lower_body(Lowering& to, mlir::Operation* op, mlir::Block& body) {
  lower_block(to, body);
  to.create<scf::YieldOp>(hand_over(to, op, body.getTerminator()->getOperands()));
}

/// Whether `index += step` may fail to reach the end, by standing still or by wrapping. A loop with
/// a hint or with carried tiles may be unrolled, and then takes several steps at once.
bool may_run_away(Lowering& to, scf::ForOp op, Value end, Value step) {
  const bool may_unroll =
      op->hasAttr(tile::buffers_attribute) || llvm::any_of(op.getResults(), tile::is_tile);
  const Bounds& bounds = to.bounds();
  int64_t stride = 0;
  return bounds.min(step) < 1 ||
         __builtin_mul_overflow(bounds.max(step), may_unroll ? max_copies : 1, &stride) ||
         bounds.max(end) > std::numeric_limits<int64_t>::max() - (stride - 1);
}

Value count_trips(Lowering& to, Value begin, Value end, Value step) {
  const Value zero = to.index(0);
  const Value one = to.index(1);
  if (to.bounds().min(step) < 1) {
    const Value is_empty = to.equal(begin, end);
    trap_if(to, to.select(is_empty, to.truth(false), to.less(step, one)), tile::bad_step_message);
  }
  const Value runs = to.less(begin, end);
  const Value span = to.sub(to.sub(end, begin), one);
  const Value trips = to.add(to.compute<arith::DivUIOp>(span, to.max(step, one)), one);
  return Lowering::named(to.select(runs, trips, zero), "trips");
}

}  // namespace

void lower(Lowering& to, scf::ForOp op) {
  const Value begin = to[op.getLowerBound()];
  const Value end = to[op.getUpperBound()];
  const Value step = to[op.getStep()];
  define_results(to, op);
  const Values initial = hand_over(to, op, op.getInitArgs());

  const bool counts_trips = may_run_away(to, op, end, step);
  const Values range = counts_trips
                           ? Values{to.index(0), count_trips(to, begin, end, step), to.index(1)}
                           : Values{begin, end, step};
  auto loop =
      to.create<scf::ForOp>(range[0], range[1], range[2], initial,
                            [](mlir::OpBuilder&, mlir::Location, Value, mlir::ValueRange) {});
  if (const mlir::Attribute buffers = op->getAttr(tile::buffers_attribute)) {
    loop->setAttr(tile::buffers_attribute, buffers);
  }
  bind_scalars(to, op.getResults(), loop.getResults());

  const InsertionGuard guard(to.ops());
  to.ops().setInsertionPointToEnd(loop.getBody());
  Value index = loop.getInductionVar();
  if (counts_trips) index = to.add(to.mul(Lowering::named(index, "trip"), step), begin);
  // With a step of 0 the sum folds to `begin`, of which nothing may be assumed outside the loop.
  if (index != begin && !known(index)) to.bounds().assume_loop_index(index, begin, end, step);
  to.bind(op.getInductionVar(), Lowering::named(index, "i"));
  bind_carried(to, op, op.getRegionIterArgs(), loop.getRegionIterArgs());
  lower_body(to, op, *op.getBody());
}

void lower(Lowering& to, scf::WhileOp op) {
  const llvm::SmallVector<mlir::Type> types = define_results(to, op);
  const auto leave_empty = [](mlir::OpBuilder&, mlir::Location, mlir::ValueRange) {};
  auto loop =
      to.create<scf::WhileOp>(types, hand_over(to, op, op.getInits()), leave_empty, leave_empty);
  bind_scalars(to, op.getResults(), loop.getResults());

  const InsertionGuard guard(to.ops());
  to.ops().setInsertionPointToEnd(loop.getBeforeBody());
  bind_carried(to, op, op.getBeforeArguments(), loop.getBeforeArguments());
  lower_block(to, *op.getBeforeBody());
  to.create<scf::ConditionOp>(to[op.getConditionOp().getCondition()], loop.getBeforeArguments());

  to.ops().setInsertionPointToEnd(loop.getAfterBody());
  bind_carried(to, op, op.getAfterArguments(), loop.getAfterArguments());
  lower_body(to, op, *op.getAfterBody());
}

void lower(Lowering& to, scf::IfOp op) {
  const Value condition = to[op.getCondition()];
  auto choice = to.create<scf::IfOp>(define_results(to, op), condition, /*addThenBlock=*/true,
                                     /*addElseBlock=*/op.elseBlock() != nullptr);
  bind_scalars(to, op.getResults(), choice.getResults());

  const InsertionGuard guard(to.ops());
  for (const auto [original, lowered] : llvm::zip_equal(op->getRegions(), choice->getRegions())) {
    if (original.empty()) continue;
    to.ops().setInsertionPointToEnd(&lowered.front());
    lower_body(to, op, original.front());
  }
}

}  // namespace tw::ascend

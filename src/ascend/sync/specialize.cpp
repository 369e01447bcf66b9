#include "ascend/sync/specialize.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/Iterators.h>

#include "ir/pto/ops.h"

namespace tw::ascend::sync {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using mlir::Value;
using Values = llvm::SmallVector<Value>;

Value make_number(mlir::OpBuilder& builder, mlir::Location location, mlir::Type type,
                  int64_t number) {
  const unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  const llvm::APInt bits = llvm::APInt(64, number, true).sextOrTrunc(width);
  return arith::ConstantOp::create(builder, location, builder.getIntegerAttr(type, bits));
}

Values mapped(mlir::ValueRange values, const mlir::IRMapping& mapping) {
  return llvm::map_to_vector(values, [&](Value value) { return mapping.lookupOrDefault(value); });
}

/// Creates `if (condition) then() else otherwise()`, each of which returns the results.
Values branch(mlir::OpBuilder& builder, mlir::Location location, mlir::TypeRange types,
              Value condition, llvm::function_ref<Values()> then,
              llvm::function_ref<Values()> otherwise) {
  auto op = scf::IfOp::create(builder, location, types, condition, /*addThenBlock=*/false,
                              /*addElseBlock=*/false);
  builder.createBlock(&op.getThenRegion());
  scf::YieldOp::create(builder, location, then());
  mlir::Block* second = builder.createBlock(&op.getElseRegion());
  scf::YieldOp::create(builder, location, otherwise());
  if (types.empty() && llvm::hasSingleElement(*second)) second->erase();
  builder.setInsertionPointAfter(op);
  return op.getResults();
}

/// Ends a block with new values, and erases what they replace: all from `first` on.
void replace_rest(mlir::Operation* first, mlir::ValueRange values) {
  mlir::Block* block = first->getBlock();
  mlir::Operation* end = block->getTerminator();
  end->setOperands(values);
  for (bool is_done = first == end; !is_done;) {
    is_done = end->getPrevNode() == first;
    end->getPrevNode()->erase();
  }
  block->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](mlir::Operation* op) {
    if (op->use_empty() && llvm::isa<arith::ArithDialect>(op->getDialect())) op->erase();
  });
}

}  // namespace

std::optional<Constant> Assumption::find(Value value) const {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  if (const std::optional<int64_t> number = scalars_->constant(value)) return *number;
  const bool is_outer_tile = llvm::isa<pto::TileBufType>(value.getType()) &&
                             !scope_->isAncestor(value.getParentBlock()->getParentOp());
  return is_outer_tile ? std::optional<Constant>(value) : std::nullopt;
}

void Assumption::assume_throughout(Value value, int64_t number) {
  assume(value, number);
  scalars_->assume(value, number, atoms_);
}

std::optional<bool> Assumption::truth_of(Value condition) const {
  const auto found = known_.find(condition);
  if (found == known_.end()) return std::nullopt;
  return std::get<int64_t>(found->second) != 0;
}

std::optional<mlir::Block*> Assumption::arm_of(mlir::Operation* op) const {
  auto choice = llvm::dyn_cast<scf::IfOp>(op);
  const std::optional<bool> is_true = choice ? truth_of(choice.getCondition()) : std::nullopt;
  if (!is_true) return std::nullopt;
  return *is_true ? choice.thenBlock() : choice.elseBlock();
}

void Assumption::follow(Code code) {
  for (mlir::Operation& op : code) follow(&op);
}

void Assumption::follow(mlir::Operation* op) {
  const auto forward = [&](Value from, Value to) {
    if (const std::optional<Constant> constant = find(from)) assume(to, *constant);
  };
  const auto infer = [&](Value value) {
    if (atoms_.empty() || decides(value) || scalars_->constant(value)) return;
    if (const auto number = scalars_->constant(value, atoms_)) assume(value, *number);
  };
  if (llvm::isa<scf::IfOp, arith::SelectOp>(op)) infer(op->getOperand(0));
  if (llvm::isa<arith::ArithDialect>(op->getDialect()) && op->getNumResults() == 1) {
    infer(op->getResult(0));
  }
  if (const std::optional<mlir::Block*> arm = arm_of(op)) {
    if (*arm == nullptr) return;
    follow(**arm);
    for (const auto [from, to] :
         llvm::zip((*arm)->getTerminator()->getOperands(), op->getResults())) {
      forward(from, to);
    }
    return;
  }
  for (mlir::Region& region : op->getRegions()) {
    for (mlir::Block& block : region) follow(block);
  }
  if (!llvm::isa<arith::ArithDialect>(op->getDialect()) || op->getNumResults() != 1 ||
      llvm::none_of(op->getOperands(), [&](Value operand) { return decides(operand); })) {
    return;
  }
  if (auto select = llvm::dyn_cast<arith::SelectOp>(op)) {
    const std::optional<bool> is_true = truth_of(select.getCondition());
    if (is_true) forward(*is_true ? select.getTrueValue() : select.getFalseValue(), select);
    return;
  }
  llvm::SmallVector<int64_t, 2> numbers;
  for (const Value operand : op->getOperands()) {
    const std::optional<Constant> constant = find(operand);
    if (!constant || !is_integer(op->getResult(0).getType())) return;
    numbers.push_back(std::get<int64_t>(*constant));
  }
  if (const std::optional<int64_t> result = fold(op, numbers)) assume(op->getResult(0), *result);
}

bool Assumption::substitute(mlir::OpBuilder& builder, Value value, mlir::IRMapping& mapping) const {
  const auto found = known_.find(value);
  if (found == known_.end()) return false;
  const auto* number = std::get_if<int64_t>(&found->second);
  mapping.map(value, number != nullptr
                         ? make_number(builder, value.getLoc(), value.getType(), *number)
                         : std::get<Value>(found->second));
  return true;
}

void Assumption::copy(mlir::OpBuilder& builder, Code code, mlir::IRMapping& mapping) const {
  for (mlir::Operation& op : code) {
    if (const std::optional<mlir::Block*> arm = arm_of(&op)) {
      if (*arm == nullptr) continue;
      copy(builder, (*arm)->without_terminator(), mapping);
      mapping.map(op.getResults(), mapped((*arm)->getTerminator()->getOperands(), mapping));
      continue;
    }
    if (op.getNumResults() == 1 && substitute(builder, op.getResult(0), mapping)) continue;
    auto select = llvm::dyn_cast<arith::SelectOp>(op);
    if (const auto is_true = select ? truth_of(select.getCondition()) : std::nullopt) {
      mapping.map(select.getResult(), mapping.lookupOrDefault(op.getOperand(*is_true ? 1 : 2)));
      continue;
    }
    mlir::Operation* shell = builder.cloneWithoutRegions(op, mapping);
    const mlir::OpBuilder::InsertionGuard guard(builder);
    for (auto [from, to] : llvm::zip(op.getRegions(), shell->getRegions())) {
      if (from.empty()) continue;
      mlir::Block* block = builder.createBlock(&to);
      for (const Value argument : from.getArguments()) {
        mapping.map(argument, block->addArgument(argument.getType(), argument.getLoc()));
      }
      copy(builder, from.front(), mapping);
    }
  }
}

void unroll(scf::ForOp loop, llvm::ArrayRef<Assumption> phases, bool is_exact) {
  const mlir::Location location = loop.getLoc();
  mlir::OpBuilder builder(loop);
  const Value step = loop.getStep();
  Values steps = {nullptr, step};
  for (int64_t count = 2; count <= std::ssize(phases); ++count) {
    const std::optional<int64_t> fixed = pto::constant_of(step);
    const Value number = make_number(builder, location, step.getType(), count * fixed.value_or(1));
    steps.push_back(fixed ? number : arith::MulIOp::create(builder, location, step, number));
  }
  loop.setStep(steps.back());

  mlir::Block* body = loop.getBody();
  mlir::Operation* first = &body->front();
  builder.setInsertionPoint(first);
  // Each trip's guard holds all later trips, so the sync pass sees that none runs without it.
  const auto copy_from = [&](const auto& self, size_t index, const Values& carried) -> Values {
    if (index == phases.size()) return carried;
    Value counter = loop.getInductionVar();
    if (index > 0)
      counter = arith::AddIOp::create(builder, counter.getLoc(), counter, steps[index]);
    const auto copy_rest = [&] {
      mlir::IRMapping mapping;
      mapping.map(loop.getInductionVar(), counter);
      mapping.map(loop.getRegionIterArgs(), carried);
      for (const Value argument : body->getArguments()) {
        phases[index].substitute(builder, argument, mapping);
      }
      phases[index].copy(builder, {first->getIterator(), body->back().getIterator()}, mapping);
      return self(self, index + 1, mapped(loop.getYieldedValues(), mapping));
    };
    if (index == 0 || is_exact) return copy_rest();
    const Value is_inside = arith::CmpIOp::create(builder, location, arith::CmpIPredicate::slt,
                                                  counter, loop.getUpperBound());
    return branch(builder, location, loop.getResultTypes(), is_inside, copy_rest,
                  [&] { return carried; });
  };
  replace_rest(first, copy_from(copy_from, 0, Values(loop.getRegionIterArgs())));
}

Code code_after(Value value) {
  mlir::Block* block = value.getParentBlock();
  mlir::Operation* op = value.getDefiningOp();
  return {op != nullptr ? ++op->getIterator() : block->begin(), block->back().getIterator()};
}

void split(Value value, llvm::ArrayRef<Assumption> cases, llvm::ArrayRef<int64_t> faults) {
  const mlir::Location location = value.getLoc();
  const Code code = code_after(value);
  mlir::Operation* end = value.getParentBlock()->getTerminator();
  mlir::OpBuilder builder(&*code.begin());
  const auto is_equal = [&](Value number) {
    return builder.createOrFold<arith::CmpIOp>(location, arith::CmpIPredicate::eq, value, number);
  };
  const auto trap = [&] {
    pto::TrapOp::create(builder, location);
    return Values();
  };
  for (const int64_t fault : faults) {
    const Value is_fault = is_equal(make_number(builder, location, value.getType(), fault));
    branch(builder, location, {}, is_fault, trap, [] { return Values(); });
  }
  const auto choose = [&](const auto& self, llvm::ArrayRef<Assumption> rest) -> Values {
    const auto copy_case = [&] {
      mlir::IRMapping mapping;
      rest.front().substitute(builder, value, mapping);
      rest.front().copy(builder, code, mapping);
      return mapped(end->getOperands(), mapping);
    };
    if (rest.size() == 1) return copy_case();
    mlir::IRMapping number;
    rest.front().substitute(builder, value, number);
    const Value is_case = is_equal(number.lookup(value));
    return branch(builder, location, end->getOperandTypes(), is_case, copy_case,
                  [&] { return self(self, rest.drop_front()); });
  };
  replace_rest(&*code.begin(), choose(choose, cases));
}

}  // namespace tw::ascend::sync

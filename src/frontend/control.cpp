// Loops, branches, blocks and debugging.

#include <mlir/Dialect/SCF/IR/SCF.h>

#include "frontend/builder.h"
#include "ir/tile/kernel.h"
#include "support/text.h"

namespace tw::frontend {

using detail::Literal;
using mlir::Value;
namespace scf = mlir::scf;

Value Builder::block_idx() { return create<tile::BlockIdxOp>(); }
Value Builder::block_num() { return create<tile::BlockNumOp>(); }
void Builder::barrier() { create<tile::BarrierOp>(); }

void Builder::print(std::string_view format, Operands values) {
  Values printed;
  for (const Operand& value : values) {
    printed.push_back(convert("print", value, type_of(value).element));
  }
  create<tile::PrintOp>(ops_.getStringAttr(format), printed);
}

void Builder::check(const Operand& condition, std::string_view message) {
  Value holds = convert("check", condition, ElementType::Mask);
  if (tile::is_tile(holds)) holds = reduce("min", holds, std::nullopt);
  create<tile::AssertOp>(holds, ops_.getStringAttr(message));
}

void Builder::enter(mlir::Block& body) {
  int depth = 0;
  for (mlir::Operation* op = body.getParentOp(); op != kernel_; op = op->getParentOp()) ++depth;
  if (depth > tile::max_nesting) {
    fail(cat("loops and branches are nested more than ", tile::max_nesting,
             " deep; does a function call itself in a branch?"));
  }
  ops_.setInsertionPointToEnd(&body);
}

void Builder::yield(std::string_view op, llvm::ArrayRef<Value> values, mlir::TypeRange expected) {
  if (values.size() != expected.size()) {
    fail(cat(op, ": expected ", count_text(expected.size(), "value"), ", got ", values.size()));
  }
  for (const auto [index, value, type] : llvm::enumerate(values, expected)) {
    if (value.getType() == type) continue;
    fail(cat(op, ": expected value ", index, " to be ", tile::describe(type),
             op == "branch" ? ", as in the other arm" : ", as it was before the loop", ", got ",
             tile::describe(value.getType())));
  }
  scf::YieldOp::create(ops_, location_, values);
}

Values Builder::begin_loop(const Operand& begin, const Operand& end, const Operand& step,
                           int buffers, llvm::ArrayRef<Value> initial) {
  Values range = to_indices("loop", {begin, end, step});
  const std::optional<int64_t> known_step = tile::constant_integer(range[2]);
  if (known_step == 0) fail("loop: expected a step other than 0");
  if (buffers < 1 || buffers > tile::max_buffers) {
    fail(cat("loop: expected 1 to ", tile::max_buffers, " buffers, got ", buffers));
  }

  // scf.for counts up. Complementing reverses the order of all integers, with no overflow.
  constexpr int64_t lowest_step = -std::numeric_limits<int64_t>::max();
  const bool counts_down = known_step.value_or(1) < 0;
  Value flip;
  Value least;
  if (counts_down) {
    range = {unary("not", range[0]), unary("not", range[1]),
             scalar(Literal::of(-std::max(*known_step, lowest_step)), ElementType::I64)};
  } else if (!tile::is_never_negative(range[2])) {
    const Value moves = binary("ne", range[2], Literal::of(0));
    check(binary("or", moves, binary("eq", range[0], range[1])),
          "loop: expected a step other than 0");
    flip = binary("shr", range[2], Literal::of(63));
    least = binary("min", range[0], range[1]);
    const Value stride = unary("abs", binary("max", range[2], Literal::of(lowest_step)));
    range = {binary("xor", range[0], flip), binary("xor", range[1], flip),
             binary("max", stride, Literal::of(1))};
  }

  auto loop = scf::ForOp::create(ops_, location_, range[0], range[1], range[2], initial,
                                 [](mlir::OpBuilder&, mlir::Location, Value, mlir::ValueRange) {});
  if (buffers > 1) loop->setAttr(tile::buffers_attribute, ops_.getI64IntegerAttr(buffers));
  enter(*loop.getBody());
  Values arguments(loop.getBody()->getArguments());
  if (counts_down) arguments[0] = unary("not", arguments[0]);
  // The maximum changes nothing, but shows the back ends when no index is negative.
  if (flip) arguments[0] = binary("max", binary("xor", arguments[0], flip), least);
  return arguments;
}

Values Builder::end_loop(llvm::ArrayRef<Value> carried) {
  auto loop = llvm::dyn_cast<scf::ForOp>(ops_.getBlock()->getParentOp());
  if (!loop) fail("loop: a branch in its body was left by an exception");
  yield("loop", carried, loop.getResultTypes());
  ops_.setInsertionPointAfter(loop);
  return loop.getResults();
}

Value Builder::to_condition(std::string_view op, const Operand& condition) {
  const detail::OperandType type = type_of(condition);
  if (type.form == detail::Form::Tile || type.element != ElementType::Mask) {
    fail(cat(op, ": expected a scalar mask as the condition; ",
             op == "branch" ? "`select` chooses lane by lane" : "reduce a tile with max or min"));
  }
  return convert(op, condition, ElementType::Mask);
}

Values Builder::begin_while(llvm::ArrayRef<Value> initial) {
  const auto leave_empty = [](mlir::OpBuilder&, mlir::Location, mlir::ValueRange) {};
  auto loop = scf::WhileOp::create(ops_, location_, mlir::ValueRange(initial).getTypes(), initial,
                                   leave_empty, leave_empty);
  enter(*loop.getBeforeBody());
  return Values(loop.getBeforeArguments());
}

Values Builder::begin_while_body(const Operand& condition) {
  auto loop = llvm::dyn_cast<scf::WhileOp>(open_construct());
  if (!loop) fail("while: a loop or branch in its test was left by an exception");
  scf::ConditionOp::create(ops_, location_, to_condition("while", condition),
                           loop.getBeforeArguments());
  enter(*loop.getAfterBody());
  return Values(loop.getAfterArguments());
}

Values Builder::end_while(llvm::ArrayRef<Value> carried) {
  auto loop = llvm::dyn_cast<scf::WhileOp>(open_construct());
  if (!loop) fail("while: a loop or branch in its body was left by an exception");
  yield("while", carried, loop.getResultTypes());
  ops_.setInsertionPointAfter(loop);
  return loop.getResults();
}

// The result types are known only once the first arm is recorded. Until then the arm stands in an
// `scf.if` with no results.
void Builder::begin_branch(const Operand& condition) {
  auto branch =
      scf::IfOp::create(ops_, location_, mlir::TypeRange(), to_condition("branch", condition),
                        /*addThenBlock=*/true, /*addElseBlock=*/false);
  enter(*branch.thenBlock());
}

void Builder::begin_else(llvm::ArrayRef<Value> then_results) {
  auto draft = llvm::dyn_cast<scf::IfOp>(ops_.getBlock()->getParentOp());
  if (!draft) fail("branch: a loop in its arm was left by an exception");
  scf::YieldOp::create(ops_, location_, then_results);
  ops_.setInsertionPoint(draft);
  auto branch = scf::IfOp::create(ops_, draft.getLoc(), mlir::ValueRange(then_results).getTypes(),
                                  draft.getCondition(), /*addThenBlock=*/false,
                                  /*addElseBlock=*/false);
  branch.getThenRegion().takeBody(draft.getThenRegion());
  branch.getElseRegion().takeBody(draft.getElseRegion());
  draft.erase();
  if (branch.getElseRegion().empty()) branch.getElseRegion().emplaceBlock();
  enter(*branch.elseBlock());
}

Values Builder::end_branch(llvm::ArrayRef<Value> else_results) {
  auto branch = llvm::dyn_cast<scf::IfOp>(ops_.getBlock()->getParentOp());
  if (!branch) fail("branch: a loop in its arm was left by an exception");
  const bool is_empty = ops_.getBlock()->empty();
  yield("branch", else_results, branch.getResultTypes());
  ops_.setInsertionPointAfter(branch);
  if (is_empty && else_results.empty()) branch.elseBlock()->erase();
  return branch.getResults();
}

}  // namespace tw::frontend

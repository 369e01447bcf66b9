// The numbers that an integer can be, if they are few: a slot that toggles through nested loops has
// no useful range, but only two values.

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include "ascend/sync/scalars.h"

namespace tw::ascend::sync {
namespace {

namespace scf = mlir::scf;
using mlir::Value;
using Numbers = llvm::SmallVector<int64_t, 4>;

constexpr size_t max_numbers = 4;
/// Of the values that it is computed from.
constexpr size_t max_inputs = 48;

mlir::Operation* arithmetic_of(Value value) {
  mlir::Operation* op = value.getDefiningOp();
  const bool computes = op != nullptr && llvm::isa<mlir::arith::ArithDialect>(op->getDialect()) &&
                        op->getNumResults() == 1 && op->getNumOperands() <= 2 &&
                        llvm::all_of(op->getOperandTypes(), is_integer);
  return computes ? op : nullptr;
}

/// Each value starts with no numbers, and gains those that its inputs give until none does.
class Search {
 public:
  Search(const Scalars& scalars, Value value) : scalars_(scalars) {
    inputs_.insert(value);
    for (size_t i = 0; i < inputs_.size() && i < max_inputs; ++i) {
      numbers_[inputs_[i]] = Numbers();
      if (scalars.constant(inputs_[i])) continue;
      if (mlir::Operation* op = arithmetic_of(inputs_[i])) inputs_.insert_range(op->getOperands());
      inputs_.insert_range(scalars.live_sources_of(inputs_[i]));
    }
  }

  Numbers run() {
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const Value value : llvm::reverse(inputs_.getArrayRef().take_front(max_inputs))) {
        std::optional<Numbers>& known = numbers_[value];
        if (!known) continue;
        std::optional<Numbers> now = from_inputs(value);
        if (!now || !add(*now, *known)) now = from_range(value);
        if (now && !add(*now, *known)) now.reset();
        has_grown = has_grown || now != known;
        known = now;
      }
    }
    return numbers_[inputs_.front()].value_or(Numbers());
  }

 private:
  /// False if that makes them too many.
  static bool add(Numbers& numbers, const Numbers& more) {
    numbers.append(more);
    llvm::sort(numbers);
    numbers.erase(llvm::unique(numbers), numbers.end());
    return numbers.size() <= max_numbers;
  }

  std::optional<Numbers> from_range(Value value) const {
    const Interval range = scalars_.range(value);
    if (!range.is_bounded() || range.high - range.low >= int64_t{max_numbers}) return std::nullopt;
    return llvm::to_vector<4>(llvm::seq_inclusive(range.low, range.high));
  }

  std::optional<Numbers> from_inputs(Value value) const {
    Numbers numbers;
    const llvm::SmallVector<Value, 2> sources = scalars_.live_sources_of(value);
    for (const Value source : sources) {
      const std::optional<Numbers> given = numbers_.lookup(source);
      if (!given) return std::nullopt;
      numbers.append(*given);
    }
    if (!sources.empty()) return numbers;

    mlir::Operation* op = arithmetic_of(value);
    if (op == nullptr || scalars_.constant(value) || op->getNumOperands() == 0) return std::nullopt;
    const std::optional<Numbers> left = numbers_.lookup(op->getOperand(0));
    const std::optional<Numbers> right =
        op->getNumOperands() == 2 ? numbers_.lookup(op->getOperand(1)) : Numbers{0};
    if (!left || !right) return std::nullopt;
    for (const int64_t a : *left) {
      for (const int64_t b : *right) {
        const std::array operands{a, b};
        const auto result = fold(op, llvm::ArrayRef(operands).take_front(op->getNumOperands()));
        if (!result) return std::nullopt;
        numbers.push_back(*result);
      }
    }
    return numbers;
  }

  const Scalars& scalars_;
  llvm::SmallSetVector<Value, 16> inputs_;
  /// Nothing stands for many.
  llvm::DenseMap<Value, std::optional<Numbers>> numbers_;
};

}  // namespace

llvm::SmallVector<Value, 2> sources_of(Value value) {
  if (auto select = value.getDefiningOp<mlir::arith::SelectOp>()) {
    return {select.getTrueValue(), select.getFalseValue()};
  }
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  mlir::Operation* owner = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned index =
      argument ? argument.getArgNumber() : llvm::cast<mlir::OpResult>(value).getResultNumber();
  if (auto loop = llvm::dyn_cast<scf::ForOp>(owner)) {
    if (argument && index-- == 0) return {};
    return {loop.getInitArgs()[index], loop.getYieldedValues()[index]};
  }
  if (auto loop = llvm::dyn_cast<scf::WhileOp>(owner)) {
    if (!argument || argument.getOwner() != loop.getBeforeBody()) {
      return {loop.getConditionOp().getArgs()[index]};
    }
    return {loop.getInits()[index], loop.getYieldOp().getOperand(index)};
  }
  llvm::SmallVector<Value, 2> sources;
  if (!argument && llvm::isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(owner)) {
    for (mlir::Region& region : owner->getRegions()) {
      sources.push_back(region.front().getTerminator()->getOperand(index));
    }
  }
  return sources;
}

llvm::SmallVector<Value, 2> Scalars::live_sources_of(Value value) const {
  llvm::SmallVector<Value, 2> sources = sources_of(value);
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  mlir::Operation* owner = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  if (sources.size() != 2) return sources;
  if (auto loop = llvm::dyn_cast<scf::ForOp>(owner)) {
    if (trips(loop).high <= (argument ? 1 : 0)) return {sources[0]};
    if (!argument && trips(loop).low > 0) return {sources[1]};
  } else if (llvm::isa<scf::IfOp, mlir::arith::SelectOp>(owner)) {
    if (const auto condition = constant(owner->getOperand(0)))
      return {sources[*condition != 0 ? 0 : 1]};
  }
  return sources;
}

llvm::SmallVector<int64_t, 4> Scalars::few_values(Value value) const {
  return Search(*this, value).run();
}

}  // namespace tw::ascend::sync

#include "ascend/bounds.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include <numeric>

namespace tw::ascend {
namespace {

using mlir::ConstantIntRanges;
using mlir::Value;
namespace arith = mlir::arith;

/// How many definitions `gap` looks through.
constexpr int max_depth = 6;
/// Larger divisors are of no use, and their products could overflow.
constexpr int64_t max_divisor = int64_t{1} << 30;

bool is_integer(Value value) { return value.getType().isIntOrIndex(); }

}  // namespace

ConstantIntRanges Bounds::range(Value value) const {
  const auto found = ranges_.find(value);
  if (found != ranges_.end()) return found->second;
  return ConstantIntRanges::maxRange(ConstantIntRanges::getStorageBitwidth(value.getType()));
}

void Bounds::set_range(Value value, const ConstantIntRanges& range) {
  ranges_.insert_or_assign(value, range);
}

void Bounds::assume_range(Value value, int64_t min, int64_t max) {
  const auto bits = [](int64_t number) { return llvm::APInt(64, number, /*isSigned=*/true); };
  set_range(value, ConstantIntRanges::fromSigned(bits(min), bits(max)));
}

void Bounds::narrow(Value value, int64_t min, int64_t max) {
  min = std::max(min, this->min(value));
  max = std::min(max, this->max(value));
  // After a check that always fails, the facts would contradict each other.
  if (min > max) return;
  narrowed_.emplace_back(value, range(value));
  assume_range(value, min, max);
}

void Bounds::forget_narrowings_after(size_t count) {
  while (narrowed_.size() > count) {
    const auto [value, before] = narrowed_.pop_back_val();
    set_range(value, before);
  }
}

void Bounds::assume_loop_index(Value index, Value begin, Value end, Value step) {
  const int64_t factor = std::max<int64_t>(std::gcd(divisor(begin), divisor(step)), 1);
  const Wide below_end = Wide{max(end)} - 1;
  const Wide last = below_end - (((below_end % factor) + factor) % factor);
  // In a loop that never runs, the facts would contradict each other.
  if (last < min(begin)) return;
  assume_range(index, min(begin), static_cast<int64_t>(last));
  divisors_[index] = factor;
  loop_ends_[index] = end;
}

void Bounds::learn(mlir::Operation* op) {
  auto inference = llvm::dyn_cast<mlir::InferIntRangeInterface>(op);
  const Value result = op->getResult(0);
  if (!inference || !is_integer(result) || !llvm::all_of(op->getOperands(), is_integer) ||
      ranges_.contains(result)) {
    return;
  }
  const auto operands = llvm::map_to_vector(op->getOperands(), [&](Value v) { return range(v); });
  inference.inferResultRanges(operands, [&](Value value, const ConstantIntRanges& inferred) {
    set_range(value, inferred);
  });
  if (!result.getType().isIndex()) return;

  divisors_[result] = derive_divisor(op);
  if (llvm::isa<arith::SubIOp>(op) && !may_wrap(op)) {
    const Wide least = gap(op->getOperand(1), op->getOperand(0));
    assume_range(result, static_cast<int64_t>(std::min<Wide>(least, max(result))), max(result));
  }
}

/// For a sum, difference or product of two `index` values.
bool Bounds::may_wrap(mlir::Operation* op) const {
  for (const Wide lhs : {min(op->getOperand(0)), max(op->getOperand(0))}) {
    for (const Wide rhs : {min(op->getOperand(1)), max(op->getOperand(1))}) {
      const Wide sum = llvm::isa<arith::AddIOp>(op) ? lhs + rhs : lhs - rhs;
      const Wide exact = llvm::isa<arith::MulIOp>(op) ? lhs * rhs : sum;
      if (exact != static_cast<int64_t>(exact)) return true;
    }
  }
  return false;
}

int64_t Bounds::derive_divisor(mlir::Operation* op) const {
  if (const std::optional<int64_t> known = mlir::getConstantIntValue(op->getResult(0))) {
    return *known >= -max_divisor && *known <= max_divisor ? std::abs(*known) : 1;
  }
  const bool picks = llvm::isa<arith::MinSIOp, arith::MaxSIOp>(op);
  if (!picks && !llvm::isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op)) return 1;

  const int64_t lhs = divisor(op->getOperand(0));
  const int64_t rhs = divisor(op->getOperand(1));
  const int64_t exact = llvm::isa<arith::MulIOp>(op) ? lhs * rhs : std::gcd(lhs, rhs);
  // Only powers of two survive wrapping.
  const bool keeps_all = exact <= max_divisor && (picks || !may_wrap(op));
  return keeps_all ? exact : std::gcd(exact, max_divisor);
}

Bounds::Wide Bounds::gap(Value low, Value high, int depth) const {
  if (low == high) return 0;
  Wide best = Wide{min(high)} - max(low);
  if (depth == max_depth) return best;
  const auto consider = [&](Value above, Wide distance) {
    best = std::max(best, gap(above, high, depth + 1) + distance);
  };

  mlir::Operation* op = low.getDefiningOp();
  if (const Value end = loop_ends_.lookup(low)) {
    consider(end, 1);
  } else if (llvm::isa_and_present<arith::MinSIOp>(op)) {
    consider(op->getOperand(0), 0);
    consider(op->getOperand(1), 0);
  } else if (llvm::isa_and_present<arith::AddIOp>(op) && !may_wrap(op)) {
    consider(op->getOperand(0), -Wide{max(op->getOperand(1))});
    consider(op->getOperand(1), -Wide{max(op->getOperand(0))});
  } else if (llvm::isa_and_present<arith::SubIOp>(op) && !may_wrap(op)) {
    consider(op->getOperand(0), min(op->getOperand(1)));
  }
  return best;
}

bool Bounds::is_below(Value low, Value high, int64_t margin) const {
  return gap(low, high) >= margin;
}

}  // namespace tw::ascend

#include "ascend/sync/scalars.h"

#include <llvm/Support/CheckedArithmetic.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include <algorithm>

#include "ir/pto/ops.h"

namespace tw::ascend::sync {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using mlir::Value;

constexpr int64_t far = Interval::far;
constexpr Interval natural{0, far};

bool is_wide(mlir::Type type) { return type.isIndex() || type.getIntOrFloatBitWidth() >= 32; }

/// Whether a value in this range is the same number once it is cut to the type.
bool fits(Interval range, mlir::Type type) {
  if (type.isInteger(1)) return range.low >= 0 && range.high <= 1;
  if (type.isIndex() || type.isInteger(64)) return true;
  const int64_t limit = int64_t{1} << (type.getIntOrFloatBitWidth() - 1);
  const bool may_be_open = is_wide(type);
  return (range.low >= -limit || (may_be_open && range.low == -far)) &&
         (range.high < limit || (may_be_open && range.high == far));
}

/// A factor this large in 32 bits is a hash's, which is meant to wrap.
bool scrambles(const Linear& form, mlir::Type type) {
  return !type.isIndex() && !type.isInteger(64) &&
         llvm::any_of(form.terms, [](auto term) { return std::abs(term.second) > (1 << 24); });
}

/// By how much a value exceeds what its loop carried into the trip, if that is a constant.
std::optional<int64_t> growth(Value value, Value carried, int depth = 0) {
  constexpr int max_depth = 10;
  if (value == carried) return 0;
  if (depth == max_depth) return std::nullopt;
  if (auto sum = value.getDefiningOp<arith::AddIOp>()) {
    const bool is_left = pto::constant_of(sum.getLhs()).has_value();
    const std::optional<int64_t> amount = pto::constant_of(sum->getOperand(is_left ? 0 : 1));
    const auto rest =
        amount ? growth(sum->getOperand(is_left ? 1 : 0), carried, depth + 1) : amount;
    return rest ? llvm::checkedAdd(*rest, *amount) : rest;
  }
  // It may pass through a branch, or from the first block of its `while` to the second.
  const bool is_passed_on =
      llvm::isa<mlir::BlockArgument>(value) && value.getParentBlock() != carried.getParentBlock() &&
      value.getParentBlock()->getParentOp() == carried.getParentBlock()->getParentOp();
  if (!is_passed_on && !value.getDefiningOp<scf::IfOp>()) return std::nullopt;
  const llvm::SmallVector<Value, 2> sources = sources_of(value);
  const std::optional<int64_t> first = growth(sources.front(), carried, depth + 1);
  const bool agrees =
      first && (is_passed_on || first == growth(sources.back(), carried, depth + 1));
  return agrees ? first : std::nullopt;
}

}  // namespace

bool is_loop(mlir::Operation* op) { return llvm::isa<scf::ForOp, scf::WhileOp>(op); }

Scalars::Scalars(mlir::func::FuncOp function) { visit(function.front(), 0); }

Interval Scalars::range(const Linear& linear) const {
  Interval sum = Interval::exactly(linear.constant);
  for (const auto& [atom, factor] : linear.terms) {
    sum = sum + (atoms_[atom].range * Interval::exactly(factor));
  }
  return sum;
}

std::optional<int64_t> Scalars::constant(Value value) const {
  const auto found = values_.find(value);
  if (found == values_.end() || !found->second.is_constant()) return std::nullopt;
  return found->second.constant;
}

Interval Scalars::distance(const Linear& earlier, const Linear& later,
                           Separation separation) const {
  Interval apart = Interval::exactly(0);
  Linear shared{later.constant - earlier.constant};
  // The carrier's counters have advanced. Their least advance may cancel against other terms.
  Linear advanced;
  Interval advance = Interval::exactly(0);
  Interval beyond_least = Interval::exactly(0);
  for (const auto& [side, sign] : {std::pair(&earlier, -1), std::pair(&later, 1)}) {
    for (const auto& [index, factor] : side->terms) {
      const Atom& atom = atoms_[index];
      const bool counts = atom.loop != nullptr && atom.loop == separation.carrier;
      if (!counts && atom.depth > separation.shared_loops) {
        apart = apart + (atom.range * Interval::exactly(sign * factor));
        continue;
      }
      const std::optional<Linear> sum = combine(shared, {0, {{index, factor}}}, sign);
      if (!sum) return {};
      shared = *sum;
      if (!counts || sign < 0) continue;
      const std::optional<Linear> moved = combine(advanced, atom.advance, factor);
      if (!moved) return {};
      advanced = *moved;
      const Interval steps{std::max<int64_t>(range(atom.advance).low, 1), far};
      advance = advance + (steps * Interval::exactly(factor));
      beyond_least = beyond_least + (natural * Interval::exactly(factor));
    }
  }
  Interval result = range(shared) + advance;
  if (const std::optional<Linear> least = combine(shared, advanced)) {
    const Interval other = range(*least) + beyond_least;
    result = {std::max(result.low, other.low), std::min(result.high, other.high)};
  }
  return result + apart;
}

void Scalars::visit(mlir::Block& block, int depth) {
  for (const Value argument : block.getArguments()) {
    if (is_integer(argument.getType()) && !values_.contains(argument)) {
      define(argument, std::nullopt, {}, depth);
    }
  }
  for (mlir::Operation& op : block) {
    if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) enter(loop, depth + 1);
    if (auto loop = llvm::dyn_cast<scf::WhileOp>(op)) {
      visit(loop, depth + 1);
    } else {
      for (mlir::Region& region : op.getRegions()) {
        for (mlir::Block& inner : region) visit(inner, depth + (is_loop(&op) ? 1 : 0));
      }
    }
    for (const mlir::OpResult result : op.getResults()) {
      if (!is_integer(result.getType())) continue;
      Interval range;
      std::optional<Linear> form;
      if (llvm::isa<scf::IfOp>(op)) {
        const llvm::SmallVector<Value, 2> arms = live_sources_of(result);
        range = hull(this->range(arms.front()), this->range(arms.back()));
        if ((*this)[arms.front()] == (*this)[arms.back()]) form = (*this)[arms.front()];
      } else if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) {
        if (const auto last = last_value(loop, result.getResultNumber())) form = Linear{*last};
      } else if (op.getNumResults() == 1 && llvm::all_of(op.getOperandTypes(), is_integer)) {
        form = linear_form(&op);
        range = bound(&op);
      }
      define(result, form, range, depth);
    }
  }
}

void Scalars::enter(scf::ForOp loop, int depth) {
  const Linear first = (*this)[loop.getLowerBound()];
  const Linear step = (*this)[loop.getStep()];
  const std::optional<Linear> length = combine((*this)[loop.getUpperBound()], first, -1);
  const Interval span = length && !loop.getUnsignedCmp() ? range(*length) : Interval();
  const int64_t least_step = std::max<int64_t>(range(step).low, 1);
  // Only a constant length decides that a loop runs never or once, as ranges rest on assumptions.
  Interval trips{span.low > 0 ? 1 : 0, far};
  if (span.high < far)
    trips.high = llvm::divideCeilSigned(std::max<int64_t>(span.high, 0), least_step);
  if (length && !length->is_constant()) trips = {0, std::max<int64_t>(trips.high, 2)};
  if (span.is_point() && step.is_constant()) trips.low = trips.high;
  trips_[loop] = trips;

  const int64_t last_trip = trips.high == far ? far : std::max<int64_t>(trips.high - 1, 0);
  const Linear trip = last_trip == 0 ? Linear() : make_atom({{0, last_trip}, depth, loop, {1}});
  std::optional<Linear> counter;
  if (step.is_constant()) {
    counter = combine(first, trip, step.constant);
  } else {
    const int64_t last = span.high == far ? far : std::max<int64_t>(span.high - 1, 0);
    counter = combine(first, make_atom({{0, last}, depth, loop, step}));
    trip_counters_[loop] = trip;
  }
  define(loop.getInductionVar(), counter, {}, depth);

  count_trips(loop.getRegionIterArgs(), loop.getInitArgs(), loop.getYieldedValues(), trip, depth);
}

void Scalars::visit(scf::WhileOp loop, int depth) {
  count_trips(loop.getBeforeArguments(), loop.getInits(), loop.getYieldOp().getOperands(),
              make_atom({natural, depth, loop, {1}}), depth);
  visit(*loop.getBeforeBody(), depth);
  for (const auto [taken, given] :
       llvm::zip(loop.getAfterArguments(), loop.getConditionOp().getArgs())) {
    if (is_integer(taken.getType())) define(taken, Linear((*this)[given]), {}, depth);
  }
  visit(*loop.getAfterBody(), depth);
}

void Scalars::count_trips(mlir::ValueRange carried, mlir::ValueRange initial, mlir::ValueRange next,
                          const Linear& trip, int depth) {
  for (const auto [value, first, later] : llvm::zip(carried, initial, next)) {
    if (!is_integer(value.getType())) continue;
    const std::optional<int64_t> amount = trip.is_constant() ? 0 : growth(later, value);
    if (amount) define(value, combine((*this)[first], trip, *amount), {}, depth);
  }
}

std::optional<Linear> Scalars::linear_form(mlir::Operation* op) const {
  if (!llvm::isa<arith::ArithDialect>(op->getDialect())) return std::nullopt;
  llvm::SmallVector<int64_t, 3> constants;
  for (const Value operand : op->getOperands()) {
    if (const std::optional<int64_t> known = constant(operand)) constants.push_back(*known);
  }
  if (constants.size() == op->getNumOperands()) {
    const std::optional<int64_t> result = fold(op, constants);
    return result ? combine({}, {*result}) : std::nullopt;
  }
  const Linear& a = (*this)[op->getOperand(0)];
  if (llvm::isa<arith::SelectOp>(op) && a.is_constant()) {
    return (*this)[op->getOperand(a.constant != 0 ? 1 : 2)];
  }
  if (llvm::isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op)) {
    return op->getOperand(0).getType().isInteger(1) ? combine({}, a, -1) : a;
  }
  if (llvm::isa<arith::IndexCastUIOp, arith::ExtUIOp>(op) && range(a).low >= 0) return a;
  if (op->getNumOperands() != 2) return std::nullopt;

  const Linear& b = (*this)[op->getOperand(1)];
  if (llvm::isa<arith::AddIOp>(op)) return combine(a, b);
  if (llvm::isa<arith::SubIOp>(op)) return combine(a, b, -1);
  if (llvm::isa<arith::MulIOp>(op) && a.is_constant()) return combine({}, b, a.constant);
  if (llvm::isa<arith::MulIOp>(op) && b.is_constant()) return combine({}, a, b.constant);
  if (llvm::isa<arith::ShLIOp>(op) && b.is_constant() && b.constant >= 0 && b.constant < 32) {
    return combine({}, a, int64_t{1} << b.constant);
  }
  if (llvm::isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op) && range(a).low >= 0) {
    return quotient(op->getOperand(0), op->getOperand(1));
  }
  if (llvm::isa<arith::MaxSIOp, arith::MinSIOp>(op)) {
    const std::optional<Linear> excess = combine(a, b, -1);
    const bool wants_max = llvm::isa<arith::MaxSIOp>(op);
    if (excess && range(*excess).low >= 0) return wants_max ? a : b;
    if (excess && range(*excess).high <= 0) return wants_max ? b : a;
  }
  return std::nullopt;
}

/// The dividend is not negative.
std::optional<Linear> Scalars::quotient(Value dividend, Value divisor) const {
  Linear result = (*this)[dividend];
  if (result.constant == 0 && result.terms.size() == 1 && result.terms[0].second == 1) {
    const Atom& atom = atoms_[result.terms[0].first];
    const bool undoes_step = !atom.advance.is_constant() && atom.advance == (*this)[divisor];
    if (undoes_step) return trip_counters_.lookup(atom.loop);
  }
  const int64_t by = constant(divisor).value_or(0);
  if (by <= 0) return std::nullopt;
  for (auto& [atom, factor] : result.terms) {
    if (factor % by != 0) return std::nullopt;
    factor /= by;
  }
  result.constant = llvm::divideFloorSigned(result.constant, by);
  return result;
}

Interval Scalars::bound(mlir::Operation* op) const {
  if (llvm::isa<pto::GetBlockNumOp, pto::GetSubblockNumOp>(op)) return {1, far};
  if (llvm::isa<pto::GetBlockIdxOp, arith::IndexCastUIOp, arith::ExtUIOp>(op)) return natural;
  if (llvm::isa<pto::GetSubblockIdxOp>(op)) return {0, 1};
  if (llvm::isa<arith::SelectOp>(op)) {
    return hull(range(op->getOperand(1)), range(op->getOperand(2)));
  }
  if (op->getNumOperands() != 2) return {};
  const Interval a = range(op->getOperand(0));
  const Interval b = range(op->getOperand(1));
  const Interval lesser{std::min(a.low, b.low), std::min(a.high, b.high)};
  const int64_t below_b = b.high == far ? far : std::max<int64_t>(b.high - 1, 0);
  if (llvm::isa<arith::MulIOp>(op) &&
      (op->getResult(0).getType().isIndex() || (a.is_bounded() && b.is_bounded()))) {
    return a * b;
  }
  if (llvm::isa<arith::MinSIOp>(op)) return lesser;
  if (llvm::isa<arith::MaxSIOp>(op)) return {std::max(a.low, b.low), std::max(a.high, b.high)};
  if (llvm::isa<arith::RemSIOp>(op) && a.low >= 0)
    return {0, b.low > 0 ? std::min(a.high, below_b) : a.high};
  if (b.low < 0)
    return llvm::isa<arith::AndIOp>(op) && a.low >= 0 ? Interval{0, a.high} : Interval();
  if (llvm::isa<arith::RemSIOp>(op)) return {-below_b, below_b};
  if (llvm::isa<arith::RemUIOp>(op)) return {0, below_b};
  if (llvm::isa<arith::AndIOp, arith::MinUIOp>(op)) return {0, a.low >= 0 ? lesser.high : b.high};
  if (a.low < 0) return {};
  if (llvm::isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op)) {
    return {0, a.high == far ? far : a.high / std::max<int64_t>(b.low, 1)};
  }
  if (llvm::isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::ShRSIOp, arith::ShRUIOp>(op)) {
    return {0, a.high};
  }
  if (llvm::isa<arith::XOrIOp, arith::OrIOp>(op)) {
    const uint64_t top = llvm::NextPowerOf2(std::max(a.high, b.high)) - 1;
    return {0, std::min(static_cast<int64_t>(top), far)};
  }
  return {};
}

Linear Scalars::make_atom(const Atom& atom) {
  const int index = static_cast<int>(atoms_.size());
  atoms_.emplace_back(atom).twin = index;
  if (atom.op != nullptr && llvm::isa<arith::ArithDialect>(atom.op->getDialect()) &&
      atom.op->getNumResults() == 1 && atom.op->getNumOperands() > 0 &&
      llvm::all_of(atom.op->getOperandTypes(), is_integer)) {
    atoms_.back().twin = twins_.try_emplace(recipe_of(atom.op), index).first->second;
  }
  return {0, {{index, 1}}};
}

Scalars::Recipe Scalars::recipe_of(mlir::Operation* op) const {
  const auto identity = [](auto handle) {
    return reinterpret_cast<intptr_t>(handle.getAsOpaquePointer());
  };
  Recipe recipe;
  const auto add = [&](const Linear& form) {
    recipe.append({form.constant, std::ssize(form.terms)});
    for (const auto& [atom, factor] : form.terms) recipe.append({atoms_[atom].twin, factor});
  };
  if (const std::optional<int64_t> modulus = modulus_of(op)) {
    recipe = {0, *modulus};
    add((*this)[op->getOperand(0)]);
    return recipe;
  }
  auto compare = llvm::dyn_cast<arith::CmpIOp>(op);
  recipe = {identity(op->getName()), compare ? static_cast<int64_t>(compare.getPredicate()) : 0,
            identity(op->getOperand(0).getType()), identity(op->getResult(0).getType())};
  for (const Value operand : op->getOperands()) add((*this)[operand]);
  return recipe;
}

std::optional<int64_t> Scalars::modulus_of(mlir::Operation* op) const {
  if (!llvm::isa<arith::RemSIOp, arith::RemUIOp, arith::AndIOp>(op) ||
      !is_integer(op->getResult(0).getType()) || op->getResult(0).getType().isInteger(1)) {
    return std::nullopt;
  }
  const bool is_mask = llvm::isa<arith::AndIOp>(op);
  const int64_t modulus = constant(op->getOperand(1)).value_or(-1) + (is_mask ? 1 : 0);
  if (modulus < 2 || modulus > (1 << 24) ||
      (is_mask ? !llvm::isPowerOf2_64(modulus) : range(op->getOperand(0)).low < 0)) {
    return std::nullopt;
  }
  return modulus;
}

void Scalars::define(Value value, const std::optional<Linear>& form, Interval range, int depth) {
  const mlir::Type type = value.getType();
  if (form && fits(this->range(*form), type) && !scrambles(*form, type)) {
    values_[value] = *form;
    return;
  }
  if (!fits(range, type)) range = type.isInteger(1) ? Interval{0, 1} : Interval();
  mlir::Operation* op = value.getDefiningOp();
  // What is computed from values that a loop does not change is the same in all its trips.
  if (op != nullptr && op->getNumRegions() == 0 && mlir::isPure(op) &&
      llvm::all_of(op->getOperandTypes(), is_integer)) {
    depth = 0;
    for (const Value operand : op->getOperands()) {
      for (const auto& term : (*this)[operand].terms) {
        depth = std::max(depth, atoms_[term.first].depth);
      }
    }
  }
  Linear atom = make_atom({.range = range, .depth = depth, .op = op});
  values_[value] = std::move(atom);
}

}  // namespace tw::ascend::sync

// What follows from knowing one integer: where `i % 2 == 0` holds, `(i & 1) * 512` is 0.

#include <mlir/Dialect/Arith/IR/Arith.h>

#include "ascend/sync/scalars.h"

namespace tw::ascend::sync {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using mlir::Value;

/// Of the operations that one question may follow.
constexpr int max_steps = 24;
constexpr int max_followed_trips = 8;

std::optional<int64_t> evaluate(const Scalars& scalars, Value value, const AtomValues& known,
                                int& steps);

std::optional<int64_t> evaluate(const Scalars& scalars, const Atom& atom, const AtomValues& known,
                                int& steps) {
  if (const auto found = known.find(atom.twin); found != known.end()) return found->second;
  if (atom.op == nullptr || --steps < 0 || !llvm::isa<arith::ArithDialect>(atom.op->getDialect()) ||
      atom.op->getNumResults() != 1 || !llvm::all_of(atom.op->getOperandTypes(), is_integer)) {
    return std::nullopt;
  }
  llvm::SmallVector<int64_t, 3> operands;
  for (const Value operand : atom.op->getOperands()) {
    const std::optional<int64_t> number = evaluate(scalars, operand, known, steps);
    if (!number) return std::nullopt;
    operands.push_back(*number);
  }
  return fold(atom.op, operands);
}

std::optional<int64_t> evaluate(const Scalars& scalars, Value value, const AtomValues& known,
                                int& steps) {
  const Linear& form = scalars[value];
  std::optional<Linear> sum = Linear{form.constant};
  for (const auto& [index, factor] : form.terms) {
    const std::optional<int64_t> number = evaluate(scalars, scalars.atom(index), known, steps);
    sum = number ? combine(*sum, {*number}, factor) : std::nullopt;
    if (!sum) return std::nullopt;
  }
  // A form does not say what happens when it wraps.
  const mlir::Type type = value.getType();
  const bool fits = type.isIndex() || type.isInteger(1) ||
                    llvm::isIntN(type.getIntOrFloatBitWidth(), sum->constant);
  return fits ? std::optional(sum->constant) : std::nullopt;
}

}  // namespace

std::optional<int64_t> Scalars::constant(Value value, const AtomValues& known) const {
  if (known.empty() || !values_.contains(value)) return constant(value);
  int steps = max_steps;
  return evaluate(*this, value, known, steps);
}

void Scalars::assume(Value value, int64_t number, AtomValues& known) const {
  const Linear& form = (*this)[value];
  const std::optional<Linear> multiple = combine({number}, {form.constant}, -1);
  if (form.terms.size() != 1 || !multiple || multiple->constant % form.terms[0].second != 0) return;
  const Atom& atom = atoms_[form.terms[0].first];
  number = multiple->constant / form.terms[0].second;
  known[atom.twin] = number;

  using enum arith::CmpIPredicate;
  auto compare = llvm::dyn_cast_if_present<arith::CmpIOp>(atom.op);
  if (!compare || (compare.getPredicate() != eq && compare.getPredicate() != ne)) return;
  const std::optional<int64_t> other = constant(compare.getRhs());
  if (!other) return;
  if ((compare.getPredicate() == eq) == (number != 0))
    return assume(compare.getLhs(), *other, known);
  llvm::SmallVector<int64_t, 4> rest = few_values(compare.getLhs());
  llvm::erase(rest, *other);
  if (rest.size() == 1) assume(compare.getLhs(), rest.front(), known);
}

std::optional<int64_t> Scalars::last_value(scf::ForOp loop, unsigned index) const {
  const Value carried = loop.getRegionIterArg(index);
  const Interval count = trips(loop);
  const bool is_short = count.is_point() && count.high <= max_followed_trips;
  std::optional<int64_t> number = constant(loop.getInitArgs()[index]);
  for (int64_t trip = 0; number && trip < count.high; ++trip) {
    AtomValues known;
    assume(carried, *number, known);
    const std::optional<int64_t> next = constant(loop.getYieldedValues()[index], known);
    if (next == number) break;
    number = is_short ? next : std::nullopt;
  }
  return number;
}

}  // namespace tw::ascend::sync

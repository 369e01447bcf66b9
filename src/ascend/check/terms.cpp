#include "ascend/check/terms.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <tuple>

namespace tw::ascend::checking {
namespace {

using Kind = Atom::Kind;
using Wide = __int128_t;

constexpr size_t max_terms = 24;
constexpr size_t max_factors = 6;
/// Beyond any real bound, and small enough to add up.
constexpr Wide endless = Wide{1} << 100;

bool fits(Wide value) { return value > INT64_MIN && value < INT64_MAX; }

Wide times(int64_t lhs, int64_t rhs) {
  if (lhs == 0 || rhs == 0) return 0;
  const Wide exact = Wide{lhs} * rhs;
  if (fits(lhs) && fits(rhs) && fits(exact)) return exact;
  return exact < 0 ? -endless : endless;
}

/// A bound that does not fit gives way to a weaker one.
Interval narrow(Wide low, Wide high) {
  return {static_cast<int64_t>(std::clamp<Wide>(low, INT64_MIN, INT64_MAX - 1)),
          static_cast<int64_t>(std::clamp<Wide>(high, INT64_MIN + 1, INT64_MAX))};
}

Poly add_multiple(const Poly& lhs, const Poly& rhs, int64_t factor) {
  const Wide constant = lhs.constant + (Wide{rhs.constant} * factor);
  if (lhs.is_lost() || rhs.is_lost() || constant < INT64_MIN || constant > INT64_MAX) {
    return Poly::lost();
  }
  Poly sum(static_cast<int64_t>(constant));
  const auto* left = lhs.terms.begin();
  for (const auto& [atom, count] : rhs.terms) {
    for (; left != lhs.terms.end() && left->first < atom; ++left) sum.terms.push_back(*left);
    Wide total = Wide{count} * factor;
    if (left != lhs.terms.end() && left->first == atom) total += (left++)->second;
    if (!fits(total)) return Poly::lost();
    if (total != 0) sum.terms.emplace_back(atom, static_cast<int64_t>(total));
  }
  sum.terms.append(left, lhs.terms.end());
  return sum.terms.size() > max_terms ? Poly::lost() : sum;
}

/// dividend = divisor * whole + rest, where the rest has only what the divisor does not divide.
std::pair<Poly, Poly> separate(const Poly& dividend, int64_t divisor) {
  Poly whole(llvm::divideFloorSigned(dividend.constant, divisor));
  Poly rest(llvm::mod(dividend.constant, divisor));
  for (const auto& [atom, count] : dividend.terms) {
    if (count % divisor == 0) {
      whole.terms.emplace_back(atom, count / divisor);
    } else {
      rest.terms.emplace_back(atom, count);
    }
  }
  return {whole, rest};
}

}  // namespace

Poly Poly::of(AtomId atom) {
  Poly poly;
  poly.terms.emplace_back(atom, 1);
  return poly;
}

Poly operator+(const Poly& lhs, const Poly& rhs) { return add_multiple(lhs, rhs, 1); }
Poly operator-(const Poly& lhs, const Poly& rhs) { return add_multiple(lhs, rhs, -1); }
Poly operator*(const Poly& poly, int64_t factor) { return add_multiple(0, poly, factor); }

bool Atom::operator<(const Atom& other) const {
  const auto key = [](const Atom& atom) {
    return std::tie(atom.kind, atom.tag, atom.position, atom.earlier_in, atom.range.low,
                    atom.range.high);
  };
  if (key(*this) != key(other)) return key(*this) < key(other);
  return std::ranges::lexicographical_compare(operands, other.operands, std::less());
}

Interval Terms::range(const Poly& poly) const {
  if (poly.is_constant()) return {poly.constant, poly.constant};
  Wide low = poly.constant;
  Wide high = poly.constant;
  for (const auto& [atom, count] : poly.terms) {
    const Interval each = atoms_[atom].range;
    // An overflow in one term must not cancel the lack of a bound in another.
    low += std::min<Wide>(times(count, count > 0 ? each.low : each.high), INT64_MAX);
    high += std::max<Wide>(times(count, count > 0 ? each.high : each.low), INT64_MIN);
  }
  return narrow(low, high);
}

Poly Terms::intern(Atom atom) {
  for (const Poly& operand : atom.operands) {
    if (operand.is_lost()) return Poly::lost();
    for (const auto& [id, count] : operand.terms) {
      atom.position = std::max(atom.position, atoms_[id].position);
    }
  }
  if (atom.range.low == atom.range.high) return atom.range.low;
  const auto [entry, is_new] = ids_.try_emplace(atom, static_cast<AtomId>(atoms_.size()));
  if (is_new) atoms_.push_back(std::move(atom));
  return Poly::of(entry->second);
}

Poly Terms::leaf(Atom atom) { return intern(std::move(atom)); }

Poly Terms::function(int64_t tag, std::vector<Poly> operands, Interval range) {
  return intern(
      {.kind = Kind::Function, .tag = tag, .operands = std::move(operands), .range = range});
}

std::vector<Poly> Terms::factors_of(AtomId id) const {
  return atoms_[id].kind == Kind::Product ? atoms_[id].operands : std::vector{Poly::of(id)};
}

Poly Terms::product_of(std::vector<Poly> factors) {
  if (factors.size() > max_factors) return Poly::lost();
  if (factors.size() < 2) return factors.empty() ? 1 : factors.front();
  std::ranges::sort(factors, std::less());
  Interval all{1, 1};
  for (const Poly& factor : factors) {
    const Interval each = range(factor);
    const auto [low, high] = std::minmax({times(all.low, each.low), times(all.low, each.high),
                                          times(all.high, each.low), times(all.high, each.high)});
    all = narrow(low, high);
  }
  return intern({.kind = Kind::Product, .operands = std::move(factors), .range = all});
}

Poly Terms::product(const Poly& lhs, const Poly& rhs) {
  if (lhs.is_lost() || rhs.is_lost()) return Poly::lost();
  Poly sum = (lhs * rhs.constant) + ((rhs - rhs.constant) * lhs.constant);
  for (const auto& [left, left_count] : lhs.terms) {
    for (const auto& [right, right_count] : rhs.terms) {
      std::vector<Poly> factors = factors_of(left);
      llvm::append_range(factors, factors_of(right));
      sum = sum + (product_of(std::move(factors)) * left_count * right_count);
    }
  }
  return sum;
}

Poly Terms::min(const Poly& lhs, const Poly& rhs) {
  const Interval gap = range(rhs - lhs);
  if (gap.low >= 0) return lhs;
  if (gap.high <= 0) return rhs;
  const Interval left = range(lhs);
  const Interval right = range(rhs);
  return intern({.kind = Kind::Min,
                 .operands = {std::min(lhs, rhs), std::max(lhs, rhs)},
                 .range = {std::min(left.low, right.low), std::min(left.high, right.high)}});
}

Poly Terms::choice(const Poly& test, const Poly& if_not_negative, const Poly& otherwise) {
  const Interval tested = range(test);
  if (tested.low >= 0 || if_not_negative == otherwise) return if_not_negative;
  if (tested.high < 0) return otherwise;
  const Poly gap = if_not_negative - otherwise;
  if (gap.is_constant()) {
    // Between two constants, it is linear in the truth of the test.
    if (tested.low == -1 && tested.high == 0) return if_not_negative + (test * gap.constant);
    if (!test.is_lost() && test.terms.front().second < 0) {
      return if_not_negative - (is_not_negative(-test - 1) * gap.constant);
    }
    const Poly truth = intern({.kind = Kind::Choice, .operands = {test, 1, 0}, .range = {0, 1}});
    return otherwise + (truth * gap.constant);
  }
  const Interval first = range(if_not_negative);
  const Interval second = range(otherwise);
  return intern({.kind = Kind::Choice,
                 .operands = {test, if_not_negative, otherwise},
                 .range = {std::min(first.low, second.low), std::max(first.high, second.high)}});
}

Poly Terms::quotient(const Poly& dividend, int64_t divisor) {
  if (dividend.is_lost()) return dividend;
  const auto [whole, rest] = separate(dividend, divisor);
  const auto divide = [&](int64_t end) {
    return fits(end) ? llvm::divideFloorSigned(end, divisor) : end;
  };
  const Interval ends = range(rest);
  return whole + intern({.kind = Kind::Quotient,
                         .tag = divisor,
                         .operands = {rest},
                         .range = {divide(ends.low), divide(ends.high)}});
}

Poly Terms::remainder(const Poly& dividend, int64_t divisor) {
  if (dividend.is_lost()) return dividend;
  Poly rest = separate(dividend, divisor).second;
  if (const Interval ends = range(rest); ends.low >= 0 && ends.high < divisor) return rest;
  return intern(
      {.kind = Kind::Remainder, .tag = divisor, .operands = {rest}, .range = {0, divisor - 1}});
}

std::optional<Poly> Terms::exact_quotient(const Poly& dividend, const Poly& divisor) {
  if (divisor.terms.size() != 1 || divisor.constant != 0 || dividend.constant != 0 ||
      dividend.is_lost() || divisor.is_lost()) {
    return std::nullopt;
  }
  const auto [divisor_atom, divisor_count] = divisor.terms.front();
  Poly sum;
  for (const auto& [atom, count] : dividend.terms) {
    if (count % divisor_count != 0) return std::nullopt;
    std::vector<Poly> factors = factors_of(atom);
    for (const Poly& factor : factors_of(divisor_atom)) {
      const auto found = llvm::find(factors, factor);
      if (found == factors.end()) return std::nullopt;
      factors.erase(found);
    }
    sum = sum + (product_of(std::move(factors)) * (count / divisor_count));
  }
  return sum;
}

Poly Terms::rebuild(const Atom& atom, std::vector<Poly> operands) {
  switch (atom.kind) {
    case Kind::Min: return min(operands[0], operands[1]);
    case Kind::Choice: return choice(operands[0], operands[1], operands[2]);
    case Kind::Quotient: return quotient(operands[0], atom.tag);
    case Kind::Remainder: return remainder(operands[0], atom.tag);
    case Kind::Function: return function(atom.tag, std::move(operands), atom.range);
    default: break;
  }
  Poly all = 1;
  for (const Poly& factor : operands) all = product(all, factor);
  return all;
}

Poly Terms::rewrite(const Poly& poly, int from, Replacement replacement, Rewritten& done) {
  if (poly.is_constant() || poly.is_lost()) return poly;
  Poly sum = poly.constant;
  for (const auto& [id, count] : poly.terms) {
    const Atom& atom = atoms_[id];
    if (atom.position >= from && !done.contains(id)) {
      std::optional<Poly> result = replacement(id);
      if (!result) {
        std::vector<Poly> operands = atom.operands;
        for (Poly& operand : operands) operand = rewrite(operand, from, replacement, done);
        result = operands == atom.operands ? Poly::of(id) : rebuild(atom, std::move(operands));
      }
      done[id] = *result;
    }
    sum = sum + ((atom.position >= from ? done[id] : Poly::of(id)) * count);
  }
  return sum;
}

}  // namespace tw::ascend::checking

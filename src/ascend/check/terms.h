// Integers that are not known yet: polynomials over atoms.
//
// An atom is an unknown, such as a parameter or a loop's trip, or an operation that is not linear.
// Equal atoms have one id, so two computations of the same value cancel. Integers are unbounded
// here: the verifiers take a kernel's index arithmetic not to overflow.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace tw::ascend::checking {

using AtomId = int32_t;

/// From `low` to `high`, both included. The ends of int64_t stand for no bound.
struct Interval {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;
};

/// A constant plus multiples of atoms.
struct Poly {
  int64_t constant = 0;
  /// Sorted by atom. No factor is 0.
  llvm::SmallVector<std::pair<AtomId, int64_t>, 2> terms;

  Poly(int64_t value = 0) : constant(value) {}
  static Poly of(AtomId atom);
  /// A value of which nothing is known, not even that it equals itself. Arithmetic passes it on.
  static Poly lost() { return of(0); }

  bool is_lost() const { return !terms.empty() && terms.front().first == 0; }
  bool is_constant() const { return terms.empty(); }
  bool operator==(const Poly&) const = default;
  bool operator<(const Poly& other) const {
    return terms != other.terms ? terms < other.terms : constant < other.constant;
  }
};

Poly operator+(const Poly& lhs, const Poly& rhs);
Poly operator-(const Poly& lhs, const Poly& rhs);
Poly operator*(const Poly& poly, int64_t factor);
inline Poly operator-(const Poly& poly) { return poly * -1; }

struct Atom {
  enum class Kind : uint8_t {
    Unknown,    ///< `tag` tells those of one position apart.
    Trip,       ///< How often the loop at `position` has gone through its period.
    Product,    ///< Of its operands, each of which is one atom.
    Min,        ///< Of two operands.
    Choice,     ///< The second operand if the first is at least 0, else the third.
    Quotient,   ///< By `tag`, rounded down.
    Remainder,  ///< Of that division.
    Function,   ///< Number `tag`, of which only the range is known.
  };

  Kind kind = Kind::Unknown;
  int64_t tag = 0;
  /// Where in the kernel it comes into being; for an operation, the last of its unknowns.
  int position = 0;
  /// If not 0, it is the value from some earlier trip of the loop at that position.
  int earlier_in = 0;
  std::vector<Poly> operands;
  Interval range;

  bool is_leaf() const { return kind == Kind::Unknown || kind == Kind::Trip; }
  bool is_earlier_trip() const { return kind == Kind::Trip && earlier_in == position; }
  bool operator<(const Atom& other) const;
};

/// Makes atoms, in their simplest form.
class Terms {
 public:
  Terms() { atoms_.emplace_back(); }

  const Atom& operator[](AtomId id) const { return atoms_[id]; }
  Interval range(const Poly& poly) const;

  Poly leaf(Atom atom);
  Poly trip(int position) { return leaf({Atom::Kind::Trip, 0, position, 0, {}, {.low = 0}}); }
  Poly function(int64_t tag, std::vector<Poly> operands, Interval range = {});
  Poly product(const Poly& lhs, const Poly& rhs);
  Poly min(const Poly& lhs, const Poly& rhs);
  Poly max(const Poly& lhs, const Poly& rhs) { return -min(-lhs, -rhs); }
  Poly choice(const Poly& test, const Poly& if_not_negative, const Poly& otherwise);
  /// 1 or 0.
  Poly is_not_negative(const Poly& test) { return choice(test, 1, 0); }
  /// The divisor is positive.
  Poly quotient(const Poly& dividend, int64_t divisor);
  Poly remainder(const Poly& dividend, int64_t divisor);
  /// If the divisor is one term, which is a factor of each of the dividend's.
  std::optional<Poly> exact_quotient(const Poly& dividend, const Poly& divisor);

  using Replacement = llvm::function_ref<std::optional<Poly>(AtomId)>;
  /// What one replacement has made of atoms so far.
  using Rewritten = llvm::DenseMap<AtomId, Poly>;
  /// Replaces atoms at any depth. It looks only at those from position `from` on.
  Poly rewrite(const Poly& poly, int from, Replacement replacement, Rewritten& done);

 private:
  Poly intern(Atom atom);
  Poly rebuild(const Atom& atom, std::vector<Poly> operands);
  std::vector<Poly> factors_of(AtomId id) const;
  Poly product_of(std::vector<Poly> factors);

  std::deque<Atom> atoms_;
  std::map<Atom, AtomId> ids_;
};

}  // namespace tw::ascend::checking

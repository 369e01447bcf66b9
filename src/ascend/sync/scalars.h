// What is known of a function's integers: each is a constant plus multiples of "atoms", which are
// loop counters and whatever else is not linear. That gives the range of an address, and the
// distance between two offsets, also from one trip of a loop to a later one.
//
// Arithmetic on 32 bits or more is taken not to wrap, unless the ranges show that it can.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include <map>
#include <optional>
#include <vector>

namespace tw::ascend::sync {

/// Both ends belong to it. An end at `far` is no bound.
struct Interval {
  static constexpr int64_t far = int64_t{1} << 60;

  int64_t low = -far;
  int64_t high = far;

  static Interval exactly(int64_t value);
  bool is_point() const { return low == high && low > -far && high < far; }
  bool is_bounded() const { return low > -far && high < far; }
  bool operator==(const Interval&) const = default;
};

Interval operator+(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
Interval hull(Interval a, Interval b);

struct Linear {
  int64_t constant = 0;
  /// Pairs of an atom and its factor, in the order of the atoms.
  llvm::SmallVector<std::pair<int, int64_t>, 2> terms;

  bool is_constant() const { return terms.empty(); }
  bool operator==(const Linear&) const = default;
};

/// a + factor * b. Nothing if the numbers or the terms grow too large.
std::optional<Linear> combine(const Linear& a, const Linear& b, int64_t factor = 1);

/// How two executions, an earlier and a later one, lie in the loops around both.
struct Separation {
  /// They are in the same trip of this many loops, counted from the outermost.
  int shared_loops = 0;
  /// The next loop, if they are in different trips of it.
  mlir::Operation* carrier = nullptr;
};

struct Atom {
  Interval range;
  /// How many loops it can change with.
  int depth = 0;
  /// Set for a counter, which grows by at least `advance` with each trip of this loop.
  mlir::Operation* loop = nullptr;
  Linear advance;
  /// The operation that computes it, if any.
  mlir::Operation* op = nullptr;
  /// The first atom that is computed alike from the same values, which may be this one.
  int twin = 0;
};

/// The numbers that some atoms are in a stretch of code, by their twins.
using AtomValues = llvm::SmallDenseMap<int, int64_t, 4>;

/// The result of an integer operation of arith, if it has one that is defined. True is 1.
std::optional<int64_t> fold(mlir::Operation* op, llvm::ArrayRef<int64_t> operands);

bool is_integer(mlir::Type type);
bool is_loop(mlir::Operation* op);

/// The values that a branch, a loop or a select may hand on as this one. Empty if it is no such
/// value.
llvm::SmallVector<mlir::Value, 2> sources_of(mlir::Value value);

class Scalars {
 public:
  explicit Scalars(mlir::func::FuncOp function);

  /// Valid for every integer of the function, until the function changes.
  const Linear& operator[](mlir::Value value) const { return values_.find(value)->second; }
  const Atom& atom(int index) const { return atoms_[index]; }

  Interval range(const Linear& linear) const;
  Interval range(mlir::Value value) const { return range((*this)[value]); }
  std::optional<int64_t> constant(mlir::Value value) const;
  std::optional<int64_t> constant(mlir::Value value, const AtomValues& known) const;
  /// Adds what follows if a value is this number.
  void assume(mlir::Value value, int64_t number, AtomValues& known) const;
  /// `sources_of`, less those that constant conditions and bounds rule out.
  llvm::SmallVector<mlir::Value, 2> live_sources_of(mlir::Value value) const;
  /// All that it can be, in order, if there are at most four. Otherwise empty.
  llvm::SmallVector<int64_t, 4> few_values(mlir::Value value) const;
  Interval trips(mlir::scf::ForOp loop) const { return trips_.lookup(loop); }
  /// Set if the operation gives its first operand modulo a constant, from 0 up.
  std::optional<int64_t> modulus_of(mlir::Operation* op) const;

  /// later - earlier.
  Interval distance(const Linear& earlier, const Linear& later, Separation separation) const;

 private:
  using Recipe = llvm::SmallVector<int64_t, 12>;

  void visit(mlir::Block& block, int depth);
  void enter(mlir::scf::ForOp loop, int depth);
  void count_trips(mlir::ValueRange carried, mlir::ValueRange initial, mlir::ValueRange next,
                   const Linear& trip, int depth);
  void visit(mlir::scf::WhileOp loop, int depth);
  /// Of what a loop carries, if that is a constant.
  std::optional<int64_t> last_value(mlir::scf::ForOp loop, unsigned index) const;
  std::optional<Linear> linear_form(mlir::Operation* op) const;
  std::optional<Linear> quotient(mlir::Value dividend, mlir::Value divisor) const;
  Interval bound(mlir::Operation* op) const;
  Linear make_atom(const Atom& atom);
  /// Equal for operations of arith that give the same number.
  Recipe recipe_of(mlir::Operation* op) const;
  void define(mlir::Value value, const std::optional<Linear>& form, Interval range, int depth);

  llvm::DenseMap<mlir::Value, Linear> values_;
  std::vector<Atom> atoms_;
  std::map<Recipe, int> twins_;
  llvm::DenseMap<mlir::Operation*, Interval> trips_;
  /// For a loop whose step is no constant: the atom that counts its trips.
  llvm::DenseMap<mlir::Operation*, Linear> trip_counters_;
};

}  // namespace tw::ascend::sync

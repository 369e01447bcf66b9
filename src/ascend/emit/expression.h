// Scalar C++ expressions, which know when they need parentheses and what values they can take.
//
// An integer expression has the value of its PTO counterpart, read as signed; a boolean is 0 or 1.
// Its C++ type may be narrower or wider than PTO's. The range lets `a + b` be printed just so
// wherever it cannot overflow, which in C++ would be undefined, and folds constants on the way.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>

namespace tw::ascend::emit {

/// How tightly an expression holds together, from most to least.
enum class Binding : uint8_t { Word, Call, Prefix, Product, Sum, Comparison, Loose };

struct Range {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  /// All values of a signed integer type, or 0 and 1 for a width of 1.
  static Range of_width(unsigned width);
  bool contains(Range other) const { return low <= other.low && other.high <= high; }
};

struct Expr {
  std::string text;
  Binding binding = Binding::Word;
  Range range;
  /// Its C++ type has 64 bits.
  bool is_wide = false;
  /// False only inside the formula of an operation that reads its operands as unsigned.
  bool is_signed = true;

  std::optional<int64_t> constant() const;
  bool is(int64_t value) const { return constant() == value; }
  /// In parentheses, unless it binds at least so tightly.
  std::string within(Binding loosest) const;
};

Expr literal(int64_t value);
/// A variable that holds an extent of at most `most`. It may change, so it does not count as a
/// word.
Expr changing_extent(std::string name, int64_t most);
/// "a, b".
std::string joined(llvm::ArrayRef<std::string> texts);
Expr call(const std::string& function, llvm::ArrayRef<Expr> arguments);
Expr prefix(llvm::StringRef symbol, const Expr& operand);
/// Any binary operator of C++. Nothing is known about the result's range.
Expr infix(const Expr& a, llvm::StringRef symbol, const Expr& b);
Expr choice(const Expr& condition, const Expr& a, const Expr& b);
/// The same value as an `int64_t`.
Expr widened(const Expr& value);

/// Of `+`, `-` or `*`. Nothing if it may overflow 64 bits.
std::optional<Range> range_of(Range a, char symbol, Range b);
/// `+`, `-` or `*` of integers, where the caller knows that the result fits 64 bits.
Expr exact(const Expr& a, char symbol, const Expr& b);

}  // namespace tw::ascend::emit

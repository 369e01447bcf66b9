#include "ascend/emit/expression.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace tw::ascend::emit {

Range Range::of_width(unsigned width) {
  return width == 1 ? Range{0, 1} : Range{llvm::minIntN(width), llvm::maxIntN(width)};
}

std::optional<int64_t> Expr::constant() const {
  return range.low == range.high ? std::optional(range.low) : std::nullopt;
}

std::string Expr::within(Binding loosest) const {
  return binding <= loosest ? text : "(" + text + ")";
}

Expr literal(int64_t value) {
  // A literal has no sign, so the lowest number cannot be written as one.
  return {value == INT64_MIN ? "INT64_MIN" : std::to_string(value),
          value < 0 ? Binding::Prefix : Binding::Word,
          {value, value},
          value > INT32_MAX || value <= INT32_MIN};
}

Expr changing_extent(std::string name, int64_t most) {
  return {std::move(name), Binding::Call, {0, most}, true};
}

std::string joined(llvm::ArrayRef<std::string> texts) { return llvm::join(texts, ", "); }

Expr call(const std::string& function, llvm::ArrayRef<Expr> arguments) {
  std::string text = function + "(";
  llvm::ListSeparator comma;
  for (const Expr& argument : arguments) text.append(llvm::StringRef(comma)).append(argument.text);
  return {text + ")", Binding::Call};
}

Expr prefix(llvm::StringRef symbol, const Expr& operand) {
  return {symbol.str() + operand.within(Binding::Call), Binding::Prefix, {}, operand.is_wide};
}

Expr infix(const Expr& a, llvm::StringRef symbol, const Expr& b) {
  using enum Binding;
  struct Rule {
    Binding left, right, result;
  };
  // Bitwise and logical operators get parentheses that C++ could do without, but readers cannot.
  const Rule rule = llvm::StringSwitch<Rule>(symbol)
                        .Cases({"*", "/", "%"}, {Product, Prefix, Product})
                        .Cases({"+", "-"}, {Sum, Product, Sum})
                        .Cases({"==", "!=", "<", "<=", ">", ">="}, {Sum, Sum, Comparison})
                        .Cases({"&&", "||"}, {Comparison, Comparison, Loose})
                        .Default({Prefix, Prefix, Loose});
  const bool is_shift = symbol == "<<" || symbol == ">>";
  return {a.within(rule.left) + " " + symbol.str() + " " + b.within(rule.right),
          rule.result,
          {},
          rule.result != Comparison && (a.is_wide || (b.is_wide && !is_shift)),
          rule.result == Comparison || (a.is_signed && b.is_signed)};
}

Expr choice(const Expr& condition, const Expr& a, const Expr& b) {
  if (const std::optional<int64_t> known = condition.constant()) return *known != 0 ? a : b;
  return {condition.within(Binding::Comparison) + " ? " + a.within(Binding::Comparison) + " : " +
              b.within(Binding::Comparison),
          Binding::Loose,
          {std::min(a.range.low, b.range.low), std::max(a.range.high, b.range.high)},
          a.is_wide || b.is_wide};
}

Expr widened(const Expr& value) {
  return value.is_wide ? value
                       : Expr{call("int64_t", value).text, Binding::Call, value.range, true};
}

std::optional<Range> range_of(Range a, char symbol, Range b) {
  Range result{INT64_MAX, INT64_MIN};
  for (const int64_t x : {a.low, a.high}) {
    for (const int64_t y : {b.low, b.high}) {
      int64_t corner = 0;
      if (symbol == '+' && __builtin_add_overflow(x, y, &corner)) return std::nullopt;
      if (symbol == '-' && __builtin_sub_overflow(x, y, &corner)) return std::nullopt;
      if (symbol == '*' && __builtin_mul_overflow(x, y, &corner)) return std::nullopt;
      result = {std::min(result.low, corner), std::max(result.high, corner)};
    }
  }
  return result;
}

Expr exact(const Expr& a, char symbol, const Expr& b) {
  const Range range = range_of(a.range, symbol, b.range).value_or(Range{});
  if (range.low == range.high) return literal(range.low);
  const int64_t neutral = symbol == '*' ? 1 : 0;
  if (b.is(neutral)) return a;
  if (a.is(neutral) && symbol != '-') return b;
  if (symbol == '+' && b.constant() && b.range.low < 0 && b.range.low != INT64_MIN) {
    return exact(a, '-', literal(-b.range.low));
  }
  const bool is_roomy = a.is_wide || b.is_wide || Range::of_width(32).contains(range);
  Expr result = infix(is_roomy ? a : widened(a), {&symbol, 1}, b);
  result.range = range;
  return result;
}

}  // namespace tw::ascend::emit

// Integer arithmetic. PTO's integers have no sign and wrap; C++'s have one and must not. An
// operator is printed where the operands' ranges make it safe, and a function of the prelude
// elsewhere.

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "ascend/emit/emitter.h"

namespace tw::ascend::emit {
namespace {

namespace arith = mlir::arith;

struct Operands {
  mlir::Operation* op;
  mlir::Type type;
  Expr a, b;

  unsigned width() const { return width_of(type); }
  Expr signed_a() const { return as_signed(a, type); }
  Expr signed_b() const { return as_signed(b, type); }
  Expr unsigned_a() const { return as_unsigned(a, type); }
  Expr unsigned_b() const { return as_unsigned(b, type); }
  bool has_no_negatives() const { return a.range.low >= 0 && b.range.low >= 0; }
};
using In = const Operands&;

Expr in_range(Expr value, Range range) {
  if (range.low == range.high) return literal(range.low);
  value.range = range;
  return value;
}

Expr helper(const std::string& name, llvm::ArrayRef<Expr> arguments, Range range = {}) {
  Expr result = call("arith::" + name, arguments);
  result.is_wide = true;
  return in_range(result, range);
}

Expr boolean(const Expr& value) { return {value.text, value.binding, {0, 1}}; }

/// Inside a loop, its end less its index is what remains to be done.
bool is_rest_of_loop(In x) {
  auto loop = mlir::scf::getForInductionVarOwner(x.op->getOperand(1));
  return loop && !loop.getUnsignedCmp() && loop.getUpperBound() == x.op->getOperand(0) &&
         x.b.range.low >= 0 && x.a.range.high > x.b.range.low;
}

Expr wrapping(In x, char symbol, const char* name) {
  if (symbol == '-' && is_rest_of_loop(x)) {
    return in_range(exact(x.a, symbol, x.b), {1, x.a.range.high - x.b.range.low});
  }
  return range_of(x.a.range, symbol, x.b.range) ? exact(x.a, symbol, x.b)
                                                : helper(name, {x.a, x.b});
}

Expr quotient(In x) {
  const auto [a, b] = std::pair(x.signed_a(), x.signed_b());
  if (b.is(1)) return a;
  if (b.range.low < 1) return infix(a, "/", b);
  return in_range(infix(a, "/", b),
                  {a.range.low / (a.range.low < 0 ? b.range.low : b.range.high),
                   a.range.high / (a.range.high < 0 ? b.range.high : b.range.low)});
}

Expr remainder(In x) {
  const auto [a, b] = std::pair(x.signed_a(), x.signed_b());
  if (b.range.low < 1) return infix(a, "%", b);
  if (a.constant() && b.constant()) return literal(a.range.low % b.range.low);
  return in_range(infix(a, "%", b), {a.range.low < 0 ? 1 - b.range.high : 0, b.range.high - 1});
}

/// Both are cast if one is, so that no signed operand meets an unsigned one.
Expr unsigned_infix(In x, llvm::StringRef symbol) {
  const auto cast = [&](const Expr& value) {
    return as_unsigned(value.constant() ? value : Expr{value.text, value.binding}, x.type);
  };
  return infix(cast(x.a), symbol, cast(x.b));
}

Expr rounded_quotient(In x, const char* name) {
  Range range;
  if (x.b.range.low >= 1) {
    range = {std::min<int64_t>(x.a.range.low, 0), std::max<int64_t>(x.a.range.high, 0)};
  }
  return helper(name, {x.signed_a(), x.signed_b()}, x.width() == 1 ? Range{} : range);
}

Expr extreme(In x, bool is_max) {
  const auto [a, b] = std::pair(x.signed_a(), x.signed_b());
  if (a.range.high <= b.range.low) return is_max ? b : a;
  if (b.range.high <= a.range.low) return is_max ? a : b;
  const auto pick = [&](int64_t p, int64_t q) { return is_max ? std::max(p, q) : std::min(p, q); };
  return helper(is_max ? "smax" : "smin", {a, b},
                {pick(a.range.low, b.range.low), pick(a.range.high, b.range.high)});
}

Expr unsigned_extreme(In x, bool is_max) {
  if (x.has_no_negatives() && x.width() > 1) return extreme(x, is_max);
  return helper(is_max ? "umax" : "umin", {x.unsigned_a(), x.unsigned_b()});
}

Expr bitwise(In x, const char* symbol, const char* logical_symbol) {
  if (x.width() == 1) return boolean(infix(x.a, logical_symbol, x.b));
  Range range = Range::of_width(x.width());
  if (*symbol == '&' && x.b.range.low >= 0) range = {0, x.b.range.high};
  return in_range(infix(x.a, symbol, x.b), range);
}

Expr shift_right(const Expr& a, const Expr& count, const char* name) {
  if (!Range{0, a.is_wide ? 63 : 31}.contains(count.range)) return helper(name, {a, count});
  const Expr result = infix(a, ">>", count);
  return a.range.low < 0 ? result : in_range(result, {0, a.range.high >> count.range.low});
}

Expr comparison(In x, arith::CmpIPredicate given) {
  // eq, ne, then lt, le, gt, ge for signed numbers, and the same for unsigned ones.
  constexpr const char* symbols[] = {"==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="};
  const auto predicate = static_cast<size_t>(given);
  const char* symbol = symbols[predicate];
  if (predicate >= 6 && !x.has_no_negatives()) return boolean(unsigned_infix(x, symbol));
  if (predicate >= 6 || predicate < 2) return boolean(infix(x.a, symbol, x.b));
  return boolean(infix(x.signed_a(), symbol, x.signed_b()));
}

Expr compare(In x) { return comparison(x, llvm::cast<arith::CmpIOp>(x.op).getPredicate()); }

Expr high_half(In x, const Expr& a, const Expr& b, const char* name) {
  if (x.width() == 64) return helper(name, {a, b});
  return infix(helper("mul", {a, b}), ">>", literal(x.width()));
}

Expr sum(In x) { return wrapping(x, '+', "add"); }
Expr product(In x) { return wrapping(x, '*', "mul"); }

/// An operation has a row for each of its results, which is then cut to the result's width.
struct Formula {
  llvm::StringLiteral name;
  Expr (*text)(In);
};

constexpr Formula formulas[] = {
    {"arith.addi", sum},
    {"arith.subi", [](In x) { return wrapping(x, '-', "sub"); }},
    {"arith.muli", product},
    {"arith.divsi", quotient},
    {"arith.remsi", remainder},
    {"arith.divui",
     [](In x) { return x.has_no_negatives() ? quotient(x) : unsigned_infix(x, "/"); }},
    {"arith.remui",
     [](In x) { return x.has_no_negatives() ? remainder(x) : unsigned_infix(x, "%"); }},
    {"arith.ceildivsi", [](In x) { return rounded_quotient(x, "ceil_div"); }},
    {"arith.floordivsi", [](In x) { return rounded_quotient(x, "floor_div"); }},
    {"arith.ceildivui", [](In x) { return helper("ceil_udiv", {x.unsigned_a(), x.unsigned_b()}); }},
    {"arith.maxsi", [](In x) { return extreme(x, /*is_max=*/true); }},
    {"arith.minsi", [](In x) { return extreme(x, /*is_max=*/false); }},
    {"arith.maxui", [](In x) { return unsigned_extreme(x, /*is_max=*/true); }},
    {"arith.minui", [](In x) { return unsigned_extreme(x, /*is_max=*/false); }},
    {"arith.andi", [](In x) { return bitwise(x, "&", "&&"); }},
    {"arith.ori", [](In x) { return bitwise(x, "|", "||"); }},
    {"arith.xori",
     [](In x) {
       return x.width() == 1 && x.b.is(1) ? boolean(prefix("!", x.a)) : bitwise(x, "^", "!=");
     }},
    {"arith.shli", [](In x) { return helper("shl", {x.a, x.b}); }},
    {"arith.shrsi", [](In x) { return shift_right(x.signed_a(), x.b, "ashr"); }},
    {"arith.shrui", [](In x) { return shift_right(x.unsigned_a(), x.b, "lshr"); }},
    {"arith.cmpi", compare},
    {"arith.addui_extended", sum},
    {"arith.addui_extended",
     [](In x) {
       return boolean(unsigned_infix({x.op, x.type, wrapped(sum(x), x.type), x.a}, "<"));
     }},
    {"arith.mului_extended", product},
    {"arith.mului_extended",
     [](In x) { return high_half(x, x.unsigned_a(), x.unsigned_b(), "umul_high"); }},
    {"arith.mulsi_extended", product},
    {"arith.mulsi_extended",
     [](In x) { return high_half(x, x.signed_a(), x.signed_b(), "smul_high"); }},
    {"arith.trunci", [](In x) { return x.a; }},
    {"arith.extsi", [](In x) { return x.signed_a(); }},
    {"arith.index_cast", [](In x) { return x.signed_a(); }},
    {"arith.extui", [](In x) { return x.unsigned_a(); }},
    {"arith.index_castui", [](In x) { return x.unsigned_a(); }},
    {"math.absi", [](In x) { return helper("magnitude", x.a); }},
};

}  // namespace

Expr wrapped(const Expr& value, mlir::Type type) {
  const unsigned width = width_of(type);
  const Range all = Range::of_width(width);
  if (const std::optional<int64_t> known = value.constant()) {
    if (width == 1)
      return {(*known & 1) != 0 ? "true" : "false", Binding::Word, {*known & 1, *known & 1}};
    return literal(llvm::SignExtend64(static_cast<uint64_t>(*known), width));
  }
  if (value.is_signed && all.contains(value.range)) return value;
  if (width == 1) return boolean(infix(infix(value, "&", literal(1)), "!=", literal(0)));
  return {call("int" + std::to_string(width) + "_t", value).text, Binding::Call,
          all.contains(value.range) ? value.range : all, width == 64};
}

Expr as_signed(const Expr& value, mlir::Type type) {
  if (!type.isInteger(1)) return value;
  return choice(value, literal(-1), literal(0));
}

Expr as_unsigned(const Expr& value, mlir::Type type) {
  const unsigned width = width_of(type);
  if (value.range.low >= 0 || width == 1) return value;
  Expr result = call("uint" + std::to_string(width) + "_t", value);
  if (width < 64) result.range = {0, static_cast<int64_t>(llvm::maxUIntN(width))};
  result.is_wide = width == 64;
  result.is_signed = width < 32;  // C++ promotes it to int.
  return result;
}

bool emit_integer(Emitter& to, mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  const auto* formula = llvm::find_if(formulas, [&](const Formula& f) { return f.name == name; });
  if (formula == std::end(formulas)) return false;
  const mlir::Type type = op->getOperand(0).getType();
  if (!type.isIntOrIndex()) refuse(op->getLoc(), "arithmetic on vectors");
  const Operands operands{op, type, to[op->getOperand(0)], to[op->getOperands().back()]};
  // Not `!(a >= b)`, but `a < b`.
  if (auto test = op->getOperand(0).getDefiningOp<arith::CmpIOp>();
      test && llvm::isa<arith::XOrIOp>(op) && operands.b.is(1) &&
      operands.a.binding == Binding::Comparison) {
    const Operands compared{test, test.getLhs().getType(), to[test.getLhs()], to[test.getRhs()]};
    to.define(op->getResult(0), comparison(compared, arith::invertPredicate(test.getPredicate())));
    return true;
  }
  for (const mlir::Value result : op->getResults()) {
    to.define(result, wrapped((formula++)->text(operands), result.getType()));
  }
  return true;
}

}  // namespace tw::ascend::emit

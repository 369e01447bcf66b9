// Writes tile operations as a formula: `(x.abs() > 1).choose(x * 0.5, x)`.
#pragma once

#include "ir/tile/types.h"
#include "tilewright/operand.h"

namespace tw::tile {

using Operand = std::variant<mlir::Value, tw::detail::Literal>;

/// A tile or a scalar in a formula. `Maker` is the front ends' builder, or an OpMaker.
template <class Maker>
class Term {
 public:
  Term(Maker& maker, mlir::Value value) : maker_(&maker), value_(value) {}
  operator mlir::Value() const { return value_; }

  Maker& maker() const { return *maker_; }
  ElementType type() const { return element_type_of(value_); }
  /// Another value in the same formula.
  Term with(mlir::Value value) const { return {*maker_, value}; }

  Term apply(std::string_view op) const { return with(maker_->unary(op, value_)); }
  Term apply(std::string_view op, auto other) const {
    return with(maker_->binary(op, value_, operand(other)));
  }

  Term operator-() const { return apply("neg"); }
  Term operator+(auto other) const { return apply("add", other); }
  Term operator-(auto other) const { return apply("sub", other); }
  Term operator*(auto other) const { return apply("mul", other); }
  Term operator/(auto other) const { return apply("div", other); }
  Term operator&(auto other) const { return apply("and", other); }
  Term operator|(auto other) const { return apply("or", other); }
  Term operator^(auto other) const { return apply("xor", other); }
  Term operator<<(auto other) const { return apply("shl", other); }
  Term operator>>(auto other) const { return apply("shr", other); }
  Term operator<(auto other) const { return apply("lt", other); }
  Term operator>(auto other) const { return apply("gt", other); }
  Term operator>=(auto other) const { return apply("ge", other); }
  Term is(auto other) const { return apply("eq", other); }
  Term is_not(auto other) const { return apply("ne", other); }

  Term abs() const { return apply("abs"); }
  Term min(auto other) const { return apply("min", other); }
  Term max(auto other) const { return apply("max", other); }
  Term clamp(auto limit) const { return min(limit).max(-limit); }
  Term divides(auto dividend) const {
    return with(maker_->binary("div", operand(dividend), value_));
  }
  Term choose(auto on_true, auto on_false) const {
    return with(maker_->select(value_, operand(on_true), operand(on_false)));
  }

  Term as(ElementType type) const { return with(maker_->cast(value_, type)); }
  Term bits_as(ElementType type) const { return with(maker_->bitcast(value_, type)); }

 private:
  static Operand operand(Term term) { return term.value_; }
  static Operand operand(tw::detail::Number auto number) { return tw::detail::Literal::of(number); }

  Maker* maker_;
  mlir::Value value_;
};

/// c[0] + c[1] x + c[2] x^2...
template <class Maker>
Term<Maker> polynomial(Term<Maker> x, llvm::ArrayRef<double> c) {
  Term<Maker> product = x * c.back();
  for (const double each : llvm::reverse(c.drop_back().drop_front()))
    product = (product + each) * x;
  return product + c.front();
}

}  // namespace tw::tile

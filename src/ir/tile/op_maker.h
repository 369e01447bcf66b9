// Makes the tile operations by which a pass replaces one. Unlike the builder of the front ends, it
// neither promotes nor broadcasts: operands have one type, which a number takes too.
#pragma once

#include "ir/tile/ops.h"
#include "ir/tile/term.h"

namespace tw::tile {

class OpMaker {
 public:
  using Value = mlir::Value;

  /// Builds just before `op`, and at its line.
  explicit OpMaker(mlir::Operation* op) : ops_(op), location_(op->getLoc()) {}
  OpMaker(const OpMaker&) = delete;
  OpMaker& operator=(const OpMaker&) = delete;
  virtual ~OpMaker() = default;

  template <class Op, class... Arguments>
  Op create(Arguments&&... arguments) {
    return Op::create(ops_, location_, std::forward<Arguments>(arguments)...);
  }

  /// As `create`, for an operation of one result, which a subclass may replace.
  template <class Op, class... Arguments>
  Value make(Arguments&&... arguments) {
    return result_of(create<Op>(std::forward<Arguments>(arguments)...));
  }

  /// A number with the type and shape of `model`.
  Value number_like(Value model, int64_t number);
  Value real_like(Value model, double number);

  /// `op` is the name of an operation or of a predicate.
  Value unary(std::string_view op, Value source);
  Value binary(std::string_view op, const Operand& lhs, const Operand& rhs);
  Value select(Value mask, const Operand& on_true, const Operand& on_false);
  Value compare(Predicate predicate, Value lhs, Value rhs);
  Value cast(Value value, ElementType element, RoundingAttr rounding = {});
  Value bitcast(Value value, ElementType element);

  mlir::OpBuilder& ops() { return ops_; }

 protected:
  virtual Value result_of(mlir::Operation* op) { return op->getResult(0); }

 private:
  Value constant_like(Value model, mlir::TypedAttr value);
  /// One of the two must be a value.
  Value value_of(const Operand& operand, const Operand& other);
  Value lanewise(std::string_view op, mlir::ValueRange operands);

  mlir::OpBuilder ops_;
  mlir::Location location_;
};

}  // namespace tw::tile

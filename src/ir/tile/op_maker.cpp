#include "ir/tile/op_maker.h"

#include "support/text.h"

namespace tw::tile {

using mlir::Value;

Value OpMaker::constant_like(Value model, mlir::TypedAttr value) {
  const Value scalar = make<ConstantOp>(value);
  return is_tile(model) ? make<SplatOp>(model.getType(), scalar) : scalar;
}

Value OpMaker::number_like(Value model, int64_t number) {
  const mlir::Type type = element_of(model.getType());
  if (type.isFloat()) return real_like(model, static_cast<double>(number));
  const llvm::APInt bits = llvm::APInt(64, number, true).trunc(type.getIntOrFloatBitWidth());
  return constant_like(model, ops_.getIntegerAttr(type, bits));
}

Value OpMaker::real_like(Value model, double number) {
  return constant_like(model, ops_.getFloatAttr(element_of(model.getType()), number));
}

Value OpMaker::value_of(const Operand& operand, const Operand& other) {
  const auto* literal = std::get_if<tw::detail::Literal>(&operand);
  if (literal == nullptr) return std::get<Value>(operand);
  const Value model = std::get<Value>(other);
  if (const auto* real = std::get_if<double>(&literal->value)) return real_like(model, *real);
  return number_like(model,
                     std::visit([](auto n) { return static_cast<int64_t>(n); }, literal->value));
}

Value OpMaker::lanewise(std::string_view op, mlir::ValueRange operands) {
  return result_of(ops_.create(location_, ops_.getStringAttr(cat("tile.", op)), operands,
                               operands[0].getType()));
}

Value OpMaker::unary(std::string_view op, Value source) { return lanewise(op, source); }

Value OpMaker::binary(std::string_view op, const Operand& lhs, const Operand& rhs) {
  const Value a = value_of(lhs, rhs);
  const Value b = value_of(rhs, lhs);
  const std::optional<Predicate> predicate = symbolizePredicate(op);
  return predicate ? compare(*predicate, a, b) : lanewise(op, {a, b});
}

Value OpMaker::select(Value mask, const Operand& on_true, const Operand& on_false) {
  const Value first = value_of(on_true, on_false);
  return make<SelectOp>(mask, first, value_of(on_false, on_true));
}

Value OpMaker::compare(Predicate predicate, Value lhs, Value rhs) {
  return make<CmpOp>(mask_like(lhs.getType()), predicate, lhs, rhs);
}

Value OpMaker::cast(Value value, ElementType element, RoundingAttr rounding) {
  const mlir::Type type = with_element(value.getType(), element);
  if (type == value.getType()) return value;
  // Before repeating, so that the repetition can still be folded into its user.
  if (auto broadcast = value.getDefiningOp<BroadcastOp>()) {
    return make<BroadcastOp>(type, cast(broadcast.getSource(), element, rounding));
  }
  return make<CastOp>(type, value, rounding);
}

Value OpMaker::bitcast(Value value, ElementType element) {
  if (element_type_of(value) == element) return value;
  return make<BitcastOp>(with_element(value.getType(), element), value);
}

}  // namespace tw::tile

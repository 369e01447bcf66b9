// Casts between element types, with the rounding and the saturation that PTO asks for.

#include "ascend/emit/asc/expansion.h"
#include "chip/half_cast.h"

namespace tw::ascend::emit::asc {
namespace {

namespace half_cast = chip::half_cast;

/// `operands` are in the order of `Operand`.
void take_step(Expansion& op, const half_cast::Step& step, llvm::ArrayRef<Matrix> operands) {
  using half_cast::Action;
  constexpr std::array functions = {"Cast", "Abs", "Add", "Mul", "Min", "Max"};
  const std::string function = functions.at(static_cast<size_t>(step.action));
  const auto lanes = [&](half_cast::Operand which) {
    const Matrix& matrix = operands[static_cast<size_t>(which)];
    return step.is_on_bits ? matrix.as(op.integer(2)) : matrix;
  };
  const Matrix dst = lanes(step.to);
  if (step.waits) op.barrier();
  if (step.action == Action::Cast) return op.convert(dst, lanes(step.a));
  if (step.action == Action::Abs) return op.apply(function, dst, {lanes(step.a)});
  if (step.b != half_cast::Operand::Number) {
    return op.compute(function, dst, lanes(step.a), lanes(step.b));
  }
  op.compute(function, dst, lanes(step.a),
             step.is_on_bits ? op.number(static_cast<int64_t>(step.number), dst.element)
                             : float_literal(llvm::APFloat(step.number), dst.element));
}

}  // namespace

void narrow_to_half(Expansion& op, const Matrix& dst, const Matrix& src) {
  if (!op.is_310p()) return op.convert(dst, src);
  op.to.lines.add(
      "// This chip's cast saturates. Lanes from 65520 on go one step further, to inf.");
  // It takes the room of three, but pieces of 1024 lanes are whole repeats.
  op.in_pieces(dst, 4, [&](const Piece& piece) {
    const Matrix result = piece.of(dst);
    const Matrix excess = op.temporary_like(piece.of(src));
    const Matrix gain = op.temporary_like(result);
    Matrix room = excess.as(result.element).corner(result.rows, result.cols);
    room.pitch = gain.pitch;
    for (const half_cast::Step& step : half_cast::steps) {
      take_step(op, step, {piece.of(src), result, excess, gain, room});
    }
  });
}

namespace recipes {

/// Casts to integers saturate unless they are told otherwise, and the entry has told f16 not to.
void convert(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = matrix_of(op.destination());
  const Matrix src = op.matrix(0, dst);
  const auto mode = op.op->getAttrOfType<pto::RoundModeAttr>("rmode");
  const auto saturation = op.op->getAttrOfType<pto::SaturationAttr>("satmode");
  const bool saturates = saturation && saturation.getValue() == pto::Saturation::On;
  const bool holds_all = src.element.isInteger() && dst.lane_bytes() > src.lane_bytes() &&
                         (src.element.isUnsignedInteger() || !dst.element.isUnsignedInteger());
  const bool differs =
      dst.element.isInteger() ? !saturates && !holds_all : saturates && dst.element.isF16();
  if (saturates && dst.element.isBF16()) op.refuse("to bf16 that saturates", "clamp it first");
  if (differs && op.is_310p() && dst.element.isInteger()) {
    op.refuse("that wraps", "give it satmode = #pto<saturation_mode ON>");
  }
  const auto set = [&](bool value) {
    if (!differs || op.is_310p()) return;
    op.to.invoke("SetSaturationFlag", {value ? "true" : "false"},
                 {dst.element.isInteger() ? "SaturationMode::CAST" : "SaturationMode::FLOAT"});
  };
  set(saturates);
  // In place, a narrower row lands on earlier rows of the source, so all must go in one sweep.
  const pto::RoundMode rounding = mode ? mode.getValue() : pto::RoundMode::Rint;
  const bool may_be_infinite = op.is_310p() && !saturates && src.element.isF32() &&
                               dst.element.isF16() && rounding != pto::RoundMode::Odd;
  const auto cast = [&](const Matrix& to, const Matrix& from) {
    return may_be_infinite ? narrow_to_half(op, to, from) : op.convert(to, from, rounding);
  };
  const bool shrinks = dst.starts_with(src) && dst.lane_bytes() < src.lane_bytes();
  if (shrinks && dst.pitch == src.pitch) {
    unless_empty(op.to, dst.rows, [&] { cast(dst.flat(), src.flat()); });
  } else if (shrinks && may_be_infinite && dst.rows.range.high > 1) {
    for_each(op.to, dst.rows, 1, "row", [&](const Expr& row) {
      op.barrier();
      cast(dst.rows_from(row, literal(1)), src.rows_from(row, literal(1)));
    });
  } else {
    cast(dst, src);
  }
  set(!saturates);
}

}  // namespace recipes
}  // namespace tw::ascend::emit::asc

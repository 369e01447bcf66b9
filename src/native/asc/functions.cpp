// The simple functions of the high-level library, as formulas in vector instructions.

#include <numbers>

#include "native/asc/stages.h"

namespace tw::compat::asc {
namespace {

using AscendC::RoundMode;
using model::Function;
using model::Input;
using enum ElementType;

/// A running value in f32, beside the argument.
class Formula {
 public:
  Formula(Stages& stages, const Strided& x) : stages_(stages), value_(x) {}

  Formula& then(Function function, const Input& operand = {}) {
    return step(function, value_, operand);
  }
  Formula& then(Function function, float operand) { return then(function, number(operand, F32)); }
  /// numerator / value.
  Formula& under(const Input& numerator) { return step(Function::Div, numerator, value_); }
  /// numerator / (1 + exp(-slope * value)).
  Formula& gate(const Input& numerator, float slope) {
    return then(Function::Mul, -slope).then(Function::Exp).then(Function::Add, 1).under(numerator);
  }
  Formula& round(RoundMode mode) {
    value_ = stages_.convert(F32, stages_.room(F32), F32, value_, mode);
    return *this;
  }

  const Strided& value() const { return value_; }

 private:
  Formula& step(Function function, const Input& a, const Input& b) {
    value_ = stages_.apply(function, F32, stages_.room(F32), a, b);
    return *this;
  }

  Stages& stages_;
  Strided value_;
};

Strided formula_of(Name name, Stages& stages, const Strided& x, float parameter) {
  using enum Function;
  const Input one = number(1, F32);
  Formula f(stages, x);
  switch (name) {
    case Name::Sigmoid: f.gate(one, 1); break;
    case Name::Silu: f.gate(x, 1); break;
    case Name::Swish: f.gate(x, parameter); break;
    case Name::FasterGelu: f.gate(x, 1.702F); break;
    case Name::Gelu:
      f.then(Mul, x).then(Mul, 0.044715F).then(Add, 1).then(Mul, x);
      f.gate(x, 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>);
      break;
    case Name::Tanh: f.gate(number(2, F32), 2).then(Sub, 1); break;
    case Name::Sinh:
    case Name::Cosh: {
      const Strided rising = f.then(Exp).then(Mul, 0.5F).value();
      f.then(name == Name::Sinh ? Sub : Add,
             stages.apply(Div, F32, stages.room(F32, more_staging), number(0.25F, F32), rising));
      break;
    }
    case Name::Log2: f.then(Log).then(Mul, std::numbers::log2e_v<float>); break;
    case Name::Log10: f.then(Log).then(Mul, std::numbers::log10e_v<float>); break;
    case Name::Floor: f.round(RoundMode::CAST_FLOOR); break;
    case Name::Ceil: f.round(RoundMode::CAST_CEIL); break;
    case Name::Trunc: f.round(RoundMode::CAST_TRUNC); break;
    default: f.round(RoundMode::CAST_RINT);
  }
  return f.value();
}

}  // namespace

void evaluate(At at, const Operand& dst, const Operand& a, const Operand& b, Lanes lanes) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(a.type);
    const int64_t width = model::lanes_per_repeat(F32);
    const Strided to = call.strided(dst, "dst", width);
    Strided x = call.strided(a, "src", width);
    Stages stages(call, lanes, width, /*are_fused=*/false);
    if (a.type == F16) x = stages.convert(F32, stages.room(F32, more_staging), F16, x);
    const Strided result =
        formula_of(call.name, stages, x, model::vector_unit::float_of(b.address, a.type));
    // The library's last step writes dst itself.
    if (a.type == F16) {
      stages.convert(F16, to, F32, result);
    } else {
      stages.add(model::VectorOp{.to = to, .a = result, .sweep = stages.sweep(), .is_fused = true});
    }
    call.issue(stages.operation());
  });
}

void broadcast_to(At at, const Operand& dst, const Operand& src, const uint32_t* dst_shape,
                  const uint32_t* src_shape) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(src.type);
    for (int axis = 0; axis < 2; ++axis) {
      call.require_range("extent", dst_shape[axis], 0, call.core.capacity(Space::Ub));
      if (src_shape[axis] != 1 && src_shape[axis] != dst_shape[axis]) {
        call.chip_lacks(cat("from an extent of ", src_shape[axis], " to one of ", dst_shape[axis]),
                        "stretch only extents of 1");
      }
    }
    const int64_t size = size_of(src.type);
    call.issue(Pipe::V,
               model::Rearrange{
                   model::Rearrange::Engine::Unaligned,
                   size,
                   {call.address_in(Space::Ub, dst, "dst"), dst_shape[1] * size, size},
                   {call.address_in(Space::Ub, src, "src"),
                    src_shape[0] == 1 ? 0 : src_shape[1] * size, src_shape[1] == 1 ? 0 : size},
                   dst_shape[0],
                   dst_shape[1]});
  });
}

}  // namespace tw::compat::asc

#include "ops/activation.h"

#include <numbers>

namespace tw::ops {
namespace {

/// x times the normal distribution at x. Its tail is one `exp` of a polynomial, where `erf` takes
/// two polynomials and an `exp`. This is a minimax fit of the result's error, which is below 7e-7.
/// It falls for ever, so that large values and infinities need no case of their own.
Floats exact_gelu(const Floats& x) {
  const Floats a = abs(x);
  Floats power = a * -0.000348564662F;
  for (const float c : {0.00506045123F, -0.0363126475F, -0.318409759F, -0.797861039F}) {
    power = (power + c) * a;
  }
  const Floats tail = exp(power - std::numbers::ln2_v<float>);
  // A chip has no instruction that subtracts from a number.
  return x * select(x < 0, tail, -tail + 1);
}

/// (1 + tanh(u)) / 2 is 1 / (1 + exp(-2u)).
Floats tanh_gelu(const Floats& x) {
  constexpr double slope = -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x / (exp(x * ((x * x * (slope * 0.044715)) + slope)) + 1);
}

}  // namespace

Floats activate(Activation activation, const Floats& x) {
  switch (activation) {
    case Activation::None: break;
    case Activation::Relu: return relu(x);
    case Activation::Gelu: return exact_gelu(x);
    case Activation::GeluTanh: return tanh_gelu(x);
    case Activation::Silu: return x / (exp(-x) + 1);
  }
  return x;
}

}  // namespace tw::ops

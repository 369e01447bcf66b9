// Transcendental functions on f32 scalars and vectors, inline and free of tables. On f64, they call
// the C library for each lane.
//
// MLIR has approximations too, but they lose subnormals in `log` and large arguments in `sin`.
// docs/language.md gives the error bounds, which tests/random/test_accuracy.py checks.
#pragma once

#include "cpu/codegen/code.h"

namespace tw::cpu {

Value exp(Code& code, Value x);
Value log(Code& code, Value x);
Value tanh(Code& code, Value x);
Value erf(Code& code, Value x);
Value sin(Code& code, Value x);
Value cos(Code& code, Value x);

/// `x / divisor`. Where one scalar divides a whole vector, it takes the reciprocal once.
Value divide(Code& code, Value x, Value divisor);

}  // namespace tw::cpu

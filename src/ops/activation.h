// The activation functions, for the elementwise kernels and for matmul's.
#pragma once

#include "ops/kernel.h"
#include "tilewright/ops.h"

namespace tw::ops {

Floats activate(Activation activation, const Floats& x);

}  // namespace tw::ops

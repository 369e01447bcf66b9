// Transposes square blocks in registers: n rows are read, shuffled log2(n) times, and written as n
// columns. Reading each column with a gather takes four times as long.
#pragma once

#include "cpu/codegen/frame.h"

namespace tw::cpu {

/// For a transpose that `turns_in_registers`.
void emit_transpose(Frame& frame, tile::TransposeOp op);

}  // namespace tw::cpu

// The operations that are a step of their own, other than loops and branches.
#pragma once

#include "cpu/codegen/frame.h"
#include "cpu/schedule.h"

namespace tw::cpu {

/// The block that generated code is running.
struct RunningBlock {
  Value worker;
  Value index;
  Value count;
};

void emit_operation(Frame& frame, const RunningBlock& block, mlir::Operation* op,
                    const LoadUse& use);

/// Fails the launch unless the condition holds.
void emit_check(Code& code, const RunningBlock& block, Value condition, llvm::StringRef message,
                mlir::Location location);

}  // namespace tw::cpu

// From PTO that someone wrote to finished PTO or C++.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include "ascend/emit/cpp.h"
#include "chip/chip.h"
#include "tilewright/detail/ptoas.h"

namespace tw::runtime {

/// Of `Stage::PtoCpp` or `Stage::AscendC`.
inline ascend::CppOptions::Library language_of(Stage stage) {
  return stage == Stage::AscendC ? ascend::CppOptions::AscendC : ascend::CppOptions::Pto;
}

/// Throws CompileError for a kernel that only the model can run, as one core with every pipe.
void require_real_cores(llvm::ArrayRef<mlir::func::FuncOp> parts, const chip::Chip& chip);

/// Gives the module what it lacks, and prints it. `name` is for the files of its stages. Throws
/// CompileError.
std::string finish_and_print(mlir::ModuleOp module, std::string_view name, Stage stage,
                             const chip::Chip& chip, const EmitOptions& options,
                             const detail::PtoasOptions& ptoas = {});

/// Throws CompileError, for output that a chip with no PTO cannot have.
[[noreturn]] void refuse_pto(const chip::Chip& chip, const Location& location);

}  // namespace tw::runtime

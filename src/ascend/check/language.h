// The language that a PTO module was compiled from, in whose terms the verifiers advise.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "chip/fix.h"

namespace tw::ascend {

inline constexpr llvm::StringLiteral buffer_kernel_attribute = "tw.buffer_kernel";

inline void mark_as_buffer_kernel(mlir::ModuleOp module) {
  module->setAttr(buffer_kernel_attribute, mlir::UnitAttr::get(module.getContext()));
}

/// A fault within one core of a tile kernel is the compiler's, and is put in the terms of PTO.
inline chip::Language language_of(mlir::ModuleOp module) {
  return module->hasAttr(buffer_kernel_attribute) ? chip::Language::Buffers : chip::Language::Pto;
}

}  // namespace tw::ascend

// Errors from LLVM's readers of object files.
#pragma once

#include <llvm/Object/ObjectFile.h>

#include "tilewright/error.h"

namespace tw::toolchain {

template <class T>
T checked(llvm::Expected<T> value) {
  if (value) return std::move(*value);
  throw CompileError("cannot read the compiler's output: " + llvm::toString(value.takeError()));
}

/// The bytes must outlive it.
inline std::unique_ptr<llvm::object::ObjectFile> read_elf(llvm::StringRef bytes) {
  return checked(llvm::object::ObjectFile::createELFObjectFile({bytes, "kernel"}));
}

}  // namespace tw::toolchain

// Makes LLVM's inline code agree with its prebuilt, uninstrumented archives. See Mlir.cmake.
#pragma once

#include <llvm/Support/Compiler.h>

#undef LLVM_ADDRESS_SANITIZER_BUILD
#define LLVM_ADDRESS_SANITIZER_BUILD 0
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are ASan's.
#define __asan_poison_memory_region(address, size)
#define __asan_unpoison_memory_region(address, size)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

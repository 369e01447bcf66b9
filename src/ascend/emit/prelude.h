// The functions that emitted code calls for scalar arithmetic that C++ has no safe operator for.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace tw::ascend::emit {

/// The namespace `arith`, with just what `code` needs. Empty if that is nothing. `qualifier` makes
/// a function the device's.
std::string prelude_for(llvm::StringRef code, llvm::StringRef qualifier);

}  // namespace tw::ascend::emit

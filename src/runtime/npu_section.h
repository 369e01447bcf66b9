// The code for a card in a kernel file. docs/runtime.md has the format.
#pragma once

#include "runtime/npu_code.h"

namespace tw::runtime {

/// A line that describes the code, then its source.
std::string source_section(const NpuCode& code);
/// A line with the host's processor, then the shared object.
std::string binary_section(const NpuCode& code);

/// Nothing if it is malformed, does not fit the program, or is for a chip that this release lacks.
std::optional<NpuCode> parse_source_section(llvm::StringRef text, const Program& program);
void parse_binary_section(llvm::StringRef text, NpuCode& code);

}  // namespace tw::runtime

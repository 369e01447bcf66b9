// Finds the ways of saving a C++ file that make a compiler misread it.
#pragma once

#include <string>

namespace tw::toolchain {

/// Throws UsageError for UTF-16 or a file that is too long, and CompileError for a comment in GBK
/// that would swallow the next line. Passes anything but a regular file.
void check_encoding(const std::string& file);

}  // namespace tw::toolchain

// The files that the command writes.
#pragma once

#include <string>
#include <string_view>

namespace tw::cli {

/// Throws UsageError if it is already plain that writing the file would fail.
void check_writable(const std::string& output);

/// Throws UsageError if writing `output` would change `input`.
void protect_input(const std::string& input, const std::string& output);

/// To standard output if the name is empty or "-".
void write_output(const std::string& output, std::string_view text);

}  // namespace tw::cli

// The TILEWRIGHT_* variables that more than one layer obeys.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tw {

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

/// Writes a line to standard error if TILEWRIGHT_LOG is set to anything but 0.
void log_line(std::string_view message);

/// Whether TILEWRIGHT_DUMP_DIR is set.
bool is_dumping();

/// Writes one stage of a kernel into TILEWRIGHT_DUMP_DIR as <kernel>.<suffix>, if that is set.
void dump_stage(std::string_view kernel, std::string_view suffix, std::string_view contents);

}  // namespace tw

// A message about a place in the user's source, as a compiler prints it.
#pragma once

#include <string>
#include <string_view>

#include "tilewright/error.h"

namespace tw {

/// Empty if the file does not have it.
std::string source_line(const Location& location);

/// "file:line:column", or as much of that as there is.
std::string place_text(const Location& location);

/// "file:line:column: severity: message". If the file can be read, the line follows, shortened if
/// it is long, and a caret under the column. There is no newline at the end.
std::string diagnostic_text(const Location& location, std::string_view severity,
                            std::string_view message);

}  // namespace tw

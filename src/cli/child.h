// Lets the command outlive a kernel that crashes.
#pragma once

#include <optional>
#include <string>

namespace tw::cli {

/// Forks, and returns nothing in the child. The parent exits as the child does; but if a signal
/// kills the child, it returns the signal's description.
std::optional<std::string> continue_in_child();

}  // namespace tw::cli

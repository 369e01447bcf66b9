// What the command and Python need of a report's page. Not for use by programs.
#pragma once

#include <functional>
#include <optional>

#include "tilewright/report.h"

namespace tw::detail {

/// `Report::html`, for a host that holds sources which are in no file. `read_source` is asked for
/// each path first.
TILEWRIGHT_API std::string html(
    const Report& report,
    const std::function<std::optional<std::string>(const std::string& path)>& read_source);

/// From now on, each launch of this process keeps all the inputs that its page needs.
TILEWRIGHT_API void keep_inputs_for_pages();

}  // namespace tw::detail

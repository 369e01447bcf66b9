// A run as one page that needs no other file. docs/report.md describes it.
#pragma once

#include <string>

#include "model/profile.h"
#include "report/report.h"

namespace tw::report {

/// Always valid UTF-8, whatever bytes the names and the sources hold.
std::string html_text(const Run& run, const model::Profile& profile);

}  // namespace tw::report

// What the page's scripts get to know of a run.
#pragma once

#include <string>

#include "model/profile.h"
#include "report/report.h"

namespace tw::report {

/// As JSON. page/data.js reads it and travels in the same file, so it is no stored format.
std::string page_data(const Run& run, const model::Profile& profile);

}  // namespace tw::report

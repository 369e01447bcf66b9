// The JSON report, and what the trace and the page share with it.
#pragma once

#include <nlohmann/json.hpp>

#include "report/report.h"

namespace tw::report {

using Json = nlohmann::ordered_json;

/// A path need not be UTF-8, as JSON must. Stray bytes become U+FFFD.
std::string dump(const Json& json, int indent = -1);

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

/// It holds nothing of the host's time.
Json report_json(const Run& run);

}  // namespace tw::report

// The page of a launch: its profile, its sources and its emitted code, as HTML.
#pragma once

#include "model/profiling/sources.h"
#include "runtime/model_launch.h"

namespace tw::runtime {

/// `report` is null for a launch that the model took no part in. Waits for the launch, and throws
/// the error that kept it from running.
std::string page_of(const Report* report, const model::SourceReader& reader);

}  // namespace tw::runtime

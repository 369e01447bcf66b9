// Gives a profile the text of the files that it names.
#pragma once

#include <functional>

#include "model/launch.h"
#include "model/profile.h"

namespace tw::model {

/// The text of a source that is not to be read from disk, such as a notebook's cell.
using SourceReader = std::function<std::optional<std::string>(const std::string& path)>;

/// Those of the statements, the findings and the emitted code. `reader` is asked first, and may be
/// null.
void add_sources(Profile& profile, const Result& result, const SourceReader& reader = {});

}  // namespace tw::model

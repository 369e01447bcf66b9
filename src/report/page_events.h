// The bulk of the page's data: what happened when.
//
// A list of events is a flat array of whole numbers, three for each: what it is, how many cycles
// after the one before it starts, and how long it lasts. A loop does the same things again and
// again, so "what" is a row of a table that holds each once. An event then takes about 10 bytes.
#pragma once

#include "model/profile.h"
#include "report/json.h"

namespace tw::report {

/// The tracks, the waits, the critical path, and each core's use of its buffers.
Json events_json(const model::Profile& profile);

}  // namespace tw::report

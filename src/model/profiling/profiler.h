// Makes the profile of a launch that is over, by running it again.
//
// So an ordinary run records nothing. The replay also knows beforehand which two instructions each
// finding is about, however long the run is; and it can be repeated with some sync left out.
#pragma once

#include "model/launch.h"
#include "model/profile.h"

namespace tw::model {

/// Runs the launch afresh with these options, on memory that nobody looks at afterwards.
using Replay = std::function<Result(const Options&)>;

struct ProfileOptions {
  size_t max_events = default_profile_events;
  /// See `Profile::sync_is_generated`.
  bool sync_is_generated = false;
  /// How many instructions the search for spare sync may run. By default it takes about as long as
  /// four more runs, and has room for all the sync of a short one.
  std::optional<int64_t> search_budget;
};

/// `result` came from a run with `options`, which had checks and timing on. None if the replay
/// takes another course than that run did. The sources and the emitted code are left to the caller.
std::optional<Profile> profile_of(const Result& result, Options options, const Replay& replay,
                                  const ProfileOptions& how = {});

}  // namespace tw::model

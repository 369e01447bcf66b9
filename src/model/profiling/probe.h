// What the profiler attaches to a run. An ordinary run has none.
#pragma once

#include <set>

#include "model/checks/finding_log.h"

namespace tw::model {

class Recorder;

struct Probe {
  Recorder* recorder = nullptr;
  /// The flags, barriers and signals of these sites are left out.
  std::set<const Site*> omitted;
  /// If it is given, any other fault ends the run.
  const std::set<FindingLog::Key>* tolerated = nullptr;
  /// The run leaves all its faults here, those that are silenced or excused too.
  std::set<FindingLog::Key> faults;

  bool has_new_fault() const {
    return tolerated != nullptr && !std::ranges::includes(*tolerated, faults);
  }
};

}  // namespace tw::model

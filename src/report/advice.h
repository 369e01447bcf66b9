// What would make a kernel faster, worked out from one run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"
#include "report/report.h"

namespace tw::report {

struct Advice {
  /// Statements that bear it out, with their figures.
  struct Example {
    std::vector<model::Profile::StatementIndex> statements;
    std::string note;
  };

  /// "blocks", "pipe", "cores", "launch", "waits", "transfers" or "sync".
  std::string_view topic;
  /// What was seen.
  std::string title;
  /// Why that matters, and what to try.
  std::string text;
  std::vector<Example> examples;
};

/// None for a run that a fault ended early, or that has no timeline.
std::vector<Advice> advise(const Run& run, const model::Profile& profile);

}  // namespace tw::report

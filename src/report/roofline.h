// How near a run came to what the chip's arithmetic and its memory allow.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/profile.h"
#include "report/report.h"

namespace tw::report {

/// Rates are for the whole chip, in a second. Those of the run leave out the launch.
struct Roofline {
  /// The cube units or the vector units.
  struct Unit {
    chip::Pipe pipe = chip::Pipe::V;
    int64_t operations = 0;
    double rate = 0;
    /// For the run's mix of element types.
    double peak = 0;
    /// The highest rate that the peak, the L2 cache and DRAM all allow for the run's traffic.
    double roof = 0;
    /// Which of the three sets that: "arithmetic", "the L2 cache" or "DRAM".
    std::string_view limit;
  };

  /// To and from global memory.
  int64_t bytes = 0;
  double byte_rate = 0;
  double l2_rate = 0;
  double dram_rate = 0;
  /// Those that did any arithmetic.
  std::vector<Unit> units;
};

/// None for a run that has no estimate or no timeline.
std::optional<Roofline> roofline_of(const Run& run, const model::Profile& profile);

}  // namespace tw::report

#include "report/roofline.h"

#include <algorithm>
#include <utility>

#include "chip/timing.h"

namespace tw::report {

std::optional<Roofline> roofline_of(const Run& run, const model::Profile& profile) {
  if (!run.result.is_complete || !profile.absence.empty() || profile.cycles <= 0) return {};
  const model::Timing& timing = run.result.timing;
  const chip::MemorySystem memory = chip::memory_system_of(run.chip);
  const double hertz = run.chip.clock_mhz * 1e6;

  Roofline roofline{.l2_rate = memory.l2_rate * hertz, .dram_rate = memory.dram_rate * hertz};
  for (const auto& [from, to, bytes] : timing.traffic) {
    if (from == model::Space::Global || to == model::Space::Global) roofline.bytes += bytes;
  }
  roofline.byte_rate = static_cast<double>(roofline.bytes) * hertz / profile.cycles;

  for (const chip::Pipe pipe : {chip::Pipe::M, chip::Pipe::V}) {
    int64_t operations = 0;
    double cycles_at_peak = 0;
    for (const model::Profile::Arithmetic& work : profile.arithmetic) {
      if (work.pipe != pipe || work.peak_per_cycle <= 0) continue;
      operations += work.operations;
      cycles_at_peak += static_cast<double>(work.operations) / work.peak_per_cycle;
    }
    if (operations == 0) continue;
    const std::pair<double, std::string_view> floors[] = {
        {cycles_at_peak, "arithmetic"},
        {static_cast<double>(roofline.bytes) / memory.l2_rate, "the L2 cache"},
        {static_cast<double>(timing.l2.dram_bytes) / memory.dram_rate, "DRAM"}};
    const auto [fewest_cycles, limit] = std::ranges::max(floors);
    const auto rate_in = [&](double cycles) {
      return static_cast<double>(operations) * hertz / cycles;
    };
    roofline.units.push_back({.pipe = pipe,
                              .operations = operations,
                              .rate = rate_in(profile.cycles),
                              .peak = rate_in(cycles_at_peak),
                              .roof = rate_in(fewest_cycles),
                              .limit = limit});
  }
  return roofline;
}

}  // namespace tw::report

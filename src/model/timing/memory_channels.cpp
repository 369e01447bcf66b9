#include "model/timing/memory_channels.h"

#include <algorithm>
#include <bit>

namespace tw::model {
namespace {

/// Takes the next turn on a shared channel, and returns its end.
double reserve(double& free_at, double start, double cycles) {
  if (cycles == 0) return start;
  free_at = std::max(free_at, start) + cycles;
  return free_at;
}

/// What a run comes to when it is widened to aligned units, which are a power of two. Where the
/// runs start at different places in their units, this is the mean over those places.
int64_t widened_run(const Region& region, int64_t unit) {
  const auto pitches = static_cast<uint64_t>(region.inner.pitch | region.outer.pitch | unit);
  const int64_t step = int64_t{1} << std::countr_zero(pitches);
  const int64_t end = (region.start.offset & (step - 1)) + region.run;
  return ((end + step - 1) & -step) + unit - step;
}

}  // namespace

int64_t carried_bytes(const Region& region) {
  return region.inner.count * region.outer.count * widened_run(region, chip::beat_bytes);
}

MemoryChannels::Passage MemoryChannels::transfer(const Region& region, Space from, Space to,
                                                 bool is_atomic, double start) {
  constexpr int64_t line = chip::l2_line_bytes;
  const bool writes = to == Space::Global;
  const L2Cache::Outcome lines = l2_.touch(region, writes);
  if (lines.touched == 0) return {start, 0};
  const int64_t runs = region.inner.count * region.outer.count;

  // A plain write needs nothing of what the line held.
  int64_t fetched = writes && !is_atomic ? 0 : lines.missed;
  const bool is_ragged =
      (region.start.offset | region.inner.pitch | region.outer.pitch) % line != 0;
  if (system_.fetches_shared_lines_again && is_ragged) {
    fetched += std::min({fetched, runs, lines.touched - fetched});
  }
  const double missed = static_cast<double>(fetched) / static_cast<double>(lines.touched);
  use_.dram_bytes += (fetched + lines.written_back) * line;
  if (!writes) {
    const auto missed_bytes = static_cast<int64_t>(static_cast<double>(region.bytes()) * missed);
    use_.read_misses += missed_bytes;
    use_.read_hits += region.bytes() - missed_bytes;
  }

  const auto carried = static_cast<double>(carried_bytes(region));
  const auto fetched_bytes = static_cast<double>(fetched * line);
  const double from_l2 =
      writes ? carried / system_.write_rate : carried * (1 - missed) / system_.hit_rate;
  const double miss_rate =
      from == Space::Ub || to == Space::Ub ? system_.vector_miss_rate : system_.cube_miss_rate;
  const double own = system_.transfer_setup + (static_cast<double>(runs) * system_.burst_setup) +
                     from_l2 + (fetched_bytes / miss_rate);
  const double dram_load =
      fetched_bytes + (static_cast<double>(lines.written_back * line) * system_.write_back_cost);
  const double end = std::max({start + own, reserve(l2_free_at_, start, carried / system_.l2_rate),
                               reserve(dram_free_at_, start, dram_load / system_.dram_rate)});
  if (fetched > 0) return {end, system_.miss_latency};
  return {end, writes ? system_.write_latency : system_.hit_latency};
}

}  // namespace tw::model

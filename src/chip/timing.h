// What the timeline needs to know about a chip: its scalar unit, its sync and its global memory.
// The head of timing.cpp names the sources.
#pragma once

#include "chip/chip.h"

namespace tw::chip {

/// In cycles of the core's clock.
struct Delays {
  double dispatch;    ///< To hand a launch to the cores, or a further block to one of them.
  double core_start;  ///< What each core that a launch starts adds to it.
  double issue;       ///< For the scalar unit to queue one instruction.
  double element;     ///< For it to read or write an element in UB or in its own cache.
  double flag;        ///< From a flag's set to the end of its wait.
  double signal;      ///< The same between cores.
};

/// Times are in cycles, and rates in bytes per cycle.
struct MemorySystem {
  // One core's path.
  double transfer_setup;
  double burst_setup;  ///< For each contiguous run of a transfer.
  double hit_rate;
  double vector_miss_rate;
  double cube_miss_rate;
  double write_rate;
  /// From the end of a transfer until its bytes have landed. The next transfer overlaps this.
  double hit_latency;
  double miss_latency;
  double write_latency;

  // What all cores share.
  int64_t l2_bytes;
  double l2_rate;
  double dram_rate;
  /// How many lines DRAM could have read in the time that writing one back takes.
  double write_back_cost;
  /// Whether a run that misses fetches again a line that it shares with its neighbour.
  bool fetches_shared_lines_again;
};

/// How many instructions may wait on one pipe. The matmul example gives this for MTE1.
inline constexpr int queue_depth = 32;
/// The guide: requests to global memory are handled in aligned lines of this size.
inline constexpr int64_t l2_line_bytes = 512;
/// A core moves whole aligned beats. The copy example's L2 counters rise once for each.
inline constexpr int64_t beat_bytes = 128;
/// The scalar unit's own cache of global memory. The size is assumed.
inline constexpr int64_t scalar_cache_bytes = 32 * kib;

Delays delays_of(const Chip& chip);
MemorySystem memory_system_of(const Chip& chip);

/// Whether the estimates for this chip rest on published timings of its own family.
inline bool is_calibrated(const Chip& chip) { return chip.family() == Family::A2A3; }

}  // namespace tw::chip

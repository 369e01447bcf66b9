// How long a transfer to or from global memory takes.
//
// It takes the longest of three times: on its core's own path, on the L2 cache's channel and on
// DRAM's. All cores share those two, first come first served, so a transfer's end is known as soon
// as it starts.
#pragma once

#include "chip/timing.h"
#include "model/timing/l2_cache.h"
#include "model/timing/timing.h"

namespace tw::model {

/// The bytes of a simplified region, with each run widened to the aligned beats that a core moves.
int64_t carried_bytes(const Region& region);

class MemoryChannels {
 public:
  explicit MemoryChannels(const chip::MemorySystem& system)
      : system_(system), l2_(system.l2_bytes) {}

  struct Passage {
    /// When its pipe may start the next.
    double end;
    /// How long after that its bytes have landed.
    double latency;
  };

  /// Transfers must come in the order of their starts.
  Passage transfer(const Region& region, Space from, Space to, bool is_atomic, double start);

  const CacheUse& use() const { return use_; }

 private:
  chip::MemorySystem system_;
  L2Cache l2_;
  double l2_free_at_ = 0;
  double dram_free_at_ = 0;
  CacheUse use_;
};

}  // namespace tw::model

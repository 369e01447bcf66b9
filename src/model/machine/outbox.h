// What a core has done in one round that reaches beyond itself.
//
// Cores run side by side, so nothing in here takes effect until the round is over. It is then
// applied in the order of the cores, which is why a result does not depend on the host's threads.
#pragma once

#include <cstring>

#include "model/checks/race.h"
#include "model/machine/polling.h"
#include "model/timing/timeline.h"

namespace tw::model {

/// An access to global memory, or a write to a neighbouring core's buffer.
struct OuterAccess {
  /// As its instruction described it, which gives the order of the data.
  Region region;
  Use use;
  Actor actor;
  Clock clock;
  /// Offsets into the outbox's bytes. A write has no data if its work was skipped, and no undefined
  /// bits unless `origin` is set.
  std::optional<size_t> data;
  size_t undefined = 0;
  Origin origin;
  /// Its operation stores nothing that is defined.
  bool is_wholly_undefined = false;
  /// Native code has made this write itself.
  bool has_landed = false;
  Atomic atomic = Atomic::None;
  ElementType atomic_type = ElementType::F32;
  /// As `Timeline::AtomicStep` counts.
  int64_t atomic_number = 0;
};

struct SentSignal {
  SignalScope scope;
  int id;
  Actor actor;
  Clock clock;
};

class Outbox {
 public:
  std::vector<OuterAccess> accesses;
  std::vector<SentSignal> signals;
  std::vector<Step> steps;
  /// The last time that the scalar cache was written back.
  std::optional<Actor> flush;
  std::vector<WordStore> published;

  /// Invalidates pointers from `at`.
  size_t allocate(int64_t bytes) {
    const size_t offset = used_;
    used_ += bytes;
    if (used_ > bytes_.size()) bytes_.resize(used_);
    return offset;
  }
  std::byte* at(size_t offset) { return bytes_.data() + offset; }
  const std::byte* at(size_t offset) const { return bytes_.data() + offset; }
  size_t bytes_used() const { return used_; }

  /// In all rounds so far.
  int64_t step_count() const { return earlier_steps_ + std::ssize(steps); }

  void clear() {
    earlier_steps_ += std::ssize(steps);
    accesses.clear();
    signals.clear();
    steps.clear();
    flush.reset();
    published.clear();
    used_ = 0;
  }

 private:
  std::vector<std::byte> bytes_;
  size_t used_ = 0;
  int64_t earlier_steps_ = 0;
};

/// Copies packed bytes to the runs of a region of the memory at `base`.
inline void scatter(const std::byte* packed, const Region& region, std::byte* base) {
  region.for_each_run([&](Range range) {
    std::memcpy(base + range.begin, packed, range.size());
    packed += range.size();
  });
}

inline void gather(const std::byte* base, const Region& region, std::byte* packed) {
  region.for_each_run([&](Range range) {
    std::memcpy(packed, base + range.begin, range.size());
    packed += range.size();
  });
}

}  // namespace tw::model

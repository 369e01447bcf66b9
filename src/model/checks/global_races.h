// Finds races in global memory, between cores and between the pipes of one.
//
// Each byte of a tensor remembers its last write, and the reads and atomic updates that may still
// be under way. A loop that walks along a tensor leaves a single mark, from which the trip that
// touched any byte can be worked out, so the marks do not grow with the trip count.
#pragma once

#include "model/checks/race.h"
#include "model/checks/range_map.h"
#include "model/launch.h"

namespace tw::model {

class GlobalRaces {
 public:
  GlobalRaces(const Topology& topology, bool blocks_share_cores, size_t tensors,
              FindingLog& findings);

  /// Accesses must come in an order that agrees with their clocks. The region is simplified.
  void check(const Region& region, Use use, const Actor& actor, const Clock& clock);
  /// The core has written its scalar cache back.
  void note_flush(const Actor& actor) { last_flush_[actor.core] = actor.epoch; }

  /// Whether two writes to the same bytes have been in no order.
  bool have_writes_collided() const { return have_writes_collided_; }
  /// How many ranges it remembers.
  size_t mark_count() const;
  std::vector<TensorUse> uses() const;

 private:
  /// Accesses of `width` bytes each from `start` on, by evenly spaced runs of one statement.
  struct Mark {
    Actor first;
    int64_t start;
    int64_t width;
    Epoch epoch_step = 0;
    uint32_t trip_step = 0;

    Actor at(int64_t offset) const;
    bool absorb(const Mark& next);
  };

  using Marks = RangeMap<Mark>;
  /// A byte that several cores read at once has a mark in as many layers.
  using Layers = std::vector<Marks>;

  struct History {
    Marks writes;
    Layers reads;
    Layers atomics;
    Marks cache_lines;
  };

  struct Visit {
    const char* name;
    Use use;
    const Actor& actor;
    const Clock& clock;
  };

  void check_against(const Marks& marks, Use use, Range range, const Visit& visit);
  void check_cache_line(Marks& lines, Range range, const Visit& visit);
  void share(Layers& layers, size_t layer, Range range, const Visit& visit);
  static void place(Marks& marks, Range range, const Actor& actor);

  size_t max_layers_;
  RaceReporter reporter_;
  std::vector<History> histories_;
  std::vector<Epoch> last_flush_;
  bool have_writes_collided_ = false;
};

}  // namespace tw::model

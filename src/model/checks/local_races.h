// Finds races in one core's buffers.
//
// For each buffer, each pipe's reads and writes are logged in order. A new access looks only at the
// ends of those logs that its clock does not cover, which in a correct kernel are a few entries. An
// access makes earlier ones to the same bytes by the same pipe redundant, since whatever follows it
// follows them. Dropping those keeps a log as short as a loop's body.
#pragma once

#include <span>

#include "chip/rules.h"
#include "model/checks/race.h"

namespace tw::model {

/// Whether a region lies in the bytes of UB that its operation has as scratch.
inline bool is_scratch(Range scratch, const Region& region) {
  return region.start.space == Space::Ub && scratch.contains(region.hull());
}

class LocalRaces {
 public:
  struct Touch {
    /// Simplified.
    Region region;
    Use use;
  };

  /// All that one operation does to this core's buffers.
  struct Visit {
    const Actor& actor;
    const Clock& clock;
    std::span<const Touch> touches;
    Range scratch;
    bool scratch_is_hidden = false;
  };

  LocalRaces(chip::Family family, const Topology& topology, FindingLog& findings)
      : family_(family), reporter_(topology, findings) {}

  /// Reports what the operation races with, then logs it. It may be a neighbouring core's.
  void check(const Visit& visit);
  void clear();
  /// How many accesses it remembers.
  size_t record_count() const;

 private:
  struct Record {
    Region region;
    Actor actor;
    /// All that its operation wrote, if that is enough for the pipe's rule on long instructions.
    Range long_result;
    bool is_hidden_scratch;
  };

  struct Log {
    int16_t core;
    Pipe pipe;
    Use use;
    std::vector<Record> records;
    /// Of each record, apart so that a search reads little.
    std::vector<Range> hulls;
    Range extent;
    size_t next_pruning = 0;
  };

  void check_against(const Log& log, const Visit& visit, const Touch& touch);
  chip::Verdict judge(const Record& earlier, const Visit& visit, const Touch& touch) const;
  Range long_result_of(const Visit& visit) const;
  void add(const Record& record, Use use);
  static void prune(Log& log);

  chip::Family family_;
  RaceReporter reporter_;
  std::array<std::vector<Log>, space_count> logs_;
};

}  // namespace tw::model

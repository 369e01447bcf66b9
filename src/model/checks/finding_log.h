// Collects faults, so that each is reported once, with a count.
#pragma once

#include <map>
#include <tuple>

#include "model/checks/actor.h"

namespace tw::model {

class FindingLog {
 public:
  struct Key {
    Finding::Kind kind;
    const Site* site;
    /// The other statement of a race, or the source of undefined bytes.
    const Site* other = nullptr;
    bool is_warning = false;

    auto operator<=>(const Key&) const = default;
  };

  struct Entry {
    Finding finding;
    /// Where it was first seen.
    int32_t block = 0;
    int16_t core = 0;
    /// Among the entries of the log that first held it.
    size_t order = 0;
    bool ended_the_run = false;
    /// If the fix is a new flag, its pipes. `free_flag_mark` then stands for its id, which can only
    /// be chosen once the run has shown which are in use.
    std::optional<std::pair<Pipe, Pipe>> new_flag;
  };

  static constexpr std::string_view free_flag_mark = "EVENT_ID?";

  /// Counts a fault. The first time, returns its entry for the caller to describe.
  Entry* count(const Key& key, const Actor& actor);

  void withdraw(const Key& key) { entries_.erase(key); }

  /// Adds another's counts. Of two descriptions, that of the lower block stays.
  void merge(const FindingLog& other);

  bool has(Finding::Kind kind) const;
  const std::map<Key, Entry>& entries() const { return entries_; }
  Entry& at(const Key& key) { return entries_.at(key); }

 private:
  std::map<Key, Entry> entries_;
};

/// One bit for each id that a run has used, for each ordered pair of pipes.
using FlagsInUse = std::array<std::array<uint8_t, pipe_count>, pipe_count>;

struct Verdicts {
  std::vector<Finding> findings;
  std::vector<Finding> warnings;
};

/// In the order in which they came up, so that a cause stands before its effects, and without those
/// that a comment silences: `tilewright: allow(race)` on the line of either statement. What ended
/// the run cannot be silenced.
Verdicts conclude(const FindingLog& log, const FlagsInUse& in_use, bool strict);

}  // namespace tw::model

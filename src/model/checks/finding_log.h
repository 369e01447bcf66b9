// Collects faults, so that each is reported once, with a count.
#pragma once

#include <map>
#include <tuple>

#include "chip/fix.h"
#include "model/checks/actor.h"
#include "model/isa/region.h"

namespace tw::model {

/// One run of a statement that takes part in a fault.
struct Sighting {
  /// With an epoch, it is an instruction on that pipe. Without, the scalar unit met the fault.
  Actor actor;
  /// For the latter: how many steps its core had sent to the timeline by then.
  int64_t steps_before = 0;
  /// Empty if the fault is about none.
  Range bytes;
  Space space = Space::Ub;
  bool writes = false;
  std::string name;

  /// `tile` may be null.
  void touches(const char* tile, Space in, Range at, bool is_write) {
    *this = {actor, steps_before, at, in, is_write, tile != nullptr ? tile : ""};
  }
};

/// What a run knows about its findings and warnings beyond their words, in their order.
struct Evidence {
  struct Fault {
    chip::Fix fix;
    /// The first is at the finding's own place.
    std::vector<Sighting> sightings;
  };

  std::vector<Fault> findings;
  std::vector<Fault> warnings;
};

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
    /// Its fix is worded from `fix` once the run has shown which flags are in use.
    Finding finding;
    /// Where it was first seen.
    int32_t block = 0;
    int16_t core = 0;
    /// Among the entries of the log that first held it.
    size_t order = 0;
    bool ended_the_run = false;
    chip::Fix fix;
    std::vector<Sighting> sightings;

    /// Names another instruction that takes part.
    Sighting& add_note(const Actor& actor, std::string message) {
      finding.notes.push_back({actor.site->location, std::move(message)});
      return sightings.emplace_back(actor);
    }
  };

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
  Evidence evidence;
};

/// In the order in which they came up, so that a cause stands before its effects, and without those
/// that a comment silences: `tilewright: allow(race)` on the line of either statement. What ended
/// the run cannot be silenced.
Verdicts conclude(const FindingLog& log, const FlagsInUse& in_use, bool strict,
                  chip::Language language);

}  // namespace tw::model

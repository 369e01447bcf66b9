// Cores that order each other through a word in global memory.
//
//   one core:  WORK; store(word, 1); flush       another:  do flush; while (load(word) != 1); USE
//
// The load races with the store, and may see either value. So it is given the old one, for a while.
// A kernel that then does nothing but flush and load again is waiting for the new value, in any
// interleaving, and learns what the writer knew. One that moves on has a race like any other.
#pragma once

#include <map>
#include <set>

#include "model/checks/finding_log.h"
#include "model/isa/region.h"

namespace tw::model {

/// A scalar store to global memory.
struct WordStore {
  Address address;
  int64_t bytes = 0;
  uint64_t old_bits = 0;
  uint64_t new_bits = 0;
  Actor actor;
  Clock clock;
};

/// The stores that were each the last before a flush. It changes only between rounds.
class PublishedWords {
 public:
  void add(const WordStore& store);
  /// Oldest first.
  std::span<const WordStore> at(const Address& address) const;

 private:
  std::map<std::pair<int32_t, int64_t>, std::vector<WordStore>> stores_;
  size_t count_ = 0;
};

/// One core's part.
class Polling {
 public:
  Polling(const PublishedWords& words, const Topology& topology)
      : words_(words), topology_(topology) {}

  void note_work() { ++work_; }
  void note_store(WordStore store) { last_store_ = std::move(store); }
  /// Returns the store that it publishes, if any.
  std::optional<WordStore> note_flush();

  /// What a load sees of a word that holds `bits`. At the end of a wait, it adds to `clock`.
  uint64_t see(const Address& address, int64_t bytes, uint64_t bits, const Actor& actor,
               Clock& clock);

  /// Takes back the races between each load that has waited and the store that it waited for.
  void excuse(FindingLog& findings) const;

 private:
  struct Wait {
    int loads = 0;
    /// The core's counts at the last of them.
    int64_t work = 0;
    int64_t flushes = 0;
    bool is_idle = true;
  };

  const PublishedWords& words_;
  const Topology& topology_;
  int64_t work_ = 0;
  int64_t flushes_ = 0;
  std::optional<WordStore> last_store_;
  /// By the writer's core and epoch.
  std::map<std::pair<int, Epoch>, Wait> waits_;
  std::set<std::pair<const Site*, const Site*>> excused_;
};

}  // namespace tw::model

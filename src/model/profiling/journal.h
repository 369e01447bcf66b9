// What one core knows about its steps that the timeline has no use for. The core writes it during
// its turn, and the recorder reads it between rounds.
#pragma once

#include <deque>
#include <map>

#include "model/checks/clock.h"
#include "model/isa/instruction.h"
#include "model/profile.h"

namespace tw::model {

class Journal {
 public:
  /// From the first byte of a tile that an operation touches to the last.
  struct Touch {
    /// Which core of the block has the buffer, if it is another.
    std::optional<int8_t> neighbour;
    Space space;
    bool writes;
    const char* name;
    Range bytes;
  };

  struct Entry {
    Epoch epoch = 0;
    std::vector<Touch> touches;
  };

  /// Their statements and their peaks are left to the reader.
  using Transfers = std::map<std::tuple<const Site*, Space, Space>, Profile::Transfers>;
  using Operations = std::map<std::pair<Pipe, ElementType>, int64_t>;

  /// One for each step that continues no other, but for the end of a block.
  void add_entry(Epoch epoch) { entries_.push_back({epoch}); }
  /// To the last entry.
  void add_touch(const Region& region, bool writes, bool is_own = true);
  /// Adds a hardware instruction to the totals.
  void count(const Site& site, const Instruction& instruction, const Footprint& footprint);

  Entry take_entry();
  const Transfers& transfers() const { return transfers_; }
  const Operations& operations() const { return operations_; }

 private:
  std::deque<Entry> entries_;
  Transfers transfers_;
  Operations operations_;
};

/// What all the units of a chip that a launch of this shape can use do in a cycle.
double peak_operations(Pipe pipe, ElementType type, const chip::Chip& chip, BlockShape shape);

}  // namespace tw::model

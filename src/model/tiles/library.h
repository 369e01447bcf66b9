// PTO's instructions, expanded into the hardware's. The .pto interpreter calls these.
#pragma once

#include <span>

#include "model/tiles/operands.h"

namespace tw::model::tiles {

/// One instruction of a kernel, with its operands in the order of .pto text: `ins`, then `outs`.
/// The dialect's verifier has checked all that the types decide. What depends on run-time values is
/// checked here, and reported through the core.
struct Call {
  Core& core;
  const Site& site;
  chip::Opcode opcode;
  std::span<const Operand> operands;
  const Modes& modes;

  const Tile& tile(size_t index) const { return std::get<Tile>(operands[index]); }
  const Tile& destination() const { return std::get<Tile>(operands.back()); }
};

chip::Place place_of(const Operand& operand);

/// Issues any instruction of the table that has no result. One that the model lacks ends the run
/// with an `unsupported` finding that names it.
void issue(const Call& call);

/// Makes one pipe wait for what has been issued to another, as the library does inside some of its
/// instructions. It takes the last flag of that pair.
void order_pipes(Core& core, const Site& site, chip::Pipe first, chip::Pipe then);

/// How many records a merge takes from each of up to four lists, if it stops once one has run out.
std::array<int64_t, 4> records_until_exhausted(Core& core, const Site& site,
                                               std::span<const Operand> lists);

/// Reports a tile that is misaligned. Ends the run if it does not fit its buffer.
void check_placement(Core& core, const Site& site, const Tile& tile);

}  // namespace tw::model::tiles

// What a memory plan must know of a chip: its memories, and which operands may share bytes.
#pragma once

#include "chip/instructions.h"

namespace tw::chip {

/// In bytes, for one core. 0 for what is not an on-chip memory.
int64_t capacity_of(Place place, const Chip& chip);

/// What a tile's address must be a multiple of.
int64_t alignment_of(Place place);

/// "UB", "L0A".
std::string_view hardware_name(Place place);

/// From here to the end of UB, the libraries keep the scratch that they are given no tile for.
/// Those of the 950 need none.
constexpr int64_t hidden_scratch_start(Family family) {
  return (family == Family::Ascend310P ? 248 : 184) * kib;
}

/// Whether the library has a quicker way to reduce the rows of such a tile, which takes more
/// scratch. It applies only if the tile's type says that all its lanes are valid.
bool reduces_by_blocks(Family family, ElementType type, int64_t rows, int64_t cols);

/// Whether an instruction may write its result over an operand of the same layout and lane width.
bool may_work_in_place(const Instruction& instruction, size_t operand, Family family);

}  // namespace tw::chip

// Auto mode, in which the vendor's compiler places the tiles and writes the sync.
//
// Native code cannot be looked at in advance, so the model does both as the kernel runs. A tile
// gets its address when it is first used, and an instruction waits for the earlier ones that it
// depends on.
#pragma once

#include "native/pto/operands.h"

namespace tw::native::pto {

// auto_storage.cpp

/// Starts an instruction. Its operands do not take each other's room.
void begin_auto_call();
/// Says in advance that the instruction has this operand.
void keep_in_place(const calls::TileState& state);
/// Where a tile's storage starts. Ends the run if it has no room.
int64_t auto_address(Core& core, const Site& site, const calls::TileState& state,
                     const tiles::Tile& tile, Role role);
void share_storage(calls::TileState& tile, const calls::TileState& source);

// auto_sync.cpp

/// Issues the flags and the barrier that the next instruction on `pipe` needs.
void auto_sync(Core& core, const Site& site, chip::Pipe pipe,
               std::span<const tiles::Operand> operands, std::span<const Role> roles);

inline void auto_sync(Core& core, const Site& site, chip::Pipe pipe, const tiles::Operand& operand,
                      Role role) {
  auto_sync(core, site, pipe, {&operand, 1}, {&role, 1});
}

}  // namespace tw::native::pto

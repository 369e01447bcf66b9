// What a queue between a block's cores has where its operations do not say.
#pragma once

#include "ir/pto/ops.h"

namespace tw::pto {

/// The `dir_mask` of a queue with a ring for each direction.
inline constexpr int64_t both_ways = 3;

/// In each direction, of an `aic_initialize_pipe` or an `aiv_initialize_pipe`.
template <class Op>
int64_t slot_count(Op open) {
  return open.getSlotNum().value_or(open.getDirMask() == both_ways ? 4 : 8);
}

/// The buffer that it names. Throws CompileError if the file has none.
ReserveBufferOp imported_buffer(ImportReservedBufferOp op);

}  // namespace tw::pto

// The PTO instructions that move tiles to and from global memory, and between a core's buffers.
#pragma once

#include "model/tiles/library.h"

namespace tw::model::tiles {

/// Issues `tload`, `tstore` and `tprefetch`, and `tmov`, `textract`, `tinsert`, `tfillpad` and
/// `texpands` unless all their tiles are in UB. False for any other call.
bool issue_transfer(const Call& call);

/// `mgather` and `mscatter`, in tables.cpp.
void gather_from_table(const Call& call);
void scatter_to_table(const Call& call);

}  // namespace tw::model::tiles

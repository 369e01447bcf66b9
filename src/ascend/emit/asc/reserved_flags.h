// Ascend C reserves the last two ids of each pair of pipes. Inserted sync leaves them out, but an
// author's flags keep their ids.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace tw::ascend::emit::asc {

/// Writes a warning to standard error for each line that sets such a flag.
void warn_of_reserved_flags(mlir::ModuleOp module);

}  // namespace tw::ascend::emit::asc

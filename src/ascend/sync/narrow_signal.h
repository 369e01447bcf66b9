#pragma once

#include <llvm/ADT/StringRef.h>

namespace tw::ascend {

/// Marks a `sync.set` that speaks only of what its own pipe has done. Inserted sync then does not
/// make it follow other pipes, which would hold up the next load until the last store has landed.
/// `insert_sync` removes the mark.
inline constexpr llvm::StringLiteral narrow_signal_attribute = "ownPipe";

}  // namespace tw::ascend

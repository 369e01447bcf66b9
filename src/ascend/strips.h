// Computes lanewise operations on a large tile a strip at a time, so that their temporaries are
// those of one strip.
//
//   before: %y = tile.tanh %x : 16x1024xf32          five more tiles of 64 KiB
//   after:  for band = 0 to 8 { %y[2 band :] = the legal form of tanh(%x[2 band :]) }
//
// Legalization marks single operations whose rewriting is large. Where memory is short,
// `mark_chains` marks all, and a whole expression shares one loop.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tw::ascend {

class Lowering;

/// On a lanewise operation that legalization has left for `lower_in_strips`.
inline constexpr llvm::StringLiteral strips_attribute = "ascend.in_strips";

/// A strip is whole rows with at most this many lanes, or so many lanes of a longer row.
inline constexpr int64_t strip_lanes = 2048;

/// The lanes that a row takes in a tile of 16-bit elements.
inline int64_t padded_for_strips(int64_t cols) { return llvm::divideCeilSigned(cols, 16) * 16; }

inline bool goes_in_strips(mlir::Operation* op) { return op->hasAttr(strips_attribute); }

/// Whether a value is a tile of more than one strip.
bool is_large(mlir::Value value);

/// Marks every lanewise operation on large tiles. The kernel is not yet legalized.
void mark_chains(mlir::func::FuncOp kernel);

void lower_in_strips(Lowering& to, mlir::Operation* op);

}  // namespace tw::ascend

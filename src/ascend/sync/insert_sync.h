// Adds the flags and barriers that keep a core's pipes in program order wherever they share bytes.
//
//   before:  for i { tload t, x[i];  texp t, t;  tstore y[i], t }
//
//   after:   set MTE3->MTE2
//            for i {
//              wait MTE3->MTE2;  tload t, x[i];   set MTE2->V
//              wait MTE2->V;     texp t, t;       set V->MTE3
//              wait V->MTE3;     tstore y[i], t;  set MTE3->MTE2
//            }
//            wait MTE3->MTE2
//
// Runs after memory planning: tiles without an address are taken to share no bytes. The sync that
// the module has stays, and counts. Tested in tests/lit/sync and tests/sync.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "chip/chip.h"

namespace tw::ascend {

struct SyncOptions {
  /// Different pointers may reach the same bytes, and so may the rows of a view whose strides are
  /// left to run time.
  bool may_alias = false;
  /// Drains all pipes before each instruction instead: slow, but a reference to compare with.
  bool barriers_only = false;
  /// Leaves ids 6 and 7 of each pair of pipes alone, as Ascend C reserves them.
  bool is_for_ascend_c = false;
};

/// Throws CompileError for control flow that it cannot follow.
void insert_sync(mlir::ModuleOp module, const chip::Chip& chip, const SyncOptions& options = {});

}  // namespace tw::ascend

// The Ascend back end: from a tile kernel, or anyone's PTO, to PTO that is ready to run.
//
// All of these throw CompileError, at the user's line, for what the chip cannot do or hold. With
// TILEWRIGHT_DUMP_DIR set, they write each stage there.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <string>

#include "ascend/check/check.h"
#include "ascend/emit/cpp.h"
#include "chip/chip.h"

namespace tw::ascend {

struct Options {
  /// A tile kernel always gets its sync. PTO otherwise keeps to the sync that it has.
  bool inserts_sync = true;
  /// Different pointers may reach the same bytes.
  bool may_alias = false;
  /// The sync that is inserted drains all pipes before each instruction.
  bool barriers_only = false;
  /// A buffer-level kernel gets its sync between pipes, as if it had asked.
  bool syncs_local_buffers = false;

  bool operator==(const Options&) const = default;
};

/// A module that holds the kernel in the pto dialect, with no addresses and no sync. `kernel` must
/// be a verified tile kernel, and is rewritten on the way.
mlir::OwningOpRef<mlir::ModuleOp> lower_to_pto(mlir::func::FuncOp kernel, const chip::Chip& chip,
                                               const Options& options = {});

/// Gives a verified PTO module what it lacks: scratch tiles, addresses and, if asked, sync. `name`
/// is for the files of its stages.
void finish(mlir::ModuleOp module, std::string_view name, const chip::Chip& chip,
            const Options& options);

/// The same, with the verifiers' closest look in place of their quickest.
CheckResult finish_and_check(mlir::ModuleOp module, std::string_view name, const chip::Chip& chip,
                             const Options& options, bool strict);

/// `lower_to_pto`, then `finish`.
mlir::OwningOpRef<mlir::ModuleOp> compile_to_pto(mlir::func::FuncOp kernel, const chip::Chip& chip,
                                                 Options options = {});

/// That module as the text that ptoas reads, under a comment that explains its parameters.
std::string emit_pto(mlir::func::FuncOp kernel, const chip::Chip& chip,
                     const Options& options = {});

/// `finish`, then the module as C++. Ascend C gets a plan of its own where it needs one.
std::string finish_as_cpp(mlir::ModuleOp module, std::string_view name, const chip::Chip& chip,
                          const Options& options, const CppOptions& how);

/// `lower_to_pto`, then that.
std::string compile_to_cpp(mlir::func::FuncOp kernel, const chip::Chip& chip,
                           CppOptions::Library language, Options options = {});

/// With values named as in the source.
std::string print(mlir::ModuleOp module);

}  // namespace tw::ascend

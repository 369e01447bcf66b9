// A .pto file as a whole: reading it for a chip, and following its calls.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <memory>
#include <string_view>

#include "chip/chip.h"
#include "tilewright/error.h"

namespace tw::pto {

/// The text may well be right, but uses an operation or a type that Tilewright lacks.
class UnsupportedError : public CompileError {
 public:
  using CompileError::CompileError;
};

/// The text cannot be parsed, whatever the chip.
class SyntaxError : public CompileError {
 public:
  using CompileError::CompileError;
};

/// A single-threaded context that knows the dialects of .pto files: pto, func, arith, math and scf.
std::unique_ptr<mlir::MLIRContext> make_context();

/// A chip of the architecture that the text names in `pto.target_arch` or `pto.device-spec`. Null
/// if it names none. The text need not be well formed.
const chip::Chip* named_chip(std::string_view text);

/// Reads .pto text and verifies it for `chip`, whatever architecture it names. Throws a kind of
/// CompileError, which names `file`.
///
/// The result has one spelling for each thing:
/// - the functions of nested modules stand in the outer one, with their module's kernel kind;
/// - `pto.entry` stands for its synonyms, and `satmode` for `sat_mode`;
/// - a `tmrgsort` of several tiles has a scratch tile.
mlir::OwningOpRef<mlir::ModuleOp> parse(mlir::MLIRContext& context, std::string_view text,
                                        std::string_view file, const chip::Chip& chip);

/// Null if the function has no body.
mlir::func::FuncOp callee_of(mlir::func::CallOp call);

}  // namespace tw::pto

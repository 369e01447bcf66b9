// Turns MLIR's diagnostics into our exceptions.
//
// MLIR is built without exceptions, so none may pass through its frames: code inside a pass or a
// walk emits a diagnostic and fails, and the caller outside throws.
#pragma once

#include <mlir/IR/Diagnostics.h>

#include <optional>

#include "tilewright/error.h"

namespace tw::ir {

Location to_location(mlir::Location location);
mlir::Location to_mlir(mlir::MLIRContext* context, const Location& location);

/// Keeps the first error that a context reports during this object's life.
class ErrorCollector {
 public:
  explicit ErrorCollector(mlir::MLIRContext* context);

  /// Throws that error as a CompileError if `result` is a failure.
  void check(mlir::LogicalResult result);

 private:
  std::optional<CompileError> first_;
  mlir::ScopedDiagnosticHandler handler_;
};

}  // namespace tw::ir

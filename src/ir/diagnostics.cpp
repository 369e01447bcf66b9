#include "ir/diagnostics.h"

#include <mlir/IR/BuiltinAttributes.h>

namespace tw::ir {

Location to_location(mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!place) return {};
  return {place.getFilename().str(), place.getLine(), place.getColumn()};
}

mlir::Location to_mlir(mlir::MLIRContext* context, const Location& location) {
  if (location.file.empty()) return mlir::UnknownLoc::get(context);
  return mlir::FileLineColLoc::get(context, location.file, location.line, location.column);
}

ErrorCollector::ErrorCollector(mlir::MLIRContext* context)
    : handler_(context, [this](mlir::Diagnostic& diagnostic) {
        if (!first_ && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error) {
          first_.emplace(diagnostic.str(), to_location(diagnostic.getLocation()));
        }
      }) {}

void ErrorCollector::check(mlir::LogicalResult result) {
  if (succeeded(result)) return;
  throw std::exchange(first_, std::nullopt)
      .value_or(CompileError("the compiler failed without a reason; this is a bug in Tilewright"));
}

}  // namespace tw::ir

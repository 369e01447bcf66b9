#include "ascend/emit/asc/reserved_flags.h"

#include <cstdio>

#include "ascend/plan/given.h"
#include "ir/diagnostics.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

void warn_of_reserved_flags(mlir::ModuleOp module) {
  constexpr int64_t first_reserved = 6;
  constexpr int64_t last_reserved = 7;
  llvm::DenseSet<mlir::Location> seen;
  const auto warn = [&](auto set, std::optional<int64_t> id) {
    if (!id || *id < first_reserved || *id > last_reserved) return;
    if (!seen.insert(set.getLoc()).second) return;
    const Location at = ir::to_location(set.getLoc());
    const std::string message =
        cat(at.file, ":", at.line, ":", at.column, ": warning: set_flag: Ascend C reserves id ",
            *id, ", so its own flags from ", chip::to_string(set.getSrcPipe().getValue()), " to ",
            chip::to_string(set.getDstPipe().getValue()),
            " may collide with this one; use an id from 0 to 5\n");
    std::fputs(message.c_str(), stderr);
  };
  module.walk([&](mlir::Operation* op) {
    if (auto set = llvm::dyn_cast<pto::SetFlagOp>(op)) warn(set, set.getEventId().getValue());
    if (auto set = llvm::dyn_cast<pto::SetFlagDynOp>(op)) {
      warn(set, plan::greatest_value(set.getEventId()));
    }
  });
}

}  // namespace tw::ascend::emit::asc

// Room in UB for what takes Ascend C more than one call. The emitter takes bytes that the plan has
// left free. If there are too few, the kernel is planned again around some that are set aside.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "chip/chip.h"
#include "tilewright/error.h"

namespace tw::ascend::emit::asc {

/// The plan leaves too few bytes free.
class NoRoom : public CompileError {
 public:
  NoRoom(const std::string& message, const Location& location, int64_t spare_bytes)
      : CompileError(message, location), bytes_(spare_bytes) {}
  int64_t bytes() const { return bytes_; }

 private:
  int64_t bytes_;
};

/// Keeps the planner away from so many bytes, and from those that Ascend C's library uses.
void set_aside(mlir::ModuleOp module, const chip::Chip& chip, int64_t bytes);
/// Frees them again, after planning.
void give_back(mlir::ModuleOp module);

}  // namespace tw::ascend::emit::asc

// The bytes that a file has given out itself, which a plan must keep clear of.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <optional>
#include <vector>

#include "ascend/plan/packing.h"
#include "ir/pto/ops.h"

namespace tw::ascend::plan {

/// The memory and the size of what an operation allocates, reserves or assigns.
struct Footprint {
  chip::Place place;
  int64_t bytes;
};

/// Nothing for any other operation.
std::optional<Footprint> footprint_of(mlir::Operation* op);

/// Whether such an operation leaves its address to the planner.
bool lacks_address(mlir::Operation* op);

struct Given {
  mlir::Operation* op;
  chip::Place place;
  /// All that it may take, if its address is computed. Nothing if that has no known bounds.
  std::optional<Range> bytes;
};

std::vector<Given> find_given(mlir::func::FuncOp function);

/// Of a number that is computed as addresses are. Nothing if it has no known bounds.
std::optional<int64_t> greatest_value(mlir::Value number);

}  // namespace tw::ascend::plan

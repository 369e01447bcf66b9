// The local dialect, which ops.td defines and documents.
#pragma once

#include "ir/tile/ops.h"

#include "generated/local/dialect.h.inc"
#include "generated/local/enums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "generated/local/types.h.inc"
#define GET_OP_CLASSES
#include "generated/local/ops.h.inc"

namespace tw::local {

inline bool is_buffer(mlir::Value value) { return llvm::isa<BufferType>(value.getType()); }

/// What a buffer or a scalar holds.
ElementType element_type_of(mlir::Value value);

/// The first operation of this dialect in a kernel. Null for a tile kernel.
mlir::Operation* find_first(mlir::Operation* kernel);

/// The operation as the C++ API spells it: "exp", "reduce_max".
std::string name_of(mlir::Operation* op);

}  // namespace tw::local

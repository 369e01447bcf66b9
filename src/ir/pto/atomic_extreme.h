// Atomic max and min, which the chips have and PTO has no word for.
//
// The lowering marks a plain `tstore` with an attribute of its own. The model and the C++ emitter
// know it. ptoas would ignore it, so it is never emitted as text.
#pragma once

#include "ir/pto/ops.h"

namespace tw::pto {

/// A `ScatterAtomicAttr` of max or min.
inline constexpr llvm::StringLiteral atomic_extreme_attribute = "atomicExtreme";

inline std::optional<ScatterAtomic> atomic_extreme_of(mlir::Operation* op) {
  const auto kind = op->getAttrOfType<ScatterAtomicAttr>(atomic_extreme_attribute);
  return kind ? std::optional(kind.getValue()) : std::nullopt;
}

}  // namespace tw::pto

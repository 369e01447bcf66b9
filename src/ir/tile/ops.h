// The operations of the tile dialect, which ops.td defines and documents.
#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/OpDefinition.h>
#include <mlir/Interfaces/InferTypeOpInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "ir/tile/types.h"

namespace tw::tile {

/// On an `scf.for`: how many iterations' tiles may be in flight at once.
inline constexpr llvm::StringLiteral buffers_attribute = "tile.buffers";
inline constexpr int64_t max_buffers = 8;

/// A loop whose step is below 1 fails with this, unless it starts at its end.
inline constexpr llvm::StringLiteral bad_step_message = "loop: a run-time step must be positive";

/// No memory holds a longer axis. The limit lets an analysis of bounds rule out wrapping.
inline constexpr int64_t max_tensor_extent = int64_t{1} << 48;

/// On the module: the version of the text form. A module without it has version 1.
inline constexpr llvm::StringLiteral version_attribute = "tile.version";
inline constexpr int64_t format_version = 1;

/// Starts an error in the user's terms, such as "matmul: ".
mlir::InFlightDiagnostic reject(mlir::Operation* op);
mlir::LogicalResult verify_domain(mlir::Operation* op, mlir::Type type, Domain domain);
mlir::LogicalResult verify_axis(mlir::Operation* op, uint64_t axis, mlir::Type type);
mlir::LogicalResult verify_result(mlir::Operation* op, llvm::ArrayRef<int64_t> shape,
                                  ElementType element);

template <class Op>
struct Lanewise : mlir::OpTrait::TraitBase<Op, Lanewise> {};

template <Domain domain>
struct Takes {
  template <class Op>
  struct Impl : mlir::OpTrait::TraitBase<Op, Impl> {
    // NOLINTNEXTLINE(readability-identifier-naming): MLIR calls it by this name.
    static mlir::LogicalResult verifyTrait(mlir::Operation* op) {
      return verify_domain(op, op->getOperand(0).getType(), domain);
    }
  };
};

/// What a prefetch changes.
struct Caches : mlir::SideEffects::Resource::Base<Caches> {
  llvm::StringRef getName() final { return "caches"; }
};

/// The value of an integer `tile.constant`.
std::optional<int64_t> constant_integer(mlir::Value value);

}  // namespace tw::tile

#define GET_OP_CLASSES
#include "generated/tile/ops.h.inc"

namespace tw::tile {

inline bool is_lanewise(mlir::Operation* op) { return op->hasTrait<Lanewise>(); }

/// Whether the operation reads, or writes, the tensor that is its first operand.
inline bool reads_tensor(mlir::Operation* op) {
  return llvm::isa<LoadOp, PrefetchOp, LoadScalarOp, GatherOp, AtomicOp>(op);
}
inline bool writes_tensor(mlir::Operation* op) {
  return llvm::isa<StoreOp, StoreScalarOp, ScatterOp, AtomicOp>(op);
}

/// The tensor that a view or a clip is made from; null for a parameter.
mlir::Value source_of(mlir::Value tensor);
/// The parameter that a tensor is, or lies in.
mlir::BlockArgument root_of(mlir::Value tensor);
/// Whether anything reads, or writes, the tensor or one that is made from it.
bool is_read(mlir::Value tensor);
bool is_written(mlir::Value tensor);

/// Whether an integer scalar's definition shows that it is at least 0, unless it overflows.
bool is_never_negative(mlir::Value scalar);

}  // namespace tw::tile

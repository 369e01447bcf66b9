// Lowers a tile kernel to the pto dialect, in one walk that builds a new function.
//
//   before: %m = tile.reduce max %x axis 1
//           %d = tile.sub %x, broadcast(%m)
//   after:  %m = alloc_tile;  trowmax ins(%x) outs(%m)
//           %d = alloc_tile;  trowexpandsub ins(%x, %m) outs(%d)
//
// Each tile gets a buffer of its own, which is written once; reuse is a memory planner's job.
//
//   in the language           in PTO
//   tile of A x B x C         A * B rows of C lanes
//   tile of A x B x 1         one row of A * B lanes, so that a column is dense
//   unsigned integers         signless, and cast for the instructions that care
//   mask tile                 f16 lanes of 0 or 1; a selection takes its comparison's packed bits
//   64-bit scalar             index
//
// This header holds what the lower_*.cpp files share. They throw CompileError to refuse an
// operation, so none of them runs inside a callback of MLIR's.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/IRMapping.h>

#include "ascend/tile_builder.h"
#include "ir/tile/ops.h"

namespace tw::ascend {

/// Appends the kernel's PTO form to `module`. The kernel must have been legalized.
mlir::func::FuncOp lower_kernel(mlir::func::FuncOp kernel, const chip::Chip& chip,
                                mlir::ModuleOp module);

/// A tensor parameter.
struct Tensor {
  std::string name;
  ElementType element;
  Value pointer;
  Value view;
  Values sizes;
  Values strides;
  bool is_written = false;  ///< Anywhere in the kernel.
};

/// The state of one kernel's lowering: a builder, and what each tile value has become.
class Lowering : public TileBuilder {
 public:
  using TileBuilder::TileBuilder;

  Value operator[](Value original) const { return values_.lookup(original); }
  Values operator[](mlir::ValueRange originals) const;
  void bind(Value original, Value lowered) { values_.map(original, lowered); }

  Tensor& tensor(Value parameter) { return tensors_[parameter]; }
  /// A comparison's result as the hardware gives it; null for any other mask.
  Value& packed_bits(Value mask) { return packed_bits_[mask]; }

  mlir::Type scalar_type(ElementType type);
  mlir::Type lane_type(ElementType type);
  /// As `lane_type`, but unsigned where the type is.
  mlir::Type exact_lane_type(ElementType type);
  Value scalar_to_lane(Value scalar, ElementType type);
  Value lane_to_scalar(Value lane, ElementType type);

  /// A new buffer for a tile value, named after the operation that makes it.
  Value allocate_for(Value tile);
  /// The same, and the value is bound to it.
  Value define(Value tile);

  /// Throws "<operation>: <reason>" at the operation's line.
  [[noreturn]] static void refuse(mlir::Operation* op, const std::string& reason);
  /// Refuses with "<chip> has no instruction for <what>".
  [[noreturn]] void refuse_missing(mlir::Operation* op, const std::string& what,
                                   chip::TypeSet alternatives = {}) const;
  /// Refuses unless the instruction takes the type.
  void require(mlir::Operation* op, Opcode opcode, ElementType type) const;

 private:
  mlir::IRMapping values_;
  llvm::DenseMap<Value, Tensor> tensors_;
  llvm::DenseMap<Value, Value> packed_bits_;
};

/// The rows and lanes of the buffer that holds a tile of this shape.
Extents layout_of(Shape shape);
/// The same, but with a row for each lane of a column, as in global memory.
Extents matrix_of(Shape shape);

/// The type of a tile's lanes in its buffer: signed for unsigned, and f16 for a mask.
ElementType lane_element(ElementType type);

/// A tile that repeats something smaller, which many instructions take in its place.
struct Repetition {
  enum class Kind : uint8_t { None, Scalar, RowValues, ColValues };
  Kind kind = Kind::None;
  Value source;  ///< The lane, the dense column or the row.
};
Repetition find_repetition(Lowering& to, Value tile);

/// Converts a buffer's lanes as `tile.cast` does, or refuses `op`.
Value convert(Lowering& to, mlir::Operation* op, Value tile, ElementType from, ElementType target,
              tile::Rounding rounding);

/// Lowers the operations of a block, but for its terminator.
void lower_block(Lowering& to, mlir::Block& block);

void lower_scalar(Lowering& to, mlir::Operation* op);       // Any lanewise operation on scalars.
void lower_elementwise(Lowering& to, mlir::Operation* op);  // Arithmetic on tiles.
void lower(Lowering& to, tile::CmpOp op);
void lower(Lowering& to, tile::SelectOp op);

void lower(Lowering& to, tile::CastOp op);
void lower(Lowering& to, tile::BitcastOp op);
void lower(Lowering& to, tile::FloorOp op);
void lower(Lowering& to, tile::CeilOp op);

void lower(Lowering& to, tile::SplatOp op);
void lower(Lowering& to, tile::IotaOp op);
void lower(Lowering& to, tile::BroadcastOp op);
void lower(Lowering& to, tile::ReshapeOp op);
void lower(Lowering& to, tile::TransposeOp op);
void lower(Lowering& to, tile::SliceOp op);
void lower(Lowering& to, tile::ConcatOp op);
void lower(Lowering& to, tile::ItemOp op);

void lower(Lowering& to, tile::ReduceOp op);
void lower(Lowering& to, tile::ArgReduceOp op);

void lower(Lowering& to, tile::LoadOp op);
void lower(Lowering& to, tile::PrefetchOp op);
void lower(Lowering& to, tile::StoreOp op);
void lower(Lowering& to, tile::AtomicOp op);
void lower(Lowering& to, tile::LoadScalarOp op);
void lower(Lowering& to, tile::StoreScalarOp op);
void lower(Lowering& to, tile::GatherOp op);
void lower(Lowering& to, tile::ScatterOp op);

void lower(Lowering& to, mlir::scf::ForOp op);
void lower(Lowering& to, mlir::scf::IfOp op);

void lower(Lowering& to, tile::PrintOp op);
void lower(Lowering& to, tile::AssertOp op);
/// Prints the message and stops the core, if the condition holds.
void trap_if(Lowering& to, Value fails, llvm::StringRef message);

}  // namespace tw::ascend

// Lowers a tile kernel to the pto dialect, in one walk that builds a new function.
//
//   before: %m = tile.reduce max %x axis 1
//           %d = tile.sub %x, broadcast(%m)
//   after:  %m = alloc_tile;  trowmax ins(%x) outs(%m)
//           %d = alloc_tile;  trowexpandsub ins(%x, %m) outs(%d)
//
// Each tile gets a buffer of its own; reuse is a memory planner's job. Its valid shape covers the
// lanes that matter (tails.h), which for most kinds of operand are all of them.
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

#include "ascend/tails.h"
#include "ascend/tile_builder.h"
#include "ir/tile/ops.h"

namespace tw::ascend {

class Lowering;

/// Is offered each operation first, and returns whether it has lowered it.
using Extension = llvm::function_ref<bool(Lowering&, mlir::Operation*)>;

/// Appends the kernel's PTO form to `module`. The kernel must have been legalized, and have no
/// matmul. `changing` has the numbers of the parameters that change without a store of this
/// function's naming them: through an alias, or by another core.
mlir::func::FuncOp lower_kernel(mlir::func::FuncOp kernel, const chip::Chip& chip,
                                mlir::ModuleOp module, llvm::ArrayRef<unsigned> changing,
                                Extension extension = nullptr);

/// A tensor parameter, or a view or a clip of one.
struct Tensor {
  std::string name;
  ElementType element;
  Value pointer;
  Value view;
  Values sizes;
  Values strides;
  bool is_written = false;  ///< Anywhere in the kernel, which the scalar cache would not see.
};

/// The state of one kernel's lowering: a builder, and what each tile value has become.
class Lowering : public TileBuilder {
 public:
  Lowering(mlir::Block& entry, const chip::Chip& chip, Granules granules, Tails tails)
      : TileBuilder(entry, chip, std::move(granules)), tails_(std::move(tails)) {}

  Value operator[](Value original) const { return values_.lookup(original); }
  Values operator[](mlir::ValueRange originals) const;
  void bind(Value original, Value lowered) { values_.map(original, lowered); }

  Extension& extension() { return extension_; }
  Tensor& tensor(Value original) { return tensors_[original]; }
  /// A comparison's result as the hardware gives it; null for any other mask.
  Value& packed_bits(Value mask) { return packed_bits_[mask]; }

  /// Tiles that get no buffer, as each of their users computes their lanes on the way.
  llvm::DenseSet<Value>& inlined() { return inlined_; }

  /// The lanes of a tile's buffer that matter. It must first be asked where the tile is made.
  Corner needed(Value tile);
  /// How many lanes of a column matter. Its buffer's valid shape has them all.
  Value needed_of_column(Value tile);
  /// An operand's buffer, with the valid shape that the operation's result needs.
  Value operand(mlir::Operation* op, Value tile) {
    return corner((*this)[tile], needed(op->getResult(0)));
  }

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

 private:
  Value lanes_up_to(const Edge& edge);
  Value lanes_up_to(const Reach& reach, int64_t all, mlir::Block* block);

  Extension extension_;
  mlir::IRMapping values_;
  llvm::DenseMap<Value, Tensor> tensors_;
  llvm::DenseMap<Value, Value> packed_bits_;
  llvm::DenseSet<Value> inlined_;
  Tails tails_;
  /// So that tiles with one reach have one extent, and need no subview between them.
  std::vector<std::tuple<mlir::Block*, Reach, Value>> reaches_;
};

/// The rows and lanes of the buffer that holds a tile of this shape.
Extents layout_of(Shape shape);
/// The same, but with a row for each lane of a column, as in global memory.
Extents matrix_of(Shape shape);

/// The type of a tile's lanes in its buffer: signed for unsigned, and f16 for a mask.
ElementType lane_element(ElementType type);

/// A tile that repeats something smaller, which many instructions take in its place.
struct Repetition {
  Repeats kind = Repeats::None;
  Value source;  ///< The lane, the dense column or the row, as far as `valid` needs it.
};
Repetition find_repetition(Lowering& to, Value tile, Corner valid);

/// Whether the vector unit can do a lanewise operation on tiles, or a cast.
bool has_instruction(const Lowering& to, mlir::Operation* op);
bool has_conversion(const Lowering& to, ElementType from, ElementType target,
                    tile::Rounding rounding);

/// Converts a buffer's lanes as `tile.cast` does. `has_conversion` must hold.
Value convert(Lowering& to, Value tile, ElementType from, ElementType target,
              tile::Rounding rounding = tile::Rounding::NearestEven);

/// A lanewise operation on one lane, whose operands are given as scalars.
Value compute_scalar(Lowering& to, mlir::Operation* op, llvm::ArrayRef<Value> operands);
Value compare_scalars(Lowering& to, tile::Predicate predicate, Value a, Value b, ElementType type);
Value cast_scalar(Lowering& to, Value a, ElementType from, ElementType target,
                  tile::Rounding rounding);
/// An f32 of any float.
Value widen_scalar(Lowering& to, Value number);

/// Lowers a lanewise operation on tiles to a loop on the scalar unit, if that is where it belongs.
bool lower_by_lanes(Lowering& to, mlir::Operation* op);

/// Lowers the operations of a block, but for its terminator.
void lower_block(Lowering& to, mlir::Block& block);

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
void lower(Lowering& to, tile::TakeOp op);
void lower(Lowering& to, tile::ItemOp op);

void lower(Lowering& to, tile::ReduceOp op);
void lower(Lowering& to, tile::ArgReduceOp op);
void lower(Lowering& to, tile::SortOp op);

void lower(Lowering& to, tile::ViewOp op);
void lower(Lowering& to, tile::ClipOp op);
void lower(Lowering& to, tile::LoadOp op);
void lower(Lowering& to, tile::PrefetchOp op);
void lower(Lowering& to, tile::StoreOp op);
void lower(Lowering& to, tile::AtomicOp op);
void lower(Lowering& to, tile::LoadScalarOp op);
void lower(Lowering& to, tile::StoreScalarOp op);
void lower(Lowering& to, tile::GatherOp op);
void lower(Lowering& to, tile::ScatterOp op);

void lower(Lowering& to, mlir::scf::ForOp op);
void lower(Lowering& to, mlir::scf::WhileOp op);
void lower(Lowering& to, mlir::scf::IfOp op);

void lower(Lowering& to, tile::PrintOp op);
void lower(Lowering& to, tile::AssertOp op);
/// Prints the message and stops the core, if the condition holds. The first `{}`s in it stand for
/// the numbers.
void trap_if(Lowering& to, Value fails, llvm::StringRef message,
             llvm::ArrayRef<Value> numbers = {});

}  // namespace tw::ascend

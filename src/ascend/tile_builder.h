// Builds tile buffers and the instructions on them.
//
// Every buffer here is row-major. Its rows are padded to a whole number of 32-byte blocks, and its
// valid shape leaves the padding out:
//
//   6 rows of 11 f32     !pto.tile_buf<vec, 6x16xf32, valid=6x11>
//
// ptoas wants both sides of a conversion allocated alike. So where a kernel converts rows of some
// length, all its rows of that length are padded to one granule: a block of the narrowest type.
#pragma once

#include "ascend/scalar_builder.h"
#include "ir/pto/ops.h"
#include "support/rounding.h"

namespace tw::ascend {

using chip::Opcode;
using pto::Extents;

/// For a length of rows, the number of lanes that they are padded to a multiple of.
using Granules = llvm::DenseMap<int64_t, int64_t>;

/// A valid shape, which may be known only at run time.
struct Corner {
  Value rows;
  Value cols;

  bool operator==(const Corner&) const = default;
};

class TileBuilder : public ScalarBuilder {
 public:
  TileBuilder(mlir::Block& entry, const chip::Chip& chip, Granules granules)
      : ScalarBuilder(entry), chip_(&chip), granules_(std::move(granules)) {}

  const chip::Chip& chip() const { return *chip_; }
  /// The lanes that a row of `cols` takes.
  int64_t padded(mlir::Type element, int64_t cols) const;
  bool has(Opcode opcode, ElementType type) const;
  bool has(Opcode opcode, mlir::Type type) const;

  /// The operands end with the destination.
  void emit(Opcode opcode, mlir::ValueRange operands,
            llvm::ArrayRef<mlir::NamedAttribute> attributes = {});

  template <class Attribute, class Enum>
  mlir::NamedAttribute setting(llvm::StringRef name, Enum value) {
    return {name, Attribute::get(ops().getContext(), value)};
  }

  Value allocate(const pto::TileSpec& spec, llvm::StringRef name);
  Value allocate(mlir::Type element, Extents valid, llvm::StringRef name);
  /// A buffer of which only a corner is valid.
  Value allocate(pto::TileSpec spec, Corner valid, llvm::StringRef name);
  /// A buffer with the shape and the valid shape of `model`.
  Value allocate_like(Value model, mlir::Type element, llvm::StringRef name);
  /// One lane for each of `rows` rows, densely, as row reductions write them.
  Value allocate_column(mlir::Type element, int64_t rows, llvm::StringRef name);

  // Aliases, which move no data.
  Value alias(Value tile, const pto::TileSpec& spec);
  Value bitcast(Value tile, mlir::Type element);
  /// A one-row tile as a dense column, or the reverse.
  Value flip(Value vector);
  Value rectangle(Value tile, Value row, Value col, Extents shape, Corner valid);
  /// The same with `valid` lanes, in the shape that those are padded to.
  Value subview(Value tile, Value row, Value col, Extents valid);
  Value corner(Value tile, Value rows, Value cols) { return corner(tile, {rows, cols}); }
  Value corner(Value tile, Corner valid);
  Corner valid_of(Value tile);

  // These work for every type and shape. Where no instruction does, they go lane by lane.
  void fill(Value destination, Value scalar);
  void copy(Value destination, Value source);
  /// The same lanes in row-major order, cut into other rows.
  Value reshape(Value tile, Extents valid);

  /// The lane at a position in a tile of any rank, whose leading axes are folded into rows.
  Value lane_offset(Value tile, llvm::ArrayRef<Value> extents, llvm::ArrayRef<Value> position);
  Value get_lane(Value tile, llvm::ArrayRef<Value> extents, llvm::ArrayRef<Value> position);
  void set_lane(Value tile, llvm::ArrayRef<Value> extents, llvm::ArrayRef<Value> position,
                Value scalar);
  Value first_lane(Value tile) { return get_lane(tile, index(1), index(0)); }
  void set_each_lane(Value tile, Shape shape, llvm::function_ref<Value(llvm::ArrayRef<Value>)> at);

 private:
  pto::TileBufType type_of(const pto::TileSpec& spec);

  const chip::Chip* chip_;
  Granules granules_;
};

inline int64_t lanes_per_block(mlir::Type element) {
  return 8 * chip::block_bytes / element.getIntOrFloatBitWidth();
}

/// An extent as a type spells it: the constant, or `?`.
inline int64_t static_extent(Value extent) { return known(extent).value_or(pto::dynamic); }

}  // namespace tw::ascend

// The cube core's side of Ascend C, and what passes between a block's cores.
//
//   before: pto.textract ins(%panel, %c0, %c64) outs(%left)
//           pto.tmatmul ins(%left, %right) outs(%sum)
//   after:  tiles::LoadAsImage(left, panel[8192], 128, 128, 64, false);
//           Mmad(sum, left, right, MmadParams(128, 256, 64, 0, false, true));
//
// The steps follow those in src/model/tiles, and so take about the same cycles. Tested in
// tests/ascendc_output/test_cube.py.
#pragma once

#include "ascend/emit/asc/expansion.h"

namespace tw::ascend::emit::asc {

/// A fractal has so many lines. One is a block, or 16 sums in L0C.
inline constexpr int64_t fractal_lines = 16;

/// A place in a tile, or the extents of a part of it.
struct Pair {
  Expr rows = literal(0);
  Expr cols = literal(0);
};

/// The same as its memory has it. A tile whose lines are its columns is, byte for byte, the
/// transpose of one whose lines are rows.
struct Lines {
  Expr count = literal(0);
  Expr lanes = literal(0);
};

/// How a tile lies in its buffer.
struct Layout {
  /// `shape` is the tile's own, which for a subview is less than what gives its strides.
  Layout(const Tile& tile, pto::Extents own_shape);
  Layout(const Emitter& to, mlir::Value tile) : Layout(to.tile(tile), pto::spec_of(tile).shape) {}

  std::string tensor;
  pto::TileSpec spec;
  pto::Extents shape;
  Pair valid;
  bool lines_are_rows;
  bool is_boxed;
  /// It is NZ, or ZN read as the transpose of that.
  bool has_columns;
  /// The lanes in a line of a box. For a plain tile, in a block.
  int64_t width;
  /// The lines in a column of boxes.
  Expr height;

  Lines lines(const Pair& pair) const;
  Lines all() const { return lines({literal(shape.rows), literal(shape.cols)}); }
  /// In lanes, to the next line and to the next `width` lanes. Not for ZZ.
  Expr line_pitch() const;
  Expr column_pitch() const;
  /// The tensor from a place on. In a boxed tile, that is where a line of a box starts.
  std::string at(const Lines& place) const;
  /// All its lanes lie in order, as those of a tile of one row do, boxed or not.
  bool is_one_line() const;
};

/// For a dividend that is not negative.
Expr quotient(const Expr& dividend, int64_t divisor);
Expr whole_units(const Expr& count, int64_t unit);
/// Whether it is a constant, and no multiple of `unit`.
bool is_known_ragged(const Expr& count, int64_t unit);
/// "tmov" and then `form` has no form in Ascend C.
[[noreturn]] void refuse_form(mlir::Operation* op, const std::string& form,
                              const std::string& fix = {});

// Each family returns false for an operation that is not its own.
bool emit_cube(Emitter& to, mlir::Operation* op);
bool emit_cross_core(Emitter& to, mlir::Operation* op);
bool emit_ring(Emitter& to, mlir::Operation* op);

// cube_transfers.cpp

/// Loads or stores a tile that is boxed or outside UB.
void transfer_cube_tile(Emitter& to, mlir::Operation* op, const Layout& tile, const View& window,
                        bool stores, mlir::Value scale = {});

// cube_moves.cpp

/// A rectangle that goes from one tile to another.
struct Move {
  mlir::Operation* op = nullptr;
  Layout dst;
  Layout src;
  /// If two vector cores share it, of one half.
  Pair extents;
  Pair dst_corner;
  Pair src_corner;
  /// For sums that go to UB.
  pto::AccToVec receivers = pto::AccToVec::First;
  mlir::Value scale;
};

void move_tile(Emitter& to, const Move& move);
/// From L1 to L0A or L0B. In operand_loads.cpp.
void load_operand(Emitter& to, const Move& move);

// fixpipe.cpp

/// Sums on their way out of L0C.
struct Drain {
  enum class Format : uint8_t { Rows, Fractals, Columns };

  mlir::Operation* op = nullptr;
  Layout sums;
  Pair corner;
  Pair extents;
  /// A number, or a tile with one for each column. May be null.
  mlir::Value scale;

  std::string destination;
  bool is_global = true;
  mlir::Type element;
  Format format = Format::Rows;
  /// In elements, between the destination's rows, columns or columns of fractals.
  Expr stride;
  /// The lanes in a line of one of its fractals.
  int64_t width = fractal_lines;
  /// Which vector core's UB it is in, if any.
  std::optional<int> vector_core;
};

void drain(Emitter& to, const Drain& how);

// whole_blocks.cpp

/// Runs of whole blocks. Pitches and lengths count elements.
struct Runs {
  mlir::Type element;
  std::string dst;
  Expr dst_pitch;
  std::string src;
  Expr src_pitch;
  Expr count;
  Expr length;
};

/// Between any two memories that `DataCopy` connects.
void copy_runs(Emitter& to, const Runs& runs);
/// `transfer_lines` for the 310P, which has no `DataCopyPad`.
void transfer_whole_blocks(Emitter& to, const Transfer& transfer);

}  // namespace tw::ascend::emit::asc

// One instruction of the vector unit on its way to becoming calls.
//
// A recipe takes its operands from here as matrices, asks for room, and prints calls with barriers
// between them. The recipes follow those in src/model/tiles, and so take about the same cycles.
#pragma once

#include "ascend/emit/asc/asc.h"

namespace tw::ascend::emit::asc {

/// What the vector unit takes in one step, and how many steps a call has at most.
inline constexpr int64_t repeat_bytes = 256;
inline constexpr int64_t max_repeats = 255;

/// Lanes in UB as rows at a pitch. The rows of a column-major tile's matrix are that tile's
/// columns.
struct Matrix {
  std::string tensor;
  mlir::Type element;
  Expr rows;
  Expr cols;
  /// In lanes. With 0, one row stands for all.
  int64_t pitch = 0;
  /// Each row is its first block, over and over.
  bool repeats_block = false;
  /// In bytes, if it is known.
  std::optional<int64_t> address;
  /// The text of its address, known or not. Empty if that is not a tile's own.
  std::string start;
  /// It is known to start inside a block, or may.
  bool is_misaligned = false;

  int64_t lane_bytes() const { return width_of(element) / 8; }
  int64_t lanes_per_block() const { return chip::block_bytes / lane_bytes(); }
  int64_t lanes_per_repeat() const { return repeat_bytes / lane_bytes(); }
  bool is_contiguous() const { return !repeats_block && (rows.is(1) || cols.is(pitch)); }
  int64_t pitch_in_blocks() const { return rows.is(1) ? 0 : pitch / lanes_per_block(); }
  bool starts_block() const { return !is_misaligned; }
  bool starts_with(const Matrix& other) const {
    return tensor == other.tensor || (!start.empty() && start == other.start);
  }

  Matrix part(const Expr& row, const Expr& col, const Expr& height, const Expr& length) const;
  Matrix corner(const Expr& height, const Expr& length) const;
  /// A `first` that is computed must keep a packed column aligned.
  Matrix rows_from(const Expr& first, const Expr& count) const;
  /// As one row, with the lanes between its rows. It must have a row.
  Matrix flat() const;
  /// The same bytes as other lanes. A row that ends inside one of those takes all of it.
  Matrix as(mlir::Type other) const;
  /// As the helpers take it.
  std::string text() const;
  /// Of a lane, or of its block's first if blocks repeat.
  Expr index(const Expr& row, const Expr& col) const;
};

/// The valid lanes of a tile that has no boxes.
Matrix matrix_of(const Tile& tile);
/// The first lane of each row of a tile in either order.
Matrix column_of(const Tile& tile, const Expr& rows);
/// What `tfillpad` writes.
Expr pad_of(const pto::TileSpec& spec);
/// As a value of exactly that C++ type.
Expr typed(const Expr& value, mlir::Type element);
Expr least(const Expr& a, const Expr& b);
/// Rounded up, for a count that is not negative.
Expr units_for(const Expr& count, int64_t unit);
/// Whether the instruction is the first to touch its result, whose padding then holds nothing.
bool has_fresh_result(mlir::Operation* op);
/// 0 or 1.
Expr parity_of(const Expr& count);
/// A `uint16_t` of two such bytes.
Expr doubled(const Expr& byte);

/// Some lines of a tile, and where they are in global memory.
struct Transfer {
  mlir::Operation* op = nullptr;
  bool stores = false;
  Matrix local;
  /// A `GlobalTensor` that starts with the first line.
  std::string global;
  /// Between lines in global memory, in elements.
  Expr stride;
  /// What a load completes each line's last block with. Empty if that is left open.
  std::string pad;
  /// It starts where `global` does.
  View window;
};

/// Visits each index of the axes before the last two, with the number of its slab.
void for_each_slab(Emitter& to, const View& window,
                   llvm::function_ref<void(const View&, const Expr&)> visit);

/// Prints the copies for one transfer, with `DataCopyPad` where lines end inside a block.
void transfer_lines(Emitter& to, const Transfer& transfer);
/// Moves a tile in UB that has no boxes from or to a window, slab by slab.
void transfer_tile(Emitter& to, mlir::Operation* op, const Tile& tile, const View& window,
                   bool stores);

/// A tile's lanes, or a scalar of the same type.
using Source = std::variant<Matrix, Expr>;

/// A rectangle of each of some matrices.
struct Piece {
  Expr row;
  Expr col;
  Expr rows;
  Expr cols;

  Matrix of(const Matrix& whole) const { return whole.part(row, col, rows, cols); }
};

class Expansion {
 public:
  Expansion(Emitter& emitter, mlir::Operation* instruction);

  Emitter& to;
  mlir::Operation* op;
  const chip::Instruction& row;

  bool is_a5() const { return to.file.is_a5(); }
  bool is_310p() const { return to.file.chip.family() == chip::Family::Ascend310P; }
  /// Whether PTO has ordered it as work of the scalar unit.
  bool is_scalar_work() const;

  /// The inputs are counted without the scratch tile.
  size_t input_count() const { return inputs_.size(); }
  mlir::Value input(size_t index) const { return inputs_[index]; }
  bool is_tile(size_t input) const { return llvm::isa<pto::TileBufType>(inputs_[input].getType()); }
  bool has_scratch() const { return static_cast<bool>(scratch_); }
  bool is_result_scratch() const { return scratch_ == outputs_[0]; }
  size_t output_count() const { return outputs_.size(); }
  Tile tile(size_t input) const { return unboxed(inputs_[input]); }
  Tile destination(size_t index = 0) const { return unboxed(outputs_[index]); }

  /// The valid lanes of a tile that must be row-major.
  Matrix rows(const Tile& tile) const;
  /// An input lane for lane with `like`, which is the destination's matrix.
  Source source(size_t input, const Matrix& like) const;
  Matrix matrix(size_t input, const Matrix& like) const;
  /// A scalar input as a value of exactly that C++ type.
  Expr scalar(size_t input, mlir::Type element, bool is_negated = false) const;
  Expr number(int64_t value, mlir::Type element) const;
  /// Whether it was lowered from a tile kernel's tiles, which keeps promises that PTO does not.
  bool has_our_tiles() const;
  bool flag(llvm::StringRef attribute) const;

  mlir::Type integer(int64_t bytes, bool is_unsigned = false) const;
  /// f16 or f32.
  mlir::Type real(int64_t bytes) const;

  /// Room for a matrix: in the instruction's scratch tile while that lasts, then in spare bytes.
  Matrix temporary(mlir::Type element, const Expr& rows, const Expr& cols);
  Matrix temporary_like(const Matrix& like) {
    return temporary(like.element, like.rows, like.cols);
  }
  /// Prints `body` for as many rows at a time as temporaries of `row_bytes` each have room for: a
  /// multiple of `unit`, and at most `most`. Its arguments are the first row, and how many.
  void in_batches(const Expr& rows, int64_t row_bytes,
                  llvm::function_ref<void(const Expr&, const Expr&)> body, int64_t unit = 1,
                  int64_t most = max_repeats);
  /// The same for `copies` temporaries like `whole`, whose rows may be cut too.
  void in_pieces(const Matrix& whole, int64_t copies, llvm::function_ref<void(const Piece&)> body,
                 int64_t unit = 1);

  /// What is printed next needs the results so far.
  void barrier();
  /// The second pipe of a pair such as "V_S" waits for the first.
  void order(const std::string& pipes);
  /// Prints a call of a helper, whose template takes `types`.
  void helper(const std::string& name, llvm::ArrayRef<mlir::Type> types,
              llvm::ArrayRef<std::string> arguments);

  /// Prints `function(dst, sources..., extras..., count)`, or what does the same for each row.
  void apply(const std::string& function, const Matrix& dst, llvm::ArrayRef<Matrix> sources,
             llvm::ArrayRef<std::string> extras = {});
  /// dst = function(a, b) for one of Ascend C's functions of two tensors, in whatever form the chip
  /// has for these types.
  void compute(const std::string& function, const Matrix& dst, const Source& a, const Source& b);
  void copy(const Matrix& dst, const Matrix& src);
  void fill(const Matrix& dst, const Expr& value);
  void convert(const Matrix& dst, const Matrix& src, pto::RoundMode mode = pto::RoundMode::Rint);

  /// Has the scalar unit run `body` for each lane, in order with the vector unit's work.
  void for_each_lane(const Matrix& lanes, llvm::function_ref<void(const Expr&, const Expr&)> body);
  /// dst = function(a, b) there, for a function of scalars.
  void compute_by_scalars(const std::string& function, const Matrix& dst, const Source& a,
                          const Source& b);
  void set_lane(const Matrix& dst, const Expr& row_index, const Expr& col, const Expr& value);
  static Expr get_lane(const Source& source, const Expr& row_index, const Expr& col);

  /// Ascend C has nothing for this form of the instruction.
  [[noreturn]] void refuse(const std::string& form = {}, const std::string& fix = {}) const;

 private:
  Tile unboxed(mlir::Value value) const;
  /// A scalar as an operand for functions that take only tensors.
  Matrix spread(const Expr& value, const Matrix& like);
  bool takes_counts() const;
  /// What is left of the scratch tile, if temporaries may lie there.
  int64_t scratch_bytes() const;
  /// Prints `pairs` for bytes that go two at a time, and `single` for the last of each odd row.
  void in_pairs(const Matrix& dst, llvm::function_ref<void(const Expr&)> pairs,
                llvm::function_ref<Expr(const Expr&, const Expr&)> single);

  llvm::SmallVector<mlir::Value> inputs_;
  llvm::SmallVector<mlir::Value> outputs_;
  mlir::Value scratch_;
  int64_t scratch_used_ = 0;
  int64_t spare_used_ = 0;
  bool follows_barrier_ = false;
};

/// `function` is the name of the call that does the arithmetic, if the table gives one.
using Recipe = void(Expansion& op, const std::string& function);

namespace recipes {

// lanewise.cpp
Recipe unary, binary, negate, reciprocal, reciprocal_root, shift, exclusive_or, on_scalar_unit,
    leaky_relu, then_relu, then_add, multiply_add, partial;

// conversions.cpp
Recipe convert;

// comparisons.cpp
Recipe compare, select, leaky_relu_by_tile;

// broadcasts.cpp
Recipe expand_rows, expand_columns, with_row_values, with_column_values, exp_of_row_difference,
    exp_of_column_difference, quantize, dequantize;

// reductions.cpp
Recipe reduce_rows, reduce_columns;

// searches.cpp
Recipe find_in_rows, find_in_columns;

// moves.cpp
Recipe move, extract, insert, concatenate, fill, fill_pad, triangle, sequence, transpose, set_lane,
    print;

// indexing.cpp
Recipe gather, gather_blocks, scatter, sort, merge;

/// Each lane of a column as a block, in the rows of `like`. At most 255 rows.
Matrix spread_column(Expansion& op, const Matrix& column, const Matrix& like);

}  // namespace recipes

/// A cast from f32 to f16 to the nearest, which overflows to infinity on every chip.
void narrow_to_half(Expansion& op, const Matrix& dst, const Matrix& src);
/// Packs the lanes that a pattern of `GatherMask` names.
void keep_lanes(Expansion& op, const Matrix& dst, const Matrix& src, int64_t pattern);
/// The transpose, in a temporary.
Matrix transposed(Expansion& op, const Matrix& src);

}  // namespace tw::ascend::emit::asc

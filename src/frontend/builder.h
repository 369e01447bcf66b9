// The one builder that every front end calls.
//
// It owns the rules that the tile dialect leaves out: promotion, NumPy broadcasting, negative axes,
// and operations such as softmax that are made of simpler ones. Each operation is verified as it is
// recorded, so a mistake throws CompileError at the place given to `at`.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include <optional>
#include <string_view>

#include "ir/diagnostics.h"
#include "ir/tile/ops.h"
#include "ir/tile/term.h"

namespace tw::frontend {

using tile::Operand;
using Operands = llvm::ArrayRef<Operand>;
using Shape = llvm::ArrayRef<int64_t>;
using Values = llvm::SmallVector<mlir::Value>;

tile::Rounding to_dialect(Rounding rounding);

class Builder {
 public:
  Builder(std::string_view kernel_name, const Location& location);

  /// Sets the source location of what is recorded next.
  Builder& at(const Location& location);

  mlir::Value add_scalar_parameter(ElementType element);
  /// The first access to the tensor decides its rank.
  mlir::Value add_tensor_parameter(ElementType element);
  mlir::Value add_tensor_parameter(ElementType element, int rank);
  /// Ends the kernel, which lives as long as the builder.
  mlir::func::FuncOp finish();

  // Arithmetic. `op` is a tile operation's name, or one of those noted.
  /// Also "sigmoid", "exp2", "log2", "tan", "sinh", "cosh", and "hf32", which rounds f32 to the 11
  /// bits of fraction that the cube unit's fast mode keeps.
  mlir::Value unary(std::string_view op, const Operand& source);
  /// Also a predicate ("lt"), "floor_div", "floor_mod", "ceil_div", "pow", and Python's `//` and
  /// `%` as "python_floor_div" and "python_mod".
  mlir::Value binary(std::string_view op, const Operand& lhs, const Operand& rhs);
  mlir::Value select(const Operand& mask, const Operand& on_true, const Operand& on_false);
  /// Integers wrap.
  mlir::Value cast(mlir::Value source, ElementType to, std::optional<Rounding> rounding = {});
  /// The language's cast, in which a tile of integers saturates when it narrows.
  mlir::Value saturating_cast(mlir::Value source, ElementType to, std::optional<Rounding> rounding);
  mlir::Value bitcast(mlir::Value source, ElementType to);
  mlir::Value scalar(const Operand& value, ElementType element);

  // Shapes. Negative axes count from the end.
  mlir::Value full(Shape shape, const Operand& value, ElementType element);
  mlir::Value iota(Shape shape, int64_t axis, ElementType element);
  mlir::Value broadcast(mlir::Value source, Shape shape);
  mlir::Value reshape(mlir::Value source, Shape shape);
  /// An empty order swaps the last two axes.
  mlir::Value transpose(mlir::Value source, llvm::ArrayRef<int64_t> order);
  mlir::Value slice(mlir::Value source, Operands offsets, Shape shape);
  mlir::Value concat(llvm::ArrayRef<mlir::Value> sources, int64_t axis);
  /// The lanes of the source, in row-major order, at the indices; 0 for one that is outside.
  mlir::Value reindex(mlir::Value source, mlir::Value indices);
  mlir::Value item(mlir::Value source);

  // Reductions. `op` is "add", "mul", "max", "min", "argmax" or "argmin".
  /// Keeps the axis with extent 1. With no axis, reduces everything to a scalar.
  mlir::Value reduce(std::string_view op, mlir::Value source, std::optional<int64_t> axis);
  /// Rounds only once. With no axes it gives a scalar, and with none left a tile of one lane.
  mlir::Value reduce_axes(std::string_view op, mlir::Value source, llvm::ArrayRef<int64_t> axes,
                          bool keep_dims);
  mlir::Value softmax(mlir::Value source, int64_t axis);
  /// Along the last axis. Gives the result, then unrounded the mean, 1 / sqrt(variance + epsilon)
  /// and the variance.
  Values layer_norm(mlir::Value source, const Operand& gamma, const Operand& beta,
                    const Operand& epsilon);
  mlir::Value rms_norm(mlir::Value source, const Operand& gamma, const Operand& epsilon);
  /// The values and their indices.
  Values sort(mlir::Value source, int64_t axis, bool descending);
  /// With a null accumulator, starts from zero.
  mlir::Value matmul(mlir::Value lhs, mlir::Value rhs, mlir::Value accumulator);
  /// A matrix of 8-bit floats in bf16, times one scale for every 32 lanes along either axis.
  mlir::Value bind_scale(mlir::Value source, mlir::Value scales);

  // Global memory. A tile may have fewer axes than its tensor: it spans the last ones.
  mlir::Value size(mlir::Value tensor, int64_t axis);
  /// Part of a tensor of rank 1, as a row-major tensor.
  mlir::Value view(mlir::Value tensor, const Operand& offset, Operands sizes);
  /// The tensor up to `counts` elements past the offsets, on its last axes.
  mlir::Value clip(mlir::Value tensor, Operands offsets, Operands counts);
  /// `op` is "load" or "prefetch".
  mlir::Value load(std::string_view op, mlir::Value tensor, Operands offsets, Shape shape,
                   const Operand& pad);
  mlir::Value load_scalar(mlir::Value tensor, Operands offsets, const Operand& pad);
  void store(mlir::Value tensor, Operands offsets, const Operand& value);
  void atomic(std::string_view op, mlir::Value tensor, Operands offsets, const Operand& value);
  mlir::Value gather(mlir::Value tensor, Operands indices, const Operand& pad);
  void scatter(mlir::Value tensor, Operands indices, const Operand& value);

  /// Row i starts at the offsets, with `indices[i]` added to the last. Only the first `count` move.
  mlir::Value gather_rows(mlir::Value tensor, Operands offsets, mlir::Value indices,
                          Shape row_shape, const std::optional<Operand>& count, const Operand& pad);
  void scatter_rows(mlir::Value tensor, Operands offsets, mlir::Value indices, mlir::Value value,
                    const std::optional<Operand>& count);

  // Blocks and debugging.
  mlir::Value block_idx();
  mlir::Value block_num();
  void barrier();
  void print(std::string_view format, Operands values);
  /// A tile must be set in every lane.
  void check(const Operand& condition, std::string_view message);

  // Control flow. What is recorded between the calls is the body.
  /// Returns the index, then the carried values as the body sees them.
  Values begin_loop(const Operand& begin, const Operand& end, const Operand& step, int buffers,
                    llvm::ArrayRef<mlir::Value> initial);
  Values end_loop(llvm::ArrayRef<mlir::Value> carried);
  /// The test follows, then the body. Each is given the carried values.
  Values begin_while(llvm::ArrayRef<mlir::Value> initial);
  Values begin_while_body(const Operand& condition);
  Values end_while(llvm::ArrayRef<mlir::Value> carried);
  void begin_branch(const Operand& condition);
  void begin_else(llvm::ArrayRef<mlir::Value> then_results);
  Values end_branch(llvm::ArrayRef<mlir::Value> else_results);

  // Going back, for a front end that learns what a body carries by recording it.
  /// The end of what has been recorded. `last` is null in an empty block.
  struct Position {
    mlir::Block* block;
    mlir::Operation* last;
    int64_t operations;
  };
  Position position() const;
  /// Erases all that was recorded after the position.
  void roll_back(Position position);
  /// From the second arm of a branch to the end of the first. `begin_else` must follow.
  void resume_then();

  /// The innermost loop or branch that has not ended, else the kernel.
  mlir::Operation* open_construct() const { return ops_.getBlock()->getParentOp(); }
  /// Throws unless the value can be used here: one made in a finished loop or branch cannot.
  mlir::Value visible(mlir::Value value);
  [[noreturn]] void fail(const std::string& message) const;

 private:
  friend class LocalBuilder;

  template <class Op, class... Args>
  Op create(Args&&... args) {
    return llvm::cast<Op>(verified(Op::create(ops_, location_, std::forward<Args>(args)...)));
  }
  mlir::Operation* verified(mlir::Operation* op);
  mlir::Value create_lanewise(std::string_view op, mlir::ValueRange operands);
  mlir::Value divide_rounding(std::string_view op, mlir::Value lhs, mlir::Value rhs);
  /// The operand in f32, or as it is in f64. Throws unless it holds floats that have arithmetic.
  mlir::Value widen(std::string_view op, mlir::Value source);
  mlir::Value scale_row(std::string_view op, mlir::Value source, std::string_view by,
                        const Operand& factor);

  mlir::Type scalar_type(ElementType element);
  tile::TileType tile_type(Shape shape, ElementType element);
  static detail::OperandType type_of(const Operand& operand);
  static int64_t normalize_axis(int64_t axis, size_t rank);

  /// The operand as this element type, by the rule for a tile with a scalar.
  mlir::Value convert(std::string_view op, const Operand& operand, ElementType element);
  /// Broadcasts all to their common shape.
  Values broadcast_together(std::string_view op, Values values);
  Values to_indices(std::string_view op, Operands operands);

  void fix_rank(std::string_view op, mlir::Value tensor, size_t rank);
  mlir::Value fit_to_tensor(mlir::Value value, size_t rank);
  Values index_tiles(std::string_view op, mlir::Value tensor, Operands indices, mlir::Value value);

  llvm::SmallVector<Operand> row_indices(std::string_view op, Operands offsets, mlir::Value indices,
                                         Shape row_shape, const std::optional<Operand>& count);

  mlir::Value to_condition(std::string_view op, const Operand& condition);
  void enter(mlir::Block& body);
  void yield(std::string_view op, llvm::ArrayRef<mlir::Value> values, mlir::TypeRange expected);

  std::unique_ptr<mlir::MLIRContext> context_;
  ir::ErrorCollector errors_;
  mlir::OpBuilder ops_;
  mlir::Location location_;
  mlir::OwningOpRef<mlir::ModuleOp> module_;
  mlir::func::FuncOp kernel_;
  int64_t operations_ = 0;
  /// Tensors whose rank is not decided yet.
  llvm::SmallDenseSet<mlir::Value> unranked_;
};

}  // namespace tw::frontend

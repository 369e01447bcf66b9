// Copies one core's share of a kernel into a function of its own, with the hand-overs.
//
// A tile goes through a workspace, under two flags for each direction:
//
//   sender                                  receiver
//   wait free; store; signal ready          wait ready; load; signal free
//
// All cores reach the hand-overs in one order, so those flags serve any number of them, and none
// can deadlock. Rarer things, which are scalars and tiles that the cube core cannot reach, travel
// between two meetings of all cores.
//
// The copy is tile IR among pto's signals. In the cube core's, a sum is only a flag that says
// whether it is still empty, and each instruction is a placeholder for what builds it.
#pragma once

#include <functional>

#include "ascend/cube/cube_builder.h"
#include "ascend/cube/lookahead.h"

namespace tw::ascend::cube {

/// The cube core's work, which waits for the lowering of the scalar code around it.
struct CubeWork {
  llvm::DenseMap<mlir::Operation*, std::function<void(Lowering&)>> placeholders;
  llvm::DenseMap<const Sum*, SumBlocks> blocks;
  llvm::DenseMap<const Sum*, Values> biases;
};

class Part {
 public:
  /// `function` has the kernel's parameters. In a mixed kernel the number of blocks follows, and
  /// then a tensor for each workspace.
  Part(Core core, mlir::func::FuncOp kernel, const Sums& sums, const Placement& placement,
       const Lookaheads& lookaheads, mlir::func::FuncOp function, CubeWork& work);

  void build_before(mlir::Operation* end);

 private:
  using Body = llvm::function_ref<void()>;
  /// An `Access` in the function's values.
  struct Region {
    Value tensor;
    Values starts;
    llvm::SmallVector<int64_t, 5> shape;
    std::optional<size_t> row_axis;

    Place lowered(Lowering& to) const { return {&to.tensor(tensor), to[starts], shape, row_axis}; }
  };
  enum class Flag : uint8_t;

  // part.cpp
  void run_blocks();
  void copy_block(mlir::Block& block);
  void copy(mlir::Operation* op);
  void copy_loop(mlir::scf::ForOp op);
  void copy_loop(mlir::scf::WhileOp op);
  void copy_choice(mlir::scf::IfOp op);
  void copy_body(mlir::Block& from, mlir::Block& to, llvm::ArrayRef<unsigned> kept);
  llvm::SmallVector<unsigned> kept_results(mlir::Operation* op) const;
  void branch(Value condition, Body on_true, Body on_false);
  void loop(Value begin, Value end, Value step, llvm::function_ref<void(Value)> body);
  Value truth(bool value);
  Value less(Value lhs, Value rhs);

  // part_cube.cpp
  void defer(std::function<void(Lowering&)> step);
  bool copy_cube_work(mlir::Operation* op);
  void start_sum(const Sum& sum);
  void multiply(tile::MatmulOp op);
  void allocate_panel(Value source, const std::string& name);
  void load_panel(Value source, const Region& from, bool checks_starts);
  void store_sum(const Drain& drain, const Region& to, bool adds, bool checks_starts);
  Region region_of(const Access& access) const;

  // hand_over.cpp
  void open_flags();
  void close_flags();
  void signal(Flag flag, chip::Pipe pipe);
  void wait(Flag flag);
  void meet();
  Region workspace(size_t index);
  const Lookahead* lookahead_in(mlir::Operation* loop) const;
  bool is_done_early(mlir::Operation* op);
  void hand_over(Value value);
  void hand_over_scalar(Value scalar);
  void hand_over_sum(const Sum& sum);
  void hand_over_early(mlir::scf::ForOp loop, Value exists, Value index);
  void hand_over_panel(Value source);
  void access_tensor(const Access& access, Value matrix);
  Value is_direct(const Access& access);
  void copy_in_strips(const Access& access, const Region& workspace);

  Core core_;
  mlir::func::FuncOp kernel_;
  const Sums& sums_;
  const Placement& placement_;
  const Lookaheads& lookaheads_;
  mlir::func::FuncOp function_;
  CubeWork& work_;
  TileOps build_;
  mlir::IRMapping values_;
  /// The logical block and their number, in a mixed kernel.
  Value block_;
  Value blocks_;
};

}  // namespace tw::ascend::cube

// Decides which core of a block runs each operation, and what the cores hand each other.
//
//   %k = load                     cube      straight into L1
//   %s = matmul(%q, %k)           cube      handed to the vector core
//   %p = exp(%s)                  vector    handed to the cube core
//   %o = matmul(%p, %v)           cube
//   store(relu(%o))               cube      the fixpipe does the relu
//
// A core runs the loops and branches around its work, and computes their scalars for itself. Only a
// scalar that comes from a tile, or from memory that may change, is handed over.
#pragma once

#include <array>

#include "ascend/cube/sums.h"

namespace tw::ascend::cube {

/// A signal reaches the cube core only once both vector cores have sent it. Unless they
/// share the work (halves.h), the second, the shadow, goes through the same signals as the first,
/// and does nothing else.
enum class Core : uint8_t { Cube, Vector, Shadow };
inline constexpr std::array all_cores{Core::Cube, Core::Vector, Core::Shadow};

/// A matrix that products read, which is brought into L1 where it is defined.
struct Panel {
  enum class From : uint8_t { Tensor, Sum, VectorCore };
  From from = From::VectorCore;

  struct Use {
    tile::MatmulOp product;
    bool is_lhs;
    bool is_transposed;
  };
  llvm::SmallVector<Use, 1> uses;
};

class Placement {
 public:
  Placement(mlir::func::FuncOp kernel, const Sums& sums, bool may_alias);

  bool is_mixed() const {
    return !work_of(Core::Vector).operations.empty() || !workspaces_.empty();
  }
  bool runs(Core core, mlir::Operation* op) const { return work_of(core).operations.contains(op); }
  bool has(Core core, Value value) const { return work_of(core).values.contains(value); }

  const Panel* panel(Value value) const;
  /// What leaves a sum for the vector core or for L1.
  llvm::ArrayRef<Drain> drains(const Sum& sum) const;
  bool is_stored(const Sum& sum) const { return stores_.contains(&sum); }
  /// The store that is all that reads a sum, or null.
  mlir::Operation* only_store(const Sum& sum) const;
  bool is_handed_over(Value scalar) const {
    return !tile::is_tile(scalar) && to_cube_.contains(scalar);
  }
  /// Whether the cores must finish all earlier work before this operation, for the order of loads
  /// and stores.
  bool meets_before(mlir::Operation* op) const { return meetings_.contains(op); }

  /// The places in global memory that the cores share: for each, the matrix or scalar that it
  /// holds.
  llvm::ArrayRef<mlir::Type> workspaces() const { return workspaces_; }
  /// Which of them takes a value to the cube core, a value to the vector core, or the tile of an
  /// access that is not direct.
  size_t workspace_to_cube(Value value) const { return to_cube_.at(value); }
  size_t workspace_to_vector(Value value) const { return to_vector_.at(value); }
  size_t workspace_of(const Access& access) const { return detours_.at(access.op); }
  bool sends_tiles_to(Core core) const;

 private:
  struct Work {
    llvm::DenseSet<mlir::Operation*> operations;
    llvm::DenseSet<Value> values;
  };
  struct Touch {
    Core core;
    Value tensor;
    bool writes;

    bool operator==(const Touch&) const = default;
  };
  using Touches = llvm::SmallVector<Touch>;

  const Work& work_of(Core core) const { return work_[static_cast<size_t>(core)]; }
  Work& work_of(Core core) { return work_[static_cast<size_t>(core)]; }

  void place_root(mlir::Operation* op);
  void place_factor(tile::MatmulOp product, bool is_lhs);
  void place_access(const Access& access, Value matrix);
  void assign(Core core, mlir::Operation* op);
  void add_drain(const Drain& drain);
  size_t add_workspace(Value content);
  void involve_all(mlir::Block* block);
  void require(Core core, Value value) { required_.emplace_back(core, value); }
  void settle();
  void supply(Core core, Value value);
  bool any_core_computes(mlir::Operation* op) const;

  Touches touches_of(mlir::Operation* root) const;
  bool conflict(const Touches& earlier, const Touches& later) const;
  void order(mlir::Block& block, Touches pending);

  const Sums& sums_;
  bool may_alias_;
  std::array<Work, all_cores.size()> work_;
  llvm::SmallVector<std::pair<Core, Value>> required_;
  llvm::DenseMap<Value, Panel> panels_;
  llvm::DenseMap<const Sum*, llvm::SmallVector<Drain, 1>> drains_;
  llvm::DenseMap<const Sum*, llvm::SmallVector<mlir::Operation*, 1>> stores_;
  llvm::DenseSet<mlir::Operation*> meetings_;
  llvm::SmallVector<mlir::Type> workspaces_;
  llvm::DenseMap<Value, size_t> to_cube_;
  llvm::DenseMap<Value, size_t> to_vector_;
  llvm::DenseMap<mlir::Operation*, size_t> detours_;
};

}  // namespace tw::ascend::cube

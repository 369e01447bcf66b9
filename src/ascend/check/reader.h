// Turns a function of the pto dialect into a `Program`. The files named read_*.cpp each read one
// family of operations.
#pragma once

#include "ascend/check/check.h"
#include "ascend/check/cores.h"
#include "ir/pto/ops.h"

namespace tw::ascend::checking {

/// Thrown for what the verifiers cannot follow.
struct Unreadable {
  mlir::Operation* op;
  std::string what;
};

Program read_program(const Role& role, const chip::Chip& chip, const CheckOptions& options);

/// A core's end of a queue.
struct QueueEnd {
  /// Its ring lies in the consumer's buffer.
  bool is_local = false;
  int64_t slot_bytes = 0;
  int64_t slots = 1;
  ExprId address = 0;
  /// A variable: the slot that the next tile comes to.
  ExprId next = 0;
  int64_t owner = 0;
};

class Reader {
 public:
  using Op = Expr::Op;

  Reader(const Role& role, const chip::Chip& chip, const CheckOptions& options);

  ExprId constant(int64_t value);
  std::optional<int64_t> known(ExprId id) const;
  ExprId make(Expr expr);
  ExprId compute(Op op, ExprId lhs, ExprId rhs, int width = 64);
  ExprId add(ExprId lhs, ExprId rhs) { return compute(Op::Add, lhs, rhs); }
  ExprId scale(ExprId id, int64_t factor) { return compute(Op::Mul, id, constant(factor)); }
  ExprId select(ExprId condition, ExprId if_true, ExprId if_false, int width = 64);
  ExprId negation(ExprId truth) { return compute(Op::Xor, truth, constant(1), 1); }
  ExprId both(ExprId lhs, ExprId rhs) { return compute(Op::And, lhs, rhs, 1); }
  ExprId at_most(ExprId lhs, ExprId rhs) { return negation(compute(Op::Less, rhs, lhs)); }
  ExprId input(Input::Kind kind, std::string name, Interval range);
  ExprId variable(int width = 64) { return make({.op = Op::Variable, .width = width}); }

  /// The step is at the end of the current block, and stays there only until the next.
  Step& emit(Step::Kind kind, llvm::ArrayRef<ExprId> values = {});
  void assign(llvm::ArrayRef<ExprId> variables, llvm::ArrayRef<ExprId> values);
  /// The same value, which is a constant on each path if it can be.
  ExprId pinned(ExprId id);

  /// A value as it is now, whatever happens to it later.
  Tuple operator[](mlir::Value value);
  ExprId scalar(mlir::Value value) { return held_.at(value).parts.front(); }
  /// A value as it is whenever a step runs. If it can be changed, its parts are variables.
  const Tuple& current(mlir::Value value) const { return held_.at(value).parts; }
  /// The same, for a change to it.
  const Tuple& changeable(mlir::Value value) const;
  void define(mlir::Value value, Tuple parts);
  /// Under the second name, it is the same object.
  void share(mlir::Value from, mlir::Value to);
  int64_t add_buffer(mlir::Value value, pto::Memory memory, int64_t bytes);
  /// A branch, a loop or a choice hands on this value.
  void let_escape(mlir::Type type, const Tuple& parts);

  /// Reads all but the terminator.
  void read(mlir::Block& block);
  /// Collects the steps that `body` emits.
  Block nested(llvm::function_ref<void()> body);
  [[noreturn]] void refuse(std::string what) const { throw Unreadable{op, std::move(what)}; }
  void meet_other_core();

  bool is_a5() const { return chip.family() == chip::Family::A5; }

  const Role& role;
  const chip::Chip& chip;
  const CheckOptions& options;
  Program program;
  /// What is being read.
  mlir::Operation* op = nullptr;
  int position = 1;
  /// It stands in no section and no function for one kind of core.
  bool is_shared = false;
  std::map<int64_t, QueueEnd> queues;
  llvm::DenseMap<mlir::Value, int64_t> reserved;

 private:
  struct Held {
    Tuple parts;
    bool may_change = false;
  };

  void descend();
  bool may_change(mlir::Value value) const;
  Tuple copy_to_variables(Tuple parts, mlir::Type type);

  llvm::DenseMap<mlir::Value, Held> held_;
  std::map<int64_t, ExprId> constants_;
  std::map<Input::Kind, ExprId> grid_inputs_;
  /// How deep each expression is.
  std::vector<int> depths_;
  Block* block_ = &program.body;
  int nesting_ = 0;
  bool changes_tiles_ = false;
};

/// Each returns whether the operation is one of its family.
bool read_scalar(Reader& reader, mlir::Operation* op);
bool read_control(Reader& reader, mlir::Operation* op);
bool read_memory(Reader& reader, mlir::Operation* op);
bool read_instruction(Reader& reader, mlir::Operation* op);
bool read_sync(Reader& reader, mlir::Operation* op);

/// 64 for all but an integer.
int width_of(mlir::Type type);
/// A tile that fills a buffer of its own. `rows` and `cols` may be null.
Tuple whole_tile(Reader& reader, const pto::TileSpec& spec, ExprId address, int64_t owner,
                 mlir::Value rows = {}, mlir::Value cols = {});
/// The instruction touches the tile's valid region.
Operand tile_operand(Reader& reader, mlir::Value tile, Use use);

}  // namespace tw::ascend::checking

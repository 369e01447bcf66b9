// The builder's part for buffer-level kernels. A scalar beside a buffer takes the buffer's type, as
// it would a tile's.
#pragma once

#include "frontend/builder.h"
#include "ir/local/ops.h"

namespace tw::frontend {

class LocalBuilder {
 public:
  explicit LocalBuilder(Builder& builder) : builder_(builder) {}

  mlir::Value allocate(ElementType element, const Operand& length);
  mlir::Value from(mlir::Value buffer, const Operand& offset);
  mlir::Value get(mlir::Value buffer, const Operand& index);
  void set(mlir::Value buffer, const Operand& index, const Operand& value);

  void load(mlir::Value to, mlir::Value tensor, Operands offsets, const Operand& count);
  void store(mlir::Value tensor, Operands offsets, mlir::Value source, const Operand& count);

  /// `function` is the spelling of a `local::Function`.
  void map(std::string_view function, mlir::Value to, Operands sources, const Operand& count);
  void cast(mlir::Value to, mlir::Value source, const Operand& count,
            std::optional<Rounding> rounding);
  void compare(mlir::Value to, mlir::Value lhs, tile::Predicate predicate, const Operand& rhs,
               const Operand& count);
  /// The sources are the mask, then the two to choose from.
  void select(mlir::Value to, llvm::ArrayRef<mlir::Value> sources, const Operand& count);
  /// `op` is "add", "max" or "min".
  mlir::Value reduce(std::string_view op, mlir::Value source, mlir::Value work,
                     const Operand& count);

  void barrier(local::Pipe pipe);
  void set_flag(local::Pipe from, local::Pipe to, const Operand& id);
  void wait_flag(local::Pipe from, local::Pipe to, const Operand& id);
  void auto_sync();

 private:
  mlir::Value to_index(std::string_view op, const Operand& number);
  mlir::Value beside(std::string_view op, const Operand& source, mlir::Value buffer);

  Builder& builder_;
};

}  // namespace tw::frontend

// Questions about tile buffers that the passes of this folder share.
#pragma once

#include <string>

#include "ir/pto/ops.h"
#include "support/rounding.h"

namespace tw::ascend::plan {

/// On a loop that `multi_buffer` has unrolled for a hint: its number of copies. `plan_memory` keeps
/// the tiles that such a loop loads apart, and removes the attribute.
inline constexpr llvm::StringLiteral copies_attribute = "pto.copies";

inline bool is_tile(mlir::Value value) { return llvm::isa<pto::TileBufType>(value.getType()); }

bool is_any_of(mlir::Operation* op, std::initializer_list<chip::Opcode> opcodes);

/// `All` for an operation that is no instruction.
chip::Pipe pipe_of(mlir::Operation* op, chip::Family family);

/// The valid shape, with the whole extent for what is left to run time.
pto::Extents largest_valid(const pto::TileSpec& spec);

/// Whether a tile starts where its buffer does, and has the strides that its own shape gives.
bool is_whole_buffer(mlir::Value tile);

/// Whether an instruction stays right if its result lies at the address of `buffer`.
bool may_overwrite(mlir::Operation* instruction, mlir::Value buffer, chip::Family family);

/// The uses of a buffer and of its aliases, but for those that make the aliases.
llvm::SmallVector<mlir::OpOperand*> uses_of(mlir::Value buffer);

void add_copy(mlir::OpBuilder& builder, mlir::Location location, mlir::Value from, mlir::Value to);

/// "%sum", or "a tile" if it has no name.
std::string name_of(mlir::Value tile);

}  // namespace tw::ascend::plan

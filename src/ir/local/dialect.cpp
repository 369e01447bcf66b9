// Registers the dialect, and holds the code that ODS generates for it.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

#include "ir/local/ops.h"

#include "generated/local/dialect.cpp.inc"
#include "generated/local/enums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "generated/local/types.cpp.inc"
#define GET_OP_CLASSES
#include "generated/local/ops.cpp.inc"

namespace tw::local {

void LocalDialect::initialize() {
  addTypes<BufferType>();
  addOperations<
#define GET_OP_LIST
#include "generated/local/ops.cpp.inc"
      >();
}

ElementType element_type_of(mlir::Value value) {
  const auto buffer = llvm::dyn_cast<BufferType>(value.getType());
  return tile::element_type_of(buffer ? buffer.getElementType() : value.getType());
}

mlir::Operation* find_first(mlir::Operation* kernel) {
  mlir::Operation* first = nullptr;
  kernel->walk([&](mlir::Operation* op) {
    if (first == nullptr && llvm::isa_and_present<LocalDialect>(op->getDialect())) first = op;
  });
  return first;
}

std::string name_of(mlir::Operation* op) {
  if (auto map = llvm::dyn_cast<MapOp>(op)) return stringifyEnum(map.getFunction()).str();
  if (auto reduce = llvm::dyn_cast<ReduceOp>(op)) {
    const bool adds = reduce.getKind() == tile::Combiner::Add;
    return "reduce_" + (adds ? "sum" : tile::stringifyEnum(reduce.getKind())).str();
  }
  return op->getName().stripDialect().str();
}

}  // namespace tw::local

// Registers the dialect, and holds the code that ODS generates for it.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/DialectImplementation.h>

#include "ir/pto/ops.h"

namespace tw::pto {
namespace {

// NOLINTBEGIN(readability-identifier-naming): ODS calls them by these names.

/// `make_tensor_view` names only its result's type, from which the pointer's follows.
mlir::ParseResult parseViewOfPointer(mlir::OpAsmParser& parser, mlir::Type& view,
                                     mlir::Type& pointer) {
  ViewType type;
  if (parser.parseType(type)) return mlir::failure();
  view = type;
  pointer = PtrType::get(parser.getContext(), type.getElementType());
  return mlir::success();
}

void printViewOfPointer(mlir::OpAsmPrinter& printer, mlir::Operation* /*op*/, mlir::Type view,
                        mlir::Type /*pointer*/) {
  printer << view;
}

// NOLINTEND(readability-identifier-naming)

}  // namespace
}  // namespace tw::pto

#include "generated/pto/dialect.cpp.inc"
#include "generated/pto/enums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "generated/pto/attrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "generated/pto/types.cpp.inc"
#define GET_OP_CLASSES
#include "generated/pto/ops.cpp.inc"

void tw::pto::PtoDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "generated/pto/attrs.cpp.inc"
      >();
  addTypes<PtrType, ViewType, WindowType, TileBufType>();
  addOperations<
#define GET_OP_LIST
#include "generated/pto/ops.cpp.inc"
      >();
}

// Registers the dialect, and holds the code that ODS generates for it.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/DialectImplementation.h>

#include "ir/tile/ops.h"

#include "generated/tile/dialect.cpp.inc"
#include "generated/tile/enums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "generated/tile/types.cpp.inc"
#define GET_OP_CLASSES
#include "generated/tile/ops.cpp.inc"

namespace tw::tile {

void TileDialect::initialize() {
  addTypes<TileType, TensorType>();
  addOperations<
#define GET_OP_LIST
#include "generated/tile/ops.cpp.inc"
      >();
}

mlir::LogicalResult TileDialect::verifyOperationAttribute(mlir::Operation* op,
                                                          mlir::NamedAttribute attribute) {
  const auto integer = llvm::dyn_cast<mlir::IntegerAttr>(attribute.getValue());
  const int64_t value = integer ? integer.getValue().trySExtValue().value_or(0) : 0;
  if (attribute.getName() == buffers_attribute && llvm::isa<mlir::scf::ForOp>(op)) {
    if (value >= 1 && value <= max_buffers) return mlir::success();
    return mlir::emitError(op->getLoc())
           << "loop: expected 1 to " << max_buffers << " buffers, got " << attribute.getValue();
  }
  if (attribute.getName() == version_attribute && llvm::isa<mlir::ModuleOp>(op)) {
    if (value == format_version) return mlir::success();
    return mlir::emitError(op->getLoc())
           << "this release reads tile IR of version " << format_version << ", got "
           << attribute.getValue() << "; upgrade Tilewright";
  }
  return mlir::emitError(op->getLoc())
         << attribute.getName() << " is not an attribute of " << op->getName();
}

mlir::OpFoldResult ConstantOp::fold(FoldAdaptor /*adaptor*/) { return getValue(); }

void ConstantOp::getAsmResultNames(mlir::OpAsmSetValueNameFn set_name) {
  const auto value = constant_integer(getResult());
  set_name(getResult(), value ? "c" + std::to_string(*value) : "cst");
}

Rounding CastOp::getEffectiveRounding() {
  const bool to_float = is_float(element_type_of(getType()));
  return getRounding().value_or(to_float ? Rounding::NearestEven : Rounding::TowardZero);
}

std::optional<int64_t> constant_integer(mlir::Value value) {
  // Verifiers call this, and may meet a constant before its own verifier does.
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant) return std::nullopt;
  const auto integer = llvm::dyn_cast_if_present<mlir::IntegerAttr>(constant.getProperties().value);
  if (!integer || !is_element_type(integer.getType())) return std::nullopt;
  const llvm::APInt bits = integer.getValue();
  if (integer.getType().isUnsignedInteger() || bits.getBitWidth() == 1) {
    return static_cast<int64_t>(bits.getZExtValue());
  }
  return bits.getSExtValue();
}

std::string ViewOp::getFailureFormat() {
  std::string sizes = "{}";
  for (size_t axis = 1; axis < getSizes().size(); ++axis) sizes += "x{}";
  return "view: a tensor of " + sizes +
         " elements at offset {} does not lie inside its array of {}; correct the sizes, or pass a "
         "larger array";
}

}  // namespace tw::tile

// Verifiers of the operations that compute, and the checks that all families share.
//
// The builder reports these messages as they are, so they speak the user's language: the
// operation, what it expected, what it got and, where there is one, the way out.

#include "ir/tile/ops.h"
#include "support/text.h"
#include "tilewright/operand.h"

namespace tw::tile {

using mlir::failure;
using mlir::LogicalResult;
using mlir::success;

mlir::InFlightDiagnostic reject(mlir::Operation* op) {
  return mlir::emitError(op->getLoc()) << op->getName().stripDialect() << ": ";
}

LogicalResult verify_domain(mlir::Operation* op, mlir::Type type, Domain domain) {
  // Traits are verified before ODS checks the operands.
  if (!is_element_type(element_of(type))) return success();
  const ElementType element = element_type_of(type);
  const auto require = [&](bool holds, llvm::StringRef expected) -> LogicalResult {
    if (holds) return success();
    return reject(op) << "expected " << expected << ", got " << describe(type) << "; cast it first";
  };
  if (is_float8(element) && (domain == Domain::Numbers || domain == Domain::Floats)) {
    return require(false, "floats of at least 16 bits");
  }
  switch (domain) {
    case Domain::Numbers: return require(element != ElementType::Mask, "integers or floats");
    case Domain::Integers: return require(is_integer(element), "integers");
    case Domain::Floats: return require(is_float(element), "floats");
    case Domain::Bits: return require(!is_float(element), "integers or masks");
  }
  llvm_unreachable("every domain is handled");
}

LogicalResult verify_axis(mlir::Operation* op, uint64_t axis, mlir::Type type) {
  auto tensor = llvm::dyn_cast<TensorType>(type);
  const size_t rank = tensor ? tensor.getShape().size() : shape_of(type).size();
  if (axis < rank) return success();
  return reject(op) << "expected an axis from 0 to " << rank - 1 << " for " << describe(type)
                    << ", got " << static_cast<int64_t>(axis);
}

LogicalResult verify_result(mlir::Operation* op, llvm::ArrayRef<int64_t> shape,
                            ElementType element) {
  const mlir::Type type = op->getResult(0).getType();
  if (shape_of(type) == shape && element_type_of(type) == element) return success();
  return reject(op) << "expected the result to be " << shape_text(shape)
                    << (shape.empty() ? "" : "x") << to_string(element) << ", got "
                    << describe(type);
}

LogicalResult ConstantOp::verify() {
  if (llvm::isa<mlir::IntegerAttr, mlir::FloatAttr>(getValue())) return success();
  return reject(*this) << "expected a number, got " << getValue();
}

LogicalResult CastOp::verify() {
  const ElementType to = element_type_of(getType());
  if (getRounding() == Rounding::Odd && !is_float(to)) {
    return reject(*this) << "rounding to odd needs a float result, got " << to_string(to);
  }
  if (is_float8(to) && getEffectiveRounding() != Rounding::NearestEven) {
    return reject(*this) << "only rounding to nearest even gives " << to_string(to)
                         << "; leave the mode out";
  }
  return verify_result(*this, shape_of(getSource()), to);
}

LogicalResult BitcastOp::verify() {
  const ElementType from = element_type_of(getSource());
  const ElementType to = element_type_of(getType());
  if (size_of(from) != size_of(to) || from == ElementType::Mask || to == ElementType::Mask) {
    return reject(*this) << "expected two number types of one width, got " << to_string(from)
                         << " and " << to_string(to);
  }
  return verify_result(*this, shape_of(getSource()), to);
}

static LogicalResult verify_reduced(mlir::Operation* op, uint64_t axis, ElementType element) {
  const mlir::Type source = op->getOperand(0).getType();
  if (failed(verify_axis(op, axis, source))) return failure();
  llvm::SmallVector<int64_t> shape(shape_of(source));
  shape[axis] = 1;
  return verify_result(op, shape, element);
}

LogicalResult ReduceOp::verify() {
  const bool is_logical = element_type_of(getSource()) == ElementType::Mask &&
                          (getKind() == Combiner::Max || getKind() == Combiner::Min);
  if (!is_logical && failed(verify_domain(*this, getSource().getType(), Domain::Numbers))) {
    return failure();
  }
  return verify_reduced(*this, getAxis(), element_type_of(getSource()));
}

LogicalResult ArgReduceOp::verify() {
  if (getKind() != Combiner::Max && getKind() != Combiner::Min) {
    return reject(*this) << "expected max or min, got " << stringifyEnum(getKind());
  }
  if (failed(verify_domain(*this, getSource().getType(), Domain::Numbers))) return failure();
  return verify_reduced(*this, getAxis(), ElementType::I32);
}

LogicalResult SortOp::verify() {
  if (failed(verify_domain(*this, getSource().getType(), Domain::Numbers))) return failure();
  return verify_axis(*this, getAxis(), getSource().getType());
}

LogicalResult MatmulOp::verify() {
  const TileType lhs = getLhs().getType();
  const TileType rhs = getRhs().getType();
  if (lhs.getRank() != 2 || rhs.getRank() != 2) {
    return reject(*this) << "expected two tiles of rank 2, got " << describe(lhs) << " and "
                         << describe(rhs) << "; reshape them first";
  }
  const ElementType element = element_type_of(lhs);
  if (element != element_type_of(rhs) || element == ElementType::Mask ||
      (is_integer(element) && size_of(element) > 4)) {
    return reject(*this)
           << "expected two tiles of one type, floats or integers of up to 32 bits, got "
           << describe(lhs) << " and " << describe(rhs) << "; cast them first";
  }
  if (failed(verify_domain(*this, lhs, Domain::Numbers))) return failure();
  if (lhs.getShape()[1] != rhs.getShape()[0]) {
    return reject(*this) << "expected rhs to have " << count_text(lhs.getShape()[1], "row")
                         << " to match lhs " << describe(lhs) << ", got " << describe(rhs);
  }
  const int64_t shape[] = {lhs.getShape()[0], rhs.getShape()[1]};
  const ElementType sum = tw::detail::accumulator_type(element);
  if (shape_of(getAcc()) != llvm::ArrayRef(shape) || element_type_of(getAcc()) != sum) {
    return reject(*this) << "expected the accumulator to be " << shape_text(shape) << "x"
                         << to_string(sum) << ", got " << describe(getAcc().getType());
  }
  return success();
}

LogicalResult PrintOp::verify() {
  const size_t holes = getFormat().count("{}");
  if (holes == getValues().size()) return success();
  return reject(*this) << "expected " << count_text(holes, "value")
                       << ", one for each {} in the text, got " << getValues().size();
}

}  // namespace tw::tile

// Verifiers of the operations that read and write tensors.

#include "ir/tile/ops.h"
#include "support/text.h"

namespace tw::tile {
namespace {

using mlir::failure;
using mlir::LogicalResult;
using mlir::success;

/// What every access needs: an index for each axis, and data of the tensor's type.
template <class Op>
LogicalResult verify_access(Op op, mlir::Value data) {
  const TensorType tensor = op.getTensor().getType();
  if (op.getIndices().size() != tensor.getShape().size()) {
    return reject(op) << "expected one index for each axis of the " << describe(tensor) << ", got "
                      << op.getIndices().size();
  }
  if (element_of(data.getType()) != tensor.getElementType()) {
    return reject(op) << "expected " << to_string(element_type_of(tensor))
                      << " elements to match the tensor, got " << describe(data.getType())
                      << (writes_tensor(op) ? "; cast it first" : "");
  }
  return success();
}

template <class Op>
LogicalResult verify_window(Op op, mlir::Value tile) {
  if (failed(verify_access(op, tile))) return failure();
  const TensorType tensor = op.getTensor().getType();
  if (shape_of(tile).size() == tensor.getShape().size()) return success();
  return reject(op) << "expected a tile of rank " << tensor.getRank() << " to match the "
                    << describe(tensor) << ", got " << describe(tile.getType());
}

template <class Op>
LogicalResult verify_indexed(Op op, mlir::Value tile) {
  if (failed(verify_access(op, tile))) return failure();
  for (const mlir::Value index : op.getIndices()) {
    if (!is_integer(element_type_of(index)) || shape_of(index) != shape_of(tile)) {
      return reject(op) << "expected integer indices of shape " << shape_text(shape_of(tile))
                        << ", got " << describe(index.getType());
    }
  }
  return success();
}

LogicalResult verify_made_tensor(mlir::Operation* op, size_t rank) {
  const auto source = llvm::cast<TensorType>(op->getOperand(0).getType());
  const auto expected = TensorType::getDynamic(static_cast<int64_t>(rank), source.getElementType());
  if (op->getResult(0).getType() == expected) return success();
  return reject(op) << "expected the result to be " << expected << ", got "
                    << op->getResult(0).getType();
}

}  // namespace

LogicalResult ViewOp::verify() {
  if (getSource().getType().getRank() != 1) {
    return reject(*this) << "expected a tensor of rank 1, got a "
                         << describe(getSource().getType());
  }
  if (getSizes().empty() || getSizes().size() > max_rank) {
    return reject(*this) << "expected 1 to " << max_rank << " sizes, got " << getSizes().size();
  }
  for (const mlir::Value operand : getOperands().drop_front()) {
    if (const int64_t number = constant_integer(operand).value_or(0); number < 0) {
      return reject(*this) << "expected an offset and sizes of at least 0, got " << number;
    }
  }
  return verify_made_tensor(*this, getSizes().size());
}

LogicalResult ClipOp::verify() {
  const TensorType source = getSource().getType();
  if (getEnds().size() != source.getShape().size()) {
    return reject(*this) << "expected one index for each axis of the " << describe(source)
                         << ", got " << getEnds().size();
  }
  return verify_made_tensor(*this, getEnds().size());
}

LogicalResult DimOp::verify() { return verify_axis(*this, getAxis(), getTensor().getType()); }

LogicalResult LoadOp::verify() { return verify_window(*this, getResult()); }
LogicalResult PrefetchOp::verify() { return verify_window(*this, getResult()); }
LogicalResult StoreOp::verify() { return verify_window(*this, getValue()); }
LogicalResult LoadScalarOp::verify() { return verify_access(*this, getResult()); }
LogicalResult StoreScalarOp::verify() { return verify_access(*this, getValue()); }
LogicalResult GatherOp::verify() { return verify_indexed(*this, getResult()); }
LogicalResult ScatterOp::verify() { return verify_indexed(*this, getValue()); }

LogicalResult AtomicOp::verify() {
  if (getKind() == Combiner::Mul) return reject(*this) << "expected add, max or min, got mul";
  if (failed(verify_domain(*this, getValue().getType(), Domain::Numbers))) return failure();
  return verify_window(*this, getValue());
}

}  // namespace tw::tile

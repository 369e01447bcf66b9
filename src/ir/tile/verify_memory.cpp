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

}  // namespace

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

// Verifiers of the operations that rearrange lanes.

#include <mlir/Dialect/Utils/IndexingUtils.h>

#include "ir/tile/ops.h"
#include "support/text.h"

namespace tw::tile {

using mlir::failure;
using mlir::LogicalResult;
using mlir::success;

static LogicalResult verify_same_element(mlir::Operation* op) {
  return verify_result(op, shape_of(op->getResult(0)), element_type_of(op->getOperand(0)));
}

LogicalResult IotaOp::verify() {
  if (failed(verify_domain(*this, getType(), Domain::Integers))) return failure();
  return verify_axis(*this, getAxis(), getType());
}

LogicalResult BroadcastOp::verify() {
  const auto fits = [](int64_t from, int64_t to) { return from == to || from == 1; };
  if (!llvm::all_of_zip(shape_of(getSource()), shape_of(getType()), fits)) {
    return reject(*this) << "cannot stretch " << describe(getSource().getType()) << " to "
                         << shape_text(shape_of(getType())) << "; only extents of 1 can grow";
  }
  return verify_same_element(*this);
}

LogicalResult ReshapeOp::verify() {
  const TileType source = getSource().getType();
  if (source.getNumElements() != getType().getNumElements()) {
    return reject(*this) << "expected a shape of " << source.getNumElements()
                         << " elements to match " << describe(source) << ", got "
                         << shape_text(shape_of(getType()));
  }
  return verify_same_element(*this);
}

LogicalResult TransposeOp::verify() {
  const llvm::ArrayRef<int64_t> shape = shape_of(getSource());
  if (getOrder().size() != shape.size() || !mlir::isPermutationVector(getOrder())) {
    return reject(*this) << "expected each axis of " << describe(getSource().getType())
                         << " once, got [" << list_text(getOrder(), ", ") << "]";
  }
  return verify_result(*this, mlir::applyPermutation(shape, getOrder()),
                       element_type_of(getSource()));
}

LogicalResult SliceOp::verify() {
  const llvm::ArrayRef<int64_t> whole = shape_of(getSource());
  const llvm::ArrayRef<int64_t> part = shape_of(getType());
  if (getOffsets().size() != whole.size() || part.size() != whole.size()) {
    return reject(*this) << "expected an offset and an extent for each axis of "
                         << describe(getSource().getType()) << ", got "
                         << count_text(getOffsets().size(), "offset") << " and "
                         << count_text(part.size(), "extent");
  }
  for (const auto [axis, offset] : llvm::enumerate(getOffsets())) {
    const int64_t start = constant_integer(offset).value_or(0);
    if (start < 0 || start > whole[axis] - part[axis]) {
      return reject(*this) << count_text(part[axis], "lane") << " from " << start << " on axis "
                           << axis << " would not lie inside " << describe(getSource().getType());
    }
  }
  return verify_same_element(*this);
}

LogicalResult ConcatOp::verify() {
  if (getSources().empty()) return reject(*this) << "expected at least one tile";
  const mlir::Type first = getSources().front().getType();
  if (failed(verify_axis(*this, getAxis(), first))) return failure();

  llvm::SmallVector<int64_t> joined(shape_of(first));
  for (const mlir::Value source : getSources().drop_front()) {
    llvm::SmallVector<int64_t> shape(shape_of(source));
    if (shape.size() == joined.size()) {
      joined[getAxis()] += shape[getAxis()];
      shape[getAxis()] = joined[getAxis()];
    }
    if (shape != joined || element_of(source.getType()) != element_of(first)) {
      return reject(*this) << "expected tiles that differ only along axis " << getAxis() << ", got "
                           << describe(first) << " and " << describe(source.getType());
    }
  }
  return verify_result(*this, joined, element_type_of(first));
}

LogicalResult TakeOp::verify() {
  if (getSource().getType().getRank() != 1 || element_type_of(getIndices()) != ElementType::I32) {
    return reject(*this) << "expected a tile of rank 1 and i32 indices, got "
                         << describe(getSource().getType()) << " and "
                         << describe(getIndices().getType());
  }
  return verify_result(*this, shape_of(getIndices()), element_type_of(getSource()));
}

LogicalResult ItemOp::verify() {
  if (getSource().getType().getNumElements() == 1) return success();
  return reject(*this) << "expected a tile of one element, got " << describe(getSource().getType())
                       << "; slice or reduce it first";
}

}  // namespace tw::tile

// Verifiers of the operations that name memory: views, windows, buffers and their aliases.

#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "ir/pto/ops.h"

namespace tw::pto {
namespace {

using mlir::failure;
using mlir::LogicalResult;
using mlir::success;

LogicalResult verify_same_element(mlir::Operation* op) {
  const mlir::Type source = element_of(op->getOperand(0).getType());
  const mlir::Type result = element_of(op->getResult(0).getType());
  if (source == result) return success();
  return reject(op) << "expected the result to hold " << source << ", got " << result;
}

LogicalResult verify_one_per_axis(mlir::Operation* op, size_t rank, mlir::ValueRange lhs,
                                  mlir::ValueRange rhs) {
  if (lhs.size() == rank && rhs.size() == rank) return success();
  return reject(op) << "expected two lists of " << rank << " values, one for each axis, got "
                    << lhs.size() << " and " << rhs.size();
}

LogicalResult verify_result(mlir::Operation* op, const TileSpec& expected) {
  if (spec_of(op->getResult(0)) == expected) return success();
  return reject(op) << "expected the result to be " << TileBufType::get(op->getContext(), expected)
                    << ", got " << op->getResult(0).getType();
}

}  // namespace

LogicalResult MakeTensorViewOp::verify() {
  if (failed(verify_same_element(*this))) return failure();
  return verify_one_per_axis(*this, getType().getShape().size(), getShape(), getStrides());
}

LogicalResult PartitionViewOp::verify() {
  const size_t rank = getSource().getType().getShape().size();
  if (failed(verify_same_element(*this)) ||
      failed(verify_one_per_axis(*this, rank, getOffsets(), getSizes()))) {
    return failure();
  }
  const llvm::ArrayRef<int64_t> shape = getType().getShape();
  for (size_t axis = 0; axis < rank; ++axis) {
    const std::optional<int64_t> size = mlir::getConstantIntValue(getSizes()[axis]);
    if (mlir::getConstantIntValue(getOffsets()[axis]).value_or(0) < 0 || size.value_or(1) < 1) {
      return reject(*this) << "expected an offset from 0 and a size from 1 on axis " << axis;
    }
    if (size && shape.size() == rank && shape[axis] != dynamic && shape[axis] != *size) {
      return reject(*this) << "expected the result to have size " << *size << " on axis " << axis
                           << ", got " << shape[axis];
    }
  }
  return success();
}

LogicalResult AllocTileOp::verify() {
  const TileSpec spec = getType().getSpec();
  if ((spec.valid.rows == dynamic) != static_cast<bool>(getValidRows()) ||
      (spec.valid.cols == dynamic) != static_cast<bool>(getValidCols())) {
    return reject(*this) << "expected valid_row and valid_col exactly where the valid shape "
                         << to_string(spec.valid) << " has a ?";
  }
  const bool by_rows = spec.order == BlockOrder::RowMajor;
  const int64_t bytes = (by_rows ? spec.shape.cols : spec.shape.rows) * spec.element_bytes();
  if (spec.box_order == BoxOrder::None && bytes % chip::block_bytes != 0) {
    return reject(*this) << "expected each " << (by_rows ? "row" : "column")
                         << " to be a multiple of " << chip::block_bytes << " bytes, got " << bytes
                         << "; allocate more and narrow the valid shape";
  }
  return success();
}

LogicalResult TReshapeOp::verify() {
  const TileSpec source = spec_of(getSource());
  const TileSpec result = spec_of(getResult());
  if (source.bytes() != result.bytes()) {
    return reject(*this) << "expected a result of " << source.bytes() << " bytes, got "
                         << result.bytes();
  }
  if (source.memory != result.memory ||
      (source.box_order == BoxOrder::None) != (result.box_order == BoxOrder::None)) {
    return reject(*this)
           << "expected the result in the same memory, and boxed only if the source is";
  }
  return success();
}

LogicalResult BitcastOp::verify() {
  TileSpec expected = spec_of(getSource());
  const TileSpec result = spec_of(getResult());
  if (result.element == expected.element || result.element_bytes() > expected.element_bytes()) {
    return reject(*this) << "expected another type that is no wider than " << expected.element
                         << ", got " << result.element;
  }
  expected.element = result.element;
  return verify_result(*this, expected);
}

LogicalResult SubviewOp::verify() {
  TileSpec expected = spec_of(getSource());
  const llvm::ArrayRef<int64_t> sizes = getSizes();
  const auto lies_inside = [](mlir::Value offset, int64_t size, int64_t whole) {
    const int64_t start = mlir::getConstantIntValue(offset).value_or(0);
    return start >= 0 && size >= 1 && start <= whole - size;
  };
  if (sizes.size() != 2 || !lies_inside(getRow(), sizes[0], expected.shape.rows) ||
      !lies_inside(getCol(), sizes[1], expected.shape.cols)) {
    return reject(*this) << "expected a rectangle inside " << to_string(expected.shape);
  }
  const auto valid = [](mlir::Value given, int64_t size) {
    if (!given) return size;
    const std::optional<int64_t> known = mlir::getConstantIntValue(given);
    return known ? std::clamp<int64_t>(*known, 0, size) : dynamic;
  };
  expected.shape = {sizes[0], sizes[1]};
  expected.valid = {valid(getValidRows(), sizes[0]), valid(getValidCols(), sizes[1])};
  return verify_result(*this, expected);
}

}  // namespace tw::pto

// The kernel under construction, and the conversions that all operations share.

#include "frontend/builder.h"

#include <mlir/IR/Verifier.h>

#include "ir/tile/kernel.h"
#include "ir/tile/limits.h"
#include "support/literal.h"
#include "support/text.h"

namespace tw::frontend {

using mlir::Value;

Builder::Builder(std::string_view kernel_name, const Location& location)
    : context_(tile::make_context()),
      errors_(context_.get()),
      ops_(context_.get()),
      location_(ir::to_mlir(context_.get(), location)),
      module_(mlir::ModuleOp::create(location_)) {
  ops_.setInsertionPointToEnd(module_->getBody());
  kernel_ = mlir::func::FuncOp::create(ops_, location_, kernel_name, ops_.getFunctionType({}, {}));
  ops_.setInsertionPointToEnd(kernel_.addEntryBlock());
}

Builder& Builder::at(const Location& location) {
  location_ = ir::to_mlir(context_.get(), location);
  return *this;
}

Value Builder::add_scalar_parameter(ElementType element) {
  return kernel_.front().addArgument(scalar_type(element), location_);
}

Value Builder::add_tensor_parameter(ElementType element) {
  const Value tensor = kernel_.front().addArgument(
      tile::TensorType::getDynamic(tile::max_rank, scalar_type(element)), location_);
  unranked_.insert(tensor);
  return tensor;
}

Value Builder::add_tensor_parameter(ElementType element, int rank) {
  const Value tensor = add_tensor_parameter(element);
  fix_rank("tensor", tensor, rank);
  return tensor;
}

mlir::func::FuncOp Builder::finish() {
  location_ = kernel_.getLoc();
  if (ops_.getBlock() != &kernel_.front()) fail("a loop or branch was left by an exception");

  // A tensor that is never accessed gets the least rank that has the sizes asked of it.
  for (Value tensor : unranked_) {
    uint64_t last_axis = 0;
    for (mlir::Operation* user : tensor.getUsers()) {
      const uint64_t axis = llvm::cast<tile::DimOp>(user).getAxis();
      if (axis >= tile::max_rank) {
        throw CompileError(cat("size: expected an axis from 0 to ", tile::max_rank - 1,
                               " for a tensor that the kernel neither reads nor writes, got ",
                               static_cast<int64_t>(axis)),
                           ir::to_location(user->getLoc()));
      }
      last_axis = std::max(last_axis, axis);
    }
    tensor.setType(tile::TensorType::getDynamic(static_cast<int64_t>(last_axis) + 1,
                                                tile::element_of(tensor.getType())));
  }
  mlir::func::ReturnOp::create(ops_, location_);
  kernel_.setType(ops_.getFunctionType(kernel_.front().getArgumentTypes(), {}));
  errors_.check(mlir::verify(*module_));
  errors_.check(tile::verify_kernels(*module_));
  return kernel_;
}

void Builder::fail(const std::string& message) const {
  throw CompileError(message, ir::to_location(location_));
}

mlir::Operation* Builder::verified(mlir::Operation* op) {
  const mlir::LogicalResult result = mlir::verify(op, /*verifyRecursively=*/false);
  if (failed(result)) op->erase();
  errors_.check(result);
  if (++operations_ > tile::max_operations) fail(tile::too_many_operations());
  return op;
}

Value Builder::visible(Value value) {
  if (!value.getParentRegion()->isAncestor(ops_.getBlock()->getParent())) {
    const Location origin = ir::to_location(value.getLoc());
    fail(cat("this uses a value from a loop or branch that has ended (", origin.file, ":",
             origin.line, "); return it from the body to carry it out"));
  }
  return value;
}

mlir::Type Builder::scalar_type(ElementType element) {
  return tile::to_mlir(context_.get(), element);
}

tile::TileType Builder::tile_type(Shape shape, ElementType element) {
  const auto error = [&] { return mlir::emitError(location_); };
  errors_.check(tile::TileType::verify(error, shape, scalar_type(element)));
  return tile::TileType::get(shape, scalar_type(element));
}

detail::OperandType Builder::type_of(const Operand& operand) {
  if (const auto* literal = std::get_if<detail::Literal>(&operand)) {
    return {detail::Form::Literal, literal->type};
  }
  const Value value = std::get<Value>(operand);
  return {tile::is_tile(value) ? detail::Form::Tile : detail::Form::Scalar,
          tile::element_type_of(value)};
}

int64_t Builder::normalize_axis(int64_t axis, size_t rank) {
  // One that is out of range stays as it was written, for the verifier's message.
  const int64_t from_end = axis + static_cast<int64_t>(rank);
  return axis < 0 && from_end >= 0 ? from_end : axis;
}

Value Builder::convert(std::string_view op, const Operand& operand, ElementType element) {
  if (const auto* literal = std::get_if<detail::Literal>(&operand)) {
    const std::optional<uint64_t> bits = literal_bits(*literal, element);
    if (!bits) {
      fail(cat(op, ": ", to_string(element), " cannot hold ", literal_text(*literal),
               "; use another value, or cast to a type that can"));
    }
    const mlir::Type type = scalar_type(element);
    const llvm::APInt pattern(type.getIntOrFloatBitWidth(), *bits);
    if (auto real = llvm::dyn_cast<mlir::FloatType>(type)) {
      return create<tile::ConstantOp>(
          ops_.getFloatAttr(type, llvm::APFloat(real.getFloatSemantics(), pattern)));
    }
    return create<tile::ConstantOp>(ops_.getIntegerAttr(type, pattern));
  }

  const Value value = std::get<Value>(operand);
  const ElementType from = tile::element_type_of(value);
  if ((is_float(from) && !is_float(element)) ||
      (is_integer(from) && element == ElementType::Mask)) {
    fail(cat(op, ": ", to_string(element), " cannot hold every ", to_string(from),
             "; cast one side first"));
  }
  return cast(value, element);
}

Values Builder::broadcast_together(std::string_view op, Values values) {
  llvm::SmallVector<int64_t> common;
  for (const auto [index, value] : llvm::enumerate(values)) {
    const Shape shape = tile::shape_of(value);
    if (shape.size() > common.size())
      common.insert(common.begin(), shape.size() - common.size(), 1);
    for (auto [extent, joint] : llvm::zip(llvm::reverse(shape), llvm::reverse(common))) {
      if (extent != joint && extent != 1 && joint != 1) {
        const auto types = llvm::map_range(llvm::ArrayRef(values).take_front(index),
                                           [](Value v) { return tile::describe(v.getType()); });
        fail(cat(op, ": cannot broadcast ", list_text(types, ", "), " and ",
                 tile::describe(value.getType()),
                 " together; aligned at their last axes, extents must be equal or 1"));
      }
      joint = std::max(joint, extent);
    }
  }
  if (!common.empty()) {
    for (Value& value : values) value = broadcast(value, common);
  }
  return values;
}

Values Builder::to_indices(std::string_view op, Operands operands) {
  Values indices;
  for (const Operand& operand : operands) {
    const detail::OperandType type = type_of(operand);
    if (type.form == detail::Form::Tile || !is_integer(type.element)) {
      fail(cat(op, ": expected an integer scalar, got ",
               type.form == detail::Form::Tile ? "a tile of " : "", to_string(type.element)));
    }
    indices.push_back(convert(op, operand, ElementType::I64));
  }
  return indices;
}

}  // namespace tw::frontend

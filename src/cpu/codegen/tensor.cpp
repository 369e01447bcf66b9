#include "cpu/codegen/tensor.h"

namespace tw::cpu {

namespace LLVM = mlir::LLVM;  // NOLINT(readability-identifier-naming)

Tensor::Tensor(Code& code, Value descriptor, tile::TensorType type)
    : code_(&code),
      descriptor_(descriptor),
      whole_{code.load(code.pointer_type(), descriptor), tile::element_type_of(type), {}} {
  const auto fixed_or_read = [&](int64_t fixed, size_t offset) {
    return mlir::ShapedType::isDynamic(fixed) ? word(offset) : code.index(fixed);
  };
  for (const auto [axis, size, stride] : llvm::enumerate(type.getShape(), type.getStrides())) {
    const size_t entry = axis * sizeof(int64_t);
    sizes_.push_back(fixed_or_read(size, offsetof(abi::Argument, sizes) + entry));
    whole_.strides.push_back(fixed_or_read(stride, offsetof(abi::Argument, strides) + entry));
  }
}

Value Tensor::word(size_t offset) const {
  // Invariant, so that it may leave any loop, whatever the loop stores.
  return LLVM::LoadOp::create(*code_, code_->getI64Type(),
                              code_->advance_bytes(descriptor_, static_cast<int64_t>(offset)),
                              alignof(int64_t), /*isVolatile=*/false, /*isNonTemporal=*/false,
                              /*isInvariant=*/true);
}

Value Tensor::first_byte() const {
  return first_byte_ ? first_byte_ : word(offsetof(abi::Argument, first_byte));
}

Value Tensor::end_byte() const {
  return end_byte_ ? end_byte_ : word(offsetof(abi::Argument, end_byte));
}

// That of the whole argument, since a kernel that views small parts goes on to others.
Value Tensor::span_bytes() const {
  const Value end = word(offsetof(abi::Argument, end_byte));
  return code_->sub(end, word(offsetof(abi::Argument, first_byte)));
}

Value Tensor::holds_view(Value offset, const Values& sizes) const {
  Code& code = *code_;
  Value holds = code.test(IntTest::ule, offset, sizes_[0]);
  Value count = code.index(1);
  for (const Value size : sizes) {
    holds = code.bit_and(holds, code.test(IntTest::ule, size, tile::max_tensor_extent));
    // It saturates, so that a later size of 0 still empties it.
    auto product = mlir::arith::MulUIExtendedOp::create(code, count, size);
    count = code.select(code.test(IntTest::eq, product.getHigh(), 0), product.getLow(), -1);
  }
  return code.bit_and(holds, code.test(IntTest::ule, count, code.sub(sizes_[0], offset)));
}

Tensor Tensor::view(Value offset, const Values& sizes, Value slot) const {
  Code& code = *code_;
  Tensor part = *this;
  part.slot_ = slot;
  part.sizes_ = sizes;
  part.whole_.base = whole_.address(code, offset);
  part.whole_.strides.resize(sizes.size());
  Value step = whole_.strides[0];
  for (size_t axis = sizes.size(); axis-- > 0;) {
    part.whole_.strides[axis] = step;
    step = code.mul(step, sizes[axis]);
  }

  // With its own span, it can be told apart from another view of the same argument.
  const Value ascends = code.test(IntTest::sgt, whole_.strides[0], 0);
  const Value first = code.to_integer(part.whole_.base);
  const Value end = code.add(first, code.mul(step, size_of(element())));
  part.first_byte_ = code.select(ascends, first, first_byte());
  part.end_byte_ = code.select(ascends, end, end_byte());
  return part;
}

Tensor Tensor::clip(const Values& ends, Value slot) const {
  Tensor part = *this;
  part.slot_ = slot;
  for (auto [size, end] : llvm::zip_equal(part.sizes_, ends)) {
    size = code_->make<mlir::arith::MinSIOp>(size, code_->make<mlir::arith::MaxSIOp>(end, 0));
  }
  return part;
}

// Written where it is needed, which is off the straight path.
Value Tensor::descriptor() const {
  if (!slot_) return descriptor_;
  const auto set = [&](size_t field, size_t entry, Value value) {
    const auto offset = static_cast<int64_t>(field + (entry * sizeof(int64_t)));
    code_->store(value, code_->advance_bytes(slot_, offset));
  };
  set(offsetof(abi::Argument, data), 0, code_->to_integer(whole_.base));
  for (const auto [axis, size, stride] : llvm::enumerate(sizes_, whole_.strides)) {
    set(offsetof(abi::Argument, sizes), axis, size);
    set(offsetof(abi::Argument, strides), axis, stride);
  }
  set(offsetof(abi::Argument, is_streamed), 0, word(offsetof(abi::Argument, is_streamed)));
  return slot_;
}

Memory Tensor::unbounded_window(const Values& offsets) const {
  return {whole_.address(*code_, offsets), whole_.element, whole_.strides};
}

Value Tensor::overlaps(const Tensor& other) const {
  const auto starts_before_end = [&](const Tensor& a, const Tensor& b) {
    const Value first = a.first_byte();
    return code_->test(IntTest::ult, first, b.end_byte());
  };
  const Value one_way = starts_before_end(*this, other);
  return code_->bit_and(one_way, starts_before_end(other, *this));
}

Tensor::Placement Tensor::place(const Values& offsets, Shape shape, Value is_allowed,
                                const Memory& copy, bool with_head) const {
  Code& code = *code_;
  const int lane_axis = lane_axis_of(shape);
  // Offsets below the bound are good. It does not change from tile to tile, and so leaves the
  // loops.
  const auto fits = [&](int axis, int64_t extent) {
    const Value bound = code.make<mlir::arith::MaxSIOp>(code.sub(sizes_[axis], extent - 1), 0);
    return code.test(IntTest::ult, offsets[axis], bound);
  };
  Value has_rows = is_allowed;
  if (shape[lane_axis] > 1)
    has_rows = code.bit_and(has_rows, code.test(IntTest::eq, whole_.strides[lane_axis], 1));
  const auto holds = [&](bool only_start) {
    Value all = has_rows;
    for (int axis = 0; axis < std::ssize(shape); ++axis)
      all = code.bit_and(all, fits(axis, only_start ? 1 : shape[axis]));
    return all;
  };
  const int64_t extent = shape[lane_axis];
  Placement placement{copy, holds(/*only_start=*/false), code.index(0)};

  Memory direct{whole_.address(code, offsets), whole_.element, copy.strides};
  for (int axis = 0; axis < lane_axis; ++axis) {
    if (shape[axis] > 1) direct.strides[axis] = whole_.strides[axis];
  }

  // A head costs a test for each vector, and pays only where it saves copying many.
  const int64_t lanes = max_lanes(code, whole_.element, extent);
  if (with_head && extent >= 4 * lanes) {
    Values ends(shape.size());
    for (int axis = 0; axis <= lane_axis; ++axis) {
      if (shape[axis] > 1) ends[axis] = code.sub(sizes_[axis], offsets[axis]);
    }
    const Value head =
        code.select(fits(lane_axis, extent), extent, code.bit_and(ends[lane_axis], -lanes));
    ends[lane_axis] = placement.head_lanes = code.select(holds(/*only_start=*/true), head, 0);
    placement.memory.head = {direct.base, direct.strides, ends};
    return placement;
  }
  placement.memory.base = code.select(placement.is_whole, direct.base, copy.base);
  for (auto [stride, in_tensor] : llvm::zip_equal(placement.memory.strides, direct.strides)) {
    if (stride != in_tensor) stride = code.select(placement.is_whole, in_tensor, stride);
  }
  return placement;
}

Tensor::Access Tensor::locate(const Values& indices, Lanes lanes) const {
  Code& code = *code_;
  Value mask = code.first_lanes(lanes.active, lanes.width);
  Value offset = code.index(0);
  for (const auto [index, size, stride] : llvm::zip_equal(indices, sizes_, whole_.strides)) {
    mask = code.bit_and(mask, code.test(IntTest::ult, index, size));
    offset = code.add(offset, code.mul(index, stride));
  }
  return {mask, code.advance(whole_.base, memory_type(code, whole_.element),
                             code.spread(offset, lanes.width))};
}

Value Tensor::row_start(const Values& indices) const {
  Values first = indices;
  first.back() = code_->lane(indices.back(), 0);
  return whole_.address(*code_, first);
}

Value Tensor::gather(const Values& indices, Lanes lanes, Value pad, bool is_consecutive) const {
  Code& code = *code_;
  const bool is_uniform = llvm::none_of(indices, is_vector);
  if (is_uniform) lanes = {};
  const Access access = locate(indices, lanes);
  const Value filler = code.spread(to_memory(code, pad, whole_.element), lanes.width);
  const mlir::Type type = filler.getType();
  const uint32_t alignment = size_of(whole_.element);

  const auto one_by_one = [&] {
    return Values{LLVM::masked_gather::create(code, type, access.pointers, access.mask,
                                              mlir::ValueRange(filler), alignment)};
  };
  const auto as_row = [&] {
    return Values{
        LLVM::MaskedLoadOp::create(code, type, row_start(indices), access.mask, filler, alignment)};
  };
  const Value elements = is_consecutive
                             ? code.branch(code.test(IntTest::eq, whole_.strides.back(), 1), type,
                                           as_row, one_by_one)[0]
                             : one_by_one()[0];
  return from_memory(code, is_uniform ? code.lane(elements, 0) : elements, whole_.element);
}

void Tensor::scatter(const Values& indices, Lanes lanes, Value value, bool is_consecutive) const {
  Code& code = *code_;
  const Access access = locate(indices, lanes);
  const Value elements = code.spread(to_memory(code, value, whole_.element), lanes.width);
  const uint32_t alignment = size_of(whole_.element);

  const auto one_by_one = [&] {
    LLVM::masked_scatter::create(code, elements, access.pointers, access.mask, alignment);
  };
  const auto as_row = [&] {
    LLVM::MaskedStoreOp::create(code, elements, row_start(indices), access.mask, alignment);
  };
  if (is_consecutive) {
    code.branch(code.test(IntTest::eq, whole_.strides.back(), 1), as_row, one_by_one);
  } else {
    one_by_one();
  }
}

}  // namespace tw::cpu

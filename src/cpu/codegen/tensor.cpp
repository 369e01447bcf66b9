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

Value Tensor::span_bytes() const {
  const Value end = word(offsetof(abi::Argument, end_byte));
  return code_->sub(end, word(offsetof(abi::Argument, first_byte)));
}

Memory Tensor::unbounded_window(const Values& offsets) const {
  return {whole_.address(*code_, offsets), whole_.element, whole_.strides};
}

Value Tensor::overlaps(const Tensor& other) const {
  const auto starts_before_end = [&](const Tensor& a, const Tensor& b) {
    return code_->test(IntTest::ult, a.word(offsetof(abi::Argument, first_byte)),
                       b.word(offsetof(abi::Argument, end_byte)));
  };
  const Value one_way = starts_before_end(*this, other);
  return code_->bit_and(one_way, starts_before_end(other, *this));
}

Value Tensor::can_address(const Values& offsets, Shape shape) const {
  Code& code = *code_;
  const int lane_axis = lane_axis_of(shape);
  Value all;
  for (const auto [axis, offset] : llvm::enumerate(offsets)) {
    // All that does not change from tile to tile goes into one bound, below which offsets are good.
    Value bound = code.make<mlir::arith::MaxSIOp>(code.sub(sizes_[axis], shape[axis] - 1), 0);
    if (std::cmp_equal(axis, lane_axis) && shape[axis] > 1) {
      bound = code.select(code.test(IntTest::eq, whole_.strides[axis], 1), bound, 0);
    }
    const Value fits = code.test(IntTest::ult, offset, bound);
    all = all ? code.bit_and(all, fits) : fits;
  }
  return all;
}

Memory Tensor::window(const Values& offsets, Shape shape, Value is_direct,
                      const Memory& copy) const {
  Memory memory = copy;
  memory.base = code_->select(is_direct, whole_.address(*code_, offsets), copy.base);
  for (int axis = 0; axis < lane_axis_of(shape); ++axis) {
    if (shape[axis] == 1) continue;
    memory.strides[axis] = code_->select(is_direct, whole_.strides[axis], copy.strides[axis]);
  }
  return memory;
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

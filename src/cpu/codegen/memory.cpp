#include "cpu/codegen/memory.h"

#include <mlir/IR/Matchers.h>

#include "cpu/codegen/casts.h"

namespace tw::cpu {
namespace {

/// At most one register is left to a masked store, so that machine.cpp sees the mask as it ends up.
void store_first_lanes(Code& code, Value value, Value pointer, int active, int size) {
  const int width = width_of(value);
  if (active == width) return code.store(value, pointer);
  if (width * size <= code.target().vector_bytes()) {
    mlir::LLVM::MaskedStoreOp::create(code, value, pointer, code.first_lanes(active, width), size);
    return;
  }
  const int half = width / 2;
  store_first_lanes(code, code.part(value, 0, half), pointer, std::min(active, half), size);
  if (active > half) {
    store_first_lanes(code, code.part(value, half, half),
                      code.advance_bytes(pointer, int64_t{half} * size), active - half, size);
  }
}

}  // namespace

// With AVX2 a processor has more pipes than four chains of dependent instructions can fill.
int max_registers(const Code& code, int64_t extent) {
  return code.target().isa == Isa::Avx2 && extent >= 256 ? 8 : 4;
}

int max_lanes(const Code& code, ElementType element, int64_t extent) {
  const int size = std::min(computed_size(element), 4);
  return max_registers(code, extent) * code.target().vector_bytes() / size;
}

mlir::Type memory_type(Code& code, ElementType element) {
  return register_type(code, element == ElementType::Mask ? ElementType::U8 : element);
}

Value to_memory(Code& code, Value value, ElementType element) {
  return element == ElementType::Mask ? code.resize(value, 8, false) : value;
}

Value from_memory(Code& code, Value value, ElementType element) {
  return element == ElementType::Mask ? code.test(IntTest::ne, value, 0) : value;
}

Memory Memory::dense(Code& code, Value base, ElementType element, Shape shape) {
  Values strides(shape.size());
  int64_t pitch = 1;
  for (auto [stride, extent] : llvm::zip(llvm::reverse(strides), llvm::reverse(shape))) {
    stride = code.index(pitch);
    pitch *= extent;
  }
  return {base, element, strides};
}

Value Memory::address(Code& code, llvm::ArrayRef<Value> index) const {
  // Axis by axis, so that the outer terms can leave the inner loop.
  Value pointer = base;
  for (const auto [i, stride] : llvm::zip_equal(index, strides)) {
    pointer = code.advance(pointer, memory_type(code, element), code.mul(i, stride));
  }
  if (!head) return pointer;
  const Value in_tensor = Memory{head->base, element, head->strides}.address(code, index);
  // An outer axis folds into the end of the next, so the inner loop is left with one test.
  Value is_inside;
  for (const auto [i, end] : llvm::zip_equal(index, head->ends)) {
    if (end)
      is_inside = code.test(IntTest::slt, i, is_inside ? code.select(is_inside, end, 0) : end);
  }
  return code.select(is_inside, in_tensor, pointer);
}

bool Memory::is_contiguous_along(int axis) const {
  return mlir::matchPattern(strides[axis], mlir::m_One());
}

Value Memory::lane_addresses(Code& code, Value first, Lanes lanes) const {
  const Value steps = code.steps(code.getI64Type(), lanes.width);
  return code.advance(first, memory_type(code, element), code.mul(steps, strides[lanes.axis]));
}

Value Memory::read(Code& code, const Position& position) const {
  const mlir::Type scalar = memory_type(code, element);
  const Value pointer = address(code, position.index);
  const auto [axis, width, active] = position.lanes;
  if (axis == Lanes::none) return from_memory(code, code.load(scalar, pointer), element);

  const auto type = mlir::VectorType::get(width, scalar);
  const bool is_contiguous = is_contiguous_along(axis);
  if (is_contiguous && active == width) return from_memory(code, code.load(type, pointer), element);

  const Value mask = code.first_lanes(active, width);
  const Value zeros = code.constant(type, 0);
  if (is_contiguous) {
    return from_memory(
        code, mlir::LLVM::MaskedLoadOp::create(code, type, pointer, mask, zeros, size_of(element)),
        element);
  }
  const Value pointers = lane_addresses(code, pointer, position.lanes);
  return from_memory(code,
                     mlir::LLVM::masked_gather::create(code, type, pointers, mask,
                                                       mlir::ValueRange(zeros), size_of(element)),
                     element);
}

void Memory::write(Code& code, const Position& position, Value value) const {
  const auto [axis, width, active] = position.lanes;
  const Value pointer = address(code, position.index);
  value = to_memory(code, value, element);
  if (axis != Lanes::none) value = code.spread(value, width);
  if (axis != Lanes::none && !is_contiguous_along(axis)) {
    mlir::LLVM::masked_scatter::create(code, value, lane_addresses(code, pointer, position.lanes),
                                       code.first_lanes(active, width), size_of(element));
  } else {
    store_first_lanes(code, value, pointer, active, size_of(element));
  }
}

void Memory::stream(Code& code, const Position& position, Value value) const {
  const int width = position.lanes.width;
  mlir::LLVM::StoreOp::create(code, code.spread(to_memory(code, value, element), width),
                              address(code, position.index),
                              stream_alignment(code, int64_t{width} * size_of(element)),
                              /*isVolatile=*/false, /*isNonTemporal=*/true);
}

int64_t stream_alignment(const Code& code, int64_t vector_bytes) {
  return std::min<int64_t>(vector_bytes, code.target().vector_bytes());
}

int64_t ScratchLayout::allocate(int64_t bytes) {
  bytes = static_cast<int64_t>(llvm::alignTo(bytes, abi::cache_line));
  int64_t offset = 0;
  for (const auto [start, end] : taken_) {
    if (start - offset >= bytes) break;
    offset = end;
  }
  taken_[offset] = offset + bytes;
  peak_ = std::max(peak_, offset + bytes);
  return offset;
}

}  // namespace tw::cpu

#include "cpu/codegen/frame.h"

namespace tw::cpu {

Values Frame::scalars(mlir::ValueRange scalars) const {
  return llvm::map_to_vector(scalars, [&](Value each) { return scalar(each); });
}

const Memory* Frame::memory(Value tile) const {
  const auto found = memories_.find(tile);
  return found == memories_.end() ? nullptr : &found->second;
}

Memory Frame::reserve(Value owner, ElementType element, Shape shape) {
  const int64_t offset =
      layout_.allocate(mlir::ShapedType::getNumElements(shape) * size_of(element));
  slots_[owner].push_back(offset);
  return Memory::dense(code_, code_.advance_bytes(scratch_, offset), element, shape);
}

Memory Frame::home_for(Value tile) {
  const auto suggested = suggestions_.find(tile);
  if (suggested != suggestions_.end()) return suggested->second;
  return reserve(tile, tile::element_type_of(tile), tile::shape_of(tile));
}

bool Frame::hand_over(Value from, Value to) {
  const auto found = slots_.find(from);
  if (found == slots_.end()) return false;
  const auto slots = found->second;
  slots_.erase(found);
  slots_[to] = slots;
  set_memory(to, Memory(*memory(from)));
  return true;
}

void Frame::release(Value owner) {
  for (const int64_t offset : slots_.lookup(owner)) layout_.release(offset);
  slots_.erase(owner);
}

Value Frame::describe_window(mlir::Type tile, const Values& offsets) {
  if (!window_) window_ = code_.stack(sizeof(abi::Window));
  const auto set = [&](size_t field, size_t entry, Value value) {
    code_.store(value, code_.advance_bytes(
                           window_, static_cast<int64_t>(field + (entry * sizeof(int64_t)))));
  };
  const Shape shape = tile::shape_of(tile);
  set(offsetof(abi::Window, element), 0,
      code_.index(static_cast<int>(tile::element_type_of(tile))));
  set(offsetof(abi::Window, rank), 0, code_.index(std::ssize(shape)));
  for (const auto [axis, extent] : llvm::enumerate(shape)) {
    set(offsetof(abi::Window, extents), axis, code_.index(extent));
  }
  for (const auto [axis, offset] : llvm::enumerate(offsets)) {
    set(offsetof(abi::Window, offsets), axis, offset);
  }
  return window_;
}

Value Frame::tensor_slot() {
  if (!tensor_slot_) tensor_slot_ = code_.stack(sizeof(abi::Argument));
  return tensor_slot_;
}

}  // namespace tw::cpu

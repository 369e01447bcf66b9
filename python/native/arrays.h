// The memory of a Python array, read with no copy.
#pragma once

#include "bindings.h"
#include "tilewright/buffer.h"

namespace tw::python {

struct Array {
  struct Axis {
    int64_t size;
    /// In bytes, as NumPy's need not be whole elements.
    int64_t stride;
  };

  /// From a `CardArray`, or a PyTorch tensor, a buffer or a DLPack capsule in the host's memory.
  /// Nothing for any other object, and for an element type that kernels lack.
  static std::optional<Array> of(nb::handle value);

  int64_t count() const;
  /// Whether a kernel can work on it in place. `is_flat` asks for row-major order with no gaps.
  bool is_usable(bool is_flat) const;
  /// It must be usable. A flat view has rank 1.
  detail::RawView view(const Device& device, bool is_flat) const;
  /// What a usable array reaches, from its lowest element, and where its first element is in that.
  std::pair<detail::RawBuffer, int64_t> memory(const Device& device) const;
  /// If it is on a card, makes a view of that memory say so.
  void place(std::shared_ptr<runtime::Allocation>& allocation, int64_t first) const;
  /// Its address, shape, strides and element size, and whether its elements may overlap.
  nb::tuple layout() const;

  std::byte* data;
  ElementType element;
  bool is_writable;
  std::vector<Axis> axes;
  nb::object owner;
  /// None for the host's memory.
  std::optional<int> card;
};

/// If the value is a PyTorch tensor, tells autograd that it has changed.
void note_write(nb::handle value);

}  // namespace tw::python

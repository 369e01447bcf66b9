// Memory on a device, and the views of it that kernels take as tensors.
#pragma once

#include <array>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "tilewright/device.h"
#include "tilewright/element_type.h"
#include "tilewright/shape.h"

namespace tw {
namespace runtime {
class Allocation;
}

namespace detail {

/// A checked, strided window on an allocation. Strides and the offset count elements.
struct RawView {
  static constexpr size_t max_rank = 5;

  std::shared_ptr<runtime::Allocation> allocation;
  ElementType element;
  bool is_writable;
  size_t rank;
  int64_t offset;
  std::array<int64_t, max_rank> sizes;
  std::array<int64_t, max_rank> strides;
};

/// A buffer whose element type is a run-time value.
class TILEWRIGHT_API RawBuffer {
 public:
  /// With null `borrowed`, allocates zeros.
  RawBuffer(const Device& device, ElementType element, int64_t count, void* borrowed,
            std::source_location where);

  size_t size() const { return size_; }
  /// No strides mean row-major.
  RawView view(std::span<const int64_t> shape, std::optional<std::span<const int64_t>> strides,
               int64_t offset, bool is_writable, std::source_location where) const;
  void write(const void* source, size_t count, std::source_location where) const;
  void read(void* destination, size_t count, std::source_location where) const;

 private:
  std::shared_ptr<runtime::Allocation> allocation_;
  ElementType element_;
  size_t size_;
};

template <class R, class T>
concept RangeOf = std::ranges::sized_range<R> && std::same_as<std::ranges::range_value_t<R>, T>;

}  // namespace detail

/// A tensor argument. It keeps its buffer alive. `View<const T>` is read-only.
template <class T>
class View {
 public:
  explicit View(detail::RawView raw) : impl_(std::move(raw)) {}

  Shape shape() const { return prefix(impl_.sizes); }
  Shape strides() const { return prefix(impl_.strides); }

 private:
  friend detail::Impl;
  Shape prefix(std::span<const int64_t> all) const {
    return std::vector<int64_t>(all.data(), all.data() + impl_.rank);
  }

  detail::RawView impl_;
};

/// An array on a device. Copies of the handle share it, and it outlives the launches that use it.
///
/// Reading or writing it from the host first waits for those launches, and throws their error.
template <Element T>
class Buffer {
  using Where = std::source_location;

 public:
  /// `count` zeros.
  Buffer(const Device& device, std::integral auto count, Where where = Where::current())
      : raw_(device, element_type_of<T>, static_cast<int64_t>(count), nullptr, where) {}

  /// A copy of the values.
  template <detail::RangeOf<T> R>
  Buffer(const Device& device, const R& values, Where where = Where::current())
      : Buffer(device, std::ranges::size(values), where) {
    copy_from(values, where);
  }
  Buffer(const Device& device, std::initializer_list<T> values, Where where = Where::current())
      : Buffer(device, std::span(values), where) {}

  /// The host's own memory, with no copy. It must outlive the launches that use it. Each launch on
  /// a card copies it in, and out again if the kernel writes it.
  static Buffer borrow(const Device& device, std::span<T> memory, Where where = Where::current()) {
    return Buffer(
        detail::RawBuffer(device, element_type_of<T>, std::ssize(memory), memory.data(), where));
  }

  size_t size() const { return raw_.size(); }

  /// Replaces all the elements.
  template <detail::RangeOf<T> R>
  void copy_from(const R& values, Where where = Where::current()) {
    if constexpr (std::ranges::contiguous_range<const R>) {
      raw_.write(std::ranges::data(values), std::ranges::size(values), where);
    } else {
      const std::vector<Stored> packed(std::ranges::begin(values), std::ranges::end(values));
      raw_.write(packed.data(), packed.size(), where);
    }
  }

  /// Reads all the elements.
  void copy_to(std::span<T> destination, Where where = Where::current()) const {
    raw_.read(destination.data(), destination.size(), where);
  }

  std::vector<T> to_host(Where where = Where::current()) const {
    std::vector<Stored> values(size());
    raw_.read(values.data(), values.size(), where);
    if constexpr (std::same_as<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

  /// A row-major view of the first elements. Throws UsageError if the buffer is too small.
  View<T> view(const Shape& shape, Where where = Where::current()) {
    return View<T>(raw_.view(shape, std::nullopt, 0, true, where));
  }
  View<const T> view(const Shape& shape, Where where = Where::current()) const {
    return View<const T>(raw_.view(shape, std::nullopt, 0, false, where));
  }

  /// A view in which element (i, j) is at `offset + i * strides[0] + j * strides[1]`. Strides may
  /// be zero or negative.
  View<T> view(const Shape& shape, const Shape& strides, int64_t offset = 0,
               Where where = Where::current()) {
    return View<T>(raw_.view(shape, strides, offset, true, where));
  }
  View<const T> view(const Shape& shape, const Shape& strides, int64_t offset = 0,
                     Where where = Where::current()) const {
    return View<const T>(raw_.view(shape, strides, offset, false, where));
  }

 private:
  // std::vector<bool> packs its bits.
  using Stored = std::conditional_t<std::same_as<T, bool>, uint8_t, T>;

  explicit Buffer(detail::RawBuffer raw) : raw_(std::move(raw)) {}

  detail::RawBuffer raw_;
};

}  // namespace tw

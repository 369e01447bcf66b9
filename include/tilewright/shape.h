// Lists of integers that are known when a kernel is recorded or a view is made.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace tw {

/// Extents, strides or axes: `{rows, 1024}`, in any mixture of integer types.
class Shape {
 public:
  Shape() = default;
  template <std::integral... Ints>
  Shape(Ints... values) : values_{static_cast<int64_t>(values)...} {}
  Shape(std::vector<int64_t> values) : values_(std::move(values)) {}

  size_t size() const { return values_.size(); }
  int64_t operator[](size_t axis) const { return values_.at(axis); }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return begin() + size(); }

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  std::vector<int64_t> values_;
};

}  // namespace tw

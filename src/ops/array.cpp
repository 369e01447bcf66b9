#include "ops/array.h"

#include <algorithm>

#include "support/text.h"

namespace tw::ops {
namespace {

using Arrays = std::initializer_list<Array*>;

auto present(Arrays& arrays) {
  return arrays | std::views::filter([](const Array* array) { return array != nullptr; });
}

/// Whether a step along the axis clears all that the last axes reach, or repeats it.
bool lies_outside(const Array& array, int64_t at, int64_t last_axes) {
  int64_t reach = 1;
  for (const Array::Axis& axis : std::span(array.axes).last(last_axes)) {
    reach += (axis.size - 1) * std::abs(axis.stride);
  }
  return array.axis(at).stride == 0 || array.axis(at).stride >= reach;
}

/// The axis that is best put in front of the last `kept`, if any will do.
std::optional<int64_t> choose_axis(Arrays arrays, int64_t kept, bool is_outermost,
                                   bool needs_order) {
  const Array& first = **arrays.begin();
  std::optional<int64_t> best;
  for (int64_t at = first.rank() - kept; at-- > 0;) {
    // Then the matrix is at least dense along its columns.
    if (kept == 1 && first.axis(at).stride == 1 && first.axis(-1).stride != 1) return at;
    const auto is_ordered = [&](const Array* array) { return lies_outside(*array, at, kept); };
    if (kept > 1 && needs_order && !std::ranges::all_of(present(arrays), is_ordered)) continue;
    if (!best || (is_outermost && first.size(at) > first.size(*best))) best = at;
  }
  return best;
}

}  // namespace

Sizes Array::shape() const {
  Sizes sizes(axes.size());
  std::ranges::transform(axes, sizes.begin(), &Axis::size);
  return sizes;
}

int64_t Array::count() const {
  int64_t product = 1;
  for (const Axis& each : axes) product *= each.size;
  return product;
}

std::string Array::describe() const {
  return cat(name, " is ", axes.empty() ? "a single" : shape_text(shape()), " ",
             to_string(element));
}

bool Array::is_column_major() const {
  return size(-1) > 1 && size(-2) > 1 && axis(-1).stride != 1 && axis(-2).stride == 1;
}

void Array::add_axis(int64_t at) {
  axes.insert(axes.begin() + (at < 0 ? at + rank() + 1 : at), {1, 0});
}

void Array::drop_axis(int64_t at) { axes.erase(axes.begin() + (at < 0 ? at + rank() : at)); }

void Array::move_last(int64_t at) {
  std::rotate(axes.begin() + at, axes.begin() + at + 1, axes.end());
}

bool Array::broadcast_to(std::span<const int64_t> shape) {
  if (axes.size() > shape.size()) return false;
  const auto fits = [](const Axis& own, int64_t size) { return own.size == size || own.size == 1; };
  if (!std::ranges::equal(axes, shape.last(axes.size()), fits)) return false;
  axes.insert(axes.begin(), shape.size() - axes.size(), {1, 0});
  for (size_t at = 0; at < shape.size(); ++at) {
    if (axes[at].size != shape[at]) axes[at] = {shape[at], 0};
  }
  return true;
}

void Array::drop_repeats(int64_t first_axes) {
  for (Axis& each : std::span(axes).first(first_axes)) {
    if (each.stride == 0) each.size = std::min<int64_t>(each.size, 1);
  }
}

Array Array::slice(int64_t at, int64_t first, int64_t count) const {
  Array part = *this;
  part.offset += first * axis(at).stride;
  part.axis(at).size = count;
  return part;
}

detail::RawView Array::view() const {
  detail::RawView raw{allocation, element, is_writable, axes.size(), count() == 0 ? 0 : offset};
  int64_t pitch = 1;
  for (size_t at = axes.size(); at-- > 0;) {
    raw.sizes.at(at) = axes[at].size;
    // A stride that is never used gets the value that every device likes best.
    raw.strides[at] = axes[at].size > 1 ? axes[at].stride : pitch;
    pitch = std::max<int64_t>(std::abs(raw.strides[at]) * axes[at].size, 1);
  }
  return raw;
}

std::optional<Sizes> broadcast_shapes(std::span<const int64_t> a, std::span<const int64_t> b) {
  if (a.size() < b.size()) std::swap(a, b);
  Sizes shape(a.begin(), a.end());
  for (size_t at = 0; at < b.size(); ++at) {
    int64_t& size = shape[a.size() - b.size() + at];
    if (size != b[at] && size != 1 && b[at] != 1) return std::nullopt;
    if (size == 1) size = b[at];
  }
  return shape;
}

void merge_axes(Arrays arrays, int64_t inner) {
  const Array& first = **arrays.begin();
  for (int64_t at = first.rank() - inner; at-- > 0;) {
    const int64_t size = first.size(at);
    const auto continues = [&](const Array* array) {
      return array->axis(at).stride == array->axis(at + 1).stride * array->size(at + 1);
    };
    const bool joins =
        at + 1 < first.rank() - inner && std::ranges::all_of(present(arrays), continues);
    if (size != 1 && !joins) continue;
    for (Array* array : present(arrays)) {
      if (joins) array->axis(at + 1).size *= size;
      array->drop_axis(at);
    }
  }
}

Parts::Parts(Arrays arrays, int64_t inner, int64_t outer, bool needs_order) {
  merge_axes(arrays, inner);
  const Array& first = **arrays.begin();
  for (int64_t at = 0; at < first.rank() - inner; ++at) is_empty_ |= first.size(at) == 0;

  for (int64_t kept = inner; kept < inner + outer; ++kept) {
    const auto at = choose_axis(arrays, kept, kept + 1 == inner + outer, needs_order);
    for (Array* array : present(arrays)) {
      const Array::Axis axis = at ? array->axis(*at) : Array::Axis{1, 0};
      if (at) array->drop_axis(*at);
      array->axes.insert(array->axes.end() - kept, axis);
    }
  }
  while (first.rank() > inner + outer) {
    Loop& loop = loops_.emplace_back(Loop{first.size(0), {}});
    for (Array* array : present(arrays)) {
      loop.strides.emplace_back(array, array->axis(0).stride);
      array->drop_axis(0);
    }
  }
}

void Parts::advance(const Loop& loop, int64_t steps) {
  for (const auto [array, stride] : loop.strides) array->offset += steps * stride;
}

}  // namespace tw::ops

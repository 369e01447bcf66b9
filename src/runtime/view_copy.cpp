#include "runtime/view_copy.h"

#include <cstring>

#include "runtime/allocation.h"
#include "runtime/arguments.h"

namespace tw::runtime {
namespace {

using detail::RawView;

void copy_elements(const RawView& from, const RawView& to, size_t axis, const std::byte* source,
                   std::byte* target) {
  const int64_t size = size_of(from.element);
  const bool is_row = axis + 1 == from.rank && from.strides[axis] == 1 && to.strides[axis] == 1;
  if (is_row || axis == from.rank) {
    std::memcpy(target, source, is_row ? from.sizes[axis] * size : size);
    return;
  }
  for (int64_t i = 0; i < from.sizes[axis]; ++i) {
    copy_elements(from, to, axis + 1, source + (i * from.strides[axis] * size),
                  target + (i * to.strides[axis] * size));
  }
}

/// The view itself, or if it is on a card, a copy of all the bytes that it spans.
RawView on_host(const RawView& view) {
  if (!view.allocation->card()) return view;
  const std::span<std::byte> bytes = bytes_of(view);
  RawView copy = view;
  copy.allocation = std::make_shared<Allocation>(bytes.size());
  copy.offset = (first_element(view) - bytes.data()) / size_of(view.element);
  view.allocation->read(copy.allocation->data(), bytes);
  return copy;
}

}  // namespace

void copy_view(const RawView& from, const RawView& to) {
  if (bytes_of(from).empty()) return;
  if (is_row_major(from) && is_row_major(to) && !to.allocation->card()) {
    from.allocation->read(first_element(to), bytes_of(from));
    return;
  }
  if (is_row_major(from) && is_row_major(to) && from.allocation->card() == to.allocation->card()) {
    to.allocation->card()->copy(first_element(to), first_element(from), bytes_of(from).size());
    return;
  }
  const RawView source = on_host(from);
  if (is_row_major(from) && is_row_major(to)) {
    to.allocation->write(bytes_of(to), first_element(source));
    return;
  }
  const RawView target = on_host(to);
  copy_elements(source, target, 0, first_element(source), first_element(target));
  if (to.allocation->card()) to.allocation->write(bytes_of(to), bytes_of(target).data());
}

}  // namespace tw::runtime

#include "tilewright/buffer.h"

#include "api/blame.h"
#include "runtime/allocation.h"
#include "runtime/device.h"
#include "support/text.h"
#include "tilewright/detail/address.h"

namespace tw::detail {
namespace {

[[noreturn]] void fail(const std::string& message, std::source_location where) {
  throw UsageError(message, Location::from(where));
}

/// The lowest and highest element that a view with no empty axis reaches, unless they overflow.
std::optional<std::pair<int64_t, int64_t>> reach_of(const RawView& view) {
  std::pair reach(view.offset, view.offset);
  for (size_t axis = 0; axis < view.rank; ++axis) {
    int64_t& end = view.strides[axis] < 0 ? reach.first : reach.second;
    int64_t distance = 0;
    if (__builtin_mul_overflow(view.sizes[axis] - 1, view.strides[axis], &distance) ||
        __builtin_add_overflow(end, distance, &end)) {
      return std::nullopt;
    }
  }
  return reach;
}

}  // namespace

int64_t address_of(const runtime::Allocation& allocation) {
  return reinterpret_cast<intptr_t>(allocation.data());
}

RawBuffer::RawBuffer(const Device& device, ElementType element, int64_t count, void* borrowed,
                     std::source_location where)
    : element_(element), size_(count) {
  int64_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow(count, size_of(element), &bytes)) {
    fail(cat("cannot make a buffer of ", count, " elements"), where);
  }
  if (reinterpret_cast<uintptr_t>(borrowed) % size_of(element) != 0) {
    fail(cat("borrow: the memory is not aligned for ", to_string(element), "; copy it instead"),
         where);
  }
  allocation_ = api::blaming(where, [&] {
    if (borrowed != nullptr) return std::make_shared<runtime::Allocation>(borrowed);
    const auto& card = Impl::of(device)->card();
    return card ? std::make_shared<runtime::Allocation>(card, static_cast<size_t>(bytes))
                : std::make_shared<runtime::Allocation>(static_cast<size_t>(bytes));
  });
}

RawView RawBuffer::view(std::span<const int64_t> shape,
                        std::optional<std::span<const int64_t>> strides, int64_t offset,
                        bool is_writable, std::source_location where) const {
  if (shape.empty() || shape.size() > RawView::max_rank) {
    fail(cat("view: expected 1 to ", RawView::max_rank, " sizes, got ", shape.size()), where);
  }
  if (strides && strides->size() != shape.size()) {
    fail(cat("view: expected a stride for each axis of ", shape_text(shape), ", got ",
             strides->size()),
         where);
  }
  if (std::ranges::min(shape) < 0) {
    fail(cat("view: expected sizes of at least 0, got ", shape_text(shape)), where);
  }

  RawView view{allocation_, element_, is_writable, shape.size(), offset};
  int64_t pitch = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    view.sizes[axis] = shape[axis];
    view.strides[axis] = strides ? (*strides)[axis] : pitch;
    if (__builtin_mul_overflow(pitch, shape[axis], &pitch))
      pitch = std::numeric_limits<int64_t>::max();
  }
  if (std::ranges::min(shape) == 0) {
    // Nothing is reached, so nothing about the place matters.
    view.offset = 0;
    if (strides) view.strides = {};
    return view;
  }

  const auto reach = reach_of(view);
  if (!reach || reach->first < 0 || std::cmp_greater_equal(reach->second, size_)) {
    fail(cat("view: a ", shape_text(shape), " view",
             strides ? cat(" with strides [", list_text(*strides, ", "), "] at offset ", offset)
                     : "",
             reach ? cat(" reaches element ", reach->first < 0 ? reach->first : reach->second)
                   : " overflows 64 bits",
             ", but its buffer has ", count_text(size_, "element")),
         where);
  }
  return view;
}

void RawBuffer::write(const void* source, size_t count, std::source_location where) const {
  if (count != size_)
    fail(cat("copy_from: expected ", count_text(size_, "element"), ", got ", count), where);
  allocation_->synchronize();
  api::blaming(
      where, [&] { allocation_->write({allocation_->data(), count * size_of(element_)}, source); });
}

void RawBuffer::read(void* destination, size_t count, std::source_location where) const {
  if (count != size_) {
    fail(cat("copy_to: expected room for ", count_text(size_, "element"), ", got ", count), where);
  }
  allocation_->synchronize();
  api::blaming(where, [&] {
    allocation_->read(destination, {allocation_->data(), count * size_of(element_)});
  });
}

}  // namespace tw::detail

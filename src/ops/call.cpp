#include "ops/call.h"

#include <algorithm>

#include "support/strides.h"
#include "support/text.h"
#include "tilewright/detail/address.h"

namespace tw::ops {
namespace {

using detail::Impl;
using detail::Strided;

/// The 310P's cores could share a result of less than 32 bytes only by writing past its end.
bool cannot_share_results(const Device& device, const AnyKernel& kernel,
                          std::span<const detail::Argument> arguments) {
  if (!device.soc().starts_with("Ascend310P")) return false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* view = std::get_if<detail::RawView>(&arguments[i]);
    if (view == nullptr || !kernel.parameters()[i].is_written) continue;
    int64_t bytes = size_of(view->element);
    for (size_t axis = 0; axis < view->rank; ++axis) bytes *= view->sizes[axis];
    if (bytes < 32) return true;
  }
  return false;
}

class RecordedKernel : public AnyKernel {
 public:
  RecordedKernel(std::string_view name, std::span<const Parameter> parameters,
                 const std::function<void(detail::Handles)>& body)
      : AnyKernel(name, parameters, body, Where::current()) {}
};

int64_t address_of(const Strided& array) {
  return detail::address_of(*array.allocation) + (array.offset * size_of(array.element));
}

/// The addresses from its lowest byte to past its highest.
std::pair<int64_t, int64_t> span_of(const Strided& array) {
  const int64_t size = size_of(array.element);
  std::pair span(address_of(array), address_of(array) + size);
  for (const Strided::Axis& axis : array.axes) {
    if (axis.size == 0) return {};
    (axis.stride < 0 ? span.first : span.second) += (axis.size - 1) * axis.stride * size;
  }
  return span;
}

bool may_overlap(const Strided& a, const Strided& b) {
  const auto [a_first, a_end] = span_of(a);
  const auto [b_first, b_end] = span_of(b);
  return std::max(a_first, b_first) < std::min(a_end, b_end);
}

bool is_same(const Strided& a, const Strided& b) {
  return address_of(a) == address_of(b) && a.element == b.element && a.axes == b.axes;
}

}  // namespace

Call::Call(std::string_view name, const Stream& stream, Where where)
    : name_(name),
      stream_(stream),
      where_(where),
      target_{stream.device().name() == "cpu", stream.device().cores()} {
  inputs_.reserve(4);
}

void Call::fail(std::string_view expectation, std::initializer_list<const Array*> arrays,
                std::string_view way_out) const {
  std::vector<std::string> facts;
  for (const Array* array : arrays) {
    if (array != nullptr) facts.push_back(array->describe());
  }
  throw UsageError(cat(name_, ": expected ", expectation, ", but ", list_text(facts, " and "),
                       way_out.empty() ? "" : "; ", way_out),
                   Location::from(where_));
}

Array Call::input(std::string_view name, const Input& given) {
  inputs_.push_back(&Impl::of(given));
  return {Impl::of(given), name};
}

Array Call::floats(std::string_view name, const Input& given) {
  using enum ElementType;
  Array array = input(name, given);
  if (array.element != F32 && array.element != F16 && array.element != BF16) {
    fail("f32, f16 or bf16", {&array}, "convert it");
  }
  return array;
}

Array Call::indices(std::string_view name, const Input& given) {
  Array array = input(name, given);
  if (array.element != ElementType::I32 && array.element != ElementType::I64) {
    fail("indices of i32 or i64", {&array}, "convert it");
  }
  return array;
}

void Call::expect_same_type(const Array& a, const Array& b) const {
  if (a.element != b.element) fail("one element type", {&a, &b}, "convert one of them");
}

int64_t Call::axis_of(const Array& array, int64_t axis) const {
  if (axis < -array.rank() || axis >= array.rank())
    fail(cat("an array with an axis ", axis), {&array});
  return axis < 0 ? axis + array.rank() : axis;
}

void Call::expect_short_axis(const Array& array, int64_t axis) const {
  if (array.size(axis) > int64_t{1} << 30) fail("at most 2^30 elements to choose from", {&array});
}

Array Call::output(const Output& given, const Sizes& shape, ElementType element, InPlace in_place,
                   std::string_view name) {
  Array out{Impl::of(given)(shape, element), name};
  if (shape.empty() && out.count() == 1) out.axes.clear();
  if (out.element != element || !std::ranges::equal(out.axes, shape, {}, &Array::Axis::size)) {
    fail(cat("room for ", shape.empty() ? "a single" : shape_text(shape), " ", to_string(element)),
         {&out});
  }
  if (out.count() == 0) return out;
  if (!out.is_writable || (!is_row_major(out.axes) && may_overlap_itself(out.axes))) {
    throw UsageError(cat(name_, ": cannot write ", name, ", which ",
                         out.is_writable ? "is broadcast or may overlap itself" : "is read-only",
                         "; pass a copy of it"),
                     Location::from(where_));
  }

  // A chip gets a copy of an array that it cannot address, and that must overlap no other.
  if (!target_.is_cpu && !is_row_major(out.axes)) in_place = InPlace::No;
  const auto is_disturbed = [&](const Strided* input) {
    return may_overlap(*input, out) && (in_place == InPlace::No || !is_same(*input, out));
  };
  if (std::ranges::none_of(inputs_, is_disturbed)) return out;
  return deferred_.emplace_back(temporary(shape, element), out).first;
}

Array Call::temporary(const Sizes& shape, ElementType element) const {
  std::vector<Array::Axis> axes(shape.size());
  int64_t count = 1;
  for (size_t at = shape.size(); at-- > 0; count *= shape[at]) axes[at] = {shape[at], count};
  const detail::RawBuffer buffer(stream_.device(), element, count, nullptr, where_);
  Array array{Strided::of(buffer.view({&count, 1}, std::nullopt, 0, true, where_)), "a temporary"};
  array.axes = std::move(axes);
  return array;
}

Reports Call::finish() {
  for (const auto& [from, to] : deferred_) copy(*this, from, to);
  return std::move(reports_);
}

ElementType Call::bind(Arguments& arguments, const Array& array) {
  arguments.emplace_back(array.view());
  return array.element;
}

std::optional<ElementType> Call::bind(Arguments& arguments, const std::optional<Array>& array) {
  return array ? std::optional(bind(arguments, *array)) : std::nullopt;
}

ElementType Call::bind(Arguments& arguments, int64_t number) {
  arguments.push_back(detail::argument(number));
  return ElementType::I64;
}

ElementType Call::bind(Arguments& arguments, float number) {
  arguments.push_back(detail::argument(number));
  return ElementType::F32;
}

AnyKernel Call::record(std::string_view name, const Arguments& arguments,
                       const std::function<void(detail::Handles)>& body) {
  std::vector<Parameter> parameters;
  for (const detail::Argument& argument : arguments) {
    const auto* view = std::get_if<detail::RawView>(&argument);
    parameters.push_back(view != nullptr ? Parameter{view->element, 1}
                                         : Parameter{std::get<detail::Literal>(argument).type});
  }
  return RecordedKernel(name, parameters, body);
}

void Call::run(const AnyKernel& kernel, int64_t blocks, const Arguments& arguments) {
  if (!target_.is_cpu && cannot_share_results(stream_.device(), kernel, arguments)) blocks = 1;
  Report report = detail::launch(stream_, kernel, blocks, arguments, where_);
  if (!target_.is_cpu) reports_.push_back(std::move(report));
}

}  // namespace tw::ops

#include "runtime/arguments.h"

#include <unistd.h>

#include "runtime/allocation.h"
#include "support/literal.h"
#include "support/strides.h"
#include "support/text.h"

namespace tw::runtime {
namespace {

using detail::Literal;
using detail::RawView;

/// Those past its rank have one element.
auto axes_of(const RawView& view) {
  std::array<std::pair<int64_t, int64_t>, RawView::max_rank> axes;
  axes.fill({1, 0});
  for (size_t axis = 0; axis < view.rank; ++axis)
    axes[axis] = {view.sizes[axis], view.strides[axis]};
  return axes;
}

/// The integers of .pto text that are not called unsigned have no sign, so they take either.
ElementType unsigned_twin(ElementType type) {
  constexpr int distance = static_cast<int>(ElementType::U8) - static_cast<int>(ElementType::I8);
  return is_signed(type) ? static_cast<ElementType>(static_cast<int>(type) + distance) : type;
}

/// Why the argument does not fit, or nothing.
std::optional<std::string> mismatch(const Program& program, size_t index, const Literal& number) {
  const Parameter& parameter = program.parameters()[index];
  if (parameter.rank == 0 && scalar_bits(program, number, parameter.element)) return std::nullopt;
  const std::string expected =
      program.layout(index).takes_any_type ? "an array" : describe(parameter);
  return cat("expected ", expected, ", got the number ", literal_text(number));
}

std::optional<std::string> mismatch(const Program& program, size_t index, const RawView& view) {
  const Parameter& parameter = program.parameters()[index];
  const Layout& layout = program.layout(index);
  const std::span<const int64_t> sizes(view.sizes.data(), view.rank);
  // PTO has no masks in memory: emitted code takes one as bytes.
  const ElementType given = view.element == ElementType::Mask ? ElementType::U8 : view.element;
  const bool is_twin = program.is_pto() && unsigned_twin(parameter.element) == unsigned_twin(given);
  // C++ that has no 16-bit float of its own passes one as its bits.
  const bool is_as_bits = program.source() && parameter.element == ElementType::U16 &&
                          size_of(view.element) == size_of(parameter.element);
  if (layout.struct_bytes != 0 && layout.struct_bytes != bytes_of(view).size()) {
    return cat("expected the ", layout.struct_bytes, " bytes of a struct, got ",
               bytes_of(view).size());
  }
  if (parameter.rank == 0 ||
      (parameter.element != view.element && !is_twin && !is_as_bits && !layout.takes_any_type)) {
    return cat("expected ", describe(parameter), ", got a tensor of ", to_string(view.element));
  }
  if (parameter.is_written && !view.is_writable) return "the kernel writes it, but it is read-only";
  if (program.is_pto()) {
    if (is_row_major(view)) return std::nullopt;
    return cat("a pointer takes a contiguous array, got strides [",
               list_text(std::span(view.strides).first(view.rank), ", "), "] for shape ",
               shape_text(sizes));
  }

  // Of a tensor that it only measures, a kernel cannot tell how many more axes there are.
  const bool is_accessed = layout.is_read || parameter.is_written;
  if (is_accessed ? view.rank != layout.sizes.size() : view.rank < layout.sizes.size()) {
    return cat("expected a tensor of rank ", parameter.rank, ", got one of shape ",
               shape_text(sizes), "; pass a view with one size for each of the kernel's indices");
  }
  for (size_t axis = 0; axis < layout.sizes.size(); ++axis) {
    const auto differs = [](int64_t fixed, int64_t given) {
      return !mlir::ShapedType::isDynamic(fixed) && fixed != given;
    };
    if (differs(layout.sizes[axis], sizes[axis])) {
      return cat("expected size ", layout.sizes[axis], " on axis ", axis, ", got shape ",
                 shape_text(sizes));
    }
    const bool is_stride_used = sizes[axis] > 1 && !llvm::is_contained(sizes, 0);
    if (is_stride_used && differs(layout.strides[axis], view.strides[axis])) {
      return cat("expected stride ", layout.strides[axis], " on axis ", axis, ", got ",
                 view.strides[axis]);
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuse_argument(const Program& program, size_t index, const std::string& cause) {
  const std::string& name = program.layout(index).name;
  throw UsageError(cat(program.name(), ": argument ", index, name.empty() ? "" : " (" + name + ")",
                       ": ", cause));
}

double element_count(const RawView& view) {
  double count = 1;
  for (size_t axis = 0; axis < view.rank; ++axis) count *= static_cast<double>(view.sizes[axis]);
  return count;
}

cpu::abi::Argument pack(const RawView& view, bool is_written) {
  cpu::abi::Argument packed{};
  packed.data = reinterpret_cast<uint64_t>(first_element(view));
  std::ranges::copy(view.sizes, packed.sizes);
  std::ranges::copy(view.strides, packed.strides);
  const std::span<std::byte> bytes = bytes_of(view);
  if (bytes.empty()) return packed;

  packed.first_byte = reinterpret_cast<uint64_t>(bytes.data());
  packed.end_byte = packed.first_byte + bytes.size();
  packed.overlaps_itself = is_written && may_overlap_itself(view) ? 1 : 0;
  return packed;
}

double last_level_cache_bytes() {
  static const int64_t reported = sysconf(_SC_LEVEL3_CACHE_SIZE);
  // Beyond the upper bound, a cache is shared among many cores, or split among groups of them.
  return static_cast<double>(reported > 0 ? std::min<int64_t>(reported, 64 << 20) : 32 << 20);
}

/// An output that would not stay in the cache is better written past it, unless it was just read.
void mark_streamed(const Program& program, std::span<cpu::abi::Argument> words) {
  for (cpu::abi::Argument& word : words) {
    const auto is_read_through = [&](size_t other) {
      return program.layout(other).is_read && words[other].first_byte < word.end_byte &&
             word.first_byte < words[other].end_byte;
    };
    word.is_streamed = llvm::none_of(llvm::seq(words.size()), is_read_through) ? 1 : 0;
  }
}

}  // namespace

std::string describe(const Parameter& parameter) {
  return cat(parameter.rank == 0 ? "a scalar of " : "a tensor of ", to_string(parameter.element));
}

bool may_overlap_itself(const RawView& view) {
  return element_count(view) != 0 && tw::may_overlap_itself(axes_of(view));
}

bool is_row_major(const RawView& view) {
  return element_count(view) == 0 || tw::is_row_major(axes_of(view));
}

std::byte* first_element(const RawView& view) {
  return view.allocation->data() + (view.offset * size_of(view.element));
}

std::span<std::byte> bytes_of(const RawView& view) {
  if (element_count(view) == 0) return {};
  int64_t first = view.offset;
  int64_t end = view.offset + 1;
  for (size_t axis = 0; axis < view.rank; ++axis) {
    const int64_t reach = (view.sizes[axis] - 1) * view.strides[axis];
    (reach < 0 ? first : end) += reach;
  }
  const int size = size_of(view.element);
  return {view.allocation->data() + (first * size), view.allocation->data() + (end * size)};
}

std::optional<uint64_t> scalar_bits(const Program& program, const Literal& number,
                                    ElementType type) {
  const std::optional<uint64_t> bits = literal_bits(number, type);
  return bits || !program.is_pto() ? bits : literal_bits(number, unsigned_twin(type));
}

void check_arguments(const Program& program, std::span<const detail::Argument> arguments) {
  const std::span<const Parameter> parameters = program.parameters();
  if (arguments.size() != parameters.size()) {
    throw UsageError(cat(program.name(), ": expected ", count_text(parameters.size(), "argument"),
                         ", got ", arguments.size()));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto cause =
        std::visit([&](const auto& given) { return mismatch(program, i, given); }, arguments[i]);
    if (cause) refuse_argument(program, i, *cause);
  }
}

void check_places(const Program& program, std::span<const detail::Argument> arguments,
                  const npu::Card* card) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* view = std::get_if<RawView>(&arguments[i]);
    const npu::Card* own = view != nullptr ? view->allocation->card().get() : nullptr;
    if (own == nullptr || own == card) continue;
    refuse_argument(program, i,
                    cat("it is on card ", own->index(), ", but the stream is ",
                        card != nullptr ? cat("on card ", card->index()) : "on the host",
                        "; copy it to a buffer of the stream's device"));
  }
}

PackedArguments pack_arguments(const Program& program, std::span<const detail::Argument> arguments,
                               int64_t blocks) {
  PackedArguments packed;
  packed.size += static_cast<double>(blocks);
  double bytes = 0;
  for (const auto [parameter, argument] : llvm::zip_equal(program.parameters(), arguments)) {
    if (const auto* view = std::get_if<RawView>(&argument)) {
      packed.words.push_back(pack(*view, parameter.is_written));
      packed.size += element_count(*view);
      bytes += element_count(*view) * size_of(view->element);
      continue;
    }
    const auto& number = std::get<Literal>(argument);
    packed.words.push_back({.data = literal_bits(number, parameter.element).value_or(0)});
    if (is_integer(parameter.element)) {
      packed.size +=
          std::visit([](auto n) { return std::fabs(static_cast<double>(n)); }, number.value);
    }
  }
  if (bytes > last_level_cache_bytes()) mark_streamed(program, packed.words);
  return packed;
}

}  // namespace tw::runtime

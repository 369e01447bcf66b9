#include "runtime/model_arguments.h"

#include "runtime/allocation.h"
#include "runtime/arguments.h"
#include "runtime/view_copy.h"
#include "support/literal.h"
#include "support/text.h"

namespace tw::runtime {
namespace {

using detail::RawView;

/// The code is made for the strides that the kernel fixes. The others must be those of ordered
/// rows.
bool is_addressable(const RawView& view, const Layout& layout) {
  if (bytes_of(view).empty()) return true;
  int64_t reach = 1;
  for (size_t axis = view.rank; axis-- > 0;) {
    if (view.sizes[axis] == 1) continue;
    const int64_t stride = view.strides[axis];
    const bool is_fixed =
        axis < layout.strides.size() && mlir::ShapedType::isStatic(layout.strides[axis]);
    if (!is_fixed && (axis + 1 == view.rank ? stride != 1 : stride < reach)) return false;
    reach += (view.sizes[axis] - 1) * std::abs(stride);
  }
  return true;
}

/// Another tensor that shares bytes with this one, where the kernel writes one of the two.
std::optional<size_t> find_alias(const Program& program,
                                 std::span<const detail::Argument> arguments, size_t index) {
  const std::span<std::byte> mine = bytes_of(std::get<RawView>(arguments[index]));
  const bool is_written = program.parameters()[index].is_written;
  for (const auto [other, parameter, argument] : llvm::enumerate(program.parameters(), arguments)) {
    if (other == index || parameter.rank == 0 || !(is_written || parameter.is_written)) continue;
    const std::span<std::byte> theirs = bytes_of(std::get<RawView>(argument));
    if (std::max(mine.data(), theirs.data()) <
        std::min(mine.data() + mine.size(), theirs.data() + theirs.size())) {
      return other;
    }
  }
  return std::nullopt;
}

}  // namespace

ModelArguments::ModelArguments(const Program& program, std::span<const detail::Argument> arguments)
    : held_(arguments.begin(), arguments.end()) {
  for (const auto [index, parameter, argument] : llvm::enumerate(program.parameters(), held_)) {
    if (const auto* number = std::get_if<detail::Literal>(&argument)) {
      values_.emplace_back(scalar_bits(program, *number, parameter.element).value_or(0));
      continue;
    }
    RawView view = std::get<RawView>(argument);
    may_alias_ |= find_alias(program, held_, index).has_value() ||
                  (parameter.is_written && may_overlap_itself(view));
    const Layout& layout = program.layout(index);
    if (!is_addressable(view, layout)) view = copy_of(program, index);
    const std::span<std::byte> bytes = bytes_of(view);
    values_.emplace_back(
        interpreter::InnerPointer{bytes, bytes.empty() ? nullptr : first_element(view)});
    tensors_.push_back({view, parameter.is_written, layout.struct_bytes != 0});

    for (const auto [axis, size] : llvm::enumerate(layout.sizes)) {
      if (mlir::ShapedType::isDynamic(size))
        values_.emplace_back(static_cast<uint64_t>(view.sizes[axis]));
    }
    for (size_t axis = 0; axis + 1 < layout.strides.size(); ++axis) {
      if (mlir::ShapedType::isDynamic(layout.strides[axis])) {
        values_.emplace_back(static_cast<uint64_t>(view.strides[axis]));
      }
    }
  }
}

RawView ModelArguments::copy_of(const Program& program, size_t index) {
  const RawView& view = std::get<RawView>(held_[index]);
  const bool is_written = program.parameters()[index].is_written;
  const auto refuse = [&](std::string_view cause) {
    return UsageError(cat(program.name(), ": argument ", index, ": PTO cannot address strides [",
                          list_text(std::span(view.strides).first(view.rank), ", "), "], and ",
                          cause, "; pass a row-major view"));
  };
  if (is_written && may_overlap_itself(view)) throw refuse("its elements overlap");
  if (const std::optional<size_t> other = find_alias(program, held_, index)) {
    throw refuse(cat("it overlaps argument ", *other));
  }

  RawView dense = view;
  dense.offset = 0;
  int64_t bytes = size_of(view.element);
  for (size_t axis = view.rank; axis-- > 0;) {
    dense.strides[axis] = bytes / size_of(view.element);
    if (__builtin_mul_overflow(bytes, view.sizes[axis], &bytes)) throw refuse("it is too large");
  }
  for (const auto [axis, fixed] : llvm::enumerate(program.layout(index).strides)) {
    if (mlir::ShapedType::isStatic(fixed) && view.sizes[axis] > 1 && fixed != dense.strides[axis]) {
      throw refuse("the kernel fixes them");
    }
  }
  dense.allocation = std::make_shared<Allocation>(static_cast<size_t>(bytes));
  copies_.push_back({view, dense, is_written});
  return dense;
}

void ModelArguments::copy_in() const {
  for (const Copy& copy : copies_) copy_view(copy.original, copy.dense);
}

void ModelArguments::copy_out() const {
  for (const Copy& copy : copies_) {
    if (copy.is_written) copy_view(copy.dense, copy.original);
  }
}

}  // namespace tw::runtime

#include "cli/inputs.h"

#include <charconv>
#include <cstring>
#include <filesystem>

#include "support/elements.h"
#include "support/extension.h"
#include "support/literal.h"
#include "support/text.h"

namespace tw::cli {
namespace {

using detail::Literal;

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<Literal> parse_number(std::string_view text) {
  if (text == "true" || text == "false") return Literal::of(text == "true");
  if (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  if (const auto value = parse_whole<int64_t>(text)) return Literal::of(*value);
  if (const auto value = parse_whole<uint64_t>(text)) return Literal::of(*value);
  if (const auto value = parse_whole<double>(text)) return Literal::of(*value);
  return std::nullopt;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos;
       text.remove_prefix(std::min(end + 1, text.size()))) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

ElementType parse_type(std::string_view text) {
  // The spellings of tile IR are as good as ours.
  if (text == "i1") return ElementType::Mask;
  if (text == "f8E4M3FN") return ElementType::F8E4M3;
  if (text == "f8E5M2") return ElementType::F8E5M2;
  if (text == "f8E8M0FNU") return ElementType::F8E8M0;
  std::string name(text);
  if (name.starts_with("ui")) name.erase(1, 1);
  std::vector<std::string_view> names;
  for (int i = 0; i <= static_cast<int>(ElementType::F8E8M0); ++i) {
    names.push_back(to_string(static_cast<ElementType>(i)));
    if (names.back() == name) return static_cast<ElementType>(i);
  }
  throw UsageError(cat("unknown element type '", text, "'; use one of ", list_text(names, ", ")));
}

HostArray generate(std::string_view text, size_t seed) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 3) throw UsageError(cat("expected a form like ", parts[0], ":64x256:f32"));

  const ElementType type = parse_type(parts[2]);
  std::vector<int64_t> shape;
  int64_t bytes = size_of(type);
  for (const std::string_view part : split(parts[1], 'x')) {
    const auto size = parse_whole<int64_t>(part);
    if (!size || *size < 0)
      throw UsageError(cat("expected a shape like 64x256, got '", parts[1], "'"));
    if (__builtin_mul_overflow(bytes, *size, &bytes)) bytes = std::numeric_limits<int64_t>::max();
    shape.push_back(*size);
  }
  if (bytes > max_array_bytes()) {
    throw UsageError("the array is too large for this machine's memory");
  }
  HostArray array(type, std::move(shape), bytes);
  if (parts[0] == "rand") array.randomize(seed);
  return array;
}

Array read_raw(const std::string& path, const Parameter& parameter) {
  if (parameter.rank > 1) {
    throw UsageError(cat("a raw file has no shape, but the kernel needs a tensor of rank ",
                         parameter.rank, "; pass a .npy file"));
  }
  Array array{parameter.element, {}, read_array_file(path)};
  if (array.bytes.size() % size_of(array.type) != 0) {
    throw UsageError(cat(array.bytes.size(), " bytes are not a whole number of ",
                         to_string(array.type), " elements"));
  }
  array.shape = {std::ssize(array.bytes) / size_of(array.type)};
  return array;
}

/// NumPy saves a number as an array with no axes.
Literal number_in(const Array& array) {
  Literal number{};
  with_element_type(array.type, [&]<class T>(T element) {
    std::memcpy(static_cast<void*>(&element), array.bytes.data(), sizeof(T));
    number = Literal::of(static_cast<Computed<T>>(element));
  });
  return array.type == ElementType::Mask ? Literal::of(array.bytes[0] != 0) : number;
}

Input read_input(std::string_view text, const Parameter& parameter, size_t seed) {
  if (text.starts_with("rand:") || text.starts_with("zeros:")) return generate(text, seed);
  if (const auto number = parse_number(text)) return *number;
  const std::string path(text);
  if (extension_of(path) == ".bin") return HostArray(read_raw(path, parameter));
  std::error_code is_no_path;
  if (!text.ends_with(".npy") && !std::filesystem::exists(path, is_no_path)) {
    throw UsageError("expected a number, a .npy or .bin file, or an array such as rand:64x256:f32");
  }
  Array array = read_npy(path);
  if (array.type == npy_type_of(parameter.element)) array.type = parameter.element;
  if (array.shape.empty()) {
    if (parameter.rank == 0 && !is_float8(array.type)) return number_in(array);
    array.shape = {1};
  }
  return HostArray(std::move(array));
}

}  // namespace

std::vector<AnyKernel> read_kernels(const std::string& file, const std::string& name) {
  if (!name.empty()) return {AnyKernel::load(file, name)};
  return load_kernels(file);
}

Input read_argument(std::string_view text, const AnyKernel& kernel, size_t index) {
  try {
    Input input = read_input(text, kernel.parameters()[index], index);
    const auto* array = std::get_if<HostArray>(&input);
    if (array != nullptr && array->shape().size() > detail::RawView::max_rank) {
      throw UsageError(cat("expected at most ", detail::RawView::max_rank, " axes, got ",
                           array->shape().size()));
    }
    return input;
  } catch (const UsageError& error) {
    if (!error.location().file.empty()) throw;
    throw UsageError(cat(kernel.name(), ": argument ", index, " (", text, "): ", error.message()));
  }
}

}  // namespace tw::cli

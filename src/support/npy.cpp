// A .npy file is a magic string, a version, the header's length, the header and the elements.

#include "support/npy.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/files.h"
#include "support/npy_header.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr size_t max_axes = 64;  // NumPy's own limit
constexpr size_t data_alignment = 64;

/// NumPy's code for the type, without the byte order: "f4".
std::string type_code(ElementType type) {
  if (type == ElementType::Mask) return "b1";
  return cat(is_float(type) ? 'f' : is_unsigned(type) ? 'u' : 'i', size_of(type));
}

ElementType parse_type(std::string_view descr, const std::string& file) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  using enum ElementType;
  for (const ElementType type : {Mask, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64}) {
    if (code == type_code(type)) return type;
  }
  const char* way_out = "convert the array with astype(np.float32)";
  // This is how NumPy saves the narrow floats of other packages.
  if (code == "V2") way_out = "save bf16 with view(np.uint16)";
  if (code == "V1" || code == "f1") way_out = "save 8-bit floats with view(np.uint8)";
  throw UsageError(cat("kernels cannot take the type '", descr, "'; ", way_out), {file});
}

void check_size(const Array& array, const std::string& file) {
  if (array.shape.size() > max_axes) {
    throw UsageError(cat("expected at most ", max_axes, " axes, got ", array.shape.size()), {file});
  }
  const std::string what =
      cat(shape_text(array.shape), array.shape.empty() ? "" : "x", to_string(array.type));

  // Empty axes are left out of the product, so that every stride is known to fit too.
  int64_t size = size_of(array.type);
  for (const int64_t extent : array.shape) {
    if (extent < 0 || __builtin_mul_overflow(size, std::max<int64_t>(extent, 1), &size)) {
      throw UsageError(cat("no array can have the shape ", what), {file});
    }
  }
  const size_t expected = std::ranges::count(array.shape, 0) == 0 ? size : 0;
  if (array.bytes.size() == expected) return;
  throw UsageError(
      cat("the data is ", array.bytes.size() < expected ? "cut short" : "too long", ": expected ",
          count_text(expected, "byte"), " for ", what, ", got ", array.bytes.size()),
      {file});
}

/// Parses everything before the elements, and removes it from `contents`.
NpyHeader take_header(std::string& contents, const std::string& file) {
  if (!contents.starts_with(magic)) {
    const bool is_zip = contents.starts_with("PK");
    throw UsageError(is_zip ? "expected a .npy file, got a zip archive; write it with np.save"
                            : "expected a .npy file, which starts with \\x93NUMPY",
                     {file});
  }
  std::string_view rest = std::string_view(contents).substr(magic.size());
  const auto take = [&](size_t count) {
    if (count > rest.size()) throw UsageError("the .npy header is cut short", {file});
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  };
  const auto take_number = [&](size_t width) {
    uint32_t number = 0;
    std::memcpy(&number, take(width).data(), width);
    return number;
  };

  const uint32_t major = take_number(1);
  const uint32_t minor = take_number(1);
  if (major < 1 || major > 3 || minor != 0) {
    throw UsageError(cat("expected .npy version 1.0, 2.0 or 3.0, got ", major, ".", minor), {file});
  }
  NpyHeader header = parse_npy_header(take(take_number(major == 1 ? 2 : 4)), file);
  contents.erase(0, contents.size() - rest.size());
  return header;
}

void swap_byte_order(Array& array) {
  const int width = size_of(array.type);
  for (auto element = array.bytes.begin(); element != array.bytes.end(); element += width) {
    std::reverse(element, element + width);
  }
}

void column_to_row_major(Array& array) {
  const int width = size_of(array.type);
  std::string reordered(array.bytes.size(), '\0');
  for (size_t from = 0; from < reordered.size() / width; ++from) {
    // The first axis is the lowest digit of `from`, and the highest of `to`.
    size_t digits = from;
    size_t to = 0;
    for (const int64_t extent : array.shape) {
      to = to * extent + digits % extent;
      digits /= extent;
    }
    std::memcpy(&reordered[to * width], &array.bytes[from * width], width);
  }
  array.bytes = std::move(reordered);
}

}  // namespace

int64_t max_array_bytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE) / 2; }

std::string read_array_file(const std::filesystem::path& path) {
  try {
    if (std::optional<std::string> bytes = read_file_up_to(path, max_array_bytes())) {
      return std::move(*bytes);
    }
  } catch (const std::bad_alloc&) {
    throw UsageError("the array is too large for this process's memory; pass a part of it", {path});
  }
  throw UsageError("the array is over half of this machine's memory; pass a part of it", {path});
}

ElementType npy_type_of(ElementType type) {
  if (is_float8(type)) return ElementType::U8;
  return type == ElementType::BF16 ? ElementType::U16 : type;
}

Array read_npy(const std::filesystem::path& path) {
  std::string contents = read_array_file(path);
  const NpyHeader header = take_header(contents, path);
  Array array{parse_type(header.descr, path), header.shape, std::move(contents)};
  check_size(array, path);

  if (header.descr.starts_with('>')) swap_byte_order(array);
  if (header.fortran_order) column_to_row_major(array);
  // NumPy takes any byte but 0 as true; a mask is 0 or 1.
  if (array.type == ElementType::Mask) {
    for (char& byte : array.bytes) byte = byte == 0 ? 0 : 1;
  }
  return array;
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  check_size(array, path);
  const std::string descr =
      (size_of(array.type) == 1 ? "|" : "<") + type_code(npy_type_of(array.type));
  std::string header = print_npy_header({.descr = descr, .shape = array.shape});

  std::string contents = cat(magic, '\1', '\0');
  const size_t unpadded = contents.size() + sizeof(uint16_t) + header.size() + 1;
  header += std::string(data_alignment - unpadded % data_alignment, ' ') + '\n';
  contents += cat(static_cast<char>(header.size()), static_cast<char>(header.size() >> 8), header);
  contents += array.bytes;
  write_file(path, contents);
}

}  // namespace tw

// NumPy's .npy files. NumPy has no bf16 and no 8-bit floats, so they travel as unsigned integers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tilewright/element_type.h"

namespace tw {

/// Elements in row-major order and little-endian. An empty shape means one element.
struct Array {
  ElementType type = ElementType::F32;
  std::vector<int64_t> shape;
  std::string bytes;
};

/// Half of the machine's memory: a run takes as much again, and memory that is promised but not
/// there ends in a kill.
int64_t max_array_bytes();

/// The bytes of a file that holds an array. Throws UsageError if they are too many.
std::string read_array_file(const std::filesystem::path& path);

/// The type that an array comes back with once it is written.
ElementType npy_type_of(ElementType type);

/// Reads format versions 1 to 3, in either order of axes and of bytes. Throws UsageError if the
/// file is unreadable or broken, or holds a type that kernels lack.
Array read_npy(const std::filesystem::path& path);

/// Throws UsageError if the file cannot be written, or if the bytes do not fill the shape.
void write_npy(const std::filesystem::path& path, const Array& array);

}  // namespace tw

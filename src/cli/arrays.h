// The arrays that the command passes to a kernel, which works on them in place.
#pragma once

#include <span>

#include "support/npy.h"
#include "support/pages.h"

namespace tw::cli {

class HostArray {
 public:
  explicit HostArray(Array array);
  /// Zeros, which take no time or memory until they are touched.
  HostArray(ElementType type, std::vector<int64_t> shape, size_t bytes);

  ElementType type() const { return array_.type; }
  const std::vector<int64_t>& shape() const { return array_.shape; }
  std::span<std::byte> bytes();

  /// Floats from -1 to 1, scales from 1/4 to 4, integers from 0 to 99, and masks half set.
  void randomize(uint64_t seed);
  /// "3x5xf32, min 0, mean 14, max 28".
  std::string summary();
  void save(const std::string& path);

 private:
  /// Its bytes are unused if there are pages.
  Array array_;
  Pages pages_;
  size_t page_bytes_ = 0;
};

}  // namespace tw::cli

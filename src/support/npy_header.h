// The Python dictionary at the head of a .npy file:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (4, 8), }
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

struct NpyHeader {
  std::string descr;
  bool fortran_order = false;
  std::vector<int64_t> shape;
};

/// Throws UsageError, which names `file`.
NpyHeader parse_npy_header(std::string_view text, const std::string& file);

std::string print_npy_header(const NpyHeader& header);

}  // namespace tw

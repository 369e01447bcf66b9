// Each function gives bytes to one reader. It returns if they are read or refused as they should
// be, and aborts if what was read does not print and read back the same.
#pragma once

#include <string_view>

namespace tw::fuzz {

void read_pto(std::string_view bytes);
void read_tile_ir(std::string_view bytes);
void read_npy_file(std::string_view bytes);
void read_kernel_file(std::string_view bytes);
/// Preprocessed C++, for the rewriter of entries and launches.
void rewrite_launches(std::string_view bytes);

}  // namespace tw::fuzz

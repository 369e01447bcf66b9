// The host function that goes into a kernel's shared object, since only CANN's compiler knows
// <<<>>>.
//
//   extern "C" __global__ AICORE void scale(__gm__ float* x, int64_t n) { ... }
//
//   extern "C" void tilewright_launch(uint32_t blocks, void* stream, void* const* arguments) {
//     scale<<<blocks, nullptr, stream>>>(*(__gm__ float**)arguments[0], *(int64_t*)arguments[1]);
//   }
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tw::npu {

using Launcher = void (*)(uint32_t blocks, void* stream, void* const* arguments);

/// A `__global__` function.
struct Entry {
  std::string name;
  /// As C++.
  std::vector<std::string> parameter_types;
  /// Where in the text its parameters end, and its body begins.
  size_t parameters_end = 0;
  size_t body = 0;
};

/// Those of C++ that Tilewright or ptoas has written, which has no templates or macros around them.
std::vector<Entry> entries_of_generated(std::string_view text);

/// Gives the entry a last parameter, from which it sets the address for signals between cores.
void add_sync_address(std::string& text, Entry& entry);

/// To go after the entry.
std::string launcher_text(const Entry& entry);
/// The same for any entry, such as "f<half, 64>", whose types only the compiler can tell.
std::string launcher_text(const std::string& instance, size_t parameters);

/// Loads a shared object for good, and only once. Throws UsageError.
Launcher load_launcher(const std::string& binary);

}  // namespace tw::npu

// Loads shared objects that are in memory.
#pragma once

#include <string>
#include <string_view>

namespace tw::toolchain {

/// A new copy each time, as `dlopen`'s handle. Throws UsageError, which ends with the way out.
void* load_shared_object(const std::string& bytes, std::string_view way_out);

}  // namespace tw::toolchain

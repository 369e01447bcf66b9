// What ACL's error codes mean, and what to do about them.
#pragma once

#include <string>
#include <string_view>

namespace tw::npu {

/// The call, the code, its meaning and the way out, then what ACL itself has said, if anything.
std::string error_text(std::string_view call, int code, const char* detail);

/// Whether a kernel is to blame, and not the host program or the machine.
bool is_kernel_fault(int code);

}  // namespace tw::npu

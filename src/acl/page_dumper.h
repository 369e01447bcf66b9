// The pages of a host program's launches.
#pragma once

#include <map>

#include "toolchain/binary.h"

namespace tw::acl {

/// With TILEWRIGHT_DUMP_DIR set, writes KERNEL.html there for each kernel's first launch. Its first
/// launch with a finding replaces that.
class PageDumper {
 public:
  /// Runs the launch, and writes its page if one is due. Throws UsageError.
  model::Result run(const std::string& kernel, const toolchain::Binary& binary,
                    const toolchain::BinaryLaunch& launch);

 private:
  enum class Written : uint8_t { Nothing, Clean, Faulty };

  std::map<std::string, Written> written_;
};

}  // namespace tw::acl

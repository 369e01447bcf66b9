// Builds the device code of a source file, once for each kind of core whose text differs.
#pragma once

#include "toolchain/compiler.h"
#include "toolchain/source.h"

namespace tw::toolchain {

/// The symbol of a `compat::Signature`.
inline constexpr const char* signature_symbol = "tw_signature";

/// Everything here throws CompilerFailure, CompileError and UsageError.
class DeviceBuild {
 public:
  /// Preprocesses the file. The flags name a chip.
  DeviceBuild(const Compiler& compiler, const std::string& file, const DeviceFlags& flags);

  /// As the first kind of core sees it.
  const Source& source() const { return *sources_.front(); }

  /// Changes with the file or a header of the user's, also in a part that only a card's compiler
  /// sees.
  std::string digest_of_inputs() const;

  // These return a packed binary, from the cache if they can.
  std::string build_all() const;
  /// With a signature for `instance`, which is the entry's name with any template arguments.
  std::string build_one(const Entry& entry, const std::string& instance) const;

 private:
  std::string build(std::span<const Entry> entries, const std::string& trailer) const;

  const Compiler& compiler_;
  const DeviceFlags& flags_;
  /// For vector cores and for cube cores, or one for both.
  std::vector<std::unique_ptr<Source>> sources_;
};

}  // namespace tw::toolchain

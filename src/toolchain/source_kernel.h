// One entry of a C++ file, built to be launched on arrays.
#pragma once

#include <filesystem>
#include <mutex>

#include "toolchain/binary.h"
#include "toolchain/flags.h"

namespace tw::toolchain {

bool is_source_file(const std::filesystem::path& path);

class SourceKernel {
 public:
  struct Parameter {
    std::string name;
    compat::ParameterType type;
  };

  /// The bits of a scalar, or the memory of a pointer or a struct.
  using Argument = std::variant<uint64_t, std::span<std::byte>>;

  /// What CANN's compiler must be told, to build it for a card.
  struct Description {
    bool is_ascend_c = false;
    compat::Cores cores = compat::Cores::Deduced;
    Words flags;
    /// Of the file and all that it includes.
    std::string digest;
  };

  /// Builds it, with the flags in TILEWRIGHT_CXXFLAGS. The name may be left out if the file has one
  /// entry. Throws CompileError and UsageError.
  SourceKernel(const std::string& file, std::string_view name);

  const std::string& name() const { return name_; }
  const std::string& file() const { return file_; }
  /// What it was first built for.
  const chip::Chip& own_chip() const { return *flags_.chip; }
  std::span<const Parameter> parameters() const { return parameters_; }

  /// Builds it for this chip's architecture, unless that has been done.
  void prepare(const chip::Chip& chip) const { build_for(chip); }
  Description describe(const chip::Chip& chip) const { return build_for(chip).description; }
  /// The arguments fit the parameters.
  model::Result run(const chip::Chip& chip, std::span<const Argument> arguments, int64_t blocks,
                    const model::Options& options) const;

 private:
  struct Build {
    Binary binary;
    std::string name;
    Location location;
    compat::Cores cores;
    std::vector<Parameter> parameters;
    Description description;
  };

  const Build& build_for(const chip::Chip& chip) const;
  Build build(const chip::Chip& chip) const;

  std::string file_;
  std::string name_;
  DeviceFlags flags_;
  std::vector<Parameter> parameters_;
  mutable std::mutex mutex_;
  mutable std::map<chip::Family, Build> builds_;
};

}  // namespace tw::toolchain

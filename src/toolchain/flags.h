// The command line of CANN's compiler, bisheng, sorted by what the model does with each part.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "chip/chip.h"
#include "tw/entry.h"

namespace tw::toolchain {

using Words = std::vector<std::string>;

/// What decides the device code.
struct DeviceFlags {
  /// Null if no flag names a chip or an architecture.
  const chip::Chip* chip = nullptr;
  /// For entries that do not say.
  compat::Cores cores = compat::Cores::Deduced;
  bool auto_sync = true;
  bool is_optimised = true;
  bool has_debug_info = false;
  /// Macros and include paths, which the host's code gets too.
  Words preprocessor;
};

struct Flags {
  /// A file, or something for the linker whose place among the files matters.
  struct Input {
    enum class Kind : uint8_t {
      ForLinker,
      /// C or assembly.
      Other,
      /// C++ that may turn out to have kernels.
      Cpp,
      Kernels,
    };

    std::string text;
    Kind kind = Kind::ForLinker;
    /// What -x must say for `Other`.
    std::string language;
  };

  DeviceFlags device;
  std::vector<Input> inputs;
  bool has_files = false;
  /// Ours alone: what --cxx names in place of $CXX.
  std::string compiler;
  std::string output;
  /// "-c", "-S", "-E" and the like, or empty to link.
  std::string stop;
  std::string standard;
  /// -MD and its kin.
  Words dependencies;
  /// All else, for the host's compiler and linker.
  Words host;
};

/// Throws UsageError.
Flags parse_flags(std::span<const std::string> arguments);

/// As a shell would, but with no expansions.
Words split_words(std::string_view text);

/// The chip that stands for its architecture: TILEWRIGHT_SOC's if that has the same one.
const chip::Chip& usual_chip(const chip::Architecture& architecture);

}  // namespace tw::toolchain

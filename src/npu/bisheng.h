// The vendor's tools: bisheng, which builds C++ for a card, and ptoas, which writes such C++.
#pragma once

#include "npu/cann.h"
#include "toolchain/flags.h"

namespace tw::npu {

using toolchain::Words;

enum class Language : uint8_t { Pto, AscendC };
/// The kinds of core that a kernel starts.
enum class Cores : uint8_t { Vector, Cube, Mixed };

Cores cores_of(compat::Cores cores);

/// All that decides a shared object, but for the tools.
struct Source {
  /// For messages and dumps.
  std::string kernel;
  const chip::Chip* chip = nullptr;
  Language language = Language::Pto;
  Cores cores = Cores::Vector;
  /// The kernel and its launcher.
  std::string text;
  /// For a user's file: its macros and folders, and a digest of what it includes.
  Words flags;
  std::string included;
};

/// What makes bisheng take a file as this language, for these cores of this chip.
Words target_flags(const Cann& cann, const chip::Chip& chip, Language language, Cores cores);
/// What it needs to link objects in which there are kernels.
Words link_flags(const Cann& cann);

/// The shared object, from the disk cache if it can. Throws CompileError if bisheng refuses the
/// source, and UsageError if something is not installed.
std::string build(const Cann& cann, const Source& source);

/// The C++ that this ptoas makes of the .pto text. Throws the same.
std::string run_ptoas(const std::string& ptoas, const std::string& kernel, const std::string& text,
                      Words flags);

}  // namespace tw::npu

// `tilewright cc --npu`: takes the command line that would build for the model, and runs bisheng.
//
// It adds what a build script would otherwise have to know about each file: its language, the cores
// of its kernels, and the flags for those.

#include <cstdio>

#include "npu/bisheng.h"
#include "support/text.h"
#include "tilewright/detail/npu.h"
#include "toolchain/binary.h"
#include "toolchain/device_build.h"

namespace tw::npu {
namespace {

using toolchain::Compiler;
using toolchain::Flags;

/// Without what only `tilewright cc` knows.
Words for_bisheng(std::span<const std::string> arguments) {
  Words words;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word == "--cxx" || word == "--cce-soc-version") {
      ++i;
    } else if (!word.starts_with("--cxx=") && !word.starts_with("--cce-soc-version=")) {
      words.push_back(word);
    }
  }
  return words;
}

/// One flag holds for a whole file, so kernels of several kinds are all built as mixed ones.
Cores deduce_cores(const toolchain::DeviceBuild& build) {
  const std::string packed = build.build_all();
  const auto entries = toolchain::BinaryContents::unpack(packed.c_str()).entries;
  const auto all_are = [&](compat::Cores cores) {
    return llvm::all_of(entries, [&](const auto& entry) { return entry.second.cores == cores; });
  };
  if (all_are(compat::Cores::Vector)) return Cores::Vector;
  return all_are(compat::Cores::Cube) ? Cores::Cube : Cores::Mixed;
}

Words compile_flags(const Cann& cann, const Flags& flags, const Flags::Input& input) {
  // It may include parts of CANN that our headers lack, so it is not even read.
  if (input.text.ends_with(".asc")) {
    return target_flags(cann, *flags.device.chip, Language::AscendC, Cores::Mixed);
  }
  const Compiler host(flags.compiler);
  const toolchain::DeviceBuild build(host, input.text, flags.device);
  const toolchain::Source& source = build.source();
  if (!source.mentions_entries()) return {};
  const Language language = source.is_ascend_c() ? Language::AscendC : Language::Pto;
  Cores cores = cores_of(flags.device.cores);
  if (language == Language::Pto && flags.device.cores == compat::Cores::Deduced) {
    cores = source.entries().empty() ? Cores::Vector : deduce_cores(build);
  }
  return target_flags(cann, *flags.device.chip, language, cores);
}

bool run(std::span<const std::string> arguments) {
  const Cann cann = Cann::get();
  const Compiler bisheng(cann.compiler());
  if (llvm::is_contained(arguments, "--print-acl")) {
    std::puts(cat((cann.root() / "include").string(), "\n", cann.acl_library().string()).c_str());
    return true;
  }
  Flags flags = toolchain::parse_flags(arguments);
  if (flags.device.chip == nullptr) flags.device.chip = &chip::default_chip();
  const size_t other_inputs = std::erase_if(flags.inputs, [](const Flags::Input& input) {
    return input.kind == Flags::Input::Kind::ForLinker || input.kind == Flags::Input::Kind::Other;
  });
  if (flags.inputs.size() > 1) {
    throw UsageError("with --npu, compile one source file at a time, and link the objects");
  }
  Words words = flags.inputs.empty() ? Words() : compile_flags(cann, flags, flags.inputs.front());
  Words given = for_bisheng(arguments);
  if (!words.empty()) {
    // CMake says this of a file whose name it does not know.
    const auto said = std::ranges::search(given, Words{"-x", "c++"});
    given.erase(said.begin(), said.end());
    // A language holds for all the files after it, objects included.
    const auto source = std::ranges::find(given, flags.inputs.front().text);
    if (other_inputs > 0 && source != given.end()) {
      llvm::append_values(words, *source, "-x", "none");
      given.erase(source);
    }
  }
  // What the user gives comes later, and so wins.
  llvm::append_range(words, given);
  if (flags.has_files && flags.stop.empty()) llvm::append_range(words, link_flags(cann));
  return bisheng.run_in_the_open(words);
}

}  // namespace
}  // namespace tw::npu

bool tw::detail::cc_for_npu(std::span<const std::string> arguments) {
  try {
    return npu::run(arguments);
  } catch (const toolchain::CompilerFailure& failure) {
    std::fputs(failure.messages.c_str(), stderr);
    return false;
  }
}

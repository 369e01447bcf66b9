// `tilewright cc`: stands in for CANN's compiler, and builds for the model.
//
// As with that compiler, an object holds the host's code and, as data, the device's.

#include "tilewright/detail/cc.h"

#include <cstdio>

#include "support/files.h"
#include "support/text.h"
#include "toolchain/device_build.h"
#include "toolchain/source_kernel.h"

namespace tw::toolchain {
namespace {

namespace fs = std::filesystem;
using Input = Flags::Input;
using Kind = Input::Kind;

class Driver {
 public:
  explicit Driver(std::span<const std::string> arguments);

  bool run();

 private:
  bool is_preprocessing() const { return llvm::is_contained({"-E", "-M", "-MM"}, flags_.stop); }
  std::string output_for(const Input& input) const;
  Words dependency_flags(const Input& input) const;
  Words host_flags() const;
  bool compile(const Input& input, const std::string& output) const;
  bool compile_plain(const Input& input, const std::string& output, bool uses_adapters) const;
  bool compile_host(const Input& input, const Source& source, const std::string& output) const;
  bool finish(Words words, const std::string& output) const;
  bool link(const Words& inputs) const;

  Flags flags_;
  Compiler compiler_;
};

Driver::Driver(std::span<const std::string> arguments)
    : flags_(parse_flags(arguments)), compiler_(flags_.compiler) {
  if (flags_.device.chip == nullptr) flags_.device.chip = &chip::default_chip();
  const auto is_source = [](const Input& input) { return input.kind != Kind::ForLinker; };
  if (!flags_.stop.empty() && !flags_.output.empty() &&
      llvm::count_if(flags_.inputs, is_source) > 1) {
    throw UsageError(cat("with ", flags_.stop, ", -o takes one source file"));
  }
  for (const Input& input : flags_.inputs) {
    std::error_code either_is_missing;
    if (is_source(input) && fs::equivalent(input.text, flags_.output, either_is_missing)) {
      throw UsageError("this is an input, and inputs are never changed; write to another file",
                       {flags_.output});
    }
  }
}

/// Empty for the standard output.
std::string Driver::output_for(const Input& input) const {
  if (flags_.stop.empty()) return compiler_.scratch_file(".o");
  if (!flags_.output.empty() || (flags_.stop != "-c" && flags_.stop != "-S")) return flags_.output;
  return fs::path(input.text).filename().replace_extension(flags_.stop == "-c" ? ".o" : ".s");
}

/// The compiler would take the defaults from the name of a scratch file.
Words Driver::dependency_flags(const Input& input) const {
  Words words = flags_.dependencies;
  if (words.empty() || is_preprocessing()) return words;
  const auto has = [&](const char* flag) { return llvm::is_contained(flags_.dependencies, flag); };
  fs::path target = flags_.output;
  if (target.empty()) target = fs::path(input.text).filename().replace_extension(".o");
  if (!has("-MT") && !has("-MQ")) llvm::append_values(words, "-MQ", target);
  if (!has("-MF")) llvm::append_values(words, "-MF", target.replace_extension(".d"));
  return words;
}

Words Driver::host_flags() const {
  Words words = flags_.host;
  // Clang warns of the linker's flags, which cannot all be told from the others.
  if (compiler_.is_clang()) words.emplace_back("-Wno-unused-command-line-argument");
  return words;
}

bool Driver::finish(Words words, const std::string& output) const {
  words.push_back(flags_.stop.empty() ? "-c" : flags_.stop);
  if (!output.empty()) llvm::append_values(words, "-o", output);
  return compiler_.run_in_the_open(words);
}

bool Driver::compile_plain(const Input& input, const std::string& output,
                           bool uses_adapters) const {
  Words words = host_flags();
  if (uses_adapters) {
    llvm::append_range(words, compiler_.preprocessor_flags(flags_.device, Compiler::Pass::Host));
  } else {
    llvm::append_range(words, Compiler::header_flags(*flags_.device.chip));
    llvm::append_range(words, flags_.device.preprocessor);
    const bool is_for_cpp = flags_.standard.find("++") != std::string::npos;
    if (!flags_.standard.empty() && is_for_cpp == (input.kind != Kind::Other)) {
      words.push_back("-std=" + flags_.standard);
    }
  }
  llvm::append_range(words, dependency_flags(input));
  llvm::append_values(words, "-x", input.kind == Kind::Other ? input.language : "c++", input.text);
  return finish(std::move(words), output);
}

bool Driver::compile_host(const Input& input, const Source& source,
                          const std::string& output) const {
  std::string binary;
  if (!source.entries().empty()) {
    binary = compiler_.scratch_file(".bin");
    write_file(binary, DeviceBuild(compiler_, input.text, flags_.device).build_all());
  }
  const std::string text = compiler_.scratch_file(".ii");
  write_file(text, source.for_host(binary));
  Words words = host_flags();
  // Without the entries' bodies, what only they use looks unused. The binary is a scratch file.
  llvm::append_values(words, kernel_standard, "-frtti", "-fno-lto", "-Wno-error", "-Wno-unused",
                      "-Wno-narrowing", "-Wno-unknown-pragmas", "-Wno-attributes");
  if (!compiler_.is_clang()) words.emplace_back("-fpermissive");
  words.push_back(text);
  return finish(std::move(words), output);
}

bool Driver::compile(const Input& input, const std::string& output) const {
  if (input.kind == Kind::Other) return compile_plain(input, output, false);
  if (is_preprocessing()) return compile_plain(input, output, input.kind == Kind::Kernels);

  Words words = host_flags();
  llvm::append_range(words, compiler_.preprocessor_flags(flags_.device, Compiler::Pass::Host));
  llvm::append_range(words, dependency_flags(input));
  const Source source(compiler_.preprocess(input.text, std::move(words)));
  if (input.kind == Kind::Kernels || source.mentions_entries()) {
    return compile_host(input, source, output);
  }
  const llvm::StringRef text = source.text();
  return compile_plain(input, output,
                       text.contains("compat/pto/") || text.contains("compat/kernel_operator.h"));
}

bool Driver::link(const Words& inputs) const {
  const std::string libraries = Installation::get().libraries;
  Words words = host_flags();
  llvm::append_range(words, inputs);
  if (!flags_.output.empty()) llvm::append_values(words, "-o", flags_.output);
  llvm::append_values(words, "-L" + libraries, "-Wl,-rpath," + libraries, "-ltilewright_acl",
                      "-ltilewright");
#if __has_feature(address_sanitizer)
  words.emplace_back("-fsanitize=address,undefined");
#endif
  return compiler_.run_in_the_open(words);
}

bool Driver::run() {
  // Questions such as --version are for the compiler that does the work.
  if (!flags_.has_files) {
    if (flags_.host.empty()) throw UsageError("no input files; see tilewright cc --help");
    return compiler_.run_in_the_open(flags_.host);
  }
  Words for_linker;
  for (const Input& input : flags_.inputs) {
    if (input.kind == Kind::ForLinker) {
      for_linker.push_back(input.text);
    } else if (!compile(input, for_linker.emplace_back(output_for(input)))) {
      return false;
    }
  }
  return !flags_.stop.empty() || link(for_linker);
}

}  // namespace
}  // namespace tw::toolchain

namespace tw::detail {

bool is_source_file(const std::string& path) { return toolchain::is_source_file(path); }

bool cc(std::span<const std::string> arguments) {
  try {
    return toolchain::Driver(arguments).run();
  } catch (const toolchain::CompilerFailure& failure) {
    std::fputs(failure.messages.c_str(), stderr);
    return false;
  }
}

}  // namespace tw::detail

#include "toolchain/flags.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <filesystem>

#include "support/source_file.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::toolchain {
namespace {

namespace fs = std::filesystem;
using compat::Cores;
using llvm::StringRef;
using Kind = Flags::Input::Kind;

bool is_one_of(StringRef word, std::initializer_list<StringRef> words) {
  return llvm::is_contained(words, word);
}

/// The model's library stands for all of these.
bool is_cann_library(StringRef name) {
  return is_one_of(
      name, {"ascendcl", "acl_rt", "runtime", "runtime_camodel", "tiling_api", "platform", "c_sec",
             "nnopbase", "register", "unified_dlog", "ascendalog", "ascendc_runtime", "ascend_dump",
             "graph_base", "error_manager", "mmpa", "profapi", "npu_drv_camodel"});
}

bool holds_cann_headers(const fs::path& folder) {
  std::error_code ignored;
  return llvm::any_of(
      std::array{"pto/pto-inst.hpp", "kernel_operator.h", "acl/acl.h", "runtime/rt.h"},
      [&](const char* header) { return fs::exists(folder / header, ignored); });
}

class Parser {
 public:
  explicit Parser(std::span<const std::string> arguments);

  Flags parse();

 private:
  /// Takes the value of a flag that is joined to it, after an optional '=', or follows it.
  /// It is then in `value_`.
  bool takes(StringRef flag);
  bool take_device_flag();
  bool take_preprocessor_flag();
  bool take_driver_flag();
  void take_architecture(StringRef name);
  void take_file();

  Words words_;
  size_t next_ = 0;
  StringRef word_;
  std::string value_;
  std::string language_;
  bool names_both_kinds_ = false;
  Flags flags_;
};

Parser::Parser(std::span<const std::string> arguments) {
  for (const std::string& argument : arguments) {
    if (argument.starts_with('@')) {
      llvm::append_range(words_, split_words(read_source(argument.substr(1))));
    } else {
      words_.push_back(argument);
    }
  }
}

bool Parser::takes(StringRef flag) {
  StringRef rest = word_;
  if (!rest.consume_front(flag)) return false;
  if (rest.empty()) {
    if (next_ == words_.size()) throw UsageError(cat(flag.str(), " needs a value"));
    rest = words_[next_++];
  } else if (flag.starts_with("--") && !rest.consume_front("=")) {
    return false;
  }
  value_ = rest;
  return true;
}

void Parser::take_architecture(StringRef name) {
  const std::string given = name.str();
  if (name.consume_back("-vec")) flags_.device.cores = Cores::Vector;
  if (name.consume_back("-cube")) flags_.device.cores = Cores::Cube;
  names_both_kinds_ = name == given && is_one_of(name, {"dav-c220", "dav-c310"});
  if (name == "dav-2002") name = "dav-m200";
  if (name == "dav-2201") name = "dav-c220";
  if (name == "dav-3510" || name == "dav-3101") name = "dav-c310";
  for (const chip::Chip& chip : chip::chips()) {
    if (StringRef(chip.architecture->name) != name) continue;
    const chip::Chip*& named = flags_.device.chip;
    if (named == nullptr || named->architecture != chip.architecture) {
      named = &usual_chip(*chip.architecture);
    }
    return;
  }
  throw UsageError(cat("unknown architecture '", given,
                       "'; use dav-2201, dav-3510 or dav-2002, or dav-c220 or dav-c310 with an "
                       "optional -vec or -cube"));
}

bool Parser::take_device_flag() {
  DeviceFlags& device = flags_.device;
  if (takes("--npu-arch") || takes("--cce-aicore-arch")) {
    take_architecture(value_);
  } else if (takes("--cce-soc-version") || takes("--npu-soc")) {
    device.chip = &chip::find_chip(value_);
  } else if (takes("--cce-soc-core-type")) {
    if (value_ == "VecCore") device.cores = Cores::Vector;
    if (value_ == "CubeCore") device.cores = Cores::Cube;
  } else if (word_ == "--cce-auto-sync" || word_.starts_with("--cce-auto-sync=")) {
    device.auto_sync = !word_.ends_with("=off") && !word_.ends_with("=false");
  } else if (is_one_of(word_, {"--cce-pto-auto-enable", "--cce-enable-pto-passes"})) {
    device.preprocessor.emplace_back("-D__PTO_AUTO__");
  } else if (word_ == "-mllvm") {
    takes("-mllvm");
  } else {
    // The rest steer only the code for the chip.
    return word_.starts_with("--cce-") || word_.starts_with("--asc-") ||
           word_.starts_with("-Xhost-") || word_.starts_with("-Xaicore-") || word_ == "--sanitizer";
  }
  return true;
}

bool Parser::take_preprocessor_flag() {
  for (const StringRef flag : {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
    if (!takes(flag)) continue;
    // The vendor's headers must not hide ours.
    const bool yields =
        is_one_of(flag, {"-I", "-isystem", "-iquote"}) && holds_cann_headers(value_);
    llvm::append_values(flags_.device.preprocessor, yields ? "-idirafter" : flag.str(), value_);
    return true;
  }
  return false;
}

bool Parser::take_driver_flag() {
  const std::string word = word_.str();
  if (takes("-o")) {
    flags_.output = value_;
  } else if (takes("--cxx")) {
    flags_.compiler = value_;
  } else if (takes("-x")) {
    language_ = value_ == "none" ? "" : value_;
  } else if (takes("-l")) {
    if (!is_cann_library(value_)) flags_.inputs.push_back({"-l" + value_});
  } else if (takes("-L")) {
    flags_.inputs.push_back({"-L" + value_});
  } else if (takes("-Xlinker") || takes("-rpath")) {
    flags_.inputs.push_back({word == "-rpath" ? "-Wl,-rpath" : "-Xlinker"});
    flags_.inputs.push_back({word == "-rpath" ? "-Wl," + value_ : value_});
  } else if (word_.starts_with("-Wl,")) {
    flags_.inputs.push_back({word});
  } else if (takes("-MF") || takes("-MT") || takes("-MQ")) {
    llvm::append_values(flags_.dependencies, word.substr(0, 3), value_);
  } else if (is_one_of(word_, {"-MD", "-MMD", "-MP"})) {
    flags_.dependencies.push_back(word);
  } else if (is_one_of(word_, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"})) {
    flags_.stop = word;
  } else if (word_.starts_with("-std=") || word_.starts_with("--std=")) {
    flags_.standard = word_.split('=').second;
  } else {
    return false;
  }
  return true;
}

void Parser::take_file() {
  const std::string extension = fs::path(word_.str()).extension().string();
  Flags::Input input{word_.str()};
  if (is_one_of(extension, {".o", ".a", ".so"}) || word_.contains(".so.")) {
    input.kind = Kind::ForLinker;
  } else if (language_.empty() ? is_one_of(extension, {".asc", ".cce"})
                               : is_one_of(language_, {"asc", "cce"})) {
    input.kind = Kind::Kernels;
  } else if (language_.empty() ? is_one_of(extension, {".cpp", ".cc", ".cxx", ".C", ".c++"})
                               : language_ == "c++") {
    input.kind = Kind::Cpp;
  } else if (!language_.empty() || is_one_of(extension, {".c", ".s", ".S"})) {
    input.kind = Kind::Other;
    input.language = !language_.empty() ? language_ : extension == ".c" ? "c" : "none";
  }
  flags_.inputs.push_back(std::move(input));
  flags_.has_files = true;
}

Flags Parser::parse() {
  while (next_ < words_.size()) {
    word_ = words_[next_++];
    if (!word_.starts_with("-")) {
      take_file();
    } else if (!take_device_flag() && !take_preprocessor_flag() && !take_driver_flag()) {
      if (word_.starts_with("-O")) flags_.device.is_optimised = word_ != "-O0";
      if (word_.starts_with("-g")) flags_.device.has_debug_info = word_ != "-g0";
      flags_.host.push_back(word_.str());
    }
  }
  if (names_both_kinds_ && flags_.device.cores == Cores::Deduced) {
    flags_.device.cores = Cores::CubeAndTwoVectors;
  }
  return std::move(flags_);
}

}  // namespace

Flags parse_flags(std::span<const std::string> arguments) { return Parser(arguments).parse(); }

Words split_words(std::string_view text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

const chip::Chip& usual_chip(const chip::Architecture& architecture) {
  if (chip::default_chip().family() == architecture.family) return chip::default_chip();
  const auto is_larger = [&](const chip::Chip& a, const chip::Chip& b) {
    return std::pair(a.family() == architecture.family, a.cube_cores) >
           std::pair(b.family() == architecture.family, b.cube_cores);
  };
  return *std::ranges::min_element(chip::chips(), is_larger);
}

}  // namespace tw::toolchain

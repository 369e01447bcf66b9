#include "toolchain/compiler.h"

#include <dlfcn.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <csignal>

#include "support/environment.h"
#include "support/files.h"
#include "support/progress.h"
#include "support/text.h"
#include "tilewright/error.h"
#include "toolchain/encoding.h"
#include "toolchain/tokens.h"

namespace tw::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_preprocessed_bytes = size_t{64} << 20;

Installation find_installation() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&find_installation), &library);
  const fs::path libraries = fs::weakly_canonical(library.dli_fname).parent_path();
  // Debian has one more level, as in lib/x86_64-linux-gnu.
  for (const char* way : {"include", "../include", "../../include"}) {
    std::error_code ignored;
    if (fs::exists(libraries / way / "compat/tw/cce.h", ignored)) {
      return {libraries, fs::canonical(libraries / way)};
    }
  }
  throw UsageError(cat("cannot find the headers for kernels, include/compat, beside ", libraries,
                       "; install Tilewright again"));
}

/// A build script that has been pointed at us may say so in CXX too.
Words compiler_command() {
  const Words words = split_words(environment_variable("CXX").value_or(""));
  const bool is_us = llvm::any_of(words, [](const std::string& word) {
    return llvm::is_contained({"tilewright", "bisheng", "ccec"},
                              fs::path(word).filename().string());
  });
  return words.empty() || is_us ? Words{"c++"} : words;
}

struct Numbers {
  int npu_arch;
  int aicore;
  const char* family;
};

Numbers numbers_of(const chip::Chip& chip) {
  switch (chip.family()) {
    case chip::Family::Ascend310P: return {2002, 200, "M200"};
    case chip::Family::A2A3: return {2201, 220, "C220"};
    case chip::Family::A5: return {3510, 310, "C310"};
  }
  llvm_unreachable("every family is handled");
}

}  // namespace

int npu_arch_of(const chip::Chip& chip) { return numbers_of(chip).npu_arch; }

const Installation& Installation::get() {
  static const Installation installation = find_installation();
  return installation;
}

Compiler::Compiler(const std::string& program)
    : command_(program.empty() ? compiler_command() : Words{program}) {
  const auto missing = [&](std::string_view cause) {
    return Unusable(cat("the C++ compiler '", name(), "' ", cause,
                        "; install GCC 12 or clang 16 or later, or name one in CXX"));
  };
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name());
  if (!found || !llvm::sys::fs::can_execute(*found)) throw missing("is not there");
  program_ = *found;

  try {
    identity_ = cat(program_, " ", list_text(command_, " "), "\n", run({"--version"}));
  } catch (const CompilerFailure&) {
    throw missing("fails when asked for its --version");
  }
}

bool Compiler::is_clang() const { return llvm::StringRef(identity_).contains("clang version"); }

std::string Compiler::scratch_file(std::string_view suffix) const {
  return (folder_.path() / cat(++files_, suffix)).string();
}

int Compiler::execute(const Words& arguments, const std::string* log) const {
  llvm::SmallVector<llvm::StringRef> words(command_.begin(), command_.end());
  words.append(arguments.begin(), arguments.end());
  std::string line;
  llvm::raw_string_ostream quoted(line);
  const auto add = [&](llvm::StringRef word) {
    llvm::sys::printArg(quoted, word, /*Quote=*/false);
  };
  llvm::interleave(words, quoted, add, " ");
  log_line(line);
  llvm::SmallVector<std::optional<llvm::StringRef>> streams;
  if (log != nullptr) streams = {"", *log, *log};
  const llvm::sys::ProcessInfo child =
      llvm::sys::ExecuteNoWait(program_, words, std::nullopt, streams);
  if (child.Pid == llvm::sys::ProcessInfo::InvalidPid) return -1;

  const Leftover running(child.Pid);
  std::future<int> status = std::async(
      std::launch::async, [&] { return llvm::sys::Wait(child, std::nullopt).ReturnCode; });
  try {
    return await(status);
  } catch (...) {
    if (status.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      kill(child.Pid, SIGTERM);
    }
    throw;
  }
}

void Compiler::heed_interrupt() const {
  if (is_interrupted_) throw CompilerFailure{"interrupted\n"};
  try {
    check_for_interrupt();
  } catch (...) {
    is_interrupted_ = true;
    throw;
  }
}

std::string Compiler::run(const Words& arguments) const {
  const std::string log = scratch_file(".log");
  write_file(log, "");
  const Progress progress("compiling with", fs::path(name()).filename().string());
  const int status = execute(arguments, &log);
  std::string messages = read_file(log);
  if (status == 0) return messages;
  throw CompilerFailure{messages.empty() ? cat(name(), " has failed, with no message\n")
                                         : messages};
}

bool Compiler::run_in_the_open(const Words& arguments) const {
  return execute(arguments, nullptr) == 0;
}

Words Compiler::header_flags(const chip::Chip& chip) {
  const Installation& installation = Installation::get();
  return {"-isystem", installation.compat_headers(), "-isystem", installation.headers,
          cat("-DTILEWRIGHT_NPU_ARCH=", numbers_of(chip).npu_arch)};
}

Words Compiler::preprocessor_flags(const DeviceFlags& flags, Pass pass) const {
  Words words = header_flags(*flags.chip);
  llvm::append_values(words, kernel_standard, "-D__CCE__", "-include", "tw/cce.h", "-include",
                      "tw/entry.h");
  // Else GCC breaks a line wherever it has one of our macros.
  if (!is_clang()) words.emplace_back("-ftrack-macro-expansion=0");
  llvm::append_range(words, flags.preprocessor);
  if (pass == Pass::Host) {
    llvm::append_values(words, "-include", "typeinfo", "-include", "tw/stub_by_name.h");
    return words;
  }
  const auto [npu_arch, aicore, family] = numbers_of(*flags.chip);
  llvm::append_values(words, cat("-D__NPU_ARCH__=", npu_arch), cat("-D__CCE_AICORE__=", aicore),
                      "-D__NPU_DEVICE__", "-U_FORTIFY_SOURCE", "-include", "tw/hooks.h");
  const char* kind = pass == Pass::Cube ? "CUBE" : "VEC";
  if (flags.chip->family() == chip::Family::Ascend310P) {
    words.push_back(cat("-D__DAV_", family, "__"));
  } else {
    llvm::append_values(words, cat("-D__DAV_", kind, "__"),
                        cat("-D__DAV_", family, "_", kind, "__"));
  }
  if (flags.chip->family() == chip::Family::A5) words.emplace_back("-D__DAV_C310__");
  return words;
}

std::string Compiler::preprocess(const std::string& file, Words flags) const {
  check_encoding(file);
  const std::string output = scratch_file(".ii");
  llvm::append_values(flags, "-E", "-x", "c++", file.starts_with('-') ? "./" + file : file, "-o",
                      output);
  run(flags);
  std::optional<std::string> text = read_file_up_to(output, max_preprocessed_bytes);
  if (!text) {
    throw CompileError(cat("with its headers and macros, the file is over the limit of ",
                           max_preprocessed_bytes >> 20, " MiB; include less, or use loops"),
                       {file});
  }
  for (const std::string& included : users_files(*text)) check_encoding(included);
  return std::move(*text);
}

}  // namespace tw::toolchain

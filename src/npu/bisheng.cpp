// The flags are those of pto-isa's own builds and of the Ascend C manual. docs/npu.md lists them.

#include "npu/bisheng.h"

#include <set>

#include "support/environment.h"
#include "support/files.h"
#include "support/text.h"
#include "tilewright/error.h"
#include "toolchain/compiler.h"
#include "toolchain/digest.h"
#include "toolchain/disk_cache.h"

namespace tw::npu {
namespace {

namespace fs = std::filesystem;
using toolchain::Compiler;

std::unique_ptr<Compiler> start(const std::string& tool, std::string_view way_out) {
  try {
    return std::make_unique<Compiler>(tool);
  } catch (const Compiler::Unusable&) {
    throw UsageError(cat("cannot run ", tool, " --version; ", way_out));
  }
}

/// Changes when the file does, or one in the folder.
std::string stamp_of(const fs::path& path) {
  std::error_code ignored;
  std::set<fs::path> files{path};
  for (fs::recursive_directory_iterator each(path, ignored), end; each != end;
       each.increment(ignored)) {
    files.insert(*each);
  }
  std::string stamp;
  for (const fs::path& file : files) {
    stamp += cat(file, fs::file_size(file, ignored), " ",
                 fs::last_write_time(file, ignored).time_since_epoch().count());
  }
  return stamp;
}

/// Runs the tool from a file with this text to a file whose contents it returns.
std::string translate(const Compiler& tool, Words flags, const std::string& text,
                      std::string_view suffix, const Words& after) {
  const std::string input = tool.scratch_file(suffix);
  const std::string output = tool.scratch_file(".out");
  write_file(input, text);
  llvm::append_values(flags, input, "-o", output);
  llvm::append_range(flags, after);
  tool.run(flags);
  if (!fs::exists(output)) throw toolchain::CompilerFailure{"it has written no output"};
  return read_file(output);
}

}  // namespace

Cores cores_of(compat::Cores cores) {
  if (cores == compat::Cores::Vector) return Cores::Vector;
  return cores == compat::Cores::Cube ? Cores::Cube : Cores::Mixed;
}

Words target_flags(const Cann& cann, const chip::Chip& chip, Language language, Cores cores) {
  // An entry in Ascend C says which cores it wants, and bisheng finds those headers itself.
  if (language == Language::AscendC) {
    return {"-xasc", cat("--npu-arch=dav-", toolchain::npu_arch_of(chip)), "-O2", "-std=c++17"};
  }
  if (!chip.has_pto()) {
    throw UsageError(cat(chip.name, " has no PTO; use Ascend C, with TILEWRIGHT_CODEGEN=ascendc"));
  }
  const char* kind = std::array{"-vec", "-cube", ""}[static_cast<size_t>(cores)];
  Words words{"-xcce", cat("--cce-aicore-arch=", chip.architecture->name, kind),
              chip.family() == chip::Family::A5 ? "-DREGISTER_BASE" : "-DMEMORY_BASE", "-O2",
              "-std=c++17"};
  for (const char* option :
       {"stack-size=0x8000", "function-stack-size=0x8000", "record-overflow=true", "addr-transform",
        "dcci-insert-for-scalar=false"}) {
    llvm::append_values(words, "-mllvm", cat("-cce-aicore-", option));
  }
  llvm::append_values(words, "-Wno-macro-redefined", "-Wno-ignored-attributes", "-I",
                      cann.pto_headers());
  for (const char* folder :
       {"include", "pkg_inc", "pkg_inc/profiling", "pkg_inc/runtime", "pkg_inc/runtime/runtime"}) {
    llvm::append_values(words, "-I", cann.root() / folder);
  }
  return words;
}

Words link_flags(const Cann& cann) {
  return {"--cce-fatobj-link", cat("-L", cann.acl_library().parent_path().string()), "-lruntime"};
}

std::string build(const Cann& cann, const Source& source) {
  const bool is_pto = source.language == Language::Pto;
  const std::unique_ptr<Compiler> bisheng =
      start(cann.compiler(), "source CANN's set_env.sh, or install it again");
  Words flags = target_flags(cann, *source.chip, source.language, source.cores);
  // A kernel may have the name of a function that the process already has.
  llvm::append_values(flags, "-fPIC", "-shared", "-Wl,-Bsymbolic");
  const llvm::StringRef text = source.text;
  if (is_pto && (text.contains("cce::printf(") || text.contains("TPRINT"))) {
    llvm::append_values(flags, "-D_DEBUG", "--cce-enable-print");
  }
  llvm::append_range(flags, source.flags);
  const Words libraries = is_pto ? link_flags(cann) : Words();
  dump_stage(source.kernel, "8-npu.cpp", source.text);

  const std::optional<fs::path> headers =
      is_pto ? cann.pto_headers() / "pto" : cann.find_ascend_c_headers();
  const std::string key = toolchain::digest(
      {toolchain::build_identity(), bisheng->identity(), stamp_of(cann.compiler()),
       headers ? stamp_of(*headers) : "", list_text(flags, "\n"), source.text, source.included});
  if (std::optional<std::string> cached = toolchain::read_cache(key)) {
    log_line(
        cat(source.kernel, ": loaded the code for ", source.chip->name, " from the disk cache"));
    return std::move(*cached);
  }
  try {
    std::string binary = translate(*bisheng, flags, source.text, ".cpp", libraries);
    toolchain::write_cache(key, binary);
    return binary;
  } catch (const toolchain::CompilerFailure& failure) {
    throw CompileError(
        cat("CANN's compiler cannot build ", source.kernel, " for ", source.chip->name, ":\n",
            llvm::StringRef(failure.messages).rtrim().str(),
            "\nTILEWRIGHT_LOG=1 shows the command, and TILEWRIGHT_DUMP_DIR keeps the source",
            source.included.empty() && source.chip->has_pto()
                ? cat("; TILEWRIGHT_CODEGEN=", is_pto ? "ascendc" : "pto", " takes the other route")
                : ""));
  }
}

std::string run_ptoas(const std::string& ptoas, const std::string& kernel, const std::string& text,
                      Words flags) {
  const std::unique_ptr<Compiler> tool =
      start(ptoas, "set TILEWRIGHT_PTOAS_PATH to the program itself, or unset it");
  try {
    return translate(*tool, std::move(flags), text, ".pto", {});
  } catch (const toolchain::CompilerFailure& failure) {
    throw CompileError(cat("ptoas cannot compile ", kernel, ":\n",
                           llvm::StringRef(failure.messages).rtrim().str(),
                           "\nunset TILEWRIGHT_PTOAS_PATH to use Tilewright's own passes"));
  }
}

}  // namespace tw::npu

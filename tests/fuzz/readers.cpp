#include "readers.h"

#include <unistd.h>

#include "ir/tile/kernel.h"
#include "runtime/kernel_file.h"
#include "runtime/pto_file.h"
#include "support/files.h"
#include "support/npy.h"
#include "support/source_file.h"
#include "support/text.h"
#include "toolchain/source.h"

namespace tw::fuzz {
namespace {

namespace fs = std::filesystem;

/// Removed at the end of its scope.
struct ScratchFile {
  fs::path path = fs::temp_directory_path() / cat("tilewright-fuzz-", getpid());

  explicit ScratchFile(std::string_view bytes) { write_file(path, bytes); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { fs::remove(path); }
};

void require(bool holds, std::string_view what) {
  if (holds) return;
  llvm::errs() << "Not true: " << what << "\n";
  std::abort();
}

void require_same(const std::string& first, const std::string& second) {
  if (first != second) require(false, cat("these are the same:\n", first, "\n", second));
}

/// False if `read` refuses its input. Any exception but ours ends the process.
bool accepts(llvm::function_ref<void()> read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    require(!error.message().empty(), "an error has a message");
    // libFuzzer learns the words that memcmp sees, and errors quote their input.
    constexpr std::string_view confession = "a bug in Tilewright";
    require(std::ranges::search(error.message(), confession).empty(), error.what());
    return false;
  }
}

/// With numbers for the names of values, which printing may change.
std::string unnamed(mlir::Operation* op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream, mlir::OpPrintingFlags().assumeVerified());
  return text;
}

void save(const runtime::Programs& programs, const fs::path& path) {
  std::vector<runtime::SavedKernel> kernels;
  for (const auto& program : programs) kernels.push_back({program});
  runtime::write_kernel_file(path, kernels);
}

}  // namespace

void read_pto(std::string_view bytes) {
  std::optional<runtime::PtoFile> file;
  if (!accepts([&] { file.emplace(decode_source(bytes, "input"), "input"); })) return;
  require_same(unnamed(file->module()),
               unnamed(runtime::PtoFile(file->print(), "printed").module()));
  for (const std::string& kernel : file->kernels()) accepts([&] { file->translate(kernel); });
}

void read_tile_ir(std::string_view bytes) {
  const auto context = tile::make_context();
  mlir::OwningOpRef<mlir::ModuleOp> module;
  if (!accepts([&] { module = tile::parse(*context, decode_source(bytes, "input"), "input"); }))
    return;
  for (const auto kernel : module->getOps<mlir::func::FuncOp>()) {
    // Each compilation reads the text that the program keeps.
    auto again = tile::parse(*context, runtime::Program(kernel).text(), "printed");
    require_same(unnamed(kernel), unnamed(&again->getBody()->front()));
  }
}

void read_npy_file(std::string_view bytes) {
  const ScratchFile file(bytes);
  Array array;
  if (!accepts([&] { array = read_npy(file.path); })) return;
  write_npy(file.path, array);
  const Array again = read_npy(file.path);
  require(again.type == array.type && again.shape == array.shape && again.bytes == array.bytes,
          "an array comes back as it was written");
}

void read_kernel_file(std::string_view bytes) {
  const ScratchFile file(bytes);
  runtime::Programs programs;
  if (!accepts([&] { save(programs = runtime::read_kernels(file.path), file.path); })) return;
  const runtime::Programs again = runtime::read_kernels(file.path);
  require(again.size() == programs.size(), "every kernel that is saved comes back");
  for (const auto [first, second] : llvm::zip(programs, again)) {
    require_same(first->name(), second->name());
    require(first->parameters().size() == second->parameters().size(), "the parameters come back");
    if (first->is_pto()) require_same(first->text(), second->text());
  }
}

void rewrite_launches(std::string_view bytes) {
  toolchain::users_files(bytes);
  std::optional<toolchain::Source> source;
  if (!accepts([&] { source.emplace(std::string(bytes)); })) return;
  const auto lines = [](std::string_view text) { return llvm::count(text, '\n'); };
  require(lines(source->for_device()) == lines(bytes), "the device's lines keep their numbers");
  require(lines(source->for_host("")) == lines(bytes), "the host's lines keep their numbers");
  const auto mentions = [&](llvm::StringRef word) { return llvm::StringRef(bytes).contains(word); };
  if (llvm::none_of(std::array{"__tw_", "<<<", "aic", "aiv", "asm"}, mentions)) {
    require(source->for_host("") == bytes, "plain C++ is left alone");
  }
}

}  // namespace tw::fuzz

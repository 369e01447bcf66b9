#include "runtime/kernel_file.h"

#include <llvm/ADT/StringSet.h>

#include "runtime/npu_section.h"
#include "runtime/pto_source.h"
#include "support/extension.h"
#include "support/files.h"
#include "support/interrupts.h"
#include "support/progress.h"
#include "support/source_file.h"
#include "support/text.h"
#include "toolchain/digest.h"
#include "toolchain/source_kernel.h"

namespace tw::runtime {
namespace {

// The first byte is no text, so that tools treat the file as binary and leave its line ends alone.
constexpr llvm::StringLiteral magic = "\x89tilewright kernels ";
constexpr unsigned version = 1;
constexpr size_t max_file_bytes = size_t{256} << 20;

llvm::StringRef take_line(llvm::StringRef& text) {
  const auto [line, rest] = text.split('\n');
  text = rest;
  return line;
}

std::string section(std::string_view kind, const std::string& contents) {
  return cat(kind, " ", contents.size(), "\n", contents);
}

/// The kernel's name and its file's, each ended by a null, then the text of that file. Only the
/// name if the .pto kernel before it, which may be null, has the same.
std::string pto_section(const Program& program, const Program* before) {
  if (before != nullptr && &before->text() == &program.text()) return program.name();
  return program.name() + '\0' + program.pto_file() + '\0' + program.text();
}

class PtoSections {
 public:
  /// Null if the text lacks the kernel.
  std::shared_ptr<const Program> parse(llvm::StringRef contents) {
    const auto [name, rest] = contents.split('\0');
    if (name.size() != contents.size()) {
      const auto [origin, text] = rest.split('\0');
      source_ = std::make_shared<PtoSource>(text.str(), origin.str());
      functions_ = file_.emplace(text, source_->file()).functions();
    }
    if (!llvm::is_contained(functions_, name)) return nullptr;
    return std::make_shared<Program>(source_, file_->translate(name));
  }

 private:
  /// Of the last section that had a text.
  std::shared_ptr<const PtoSource> source_;
  std::optional<PtoFile> file_;
  std::vector<std::string> functions_;
};

Programs parse_kernel_file(llvm::StringRef rest, const std::string& file) {
  const auto damaged = [&](std::string_view cause) {
    return UsageError(cat("the kernel file is damaged: ", cause, "; save it again from its source"),
                      {file});
  };
  unsigned found_version = 0;
  if (take_line(rest).getAsInteger(10, found_version)) throw damaged("it has no version");
  if (found_version != version) {
    throw UsageError(cat("this release reads kernel files of version ", version, ", got version ",
                         found_version, "; upgrade Tilewright"),
                     {file});
  }
  const llvm::StringRef checksum = take_line(rest);
  if (checksum != toolchain::digest({rest})) throw damaged("its checksum does not match");

  std::vector<SavedKernel> kernels;
  PtoSections pto_sections;
  while (!rest.empty()) {
    const auto [kind, length_text] = take_line(rest).split(' ');
    size_t length = 0;
    if (length_text.getAsInteger(10, length) || length > rest.size()) {
      throw damaged("a section has a wrong length");
    }
    const llvm::StringRef contents = rest.take_front(length);
    rest = rest.drop_front(length);
    // All but the first three hold what was compiled from those, so skipping one loses nothing.
    if (kind == "tile") {
      for (auto& program : Program::parse(contents, file)) kernels.push_back({std::move(program)});
    } else if (kind == "pto") {
      kernels.push_back({pto_sections.parse(contents)});
      if (!kernels.back().program) throw damaged("a section lacks its kernel");
    } else if (kind == "insert-sync" && !kernels.empty()) {
      kernels.back().wants_sync = true;
    } else if (kind == "source" && !kernels.empty()) {
      kernels.back().code = parse_source_section(contents, *kernels.back().program);
    } else if (kind == "binary" && !kernels.empty() && kernels.back().code) {
      parse_binary_section(contents, *kernels.back().code);
    }
  }
  Programs programs;
  for (auto& [program, code, wants_sync] : kernels) {
    if (wants_sync) program = program->wanting_sync();
    if (code) program->npu_kernels().adopt(std::move(*code), file);
    programs.push_back(program);
  }
  return programs;
}

bool is_pto(const std::filesystem::path& path) { return extension_of(path) == ".pto"; }

UsageError no_kernel(const std::filesystem::path& path) {
  return UsageError("the file holds no kernel", {path.string()});
}

UsageError too_long(const std::filesystem::path& path) {
  return UsageError(
      cat("the file is over the limit of ", max_file_bytes >> 20, " MiB for a kernel file, and of ",
          max_source_bytes >> 20, " MiB for tile IR; save its kernels in several files"),
      {path.string()});
}

Programs read_pto_kernels(const std::filesystem::path& path) {
  const auto source = std::make_shared<PtoSource>(read_source(path), path.string());
  const Progress progress("compiling", path.filename().string());
  return source->with_reading(nullptr, [&](const PtoFile& file) {
    Programs programs;
    for (const std::string& name : file.kernels()) {
      programs.push_back(std::make_shared<Program>(source, file.translate(name)));
    }
    return programs;
  });
}

/// Of a kernel file or of tile IR, which may have any name.
Programs read_saved_kernels(const std::filesystem::path& path) {
  const std::optional<std::string> contents = read_file_up_to(path, max_file_bytes);
  if (!contents) throw too_long(path);
  llvm::StringRef rest = *contents;
  if (rest.consume_front(magic)) return parse_kernel_file(rest, path.string());
  if (extension_of(path) == ".py") {
    throw UsageError(
        "this is a Python program; run it with python, or write its kernel to a file with "
        "kernel.emit(\"tile\", ...)",
        {path.string()});
  }
  const std::string text = decode_source(rest, path.string());
  if (rest.starts_with(magic.take_front(1)) || rest.contains('\0')) {
    throw UsageError("this is neither a kernel file nor tile IR in UTF-8", {path.string()});
  }
  return Program::parse(text, path.string());
}

size_t pick(std::span<const std::string> names, std::string_view name,
            const std::filesystem::path& path) {
  if (names.empty()) throw no_kernel(path);
  if (name.empty() && names.size() == 1) return 0;
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  const std::string all = list_text(names, ", ");
  throw UsageError(name.empty() ? cat("the file holds several kernels; name one of ", all)
                                : cat("there is no kernel '", name, "'; the file holds ", all),
                   {path.string()});
}

}  // namespace

void write_kernel_file(const std::filesystem::path& path, std::span<const SavedKernel> kernels) {
  if (kernels.empty()) throw UsageError("expected at least one kernel to save", {path.string()});
  std::string sections;
  llvm::StringSet<> names;
  const Program* last_pto = nullptr;
  for (const auto& [program, code, wants_sync] : kernels) {
    if (program->source()) {
      throw UsageError(cat("a kernel file holds tile IR and PTO, but '", program->name(),
                           "' is C++; build it with CMake's tilewright_add_kernel"),
                       {path.string()});
    }
    if (!names.insert(program->name()).second) {
      throw UsageError(cat("two kernels are named '", program->name(), "'; rename one"),
                       {path.string()});
    }
    sections += program->is_pto()
                    ? section("pto", pto_section(*program, std::exchange(last_pto, program.get())))
                    : section("tile", program->text());
    if (wants_sync || program->wants_sync()) sections += section("insert-sync", "");
    if (code) sections += section("source", source_section(*code));
    if (code && !code->binary.empty()) sections += section("binary", binary_section(*code));
  }
  const std::string contents =
      cat(magic.str(), version, "\n", toolchain::digest({sections}), "\n", sections);
  if (contents.size() > max_file_bytes) throw too_long(path);
  write_file(path, contents);
}

Programs read_kernels(const std::filesystem::path& path) {
  if (toolchain::is_source_file(path)) return {read_kernel(path, {})};
  Programs programs = is_pto(path) ? read_pto_kernels(path) : read_saved_kernels(path);
  if (programs.empty()) throw no_kernel(path);
  return programs;
}

std::shared_ptr<const Program> read_kernel(const std::filesystem::path& path,
                                           std::string_view name) {
  if (toolchain::is_source_file(path)) {
    return std::make_shared<Program>(std::make_shared<toolchain::SourceKernel>(path, name));
  }
  if (is_pto(path)) {
    const auto source = std::make_shared<PtoSource>(read_source(path), path.string());
    const auto translate = [source, path, name = std::string(name)] {
      return source->with_reading(nullptr, [&](const PtoFile& file) {
        const std::vector<std::string> names = name.empty() ? file.kernels() : file.functions();
        return std::make_shared<const Program>(source,
                                               file.translate(names[pick(names, name, path)]));
      });
    };
    const Progress progress("compiling", path.filename().string());
    return run_interruptibly(translate);
  }
  const Programs programs = read_kernels(path);
  std::vector<std::string> names;
  for (const auto& program : programs) names.push_back(program->name());
  return programs[pick(names, name, path)];
}

}  // namespace tw::runtime

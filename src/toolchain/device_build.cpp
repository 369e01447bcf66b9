#include "toolchain/device_build.h"

#include <future>

#include "support/diagnostic.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/text.h"
#include "toolchain/binary.h"
#include "toolchain/digest.h"
#include "toolchain/disk_cache.h"
#include "toolchain/references.h"

namespace tw::toolchain {
namespace {

using Pass = Compiler::Pass;

/// What an entry can reach, in one image.
struct Needs {
  bool vector_unit = false;
  bool cube_unit = false;
  /// It asks which of a block's vector cores it is on, but not how many there are.
  bool two_vector_cores = false;
  bool variables = false;
};

struct Built {
  std::string image;
  std::map<std::string, Needs> entries;
};

Words compile_flags(const Compiler& compiler, const DeviceFlags& flags) {
  Words words = split_words(
      "-c -fPIC -w -Wno-narrowing -fvisibility=hidden -ffunction-sections -fdata-sections "
      // What kernels count on, and what must stay for the model to see it.
      "-fno-strict-aliasing -fwrapv -ffp-contract=off -fno-delete-null-pointer-checks "
      "-fno-finite-loops -fno-builtin-printf -fstack-clash-protection -fno-stack-protector "
      // See tw/hooks.h.
      "-fsanitize=thread");
  llvm::append_range(
      words, split_words(compiler.is_clang() ? "-fsanitize-coverage=trace-pc,bb,no-prune "
                                               "-fno-sanitize-thread-func-entry-exit"
                                             : "-fsanitize-coverage=trace-pc -fpermissive "
                                               "--param=tsan-instrument-func-entry-exit=0"));
  llvm::append_values(words, kernel_standard, flags.is_optimised ? "-O1" : "-O0",
                      flags.has_debug_info ? "-g" : "-g1");
  return words;
}

bool is_symbol_of(llvm::StringRef symbol, const Entry& entry) {
  return symbol == entry.name || (symbol.starts_with("_Z") && !symbol.starts_with("_ZZ") &&
                                  symbol.contains(cat(entry.name.size(), entry.name)));
}

Needs needs_of(const References::Reach& reach) {
  const auto calls = [&](llvm::StringRef function) {
    return reach.imports.contains(("_ZN2tw6compat" + function + "Ev").str());
  };
  return {calls("11uses_vector"), calls("9uses_cube"),
          calls("8builtins8subblock") && !calls("8builtins14subblock_count"),
          !reach.variables.empty()};
}

std::string link(const Compiler& compiler, const std::string& object,
                 const References& references) {
  const std::string image = compiler.scratch_file(".so");
  Words words{"-shared",
              "-o",
              image,
              object,
              Installation::get().libraries / "libtilewright.so",
              "-Wl,--gc-sections,-z,defs,-Bsymbolic"};
  for (llvm::StringRef symbol : references.symbols().keys()) {
    if (symbol.consume_front("__wrap_")) words.push_back("-Wl,--wrap=" + symbol.str());
  }
  // With nothing exported, all that the entries cannot reach is dropped: the host's code.
  const std::string exports = compiler.scratch_file(".map");
  write_file(exports, "{ local: *; };");
  words.push_back("-Wl,--version-script=" + exports);
  compiler.run(words);
  return read_file(image);
}

std::string constructors_note(const Entry& entry) {
  const std::string message =
      cat(entry.name,
          " uses a variable that gets its value as the program starts, so all of this "
          "file's static constructors count as device code; make that value a constant, or move "
          "the host's statics to another file");
  return diagnostic_text(entry.location, "note", message) + "\n";
}

/// With a signature, that is the only entry.
Built build_image(const Compiler& compiler, const std::string& text, Words flags,
                  std::span<const Entry> entries) {
  const std::string input = compiler.scratch_file(".ii");
  const std::string object = compiler.scratch_file(".o");
  write_file(input, text);
  llvm::append_values(flags, input, "-o", object);
  compiler.run(flags);

  std::string bytes = read_file(object);
  const References references(bytes);
  const std::vector<size_t> constructed = references.reach_of_constructors().variables;
  const bool has_signature = references.symbols().contains(signature_symbol);
  Built built;
  // The host's variables must not be constructed a second time.
  const Entry* needs_constructors = nullptr;
  for (const auto& [symbol, section] : references.symbols()) {
    const auto is_its = [&](const Entry& entry) { return is_symbol_of(symbol, entry); };
    const auto entry = has_signature ? entries.begin() : llvm::find_if(entries, is_its);
    if (has_signature ? symbol != signature_symbol : entry == entries.end()) continue;
    if (!references.is_kept(section)) continue;
    const References::Reach reach = references.reach_of_entry(section);
    built.entries[symbol.str()] = needs_of(reach);
    if (std::ranges::find_first_of(reach.variables, constructed) != reach.variables.end()) {
      needs_constructors = &*entry;
    }
  }
  if (needs_constructors == nullptr) {
    drop_constructors(bytes);
    write_file(object, bytes);
  }
  try {
    built.image = link(compiler, object, references);
  } catch (CompilerFailure& failure) {
    if (needs_constructors != nullptr) failure.messages += constructors_note(*needs_constructors);
    throw;
  }
  return built;
}

Cores deduce_cores(const Needs& on_vector, const Needs& on_cube, bool is_split) {
  const bool needs_two = on_vector.two_vector_cores && is_split;
  if (needs_two || (on_vector.vector_unit && on_cube.cube_unit)) return Cores::CubeAndTwoVectors;
  return on_cube.cube_unit ? Cores::Cube : Cores::Vector;
}

}  // namespace

DeviceBuild::DeviceBuild(const Compiler& compiler, const std::string& file,
                         const DeviceFlags& flags)
    : compiler_(compiler), flags_(flags) {
  const auto preprocess = [&](Pass pass) {
    return compiler.preprocess(file, compiler.preprocessor_flags(flags, pass));
  };
  if (flags.cores == Cores::Vector || flags.cores == Cores::Cube) {
    sources_.push_back(std::make_unique<Source>(
        preprocess(flags.cores == Cores::Cube ? Pass::Cube : Pass::Vector)));
    return;
  }
  // The flags are found on this thread, since that asks the dynamic loader where we are installed.
  std::future<std::string> for_cube =
      std::async(std::launch::async, &Compiler::preprocess, &compiler, file,
                 compiler.preprocessor_flags(flags, Pass::Cube));
  sources_.push_back(std::make_unique<Source>(preprocess(Pass::Vector)));
  if (std::string text = compiler.await(for_cube); text != source().text()) {
    sources_.push_back(std::make_unique<Source>(std::move(text)));
  }
}

std::string DeviceBuild::digest_of_inputs() const {
  std::string all;
  for (const std::unique_ptr<Source>& each : sources_) {
    all = digest({all, each->text()});
    for (const std::string& file : users_files(each->text())) {
      std::error_code ignored;
      if (std::filesystem::is_regular_file(file, ignored)) all = digest({all, read_file(file)});
    }
  }
  return all;
}

std::string DeviceBuild::build_all() const { return build(source().entries(), ""); }

std::string DeviceBuild::build_one(const Entry& entry, const std::string& instance) const {
  return build(
      {&entry, 1},
      cat("\n# 1 \"the kernel's name\"\nextern \"C\" __attribute__((used, retain)) constexpr "
          "tw::compat::Signature ",
          signature_symbol, " = tw::compat::EntryOf<decltype(tw::compat::as_entry(", instance,
          ")), ", instance, ">::signature;\n"));
}

std::string DeviceBuild::build(std::span<const Entry> entries, const std::string& trailer) const {
  const auto all_are = [&](Cores cores) {
    return llvm::all_of(entries, [&](const Entry& entry) { return entry.cores == cores; });
  };
  const bool is_split = sources_.size() > 1 && !all_are(Cores::Vector) && !all_are(Cores::Cube);
  const std::string first =
      (all_are(Cores::Cube) ? *sources_.back() : source()).for_device() + trailer;
  const std::string second = is_split ? sources_.back()->for_device() + trailer : "";
  const Words flags = compile_flags(compiler_, flags_);
  const std::string key =
      digest({build_identity(), compiler_.identity(), list_text(flags, " "), first, second,
              cat(flags_.chip->name, flags_.auto_sync, static_cast<int>(flags_.cores))});
  if (std::optional<std::string> cached = read_cache(key)) {
    log_line("device code: loaded from the disk cache");
    return std::move(*cached);
  }

  std::future<Built> building;
  if (is_split) {
    building = std::async(std::launch::async,
                          [&] { return build_image(compiler_, second, flags, entries); });
  }
  Built vector = build_image(compiler_, first, flags, entries);
  Built cube = is_split ? compiler_.await(building) : Built{"", vector.entries};
  BinaryContents contents{std::string(flags_.chip->name), flags_.auto_sync};
  for (const auto& [symbol, on_vector] : vector.entries) {
    const Needs& on_cube = cube.entries[symbol];
    contents.entries[symbol] = {
        flags_.cores != Cores::Deduced ? flags_.cores : deduce_cores(on_vector, on_cube, is_split),
        on_vector.variables || on_cube.variables};
  }
  contents.images = {std::move(vector.image), std::move(cube.image)};
  std::string packed = contents.pack();
  write_cache(key, packed);
  return packed;
}

}  // namespace tw::toolchain

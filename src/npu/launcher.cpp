#include "npu/launcher.h"

#include <dlfcn.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <mutex>

#include "support/text.h"
#include "tilewright/error.h"
#include "toolchain/digest.h"
#include "toolchain/shared_object.h"

namespace tw::npu {
namespace {

constexpr const char* launcher_symbol = "tilewright_launch";

constexpr std::string_view parameter_trait = R"(
#include <tuple>
template <int index, class... Parameters>
std::tuple_element_t<index, std::tuple<std::decay_t<Parameters>...>>
tilewright_parameter(void (*)(Parameters...));
)";

}  // namespace

std::vector<Entry> entries_of_generated(std::string_view text) {
  const llvm::Regex head(
      "\n[^/\n]*__global__[^;{]*[ \n]void ([[:alnum:]_]+)\\(([^)]*)\\)[ \n]*[{]");
  std::vector<Entry> entries;
  llvm::SmallVector<llvm::StringRef> parts;
  for (llvm::StringRef rest = text; head.match(rest, &parts);
       rest = rest.drop_front(parts[0].end() - rest.begin())) {
    Entry& entry = entries.emplace_back(Entry{parts[1].str()});
    entry.parameters_end = parts[2].end() - text.data();
    entry.body = parts[0].end() - text.data();
    for (llvm::StringRef parameter : llvm::split(parts[2], ',')) {
      parameter = parameter.trim();
      if (parameter.empty()) continue;
      const size_t name = parameter.find_last_of(" *") + 1;
      entry.parameter_types.push_back(parameter.take_front(name).rtrim().str());
    }
  }
  return entries;
}

void add_sync_address(std::string& text, Entry& entry) {
  text.insert(entry.body, "\n  set_ffts_base_addr(tilewright_ffts);");
  text.insert(entry.parameters_end,
              cat(entry.parameter_types.empty() ? "" : ", ", "uint64_t tilewright_ffts"));
  entry.parameter_types.emplace_back("uint64_t");
}

std::string launcher_text(const Entry& entry) {
  std::vector<std::string> values;
  for (const auto [index, type] : llvm::enumerate(entry.parameter_types)) {
    values.push_back(cat("\n      *(", type, "*)tilewright_arguments[", index, "]"));
  }
  // Its own names must not hide the entry's.
  return cat("\nextern \"C\" __attribute__((visibility(\"default\"))) void ", launcher_symbol,
             "(\n    uint32_t tilewright_blocks, void* tilewright_stream, void* const* "
             "tilewright_arguments) {\n  ",
             entry.name, "<<<tilewright_blocks, nullptr, tilewright_stream>>>(",
             list_text(values, ","), ");\n}\n");
}

std::string launcher_text(const std::string& instance, size_t parameters) {
  Entry entry{instance};
  for (size_t index = 0; index < parameters; ++index) {
    entry.parameter_types.push_back(
        cat("decltype(tilewright_parameter<", index, ">(", instance, "))"));
  }
  return cat(parameter_trait, launcher_text(entry));
}

Launcher load_launcher(const std::string& binary) {
  static std::mutex mutex;
  static std::map<std::string, Launcher> loaded;
  const std::scoped_lock lock(mutex);
  Launcher& launcher = loaded[toolchain::digest({binary})];
  if (launcher != nullptr) return launcher;
  void* object = toolchain::load_shared_object(
      binary, "source the set_env.sh of the CANN that has built it, or build it again");
  launcher = reinterpret_cast<Launcher>(dlsym(object, launcher_symbol));
  if (launcher != nullptr) return launcher;
  throw UsageError(cat("cannot load the kernel: it lacks ", launcher_symbol, "; build it again"));
}

}  // namespace tw::npu

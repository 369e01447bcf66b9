#include "runtime/npu_section.h"

#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace tw::runtime {
namespace {

using llvm::StringRef;
using Names = std::span<const StringRef>;

// In the order of their enums.
constexpr StringRef languages[] = {"pto-cpp", "ascendc"};
constexpr StringRef cores[] = {"vector", "cube", "mixed"};
constexpr StringRef syncs[] = {"own-sync", "inserted-sync", "may-alias"};
constexpr StringRef slots[] = {"argument", "blocks", "workspace", "ffts", "ffts-argument"};

template <class Enum>
std::string name_of(Enum value, Names names) {
  return names[static_cast<size_t>(value)].str();
}

template <class Enum>
bool parse(StringRef name, Names names, Enum& value) {
  const auto found = llvm::find(names, name);
  if (found != names.end()) value = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

/// As `ModelArguments` passes them.
size_t count_arguments(const Program& program) {
  size_t count = program.parameters().size();
  for (size_t i = 0; i < program.parameters().size(); ++i) {
    const Layout& layout = program.layout(i);
    if (layout.sizes.empty()) continue;
    count += llvm::count_if(layout.sizes, mlir::ShapedType::isDynamic) +
             llvm::count_if(llvm::drop_end(layout.strides), mlir::ShapedType::isDynamic);
  }
  return count;
}

}  // namespace

std::string source_section(const NpuCode& code) {
  const int sync = code.options.may_alias ? 2 : static_cast<int>(code.options.inserts_sync);
  std::string line = cat(code.source.chip->name, " ", name_of(code.source.language, languages), " ",
                         name_of(code.source.cores, cores), " ", name_of(sync, syncs));
  for (const Slot& slot : code.slots) {
    line += cat(" ", name_of(slot.kind, slots), slot.bytes > 0 ? cat("=", slot.bytes) : "");
  }
  return line + "\n" + code.source.text;
}

std::string binary_section(const NpuCode& code) { return code.host + "\n" + code.binary; }

std::optional<NpuCode> parse_source_section(StringRef text, const Program& program) {
  const auto [line, rest] = text.split('\n');
  const std::vector<StringRef> words(llvm::split(line, ' ').begin(), llvm::split(line, ' ').end());
  const auto chip = std::ranges::find(chip::chips(), words.at(0).str(), &chip::Chip::name);
  if (words.size() < 4 || chip == chip::chips().end()) return std::nullopt;
  NpuCode code{.source = {.kernel = program.name(), .chip = &*chip, .text = rest.str()}};
  int sync = 0;
  if (!parse(words[1], languages, code.source.language) ||
      !parse(words[2], cores, code.source.cores) || !parse(words[3], syncs, sync)) {
    return std::nullopt;
  }
  code.options = {.inserts_sync = sync > 0, .may_alias = sync > 1};
  size_t arguments = 0;
  for (const StringRef word : llvm::drop_begin(words, 4)) {
    const auto [name, bytes] = word.split('=');
    Slot& slot = code.slots.emplace_back();
    if (!parse(name, slots, slot.kind) || (!bytes.empty() && bytes.getAsInteger(10, slot.bytes)) ||
        slot.bytes < 0) {
      return std::nullopt;
    }
    arguments += slot.takes_argument() ? 1 : 0;
  }
  return arguments == count_arguments(program) ? std::optional(std::move(code)) : std::nullopt;
}

void parse_binary_section(StringRef text, NpuCode& code) {
  const auto [host, binary] = text.split('\n');
  code.host = host;
  code.binary = binary;
}

}  // namespace tw::runtime

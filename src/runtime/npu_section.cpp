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
constexpr StringRef syncs[] = {"own-sync", "inserted-sync"};
constexpr StringRef overlaps[] = {"disjoint", "may-alias"};
constexpr StringRef barriers[] = {"no-barrier", "barrier"};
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
  std::string line =
      cat(code.source.chip->name, " ", name_of(code.source.language, languages), " ",
          name_of(code.source.cores, cores), " ", name_of(code.options.insert_sync, syncs), " ",
          name_of(code.options.may_alias, overlaps), " ", name_of(code.has_barrier, barriers));
  for (const Slot& slot : code.slots) {
    line += cat(" ", name_of(slot.kind, slots), slot.bytes > 0 ? cat("=", slot.bytes) : "");
  }
  return line + "\n" + code.source.text;
}

std::string binary_section(const NpuCode& code) { return code.host + "\n" + code.binary; }

std::optional<NpuCode> parse_source_section(StringRef text, const Program& program) {
  const auto [line, rest] = text.split('\n');
  constexpr size_t fixed_words = 6;
  llvm::SmallVector<StringRef> words;
  line.split(words, ' ');
  const auto chip = std::ranges::find(chip::chips(), words.front().str(), &chip::Chip::name);
  if (words.size() < fixed_words || chip == chip::chips().end()) return std::nullopt;
  NpuCode code{.source = {.kernel = program.name(), .chip = &*chip, .text = rest.str()}};
  if (!parse(words[1], languages, code.source.language) ||
      !parse(words[2], cores, code.source.cores) ||
      !parse(words[3], syncs, code.options.insert_sync) ||
      !parse(words[4], overlaps, code.options.may_alias) ||
      !parse(words[5], barriers, code.has_barrier)) {
    return std::nullopt;
  }
  size_t arguments = 0;
  for (const StringRef word : llvm::drop_begin(words, fixed_words)) {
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

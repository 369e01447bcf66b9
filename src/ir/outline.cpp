#include "ir/outline.h"

#include <llvm/ADT/StringExtras.h>

namespace tw::ir {
namespace {

/// Empty unless the text starts with `@name`.
llvm::StringRef symbol_at(llvm::StringRef text) {
  if (!text.consume_front("@")) return {};
  return text.take_while(
      [](char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || c == '.'; });
}

}  // namespace

void add_to_outline(Outline& outline, llvm::StringRef word, llvm::StringRef rest, unsigned line,
                    unsigned column) {
  // It is the name of an attribute.
  if (rest.empty() || llvm::StringRef("=,}").contains(rest.front())) return;
  if (word == "func.func") {
    outline.push_back({symbol_at(rest.drop_while(llvm::isAlpha).ltrim()), line, column});
    return;
  }
  if (outline.empty()) return;
  const bool calls = word == "call" || word == "func.call";
  if (calls) outline.back().callees.push_back(symbol_at(rest));
  if (calls || word.contains('.')) ++outline.back().operations;
}

}  // namespace tw::ir

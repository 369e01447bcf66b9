#include "ascend/emit/line_marks.h"

#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace tw::ascend {
namespace {

constexpr llvm::StringLiteral prefix = "//@";

Location origin_in(llvm::StringRef mark) {
  Location origin;
  mark.consume_front(prefix);
  mark.consumeInteger(10, origin.line);
  mark.consume_front(":");
  mark.consumeInteger(10, origin.column);
  origin.file = llvm::fromHex(mark.ltrim());
  return origin;
}

}  // namespace

// A path may hold any byte, a line's end too.
std::string line_mark(const Location& origin) {
  return cat(prefix.str(), origin.line, ":", origin.column, " ", llvm::toHex(origin.file));
}

bool is_line_mark(llvm::StringRef line) { return line.ltrim(' ').starts_with(prefix); }

std::vector<Location> take_line_marks(std::string& text) {
  std::string plain;
  std::vector<Location> origins;
  Location origin;
  for (llvm::StringRef rest = text; !rest.empty();) {
    const auto [line, next] = rest.split('\n');
    rest = next;
    if (is_line_mark(line)) {
      origin = origin_in(line.ltrim(' '));
    } else {
      plain.append(line).push_back('\n');
      origins.push_back(origin);
    }
  }
  text = std::move(plain);
  return origins;
}

}  // namespace tw::ascend

#include "toolchain/encoding.h"

#include <llvm/ADT/StringExtras.h>

#include "support/files.h"
#include "support/source_file.h"
#include "tilewright/error.h"

namespace tw::toolchain {
namespace {

/// The second byte of some GBK characters is that of the backslash.
bool ends_in_false_backslash(llvm::StringRef line) {
  return line.ends_with("\\") && line.contains("//") && !to_utf8(line).ends_with('\\');
}

}  // namespace

void check_encoding(const std::string& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return;
  read_source(file);

  const std::string bytes = read_file(file);
  unsigned number = 0;
  bool is_swallowed = false;
  for (llvm::StringRef line : llvm::split(bytes, '\n')) {
    line = line.trim();
    // Mending it here would pass a kernel that lacks the line on a card.
    if (is_swallowed && !line.empty() && !line.starts_with("//")) {
      throw CompileError(
          "this comment ends in a GBK character that a C++ compiler reads as a backslash, so the "
          "next line would be lost; save the file as UTF-8, or add a full stop",
          {file, number});
    }
    is_swallowed = ends_in_false_backslash(line);
    ++number;
  }
}

}  // namespace tw::toolchain

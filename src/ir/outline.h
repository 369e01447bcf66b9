// The functions of a text and their sizes, seen without parsing it. A file that is far past a limit
// is then refused in the time of one scan.
//
// It misses operations with no dialect in their name and those in generic form, so each count is a
// lower bound.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace tw::ir {

struct FunctionOutline {
  llvm::StringRef name;
  unsigned line = 0;
  unsigned column = 0;
  int64_t operations = 0;
  /// One for each call.
  std::vector<llvm::StringRef> callees;
};

using Outline = std::vector<FunctionOutline>;

/// Takes each bare word of the text in turn. `rest` starts at the next token.
void add_to_outline(Outline& outline, llvm::StringRef word, llvm::StringRef rest, unsigned line,
                    unsigned column);

}  // namespace tw::ir

// Ties the lines of emitted C++ to the user's lines.
//
// For a module that asks, the emitter puts a comment before the code of each operation and after
// it. They change nothing else, so the text without them is what the compiler prints otherwise.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

#include "tilewright/error.h"

namespace tw::ascend {

/// The unit attribute by which a module asks.
inline constexpr llvm::StringLiteral line_marks_attribute = "tw.line_marks";

/// A line which says that those after it come from this place.
std::string line_mark(const Location& origin);
bool is_line_mark(llvm::StringRef line);

/// Takes the marks out of the text. Returns the origin of each line that is left.
std::vector<Location> take_line_marks(std::string& text);

}  // namespace tw::ascend

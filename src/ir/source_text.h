// A user's text on its way to MLIR's parser, which trusts its input more than we can.
#pragma once

#include <string>
#include <string_view>

#include "ir/outline.h"

namespace tw::ir {

struct Source {
  /// Without a byte order mark, and ended by the NUL at which the lexer stops.
  std::string text;
  /// It points into the text that was given.
  Outline outline;
};

/// Throws CompileError for binary data, and for anything that would crash the parser. `language`
/// is for the message.
Source prepare_source(std::string_view text, std::string_view file, std::string_view language);

}  // namespace tw::ir

// Splits preprocessed C++ into tokens, just finely enough to find entries and launches.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tw::toolchain {

struct Token {
  /// A word, a literal, or one character of punctuation. It points into the text.
  std::string_view text;
  /// As the line marker spells it, in quotes and with its escapes.
  std::string_view file;
  unsigned line = 0;
  bool is_word = false;
  bool is_in_system_header = false;
};

/// Leaves out line markers, pragmas and comments.
std::vector<Token> tokenize(std::string_view text);

std::string file_of(const Token& token);

/// The files that the line markers name, but for system headers. Each comes once.
std::vector<std::string> users_files(std::string_view text);

}  // namespace tw::toolchain

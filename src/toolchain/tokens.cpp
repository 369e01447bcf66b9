#include "toolchain/tokens.h"

#include <llvm/ADT/StringExtras.h>

namespace tw::toolchain {
namespace {

using llvm::StringRef;

bool is_in_word(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || (c & 0x80) != 0; }

size_t length_through(StringRef text, StringRef end, size_t from = 0) {
  const size_t found = text.find(end, from);
  return found == StringRef::npos ? text.size() : found + end.size();
}

/// One that is not closed ends with its line, and is the compiler's to report.
size_t quoted_length(StringRef text) {
  size_t i = 1;
  while (i < text.size() && text[i] != text[0] && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
  return std::min(i + (text.substr(i).starts_with("\n") ? 0 : 1), text.size());
}

size_t number_length(StringRef text) {
  size_t i = 1;
  while (i < text.size() && (is_in_word(text[i]) || text[i] == '.' || text[i] == '\'')) ++i;
  return i;
}

/// With the raw string that it begins, if it does.
size_t word_length(StringRef text) {
  const StringRef word = text.take_while(is_in_word);
  const StringRef rest = text.substr(word.size());
  if (!rest.starts_with("\"") || !llvm::is_contained({"R", "LR", "uR", "UR", "u8R"}, word)) {
    return word.size();
  }
  return length_through(text, (")" + rest.slice(1, rest.find('(')) + "\"").str(), word.size());
}

/// `# 12 "file.cpp" 1 3` describes the line after it.
void follow_marker(StringRef directive, Token& place) {
  directive = directive.drop_front().ltrim();
  unsigned line = 0;
  if (directive.consumeInteger(10, line)) return;
  place.line = line - 1;
  directive = directive.ltrim();
  if (!directive.starts_with("\"")) return;
  place.file = directive.take_front(quoted_length(directive));
  place.is_in_system_header = directive.substr(place.file.size()).contains('3');
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  tokens.reserve(text.size() / 4);
  Token place{.line = 1};
  bool is_line_start = true;
  for (StringRef rest = text; !rest.empty();) {
    const char first = rest.front();
    size_t length = 1;
    bool is_token = false;
    if (first == '#' && is_line_start) {
      length = std::min(rest.find('\n'), rest.size());
      follow_marker(rest.take_front(length), place);
    } else if (rest.starts_with("//")) {
      length = length_through(rest, "\n");
    } else if (rest.starts_with("/*")) {
      length = length_through(rest, "*/", 2);
    } else if (!llvm::isSpace(first)) {
      is_token = true;
      if (first == '"' || first == '\'') {
        length = quoted_length(rest);
      } else if (is_in_word(first)) {
        length = llvm::isDigit(first) ? number_length(rest) : word_length(rest);
      }
    }
    const StringRef taken = rest.take_front(length);
    if (is_token) {
      Token& token = tokens.emplace_back(place);
      token.text = taken;
      token.is_word = is_in_word(first) && !llvm::isDigit(first) && taken.back() != '"';
    }
    place.line += taken.count('\n');
    is_line_start = taken.back() == '\n' || (is_line_start && !is_token);
    rest = rest.drop_front(length);
  }
  return tokens;
}

std::string file_of(const Token& token) {
  std::string file;
  for (size_t i = 1; i + 1 < token.file.size(); ++i) {
    unsigned byte = 0;
    if (token.file[i] != '\\' || StringRef(token.file).substr(++i, 3).getAsInteger(8, byte)) {
      file += token.file[i];
    } else {
      file += static_cast<char>(byte);
      i += 2;
    }
  }
  return file;
}

std::vector<std::string> users_files(std::string_view text) {
  std::vector<std::string> files;
  for (const StringRef line : llvm::split(text, '\n')) {
    if (!line.starts_with("# 1 ")) continue;
    Token place;
    follow_marker(line, place);
    if (!place.is_in_system_header && !llvm::is_contained(files, file_of(place))) {
      files.push_back(file_of(place));
    }
  }
  return files;
}

}  // namespace tw::toolchain

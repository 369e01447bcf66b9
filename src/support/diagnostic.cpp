#include "support/diagnostic.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "support/source_file.h"

namespace tw {
namespace {

/// More would bury the message. In a .pto file, the end of a long line holds only types.
constexpr size_t max_excerpt_length = 120;
constexpr size_t max_length_before_caret = 80;
constexpr std::string_view ellipsis = "...";

bool is_printable(std::string_view line) {
  return std::ranges::none_of(line,
                              [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; });
}

bool continues_character(unsigned char c) { return (c & 0xc0U) == 0x80; }

/// Cuts a long line down to what stands round `caret`, and moves that with it.
void shorten(std::string& line, size_t& caret) {
  if (line.size() <= max_excerpt_length) return;
  if (caret > max_length_before_caret) {
    size_t begin = caret - (max_length_before_caret / 2);
    while (begin < caret && continues_character(line[begin])) ++begin;
    line.replace(0, begin, ellipsis);
    caret = caret - begin + ellipsis.size();
  }
  if (line.size() <= max_excerpt_length) return;
  size_t end = max_excerpt_length - ellipsis.size();
  while (end > caret && continues_character(line[end])) --end;
  line.erase(end).append(ellipsis);
}

/// As wide on a terminal as the text, where a Chinese character takes two cells.
std::string blanks_for(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  std::string blanks;
  for (size_t at = 0; at < text.size(); ++at) {
    if (continues_character(text[at])) continue;
    wchar_t character = L' ';
    std::mbstate_t state{};
    std::mbrtowc(&character, &text[at], text.size() - at, &state);
    const int width = wcwidth(character);
    blanks.append(width < 0 ? 1 : width, text[at] == '\t' ? '\t' : ' ');
  }
  uselocale(previous);
  return blanks;
}

std::string excerpt(const Location& location) {
  std::string line = source_line(location);
  if (line.empty() || !is_printable(line)) return {};
  const bool has_caret = location.column != 0 && location.column <= line.size() + 1;
  size_t caret = has_caret ? location.column - 1 : 0;
  shorten(line, caret);
  if (!has_caret) return "\n" + line;
  return "\n" + line + "\n" + blanks_for(std::string_view(line).substr(0, caret)) + "^";
}

}  // namespace

std::string source_line(const Location& location) {
  if (location.line == 0) return {};
  const auto lines = source_lines(location.file);
  return location.line <= lines->size() ? (*lines)[location.line - 1] : "";
}

std::string place_text(const Location& location) {
  std::string place = location.file;
  if (place.empty() || location.line == 0) return place;
  place += ":" + std::to_string(location.line);
  if (location.column != 0) place += ":" + std::to_string(location.column);
  return place;
}

std::string diagnostic_text(const Location& location, std::string_view severity,
                            std::string_view message) {
  std::string text = place_text(location);
  if (!text.empty()) text += ": ";
  return text.append(severity).append(": ").append(message).append(excerpt(location));
}

}  // namespace tw

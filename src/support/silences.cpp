#include "support/silences.h"

#include "support/source_file.h"
#include "support/text.h"

namespace tw {

bool Silences::covers(const Location& location, Finding::Kind kind) {
  auto& lines = lines_[location.file];
  if (!lines) lines = source_lines(location.file);
  if (location.line < 1 || location.line > lines->size()) return false;
  const std::string& line = (*lines)[location.line - 1];
  return line.find(cat("allow(", to_string(kind), ")"), line.find("tilewright:")) !=
         std::string::npos;
}

}  // namespace tw

#include "native/call_text.h"

#include <algorithm>

#include "support/diagnostic.h"

namespace tw::native {

std::string argument_text(const model::Site& site, int argument) {
  const std::string line = source_line(site.location);
  const size_t call = line.find(site.name);
  if (call == std::string::npos || call != line.rfind(site.name)) return {};
  std::string text;
  int depth = 0;
  for (const char each : line.substr(std::min(line.find('(', call), line.size()))) {
    if (each == ')' || each == ']') --depth;
    if (depth == 0 && each != '(') return text;
    if (depth == 1 && each == ',' && argument-- == 0) return text;
    if (depth > 0 && argument == 0 && each != ' ' && each != ',') text += each;
    if (each == '(' || each == '[') ++depth;
  }
  return {};
}

}  // namespace tw::native

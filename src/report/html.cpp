// The page is the same for every run, but for one element of JSON, which its scripts draw.

#include "report/html.h"

#include "report/page_data.h"

namespace tw::report {
namespace {

/// The files of page/, as bundle.cmake has joined them.
constexpr char page[] =
#include "page.inc"
    ;

constexpr std::string_view data_mark = "{{data}}";

}  // namespace

std::string html_text(const Run& run, const model::Profile& profile) {
  const std::string_view text(page, sizeof(page) - 1);
  const size_t mark = text.find(data_mark);
  std::string html(text.substr(0, mark));
  // Inside a script element only "<" can start anything, and JSON has it only in strings.
  for (const char c : page_data(run, profile)) {
    if (c == '<') {
      html += "\\u003c";
    } else {
      html += c;
    }
  }
  return html.append(text.substr(mark + data_mark.size()));
}

}  // namespace tw::report

#include "support/silences.h"

#include "support/source_file.h"
#include "support/text.h"

namespace tw {
namespace {

std::map<unsigned, std::string> read_comments(const std::string& path) {
  std::map<unsigned, std::string> comments;
  const auto lines = source_lines(path);
  for (unsigned number = 1; number <= lines->size(); ++number) {
    const std::string& line = (*lines)[number - 1];
    if (const size_t at = line.find("tilewright:"); at != std::string::npos) {
      comments[number] = line.substr(at);
    }
  }
  return comments;
}

}  // namespace

bool Silences::covers(const Location& location, Finding::Kind kind) {
  const auto [file, is_new] = comments_.try_emplace(location.file);
  if (is_new) file->second = read_comments(location.file);
  const auto comment = file->second.find(location.line);
  return comment != file->second.end() &&
         comment->second.find(cat("allow(", to_string(kind), ")")) != std::string::npos;
}

}  // namespace tw

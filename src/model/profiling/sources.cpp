#include "model/profiling/sources.h"

#include <set>

#include "support/files.h"

namespace tw::model {
namespace {

/// A location may name any path, a device's too.
std::string text_on_disk(const std::string& path) {
  constexpr uintmax_t max_bytes = 16 * chip::mib;
  std::error_code error;
  if (std::filesystem::file_size(path, error) > max_bytes || error) return {};
  try {
    return read_file(path);
  } catch (const UsageError&) {
    return {};
  }
}

}  // namespace

void add_sources(Profile& profile, const Result& result, const SourceReader& reader) {
  std::set<std::string> seen;
  const auto add = [&](const Location& location) {
    const std::string& path = location.file;
    if (path.empty() || !seen.insert(path).second) return;
    std::optional<std::string> text = reader ? reader(path) : std::nullopt;
    profile.sources.push_back({path, text ? std::move(*text) : text_on_disk(path)});
  };
  for (const Profile::Statement& statement : profile.statements) add(statement.location);
  for (const auto* findings : {&result.findings, &result.warnings}) {
    for (const Finding& finding : *findings) {
      add(finding.location);
      for (const Finding::Note& note : finding.notes) add(note.location);
    }
  }
  if (!profile.emitted) return;
  for (const Location& origin : profile.emitted->origins) add(origin);
}

}  // namespace tw::model

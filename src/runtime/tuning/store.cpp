#include "runtime/tuning/store.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <cstdio>

#include "support/files.h"
#include "support/text.h"
#include "tilewright/error.h"
#include "toolchain/disk_cache.h"

namespace tw::runtime::tuning {
namespace {

namespace json = llvm::json;

constexpr llvm::StringLiteral version_field = "tilewright_tuning";
constexpr int64_t version = 1;
constexpr std::string_view name_in_cache = "tuning.jsonl";

llvm::StringRef cost_field(const Key& key) {
  return key.counts_cycles() ? "cycles" : "nanoseconds";
}

std::array<std::pair<llvm::StringRef, llvm::StringRef>, 5> fields_of(const Key& key) {
  return {{{"kernel", key.kernel},
           {"device", key.device},
           {"chip", key.chip},
           {"arguments", key.arguments},
           {"candidates", key.candidates}}};
}

std::string utf8(llvm::StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

std::string write_line(const Key& key, const std::vector<Result>& results) {
  std::string line;
  llvm::raw_string_ostream stream(line);
  json::OStream out(stream);
  out.objectBegin();
  out.attribute(version_field, version);
  for (const auto& [name, value] : fields_of(key)) out.attribute(name, utf8(value));
  out.attributeArray("trials", [&] {
    for (const Result& result : results) {
      out.objectBegin();
      out.attribute("config", utf8(result.label));
      if (result.cost) {
        out.attribute(cost_field(key), *result.cost);
      } else {
        out.attribute("skipped", utf8(result.reason));
      }
      out.objectEnd();
    }
  });
  out.objectEnd();
  return line;
}

std::optional<std::vector<Result>> read_line(llvm::StringRef line, const Key& key) {
  const std::optional<json::Value> value = llvm::expectedToOptional(json::parse(line));
  const json::Object* object = value ? value->getAsObject() : nullptr;
  if (object == nullptr || object->getInteger(version_field) != version) return std::nullopt;
  for (const auto& [name, wanted] : fields_of(key)) {
    if (object->getString(name) != wanted) return std::nullopt;
  }
  const json::Array* trials = object->getArray("trials");
  if (trials == nullptr) return std::nullopt;
  std::vector<Result> results;
  for (const json::Value& each : *trials) {
    const json::Object* trial = each.getAsObject();
    if (trial == nullptr) return std::nullopt;
    results.push_back({trial->getString("config").value_or("").str(),
                       trial->getInteger(cost_field(key)),
                       trial->getString("skipped").value_or("").str()});
    if (results.back().cost.has_value() != results.back().reason.empty()) return std::nullopt;
  }
  return results;
}

/// Even its first line may have been cut short.
bool holds_results(llvm::StringRef contents) {
  const std::string start = ("{\"" + version_field + "\"").str();
  return contents.contains(version_field) || llvm::StringRef(start).starts_with(contents.trim());
}

int64_t latest_version(llvm::StringRef contents) {
  const std::string start = ("{\"" + version_field + "\":").str();
  int64_t latest = version;
  for (llvm::StringRef line : llvm::split(contents, '\n')) {
    int64_t found = 0;
    if (line.consume_front(start) && !line.consumeInteger(10, found)) {
      latest = std::max(latest, found);
    }
  }
  return latest;
}

}  // namespace

std::string Store::contents() const {
  if (path_.empty()) return toolchain::read_cached_lines(name_in_cache);
  std::error_code ignored;
  return std::filesystem::is_regular_file(path_, ignored) ? read_file(path_) : "";
}

void Store::complain(const std::string& cause) const {
  std::fprintf(stderr, "%s: warning: autotune: %s\n", path_.c_str(), cause.c_str());
}

std::optional<std::vector<Result>> Store::find(const Key& key) const {
  std::optional<std::vector<Result>> last;
  try {
    const std::string text = contents();
    for (const llvm::StringRef line : llvm::split(text, '\n')) {
      if (!line.contains(key.candidates) || !line.contains(key.arguments)) continue;
      if (auto results = read_line(line, key)) last = std::move(results);
    }
  } catch (const UsageError& error) {
    complain(error.message());
  }
  return last;
}

void Store::add(const Key& key, const std::vector<Result>& results) const {
  if (path_.empty()) return toolchain::add_cached_line(name_in_cache, write_line(key, results));
  try {
    const std::string text = contents();
    if (!holds_results(text)) {
      return complain("the results are not kept, as this file holds something else; name another");
    }
    if (const int64_t latest = latest_version(text); latest > version) {
      complain(cat("searched anew, as this release reads results of version ", version,
                   " and the file has some of version ", latest, "; upgrade Tilewright"));
    }
    append_line(path_, write_line(key, results));
  } catch (const UsageError& error) {
    complain("the results are not kept: " + error.message());
  }
}

}  // namespace tw::runtime::tuning

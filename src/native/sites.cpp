#include "native/sites.h"

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <tuple>

#include "support/source_file.h"

namespace tw::native {
namespace {

struct Entry {
  SiteKey key;
  const model::Site* site;
  const Entry* next;
};

std::array<std::atomic<const Entry*>, 4096> buckets;

std::atomic<const Entry*>& bucket_of(const SiteKey& key) {
  const uint64_t mixed = (reinterpret_cast<uintptr_t>(key.place) * 31) +
                         reinterpret_cast<uintptr_t>(key.name) +
                         (static_cast<uint64_t>(key.line) << 32);
  return buckets[(mixed * 0x9e3779b97f4a7c15) >> 52];
}

/// GCC gives a call no column, and the line of its closing parenthesis. So this looks for the name
/// in the statement that ends on that line. Without it, the line's first word will do.
Location place_of(std::string_view name, const Location& given) {
  const auto lines = source_lines(given.file);
  if (given.line == 0 || given.line > lines->size()) return given;
  const auto code_of = [&](unsigned number) {
    const std::string_view line = (*lines)[number - 1];
    return line.substr(0, line.find("//"));
  };
  for (unsigned number = given.line; number > 0; --number) {
    const std::string_view code = code_of(number);
    if (number < given.line && code.find_first_of(";#") != std::string::npos) break;
    if (const size_t column = code.find(name); column != std::string::npos) {
      return {given.file, number, static_cast<unsigned>(column + 1)};
    }
  }
  const size_t first_word = code_of(given.line).find_first_not_of(" \t");
  return {given.file, given.line, static_cast<unsigned>(first_word + 1)};
}

}  // namespace

const model::Site& site_named(const Location& location, std::string_view name) {
  using Key = std::tuple<std::string, unsigned, unsigned, std::string>;
  static std::mutex mutex;
  static std::map<Key, model::Site> sites;

  const Location place = place_of(name, location);
  const model::Site site{place, std::string(name), static_cast<int>(place.line)};
  const std::scoped_lock lock(mutex);
  return sites.try_emplace({place.file, place.line, place.column, site.name}, site).first->second;
}

const model::Site* find_site(const SiteKey& key) {
  for (const Entry* entry = bucket_of(key); entry != nullptr; entry = entry->next) {
    if (entry->key == key) return entry->site;
  }
  return nullptr;
}

const model::Site& remember_site(const SiteKey& key, const Location& location) {
  std::atomic<const Entry*>& bucket = bucket_of(key);
  auto* entry = new Entry{key, &site_named(location, key.name), bucket};
  while (!bucket.compare_exchange_weak(entry->next, entry)) {
  }
  return *entry->site;
}

}  // namespace tw::native

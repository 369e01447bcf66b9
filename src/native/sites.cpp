#include "native/sites.h"

#include <array>
#include <atomic>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>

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
  std::ifstream file(given.file);
  std::optional<Location> found;
  std::string line;
  for (unsigned number = 1; number <= given.line; ++number) {
    if (!std::getline(file, line)) return given;
    line = line.substr(0, line.find("//"));
    if (const size_t column = line.find(name); column != std::string::npos) {
      found = {given.file, number, static_cast<unsigned>(column + 1)};
    }
    if (number < given.line && line.find_first_of(";#") != std::string::npos) found.reset();
  }
  const size_t first_word = line.find_first_not_of(" \t");
  return found.value_or(Location{given.file, given.line, static_cast<unsigned>(first_word + 1)});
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

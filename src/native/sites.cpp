#include "native/sites.h"

#include <array>
#include <atomic>
#include <fstream>
#include <map>
#include <mutex>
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
                         reinterpret_cast<uintptr_t>(key.name) + (uint64_t(key.line) << 32);
  return buckets[(mixed * 0x9e3779b97f4a7c15) >> 52];
}

/// GCC cannot tell a call its column. Where the name is not on the line, its first word will do.
unsigned column_of(const Location& location, std::string_view name) {
  std::ifstream file(location.file);
  std::string line;
  for (unsigned i = 0; i < location.line; ++i) {
    if (!std::getline(file, line)) return 0;
  }
  size_t column = line.find(name);
  if (column == std::string::npos) column = line.find_first_not_of(" \t");
  return column == std::string::npos ? 0 : column + 1;
}

}  // namespace

const model::Site& site_named(const Location& location, std::string_view name) {
  using Key = std::tuple<std::string, unsigned, unsigned, std::string>;
  static std::mutex mutex;
  static std::map<Key, model::Site> sites;

  // A file may have been edited and built again since the site was made.
  const unsigned column = location.column != 0 ? location.column : column_of(location, name);
  const std::scoped_lock lock(mutex);
  const model::Site site{
      {location.file, location.line, column}, std::string(name), static_cast<int>(location.line)};
  return sites.try_emplace({location.file, location.line, column, site.name}, site).first->second;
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

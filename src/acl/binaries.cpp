#include "acl/binaries.h"

#include <map>
#include <mutex>
#include <set>

#include "support/environment.h"
#include "tilewright/error.h"

namespace tw::acl {
namespace {

struct Additions {
  /// Never destroyed, since a static's destructor may launch a kernel.
  static Additions& get() {
    static auto* additions = new Additions;
    return *additions;
  }

  std::mutex mutex;
  std::set<const char*> not_yet_launched;
  std::string first_soc;
};

/// Whether it has been added since this was last asked.
bool take_if_new(const char* packed) {
  Additions& additions = Additions::get();
  const std::scoped_lock lock(additions.mutex);
  return additions.not_yet_launched.erase(packed) > 0;
}

}  // namespace

void add_binary(const char* packed) {
  Additions& additions = Additions::get();
  const std::scoped_lock lock(additions.mutex);
  additions.not_yet_launched.insert(packed);
  try {
    if (additions.first_soc.empty()) additions.first_soc = toolchain::Binary::soc_of(packed);
  } catch (const UsageError& again_at_its_launch) {
    log_line(again_at_its_launch.message());
  }
}

std::string soc_of_binaries() {
  Additions& additions = Additions::get();
  const std::scoped_lock lock(additions.mutex);
  return additions.first_soc;
}

const toolchain::Binary& loaded_binary(const char* packed) {
  static auto* loaded = new std::map<const char*, toolchain::Binary>;
  // A shared object may have been unloaded, and this one have taken its address.
  if (take_if_new(packed)) loaded->erase(packed);
  return loaded->try_emplace(packed, packed).first->second;
}

}  // namespace tw::acl

// The statements of native kernels, which are learnt as they run.
#pragma once

#include "model/site.h"

namespace tw::native {

/// Made once, and kept for the rest of the process. Its column is that of the name.
const model::Site& site_named(const Location& location, std::string_view name);

/// What a call knows of its statement: two addresses that stay valid, and a number.
struct SiteKey {
  const void* place;
  const char* name;
  int line;

  bool operator==(const SiteKey&) const = default;
};

/// Takes no lock. Null if the key is new.
const model::Site* find_site(const SiteKey& key);
const model::Site& remember_site(const SiteKey& key, const Location& location);

}  // namespace tw::native

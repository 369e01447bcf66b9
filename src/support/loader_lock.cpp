#include "support/loader_lock.h"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <cstdint>
#include <span>

/// Runs the destructors of a library's statics.
extern "C" void finalize(void* library) asm("__cxa_finalize");

namespace tw {
namespace {

int measure_loader(dl_phdr_info* object, size_t /*size*/, void* result) {
  if (object->dlpi_addr != _r_debug.r_ldbase) return 0;
  uintptr_t& bytes = *static_cast<uintptr_t*>(result);
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    bytes = std::max(bytes, segment.p_vaddr + segment.p_memsz);
  }
  return 1;
}

/// Found once, since `fork` can leave a child the lock that the search takes.
const uintptr_t loader_bytes = [] {
  uintptr_t bytes = 0;
  dl_iterate_phdr(measure_loader, &bytes);
  return bytes;
}();

_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* is_found) {
  // The walk cannot get from `dlclose`'s destructors to the loader: a frame between has no tables.
  const bool is_unloading = _Unwind_GetRegionStart(frame) == reinterpret_cast<uintptr_t>(&finalize);
  const bool is_in_loader = _Unwind_GetIP(frame) - _r_debug.r_ldbase < loader_bytes;
  if (!is_unloading && !is_in_loader) return _URC_NO_REASON;
  *static_cast<bool*>(is_found) = true;
  return _URC_END_OF_STACK;
}

}  // namespace

bool is_called_by_loader() {
  bool is_found = false;
  _Unwind_Backtrace(visit_frame, &is_found);
  return is_found;
}

}  // namespace tw

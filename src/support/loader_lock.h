// The dynamic loader holds a lock while a library's static constructors and destructors run. They
// may launch a kernel, and then wait for our threads, so those must not need that lock.
#pragma once

namespace tw {

/// Whether the loader has called this code. If so, `dlopen`, `dlsym` and `dladdr` must stay on this
/// thread. It walks the stack, which takes microseconds.
bool is_called_by_loader();

}  // namespace tw

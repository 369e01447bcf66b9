#include "toolchain/shared_object.h"

#include <dlfcn.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <filesystem>

#include "support/text.h"
#include "tilewright/error.h"

namespace tw::toolchain {
namespace {

/// By the process's number, since a debugger opens the name too. Under `self` it would find a
/// descriptor of its own, and might wait on that for ever.
std::string folder_of_descriptors() {
  std::error_code error;
  const std::filesystem::path process = std::filesystem::canonical("/proc/self", error);
  return cat(error ? "/proc/self" : process.string(), "/fd/");
}

}  // namespace

void* load_shared_object(const std::string& bytes, std::string_view way_out) {
  const int file = memfd_create("tilewright-kernel", MFD_CLOEXEC);
  if (file < 0) throw UsageError(cat("cannot load the kernel: ", std::strerror(errno)));
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true, /*unbuffered=*/true);
  stream << bytes;
  const std::error_code error = stream.error();
  stream.clear_error();
  if (error) throw UsageError("cannot load the kernel: " + error.message());
  // The loader takes a name that it has seen for the same object, and descriptors are used again.
  // Another copy of this library in the process counts from elsewhere.
  static std::atomic<uint64_t> loads = reinterpret_cast<uintptr_t>(&load_shared_object) << 12;
  std::string path = folder_of_descriptors();
  for (uint64_t number = ++loads; number > 0; number /= 2) path += number % 2 == 1 ? "./" : "/";
  void* handle = dlopen(cat(path, file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle != nullptr) return handle;
  throw UsageError(cat("cannot load the kernel: ", dlerror(), "; ", way_out));
}

}  // namespace tw::toolchain

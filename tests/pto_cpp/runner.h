// The host's side of a program of many kernels: `program KERNEL BLOCKS FILE...` launches one.
//
// Each file holds the bytes of an argument. Those of pointers are written back.
#pragma once

#include <acl/acl.h>

#include <cstdio>
#include <cstdlib>
#include <type_traits>
#include <utility>

namespace runner {

struct Argument {
  void* device = nullptr;
  long bytes = 0;
};

inline char** words;
inline Argument arguments[64];

inline const char* file_of(size_t index) { return words[3 + index]; }

template <class T>
T read(size_t index) {
  FILE* file = std::fopen(file_of(index), "rb");
  std::fseek(file, 0, SEEK_END);
  const long bytes = std::ftell(file);
  void* host = std::calloc(bytes + 8, 1);
  std::rewind(file);
  if (std::fread(host, 1, bytes, file) != static_cast<size_t>(bytes)) std::abort();
  std::fclose(file);
  T value = *static_cast<T*>(host);
  if constexpr (std::is_pointer_v<T>) {
    arguments[index].bytes = bytes;
    aclrtMalloc(&arguments[index].device, bytes > 0 ? bytes : 1, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(arguments[index].device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    value = static_cast<T>(arguments[index].device);
  }
  std::free(host);
  return value;
}

inline void write_back(size_t index) {
  const auto [device, bytes] = arguments[index];
  if (device == nullptr) return;
  void* host = std::malloc(bytes + 1);
  aclrtMemcpy(host, bytes, device, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
  FILE* file = std::fopen(file_of(index), "wb");
  std::fwrite(host, 1, bytes, file);
  std::fclose(file);
  std::free(host);
  aclrtFree(device);
}

template <class... Parameters, size_t... Index>
void launch_with(void (*entry)(Parameters...), std::index_sequence<Index...> /*indices*/) {
  entry<<<std::atoi(words[2]), nullptr, nullptr>>>(read<Parameters>(Index)...);
  aclrtSynchronizeDevice();
  (write_back(Index), ...);
}

template <class... Parameters>
void launch(void (*entry)(Parameters...)) {
  aclInit(nullptr);
  aclrtSetDevice(0);
  launch_with(entry, std::index_sequence_for<Parameters...>());
  aclrtResetDevice(0);
  aclFinalize();
}

}  // namespace runner

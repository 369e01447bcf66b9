// How the model sees a kernel's plain C++.
//
// Device code is compiled with the instrumentation of ThreadSanitizer and of coverage, but without
// their libraries. The linker's --wrap sends those calls here, and a few of the C library's too.
#pragma once

#include "tw/call.h"

namespace tw::compat {

// `next` is the address in the kernel's code that the hook returns to.
TILEWRIGHT_COMPAT_API void before_read(const void* address, size_t bytes, const void* next);
TILEWRIGHT_COMPAT_API void before_write(const void* address, size_t bytes, const void* next);
TILEWRIGHT_COMPAT_API void before_basic_block(const void* next);
[[noreturn]] TILEWRIGHT_COMPAT_API void give_up(const char* function, const void* next);
[[noreturn]] TILEWRIGHT_COMPAT_API void fail_assertion(const char* condition, Where where);

}  // namespace tw::compat

#ifdef __CCE_AICORE__

#ifdef __clang__
#define TILEWRIGHT_UNWATCHED disable_sanitizer_instrumentation, no_sanitize("coverage")
#else
#define TILEWRIGHT_UNWATCHED no_sanitize_thread, no_sanitize_coverage
#endif
#define TILEWRIGHT_HOOK extern "C" __attribute__((TILEWRIGHT_UNWATCHED, visibility("hidden")))
#define TILEWRIGHT_NEXT __builtin_return_address(0)
#define TILEWRIGHT_ACCESS_HOOKS(prefix, bytes)                               \
  TILEWRIGHT_HOOK void __wrap___tsan_##prefix##read##bytes(void* address) {  \
    tw::compat::before_read(address, bytes, TILEWRIGHT_NEXT);                \
  }                                                                          \
  TILEWRIGHT_HOOK void __wrap___tsan_##prefix##write##bytes(void* address) { \
    tw::compat::before_write(address, bytes, TILEWRIGHT_NEXT);               \
  }

TILEWRIGHT_ACCESS_HOOKS(, 1)
TILEWRIGHT_ACCESS_HOOKS(, 2)
TILEWRIGHT_ACCESS_HOOKS(, 4)
TILEWRIGHT_ACCESS_HOOKS(, 8)
TILEWRIGHT_ACCESS_HOOKS(, 16)
#ifdef __clang__
TILEWRIGHT_ACCESS_HOOKS(unaligned_, 2)
TILEWRIGHT_ACCESS_HOOKS(unaligned_, 4)
TILEWRIGHT_ACCESS_HOOKS(unaligned_, 8)
TILEWRIGHT_ACCESS_HOOKS(unaligned_, 16)
#endif

TILEWRIGHT_HOOK void __wrap___tsan_read_range(void* address, size_t bytes) {
  tw::compat::before_read(address, bytes, TILEWRIGHT_NEXT);
}
TILEWRIGHT_HOOK void __wrap___tsan_write_range(void* address, size_t bytes) {
  tw::compat::before_write(address, bytes, TILEWRIGHT_NEXT);
}
TILEWRIGHT_HOOK void __wrap___tsan_init() {}
TILEWRIGHT_HOOK void __wrap___tsan_vptr_read(void*) {}
TILEWRIGHT_HOOK void __wrap___tsan_vptr_update(void*, void*) {}
/// The guard of a function's static variable.
TILEWRIGHT_HOOK char __wrap___tsan_atomic8_load(const volatile char* address, int) {
  return *address;
}
TILEWRIGHT_HOOK void __wrap___sanitizer_cov_trace_pc() {
  tw::compat::before_basic_block(TILEWRIGHT_NEXT);
}

extern "C" void* __real_memmove(void*, const void*, size_t);
extern "C" void* __real_memset(void*, int, size_t);

#define TILEWRIGHT_COPY_HOOK(name)                                                \
  TILEWRIGHT_HOOK void* __wrap_##name(void* to, const void* from, size_t bytes) { \
    tw::compat::before_read(from, bytes, TILEWRIGHT_NEXT);                        \
    tw::compat::before_write(to, bytes, TILEWRIGHT_NEXT);                         \
    return __real_memmove(to, from, bytes);                                       \
  }
#define TILEWRIGHT_FILL_HOOK(name)                                         \
  TILEWRIGHT_HOOK void* __wrap_##name(void* to, int value, size_t bytes) { \
    tw::compat::before_write(to, bytes, TILEWRIGHT_NEXT);                  \
    return __real_memset(to, value, bytes);                                \
  }

TILEWRIGHT_COPY_HOOK(memcpy)
TILEWRIGHT_COPY_HOOK(memmove)
TILEWRIGHT_COPY_HOOK(__tsan_memcpy)
TILEWRIGHT_COPY_HOOK(__tsan_memmove)
TILEWRIGHT_FILL_HOOK(memset)
TILEWRIGHT_FILL_HOOK(__tsan_memset)

TILEWRIGHT_HOOK int __wrap_printf(const char* format, ...) {
  __builtin_va_list values;
  __builtin_va_start(values, format);
  const int length = tw::compat::print_list(format, values);
  __builtin_va_end(values);
  return length;
}
TILEWRIGHT_HOOK void __wrap___assert_fail(const char* condition, const char* file, int line) {
  tw::compat::fail_assertion(condition, {file, line});
}
TILEWRIGHT_HOOK void __wrap_abort() { tw::compat::give_up("abort", TILEWRIGHT_NEXT); }
TILEWRIGHT_HOOK void __wrap_exit() { tw::compat::give_up("exit", TILEWRIGHT_NEXT); }
TILEWRIGHT_HOOK void __wrap___cxa_throw() { tw::compat::give_up("throw", TILEWRIGHT_NEXT); }

#endif

// What the compatible headers call the model with. Kernels do not use this themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tilewright/element_type.h"

#define TILEWRIGHT_COMPAT_API __attribute__((visibility("default")))

namespace tw::compat {

#if defined(__aarch64__) && !defined(__clang__) && __GNUC__ < 13
using Half = __fp16;
#else
using Half = _Float16;
#endif

/// `tw::bf16` with the implicit conversions of a built-in type.
struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;
  template <class T>
    requires std::is_arithmetic_v<T> || std::is_same_v<T, Half>
  constexpr BFloat16(T value) : bits(bf16(static_cast<float>(value)).bits) {}
  constexpr operator float() const { return std::bit_cast<bf16>(bits); }

  constexpr BFloat16& operator+=(float other) { return *this = *this + other; }
  constexpr BFloat16& operator-=(float other) { return *this = *this - other; }
  constexpr BFloat16& operator*=(float other) { return *this = *this * other; }
  constexpr BFloat16& operator/=(float other) { return *this = *this / other; }
};

template <class T>
inline constexpr ElementType element_of = [] {
  using Plain = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<Plain, Half>) {
    return ElementType::F16;
  } else if constexpr (std::is_same_v<Plain, BFloat16>) {
    return ElementType::BF16;
  } else {
    static_assert(!std::is_same_v<Plain, double>, "an Ascend core has no double; use float");
    return element_type_of<Plain>;
  }
}();

template <size_t bytes>
using Word = std::conditional_t<
    bytes == 1, uint8_t,
    std::conditional_t<bytes == 2, uint16_t, std::conditional_t<bytes == 4, uint32_t, uint64_t>>>;

/// With zeros above them.
template <class T>
constexpr uint64_t bits_of(T value) {
  return std::bit_cast<Word<sizeof(T)>>(value);
}

template <class T>
constexpr T from_bits(uint64_t bits) {
  return std::bit_cast<T>(static_cast<Word<sizeof(T)>>(bits));
}

/// As a default argument, the caller's line.
struct Where {
  const char* file;
  int line;

  constexpr Where(const char* in = __builtin_FILE(), int at = __builtin_LINE())
      : file(in), line(at) {}
  /// For operators and destructors. It stands for the last line that the core was at.
  static constexpr Where unknown() { return {nullptr, 0}; }
};

// These do nothing. An entry that does not say which cores it needs gets those that it can reach.
TILEWRIGHT_COMPAT_API void uses_vector();
TILEWRIGHT_COMPAT_API void uses_cube();

// These end the run with a finding.
[[noreturn]] TILEWRIGHT_COMPAT_API void unsupported(const char* what, Where where = {});
[[noreturn]] TILEWRIGHT_COMPAT_API void trap(const char* why, Where where = {});

/// As `printf`, to the core's output.
TILEWRIGHT_COMPAT_API int print_values(const char* format, ...);
TILEWRIGHT_COMPAT_API int print_list(const char* format, __builtin_va_list values);

template <class T>
constexpr auto printable(const T& value) {
  if constexpr (std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>) {
    return static_cast<float>(value);
  } else if constexpr (std::is_class_v<T>) {
    return static_cast<int64_t>(value);
  } else {
    return value;
  }
}

template <class... Values>
void print(const char* format, const Values&... values) {
  print_values(format, printable(values)...);
}

TILEWRIGHT_COMPAT_API void* core_storage(const void* key, size_t bytes);

/// One for each core and block, which starts as zeros.
template <class T>
T& core_local() {
  static_assert(std::is_trivially_destructible_v<T>);
  static const char key = 0;
  return *static_cast<T*>(core_storage(&key, sizeof(T)));
}

enum class Memory : uint8_t { Ub, L1, L0A, L0B, L0C, Bias, Scaling };

/// Its low 32 bits are the offset. One into UB can be dereferenced.
TILEWRIGHT_COMPAT_API void* local_pointer(Memory memory, int64_t offset);

constexpr int64_t local_offset(uint64_t pointer_or_offset) {
  return static_cast<int32_t>(pointer_or_offset);
}

}  // namespace tw::compat

// The same work in plain C++. Each function does one thread's share.
#pragma once

#include <cstddef>

namespace bench {

inline constexpr float bias = 0.5F;
inline constexpr float scale = 1.5F;
inline constexpr size_t peak_rounds = 120'000;

/// `count` elements, in rows of `columns`. Arrays are aligned to 64 bytes, and sizes divide by 64.
struct Work {
  float* x;
  float* y;
  float* out;
  size_t count;
  size_t columns;
};

namespace scalar {
void softmax(const Work& work);
void add(const Work& work);
void fused(const Work& work);
}  // namespace scalar

namespace highway {
void softmax(const Work& work);
void add(const Work& work);
void fused(const Work& work);
/// `peak_rounds` multiply-adds for each element, all in registers.
void peak(const Work& work);
}  // namespace highway

}  // namespace bench

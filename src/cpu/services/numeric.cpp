// Sorting, picking lanes, the sine and cosine of large arguments, and functions of f64.

#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu/abi.h"
#include "support/elements.h"

namespace tw::cpu::abi {
namespace {

/// An unsigned integer that orders as the value does, with NaN last and both zeros equal.
template <class T>
auto sort_key(T value) {
  using Key = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(static_cast<Key>(value) -
                            static_cast<Key>(std::numeric_limits<T>::min()));
  } else {
    const Computed<T> number = value;
    if (std::isnan(number)) return ~Key{0};
    const auto bits = std::bit_cast<Key>(number + 0);
    return number < 0 ? ~bits : bits | ~(~Key{0} >> 1);
  }
}

/// With the index packed below the key, all entries differ and any sort is stable.
template <class T>
void sort_lines(T* values, int32_t* indices, int64_t outer, int64_t length, int64_t inner,
                bool descending) {
  using Entry = std::conditional_t<sizeof(T) == 8, __uint128_t, uint64_t>;
  std::vector<Entry> entries(length);
  std::vector<T> line(length);
  for (int64_t n = 0; n < outer * inner; ++n) {
    const int64_t start = (n / inner * length * inner) + (n % inner);
    for (int64_t i = 0; i < length; ++i) {
      line[i] = values[start + (i * inner)];
      const auto key = sort_key(line[i]);
      entries[i] = (Entry{descending ? ~key : key} << 32) | static_cast<uint32_t>(i);
    }
    std::ranges::sort(entries);
    for (int64_t i = 0; i < length; ++i) {
      const auto from = static_cast<int32_t>(entries[i]);
      values[start + (i * inner)] = line[from];
      indices[start + (i * inner)] = from;
    }
  }
}

}  // namespace

void tilewright_sort(const Window* shape, std::byte* values, int32_t* indices, int64_t axis,
                     int64_t descending) {
  with_element_type(shape->type(), [&]<class T>(T) {
    sort_lines(reinterpret_cast<T*>(values), indices, shape->count(0, axis), shape->extents[axis],
               shape->count(axis + 1, shape->rank), descending != 0);
  });
}

void tilewright_take(const Window* shape, const std::byte* source, const int32_t* indices,
                     std::byte* result, int64_t count) {
  const auto last = static_cast<int32_t>(shape->extents[0] - 1);
  with_element_type(shape->type(), [&]<class T>(T) {
    std::transform(indices, indices + count, reinterpret_cast<T*>(result), [&](int32_t index) {
      return reinterpret_cast<const T*>(source)[std::clamp(index, 0, last)];
    });
  });
}

void tilewright_sin_cos(const float* arguments, float* results, int64_t count, int64_t is_cosine) {
  for (int64_t i = 0; i < count; ++i) {
    const double x = arguments[i];
    if (std::fabs(x) > sin_cos_inline_limit) {
      results[i] = static_cast<float>(is_cosine != 0 ? std::cos(x) : std::sin(x));
    }
  }
}

void tilewright_apply(int64_t function, double* values, int64_t count) {
  // In the order of Function.
  constexpr double (*functions[])(double) = {::exp, ::log, ::tanh, ::erf, ::sin, ::cos};
  std::transform(values, values + count, values, functions[function]);
}

}  // namespace tw::cpu::abi

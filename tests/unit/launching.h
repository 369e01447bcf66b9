// Short ways to run a kernel through the public API.
#pragma once

#include <tilewright/tilewright.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "testing.h"

namespace tw {

using Floats = std::vector<float>;
using Ints = std::vector<int32_t>;
using Longs = std::vector<int64_t>;
using Masks = std::vector<bool>;

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  std::vector<To> result;
  result.reserve(values.size());
  for (const From value : values) result.push_back(static_cast<To>(value));
  return result;
}

/// 0, 1, 2 and so on.
template <class T = float>
std::vector<T> counting(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return converted<T>(values);
}

/// Values from -3 to 3 in no order.
inline Floats scattered(size_t count) {
  Floats values = counting(count);
  for (float& value : values) value = 3 * std::sin((1.7F * value) + 0.3F);
  return values;
}

template <class T>
Buffer<T> buffer_of(const std::vector<T>& values) {
  return {Device(), values};
}

template <class T = float>
Buffer<T> zero_buffer(int64_t count) {
  return {Device(), count};
}

/// Launches the kernel and waits for it.
template <class Signature, class... Args>
void run(const Kernel<Signature>& kernel, int64_t blocks, Args&&... args) {
  const Stream stream{Device()};
  stream.launch(kernel, blocks, args...);
  stream.synchronize();
}

/// What `function` makes of the inputs, which it gets as tiles of rank 1, in row-major order.
template <class Function, class... Ts>
auto evaluate(Function function, const std::vector<Ts>&... inputs) {
  using Result = std::invoke_result_t<Function, Tile<Ts>...>;
  using T = Result::value_type;
  int64_t count = 1;
  const auto body = [&](Tensor<T> out, Tensor<const Ts>... in) {
    const Result result = function(load(in, {0}, {inputs.size()})...);
    if constexpr (std::same_as<Result, Tile<T>>) {
      for (const int64_t extent : result.shape()) count *= extent;
      store(out, {0}, reshape(result, {count}));
    } else {
      store(out, {0}, result);
    }
  };
  const Kernel<void(Tensor<T>, Tensor<const Ts>...)> kernel{"evaluate", body};
  Buffer<T> out = zero_buffer<T>(count);
  run(kernel, 1, out, buffer_of(inputs)...);
  return out.to_host();
}

/// What plain C++ makes of the inputs, element by element.
template <class Function, class T, class... Ts>
auto reference(Function function, const std::vector<T>& first, const std::vector<Ts>&... rest) {
  std::vector<std::invoke_result_t<Function, T, Ts...>> results(first.size());
  for (size_t i = 0; i < first.size(); ++i) results[i] = function(first[i], rest[i]...);
  return results;
}

template <class T>
auto is_near(const std::vector<T>& expected, float bound) {
  return testing::Pointwise(testing::NanSensitiveFloatNear(bound), converted<float>(expected));
}

/// The softmax of each row, in float64.
inline std::vector<double> reference_softmax(const Floats& values, size_t columns) {
  std::vector<double> result = reference([](double x) { return std::exp(x); }, values);
  for (size_t start = 0; start < result.size(); start += columns) {
    const std::span row = std::span(result).subspan(start, columns);
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& x : row) x /= total;
  }
  return result;
}

/// Matches a function that throws an error about a line of the caller's file that ends in the
/// comment "blamed". The line is part of `what()`.
template <class Exception>
auto blames(std::string_view cause, std::source_location where = std::source_location::current()) {
  return testing::ThrowsMessage<Exception>(testing::AllOf(
      says(std::string(where.file_name()) + ":", cause), testing::HasSubstr("// blamed\n")));
}

}  // namespace tw

// Long rows and large launches, where the CPU copies only part of a window, prefetches, and writes
// past the caches. The random programs are too small to reach most of that.

#include "launching.h"

namespace tw {
namespace {

/// Adds 1 to a window, and records the sum of all its lanes, pads included.
template <class T>
void check_window_over_the_end(int64_t rows, int64_t width) {
  const Kernel kernel{"bump",
                      [=](Tensor<const T> in, Tensor<T> out, Tensor<int32_t> sum, Index at) {
                        const Tile<T> x = load(in, {0, at}, {rows, width}, pad(7));
                        store(sum, {0}, tw::sum(cast<int32_t>(x)));
                        store(out, {0, at}, x + 1);
                      }};
  const int64_t pitch = width + 40;
  const auto values =
      converted<T>(reference([](int32_t i) { return i % 101; }, counting<int32_t>(rows * pitch)));
  const Buffer<T> in = buffer_of(values);

  for (int64_t columns = 0; columns <= width + 8; columns += columns % 64 < 2 ? 1 : 61) {
    for (const int64_t at : {-1, 0, 3}) {
      Buffer<T> out = zero_buffer<T>(rows * pitch);
      Buffer<int32_t> sum = zero_buffer<int32_t>(1);
      run(kernel, 1, in.view({rows, columns}, {pitch, 1}, 1),
          out.view({rows, columns}, {pitch, 1}, 1), sum, at);

      Floats expected(rows * pitch);
      auto total = static_cast<float>(7 * rows * width);
      for (int64_t row = 0; row < rows; ++row) {
        for (int64_t j = std::max<int64_t>(at, 0); j < std::min(at + width, columns); ++j) {
          const int64_t i = 1 + (row * pitch) + j;
          expected[i] = static_cast<float>(values[i]) + 1;
          total += static_cast<float>(values[i]) - 7;
        }
      }
      ASSERT_EQ(converted<float>(out.to_host()), expected) << columns << " columns, from " << at;
      ASSERT_EQ(sum.to_host()[0], total) << columns << " columns, from " << at;
    }
  }
}

TEST(LongRows, MayEndAnywhereInTheTile) {
  check_window_over_the_end<float>(1, 1024);
  check_window_over_the_end<float>(3, 333);
  check_window_over_the_end<f16>(2, 520);
  check_window_over_the_end<int8_t>(2, 1100);
  check_window_over_the_end<int64_t>(2, 300);
}

TEST(LargeLaunches, WriteEveryElementAndNoOtherAtAnyAlignment) {
  // In and out together are more than any cache that the runtime believes in.
  constexpr int64_t count = 9'000'000;
  const Buffer<int32_t> in = buffer_of(counting<int32_t>(count));
  const Kernel kernel{"negate", [](Tensor<const int32_t> x, Tensor<int32_t> y) {
                        store(y, {block_idx() * 2, 0}, ~load(x, {block_idx() * 2, 0}, {2, 1024}));
                      }};
  for (const auto [columns, offset] :
       {std::pair<int64_t, int64_t>{1024, 0}, {1024, 5}, {777, 0}, {200, 1}}) {
    const int64_t rows = (count - offset) / columns;
    Buffer<int32_t> out = zero_buffer<int32_t>(count);
    run(kernel, (rows + 1) / 2, in.view({rows, columns}),
        out.view({rows, columns}, {columns, 1}, offset));

    const Ints result = out.to_host();
    int64_t wrong = 0;
    for (int64_t i = -offset; const int32_t value : result) {
      wrong += value != (i >= 0 && i < rows * columns ? ~i : 0) ? 1 : 0;
      ++i;
    }
    EXPECT_EQ(wrong, 0) << columns << " columns, at offset " << offset;
  }
}

}  // namespace
}  // namespace tw

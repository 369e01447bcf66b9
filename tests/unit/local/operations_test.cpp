// Each buffer-level operation against float64, at counts around a block, a repeat and 255 repeats.

#include "local/chips.h"

namespace tw {
namespace {

using testing::DoubleNear;
using testing::ElementsAreArray;

constexpr int64_t counts[] = {0, 1, 7, 8, 63, 64, 65, 129, 200, 1000};
constexpr int64_t longest = 1000;
constexpr double untouched = 77;

class Operations : public OnAChip {
 protected:
  /// `apply(to, a, b, count)` must give `expected(a, b)` in the first `count` lanes, within a
  /// relative bound, and leave the others.
  template <class To = float, class From = float>
  void expect(const std::vector<From>& a, const std::vector<From>& b, auto apply, auto expected,
              double bound = 0, std::source_location where = std::source_location::current()) {
    const testing::ScopedTrace trace(where.file_name(), static_cast<int>(where.line()), "");
    const auto body = [&](Tensor<const From> lhs, Tensor<const From> rhs, Tensor<To> out,
                          Index count) {
      auto_sync();
      const Index length = out.size(0);
      const LocalBuffer<From> x(length);
      const LocalBuffer<From> y(length);
      const LocalBuffer<To> to(length);
      load(x, lhs, {0}, length);
      load(y, rhs, {0}, length);
      load(to, out, {0}, length);
      apply(to, x, y, count);
      store(out, {0}, to, length);
    };
    const Kernel kernel{"apply", body};
    for (const int64_t count : counts) {
      Buffer<To> out = on_device(converted<To>(Floats(longest, untouched)));
      launch(kernel, on_device(a), on_device(b), out, count);
      const std::vector<double> actual = converted<double>(out.to_host());
      for (int64_t i = 0; i < longest; ++i) {
        const double exact =
            i < count ? expected(static_cast<double>(a[i]), static_cast<double>(b[i])) : untouched;
        ASSERT_NEAR(actual[i], exact, bound * std::fabs(exact)) << "lane " << i << " of " << count;
      }
    }
  }

  Floats mixed = scattered(longest);
  Floats positive = reference([](float x) { return std::fabs(x) + 0.5F; }, counting(longest));
  Ints whole = converted<int32_t>(reference([](float x) { return 1000 * x; }, mixed));
};

// NOLINTBEGIN(bugprone-macro-parentheses): a call and a formula, each made a function.
#define DOES(call) [](auto to, [[maybe_unused]] auto x, [[maybe_unused]] auto y, Index n) { call; }
#define GIVES(formula) \
  []([[maybe_unused]] double x, [[maybe_unused]] double y) -> double { return formula; }
// NOLINTEND(bugprone-macro-parentheses)

constexpr double one_rounding = 0x1p-24;

TEST_P(Operations, CombineTwoBuffers) {
  expect(mixed, positive, DOES(add(to, x, y, n)), GIVES(x + y), one_rounding);
  expect(mixed, positive, DOES(sub(to, x, y, n)), GIVES(x - y), one_rounding);
  expect(mixed, positive, DOES(mul(to, x, y, n)), GIVES(x * y), one_rounding);
  expect(mixed, positive, DOES(div(to, x, y, n)), GIVES(x / y), one_rounding);
  expect(mixed, positive, DOES(maximum(to, x, y, n)), GIVES(std::max(x, y)));
  expect(mixed, positive, DOES(minimum(to, x, y, n)), GIVES(std::min(x, y)));
}

TEST_P(Operations, TakeAScalar) {
  expect(mixed, positive, DOES(add(to, x, 2, n)), GIVES(x + 2), one_rounding);
  expect(mixed, positive, DOES(sub(to, x, y.get(1), n)), GIVES(x - 1.5), one_rounding);
  expect(mixed, positive, DOES(mul(to, x, 0.75, n)), GIVES(x * 0.75), one_rounding);
  expect(mixed, positive, DOES(div(to, x, Index(3), n)), GIVES(x / 3), one_rounding);
  expect(mixed, positive, DOES(maximum(to, x, 1, n)), GIVES(std::max(x, 1.0)));
  expect(mixed, positive, DOES(minimum(to, x, 1, n)), GIVES(std::min(x, 1.0)));
  expect(mixed, positive, DOES(fill(to, -2.5F, n)), GIVES(-2.5));
}

TEST_P(Operations, ApplyFunctions) {
  expect(mixed, positive, DOES(copy(to, x, n)), GIVES(x));
  expect(mixed, positive, DOES(neg(to, x, n)), GIVES(-x));
  expect(mixed, positive, DOES(abs(to, x, n)), GIVES(std::fabs(x)));
  expect(mixed, positive, DOES(relu(to, x, n)), GIVES(std::max(x, 0.0)));
  expect(mixed, positive, DOES(exp(to, x, n)), GIVES(std::exp(x)), 3 * one_rounding);
  expect(mixed, positive, DOES(log(to, y, n)), GIVES(std::log(y)), 3 * one_rounding);
  expect(mixed, positive, DOES(sqrt(to, y, n)), GIVES(std::sqrt(y)), one_rounding);
  expect(mixed, positive, DOES(rsqrt(to, y, n)), GIVES(1 / std::sqrt(y)), 3 * one_rounding);
  expect(mixed, positive, DOES(reciprocal(to, y, n)), GIVES(1 / y), one_rounding);
}

TEST_P(Operations, WorkOnIntegers) {
  const auto bits = converted<int16_t>(whole);
  const auto others = counting<int16_t>(longest);
  expect<int32_t>(whole, whole, DOES(mul(to, x, y, n)), GIVES(x * y));
  expect<uint32_t>(counting<uint32_t>(longest), counting<uint32_t>(longest), DOES(add(to, x, 5, n)),
                   GIVES(x + 5));
  expect<int16_t>(bits, others, DOES(bit_and(to, x, y, n)), GIVES(int(x) & int(y)));
  expect<int16_t>(bits, others, DOES(bit_or(to, x, y, n)), GIVES(int(x) | int(y)));
  expect<int16_t>(bits, others, DOES(bit_not(to, x, n)), GIVES(-x - 1));
  if (GetParam() == "Ascend310P3") return;
  expect<int32_t>(whole, whole, DOES(shift_left(to, x, 3, n)), GIVES(x * 8));
  expect<int32_t>(whole, whole, DOES(shift_right(to, x, 3, n)), GIVES(std::floor(x / 8)));
  const auto large = converted<uint32_t>(whole);
  expect<uint32_t>(large, large, DOES(shift_right(to, x, 3, n)), GIVES(std::floor(x / 8)));
}

TEST_P(Operations, Cast) {
  const auto halves = converted<f16>(mixed);
  const auto bytes = counting<uint8_t>(longest);
  expect<f16>(positive, positive, DOES(cast(to, x, n)), GIVES(x), 0x1p-11);
  expect<float>(halves, halves, DOES(cast(to, x, n)), GIVES(x));
  expect<int32_t>(mixed, mixed, DOES(cast(to, x, n)), GIVES(std::trunc(x)));
  expect<int32_t>(mixed, mixed, DOES(cast(to, x, n, Rounding::Down)), GIVES(std::floor(x)));
  expect<float>(whole, whole, DOES(cast(to, x, n)), GIVES(x));
  expect<f16>(bytes, bytes, DOES(cast(to, x, n)), GIVES(x));
  expect(mixed, mixed, DOES(cast(to, x, n)), GIVES(x));
}

TEST_P(Operations, CompareAndSelect) {
  const auto picks = [](Comparison comparison, bool with_scalar) {
    return [=](const Local& to, const Local& x, const Local& y, const Index& n) {
      const LocalBuffer<bool> mask(n);
      with_scalar ? compare(mask, x, comparison, 1, n) : compare(mask, x, comparison, y, n);
      select(to, mask, x, y, n);
    };
  };
  const Floats steps = reference([](float x) { return std::round(x); }, mixed);
  const Floats twos(longest, 2);
  expect(steps, twos, picks(Comparison::Lt, false), GIVES(x < y ? x : y));
  expect(steps, twos, picks(Comparison::Gt, false), GIVES(x > y ? x : y));
  expect(steps, twos, picks(Comparison::Ne, false), GIVES(x != y ? x : y));
  expect(steps, twos, picks(Comparison::Eq, true), GIVES(x == 1 ? x : y));
  expect(steps, twos, picks(Comparison::Ne, true), GIVES(x != 1 ? x : y));
  expect(steps, twos, picks(Comparison::Lt, true), GIVES(x < 1 ? x : y));
  expect(steps, twos, picks(Comparison::Le, true), GIVES(x <= 1 ? x : y));
  expect(steps, twos, picks(Comparison::Gt, true), GIVES(x > 1 ? x : y));
  expect(steps, twos, picks(Comparison::Ge, true), GIVES(x >= 1 ? x : y));
}

/// The work buffer is as short as the manual allows.
template <class T>
void reduce_all(Tensor<const T> in, Tensor<T> out) {
  constexpr int64_t repeat = 256 / sizeof(T);
  const Index n = in.size(0);
  const LocalBuffer<T> results(4);
  const LocalBuffer<T> x(n);
  const LocalBuffer<T> work(minimum(n, ceil_div(n, 2 * repeat) * repeat));
  load(x, in, {0}, n);
  pipe_barrier();
  results.set(0, reduce_sum(x, work, n));
  results.set(1, reduce_max(x, work, n));
  results.set(2, reduce_min(x, work, n));
  results.set(3, reduce_sum(x, x, n));
  store(out, {0}, results, 4);
}

TEST_P(Operations, Reduce) {
  const Kernel floats{"floats", reduce_all<float>};
  const Kernel halves{"halves", reduce_all<f16>};
  const Kernel integers{"integers", reduce_all<int32_t>};
  for (const int64_t count : {1, 7, 8, 9, 64, 65, 127, 128, 129, 1000, 16320, 16321, 20001}) {
    // Small whole numbers, whose sums are exact in every type. The extremes come last.
    Floats values = reference([](float x) { return std::round(x); }, scattered(count));
    values[count / 2] = -9;
    values.back() = 9;
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    const std::vector<double> expected = {sum, 9, count > 2 ? -9.0 : 9.0, sum};
    const auto results_of = [&]<class T>(const Kernel<void(Tensor<const T>, Tensor<T>)>& kernel) {
      Buffer<T> out{device, 4};
      launch(kernel, on_device(converted<T>(values)), out);
      return converted<double>(out.to_host());
    };
    EXPECT_EQ(results_of(floats), expected) << count;
    EXPECT_EQ(results_of(integers), expected) << count;
    if (count <= 1000) EXPECT_EQ(results_of(halves), expected) << count;
  }

  Buffer<float> out{device, 4};
  launch(floats, Buffer<float>{device, 0}, out);
  EXPECT_THAT(out.to_host(), ElementsAreArray({0.0F, -inf, inf, 0.0F}));
  Buffer<int32_t> limits{device, 4};
  launch(integers, Buffer<int32_t>{device, 0}, limits);
  EXPECT_THAT(limits.to_host(), ElementsAreArray({0, INT32_MIN, INT32_MAX, 0}));

  Floats values = scattered(5000);
  for (float& value : values) value *= value;
  launch(floats, on_device(values), out);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  EXPECT_THAT(double{out.to_host()[0]}, DoubleNear(sum, 13 * one_rounding * sum));
  values[4321] = not_a_number;
  launch(floats, on_device(values), out);
  EXPECT_THAT(out.to_host(), testing::Each(testing::IsNan()));
}

TEST_P(Operations, TakeMoreThan255RepeatsAndStoreNoMoreThanTheCount) {
  const auto body = [](In in, Out out, Index n) {
    const Local x(n);
    load(x, in, {3}, n);
    pipe_barrier();
    mul(x, x, x, n);
    add(x, x, 1, n);
    pipe_barrier();
    store(out, {1}, x, n);
  };
  const Kernel kernel{"square", body};
  for (const int64_t count : {16320, 16321, 16384, 40001}) {
    const Floats values = scattered(count + 3);
    Buffer<float> out = on_device(Floats(count + 9, untouched));
    launch(kernel, on_device(values), out, count);
    std::vector<double> expected(count + 9, untouched);
    for (int64_t i = 0; i < count; ++i) expected[i + 1] = std::pow(values[i + 3], 2) + 1;
    EXPECT_THAT(out.to_host(), is_near(expected, 2e-6F)) << count;
  }
}

/// Two halves of each buffer take turns, with flags by hand, on the rows that fall to this block.
void double_rows(In in, Out out) {
  const Index n = in.size(1);
  const Index slot = ceil_div(n, 8) * 8;
  const Local xs(2 * slot);
  const Local ys(2 * slot);
  for (const int id : {0, 1}) {
    set_flag(Pipe::V, Pipe::Mte2, id);
    set_flag(Pipe::Mte3, Pipe::V, id);
  }
  loop({block_idx(), in.size(0), block_num()}, Index(0), [&](const Index& row, const Index& id) {
    const Local x = xs.from(id * slot);
    const Local y = ys.from(id * slot);
    wait_flag(Pipe::V, Pipe::Mte2, id);
    load(x, in, {row, 0}, n);
    set_flag(Pipe::Mte2, Pipe::V, id);
    wait_flag(Pipe::Mte2, Pipe::V, id);
    wait_flag(Pipe::Mte3, Pipe::V, id);
    mul(y, x, 2, n);
    set_flag(Pipe::V, Pipe::Mte2, id);
    set_flag(Pipe::V, Pipe::Mte3, id);
    wait_flag(Pipe::V, Pipe::Mte3, id);
    store(out, {row, 0}, y, n);
    set_flag(Pipe::Mte3, Pipe::V, id);
    return 1 - id;
  });
  for (const int id : {0, 1}) {
    wait_flag(Pipe::V, Pipe::Mte2, id);
    wait_flag(Pipe::Mte3, Pipe::V, id);
  }
}

TEST_P(Operations, DoubleBufferByHandOnSeveralBlocks) {
  const Floats values = scattered(11 * 112);
  Buffer<float> out{device, values.size()};
  stream.launch(Kernel{"double_rows", double_rows}, 2, on_device(values).view({11, 112}),
                out.view({11, 112}));
  EXPECT_EQ(out.to_host(), reference([](float x) { return 2 * x; }, values));
}

TEST_P(Operations, ShareAKernelWithTilesAndSurviveAKernelFile) {
  const auto body = [](In in, Out out, Out total) {
    const Index n = in.size(0);
    const Local x(n);
    load(x, in, {0}, n);
    const Scalar<float> largest = max(load(in, {0}, {256}, pad(-inf)));
    pipe_barrier();
    sub(x, x, largest, n);
    pipe_barrier();
    store(out, {0}, x, n);
    pipe_barrier();
    store(total, {0}, reduce_min(x, x, n));
  };
  const ScratchFolder folder;
  save_kernels(folder / "mixed.twk", {Kernel{"mixed", body}});
  const Floats values = counting(100);
  Buffer<float> out{device, 100};
  Buffer<float> total{device, 1};
  launch(AnyKernel::load(folder / "mixed.twk"), on_device(values), out, total);
  EXPECT_EQ(out.to_host(), reference([](float x) { return x - 99; }, values));
  EXPECT_EQ(total.to_host(), Floats{-99});
}

INSTANTIATE_TEST_SUITE_P(Local, Operations, chips_and_cpu(), name_of_chip);

}  // namespace
}  // namespace tw

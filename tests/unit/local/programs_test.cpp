// Whole kernels as an author would write them, against float64.

#include "local/chips.h"

namespace tw {
namespace {

class Programs : public OnAChip {};

/// Rows of f16, normalised in f32. The weights are loaded once.
void layer_norm(Tensor<const f16> in, In weights, Tensor<f16> out) {
  auto_sync();
  const Index n = in.size(1);
  const LocalBuffer<f16> halves(n);
  const Local w(n);
  const Local x(n);
  const Local work(n);
  load(w, weights, {0}, n);
  loop({block_idx(), in.size(0), block_num()}, [&](const Index& row) {
    load(halves, in, {row, 0}, n);
    cast(x, halves, n);
    sub(x, x, reduce_sum(x, work, n) / n, n);
    mul(work, x, x, n);
    mul(x, x, rsqrt((reduce_sum(work, work, n) / n) + 1e-5F), n);
    mul(x, x, w, n);
    cast(halves, x, n);
    store(out, {row, 0}, halves, n);
  });
}

TEST_P(Programs, LayerNorm) {
  const Kernel kernel{"layer_norm", layer_norm};
  for (const int64_t n : {5, 333, 1024}) {
    const auto values = converted<f16>(scattered(7 * n));
    const Floats weights = scattered(n);
    Buffer<f16> out{device, 7 * n};
    stream.launch(kernel, 3, on_device(values).view({7, n}), on_device(weights), out.view({7, n}));
    std::vector<double> expected = converted<double>(values);
    for (int64_t start = 0; start < 7 * n; start += n) {
      const std::span row = std::span(expected).subspan(start, n);
      const double mean = std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(n);
      for (double& x : row) x -= mean;
      const double squares = std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
      const double scale = 1 / std::sqrt((squares / static_cast<double>(n)) + 1e-5);
      for (int64_t i = 0; i < n; ++i) row[i] *= scale * weights[i];
    }
    EXPECT_THAT(converted<float>(out.to_host()), is_near(expected, 2e-3F)) << n;
  }
}

/// y += 2 x in pieces, in `slots` parts of each buffer that take turns.
auto axpy_in(int64_t slots) {
  const auto body = [=](In x, Out y) {
    constexpr int64_t piece = 2048;
    auto_sync();
    const Local xs(slots * piece);
    const Local ys(slots * piece);
    loop({0, ceil_div(x.size(0), piece)}, [&](const Index& i) {
      const Index count = minimum(x.size(0) - (i * piece), piece);
      const Local a = xs.from(i % slots * piece);
      const Local b = ys.from(i % slots * piece);
      load(a, x, {i * piece}, count);
      load(b, y, {i * piece}, count);
      mul(a, a, 2, count);
      add(b, b, a, count);
      store(y, {i * piece}, b, count);
    });
  };
  return Kernel{"axpy", body};
}

TEST_P(Programs, InsertedSyncLetsTwoSlotsOverlap) {
  const Floats values = scattered(50003);
  std::vector<int64_t> cycles;
  for (const int64_t slots : {1, 2}) {
    Buffer<float> y = on_device(values);
    const Report report = launch(axpy_in(slots), on_device(values), y);
    EXPECT_EQ(y.to_host(), reference([](float x) { return 3 * x; }, values));
    if (GetParam() != "cpu") cycles.push_back(report.cycles());
  }
  if (GetParam() != "cpu") EXPECT_LT(cycles[1], 0.8 * static_cast<double>(cycles[0]));
}

/// Counts on the scalar unit, at places that the data picks, and then takes running sums.
void cumulative_histogram(Tensor<const uint8_t> in, Tensor<int32_t> out) {
  const Index n = in.size(0);
  const LocalBuffer<uint8_t> bytes(n);
  const LocalBuffer<int32_t> counts(256);
  load(bytes, in, {0}, n);
  fill(counts, 0, 256);
  loop({0, n}, [&](const Index& i) {
    const auto bin = bytes.get(i);
    counts.set(bin, counts.get(bin) + 1);
  });
  loop({1, 256}, [&](const Index& i) { counts.set(i, counts.get(i) + counts.get(i - 1)); });
  pipe_barrier();
  store(out, {0}, counts, 256);
}

TEST_P(Programs, CumulativeHistogram) {
  const auto bytes =
      converted<uint8_t>(reference([](float x) { return 127 + (42 * x); }, scattered(999)));
  Ints expected(256);
  for (const uint8_t byte : bytes) ++expected[byte];
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  Buffer<int32_t> out{device, 256};
  launch(Kernel{"histogram", cumulative_histogram}, on_device(bytes), out);
  EXPECT_EQ(out.to_host(), expected);
}

/// Newton's steps towards square roots, until the largest step is small.
void roots(Out data) {
  auto_sync();
  const Index n = data.size(0);
  const Local a(n);
  const Local x(n);
  const Local step(n);
  load(a, data, {0}, n);
  copy(x, a, n);
  loop_while(
      Scalar<float>(1), [](const Scalar<float>& largest) { return largest > 1e-4F; },
      [&](const Scalar<float>&) {
        div(step, a, x, n);
        sub(step, step, x, n);
        mul(step, step, 0.5, n);
        add(x, x, step, n);
        abs(step, step, n);
        return reduce_max(step, step, n);
      });
  store(data, {0}, x, n);
}

TEST_P(Programs, IterateUntilAReductionSaysSo) {
  const Floats values = reference([](float x) { return x + 0.5F; }, counting(777));
  Buffer<float> data = on_device(values);
  launch(Kernel{"roots", roots}, data);
  EXPECT_THAT(data.to_host(),
              is_near(reference([](double x) { return std::sqrt(x); }, values), 1e-5F));
}

TEST_P(Programs, AreProved) {
  const AnyKernel kernels[] = {Kernel{"layer_norm", layer_norm}, axpy_in(2),
                               Kernel{"histogram", cumulative_histogram}, Kernel{"roots", roots}};
  for (const AnyKernel& kernel : kernels) {
    const Verdict verdict = check(kernel, {.soc = device.soc(), .strict = true});
    EXPECT_TRUE(verdict.is_proved()) << verdict.diagnostics;
  }
}

INSTANTIATE_TEST_SUITE_P(Local, Programs, chips_and_cpu(), name_of_chip);

}  // namespace
}  // namespace tw

// Faults that users of other kernel compilers have met, as buffer-level kernels.

#include "local/chips.h"

namespace tw {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr int64_t width = 64;

/// All of row i is i.
Floats numbered_rows(int64_t rows) {
  return reference([](float i) { return std::floor(i / width); }, counting(rows * width));
}

class KnownFaults : public OnAChip {
 protected:
  /// Of a kernel that asks for its sync, and gets 13 numbered rows, `rows` rows of zeros and `n`.
  Floats result_of(auto body, int64_t n, int64_t rows = 1) {
    const auto synced = [&](In in, Out out, Index count) {
      auto_sync();
      body(in, out, count);
    };
    Buffer<float> out{device, rows * width};
    launch(Kernel{"synced", synced}, on_device(numbered_rows(13)), out, n);
    return out.to_host();
  }
};

TEST_P(KnownFaults, LoopRunsZeroTimes) {
  const auto body = [](In in, Out out, Index n) {
    const Local x(width);
    load(x, in, {3 * width}, width);
    loop({0, n}, [&](const Index&) { add(x, x, 1, width); });
    mul(x, x, 2, width);
    store(out, {0}, x, width);
  };
  EXPECT_THAT(result_of(body, 0), Each(6));
  EXPECT_THAT(result_of(body, 1), Each(8));
  EXPECT_THAT(result_of(body, 4), Each(14));
}

TEST_P(KnownFaults, BackEdgeUnguarded) {
  const auto body = [](In in, Out out, Index n) {
    const Local x(n);
    loop({0, 5}, [&](const Index& row) {
      load(x, in, {row * n}, n);
      add(x, x, x, n);
      store(out, {row * n}, x, n);
    });
  };
  EXPECT_EQ(result_of(body, width, 5), reference([](float x) { return 2 * x; }, numbered_rows(5)));
}

TEST_P(KnownFaults, FlagsUnbalancedAcrossABranch) {
  const auto body = [](In in, Out out, Index n) {
    const Local x(n);
    const Local total(n);
    fill(total, 0, n);
    loop({0, 6}, [&](const Index& row) {
      load(x, in, {row * n}, n);
      branch(row % 2 == 1, [&] { add(total, total, x, n); });
    });
    store(out, {0}, total, n);
  };
  EXPECT_THAT(result_of(body, width), Each(9));
}

TEST_P(KnownFaults, EventIdsRunOut) {
  const auto body = [](In in, Out out, Index n) {
    std::vector<Local> rows;
    for (int row = 1; row <= 12; ++row) load(rows.emplace_back(n), in, {row * n}, n);
    for (int row = 1; row < 12; ++row) add(rows[0], rows[0], rows[row], n);
    store(out, {0}, rows[0], n);
  };
  EXPECT_THAT(result_of(body, width), Each(78));
}

TEST_P(KnownFaults, GlobalMemoryRoundTrip) {
  const auto body = [](In, Out out, Index n) {
    const Local sevens(n);
    const Local x(n);
    fill(sevens, 7, n);
    store(out, {0}, sevens, n);
    load(x, view(out, 0, {2, n / 2}), {1, 0}, n / 2);
    add(x, x, 1, n / 2);
    store(out, {0}, x, n / 2);
    store(out, {n / 2}, x, n / 2);
  };
  EXPECT_THAT(result_of(body, width), Each(8));
}

TEST_P(KnownFaults, TailOverrunAndEmptyTensor) {
  const auto body = [](Out data) {
    auto_sync();
    const Local x(width);
    loop({0, data.size(0), width}, [&](const Index& start) {
      const Index count = minimum(data.size(0) - start, width);
      load(x, data, {start}, count);
      add(x, x, 1, count);
      store(data, {start}, x, count);
    });
  };
  const Kernel kernel{"increment", body};
  for (const int64_t n : {0, 1, 63, 65}) {
    Floats expected = counting(100);
    Buffer<float> data = on_device(expected);
    launch(kernel, data.view({n}, {1}, 9));
    for (int64_t i = 9; i < 9 + n; ++i) ++expected[i];
    EXPECT_EQ(data.to_host(), expected) << n;
  }
}

TEST_P(KnownFaults, GarbageEntersAReductionOrItsAccumulatorIsNarrow) {
  const auto body = [](In in, Out out) {
    const Index n = in.size(0);
    const Local x(8);
    const Local work(8);
    const LocalBuffer<f16> ones(3000);
    load(x, in, {0}, n);
    pipe_barrier();
    fill(ones, 1, 3000);
    store(out, {0}, reduce_max(x, work, n));
    store(out, {1}, reduce_sum(x, work, n));
    store(out, {2}, cast<float>(reduce_sum(ones, ones, 3000)));
  };
  Buffer<float> out{device, 3};
  launch(Kernel{"reduce", body}, on_device(Floats{-5, -3, -9}), out);
  EXPECT_THAT(out.to_host(), ElementsAre(-3, -17, 3000));
}

/// Each block has a row, so the ends of neighbours share blocks and cache lines.
TEST_P(KnownFaults, UnalignedRowsFromSeveralCores) {
  const auto body = [](Tensor<const f16> in, Tensor<f16> out) {
    const Index n = in.size(1);
    const LocalBuffer<f16> x(n);
    load(x, in, {block_idx(), 0}, n);
    pipe_barrier();
    store(out, {block_idx(), 1}, x, n);
  };
  Floats expected(5 * 13, -1);
  Buffer<f16> out = on_device(converted<f16>(expected));
  stream.launch(Kernel{"rows", body}, 5, on_device(counting<f16>(55)).view({5, 11}),
                out.view({5, 13}));
  for (int i = 0; i < 55; ++i) expected[(i / 11 * 13) + 1 + (i % 11)] = static_cast<float>(i);
  EXPECT_EQ(converted<float>(out.to_host()), expected);
}

TEST_P(KnownFaults, WrongDefaultRounding) {
  const auto body = [](In in, Tensor<f16> out) {
    auto_sync();
    const Local x(4);
    const LocalBuffer<f16> y(4);
    load(x, in, {0}, 4);
    cast(y, x, 4);
    store(out, {0}, y, 4);
  };
  Buffer<f16> out{device, 4};
  launch(Kernel{"narrow", body}, on_device(Floats{2049, 2051, 65519, 65520}), out);
  EXPECT_THAT(converted<float>(out.to_host()), ElementsAre(2048, 2052, 65504, inf));
}

TEST_P(KnownFaults, StridesIgnoredOrRefused) {
  const auto body = [](In in, Out out) {
    auto_sync();
    const Local x(in.size(1));
    loop({0, in.size(0)}, [&](const Index& row) {
      load(x, in, {row, 0}, in.size(1));
      store(out, {row, 0}, x, in.size(1));
    });
  };
  Buffer<float> out{device, 6};
  launch(Kernel{"copy", body}, on_device(counting(6)).view({3, 2}, {1, 3}), out.view({3, 2}));
  EXPECT_THAT(out.to_host(), ElementsAre(0, 3, 1, 4, 2, 5));
}

/// The two parameters are one buffer, so the load has to wait for the store.
TEST_P(KnownFaults, ArgumentsOverlap) {
  const auto body = [](In in, Out out) {
    auto_sync();
    const Local x(width);
    const Local y(width);
    fill(x, 7, width);
    store(out, {0}, x, width);
    load(y, in, {0}, width);
    add(y, y, 1, width);
    store(out, {0}, y, width);
  };
  Buffer<float> data{device, width};
  launch(Kernel{"twice", body}, data, data);
  EXPECT_THAT(data.to_host(), Each(8));
}

INSTANTIATE_TEST_SUITE_P(Local, KnownFaults, chips_and_cpu(), name_of_chip);

}  // namespace
}  // namespace tw

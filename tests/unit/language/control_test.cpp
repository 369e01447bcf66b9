// Blocks, loops, branches and debugging, and the ways to write a kernel.

#include "launching.h"

namespace tw {
namespace {

using testing::ElementsAre;

// The first kernel of the documentation, as a user writes it.
void softmax(tw::Tensor<const float> in, tw::Tensor<float> out) {
  tw::loop({tw::block_idx(), in.size(0), tw::block_num(), tw::buffers(2)}, [&](tw::Index row) {
    auto x = tw::load(in, {row, 0}, {1, 1024}, tw::pad(-tw::inf));
    auto e = tw::exp(x - tw::max(x, 1));
    tw::store(out, {row, 0}, e / tw::sum(e, 1));
  });
}

TEST(Kernels, TheFirstExampleRuns) {
  const int rows = 13;
  const int cols = 1000;
  const int blocks = 4;
  const Floats values = scattered(rows * cols);

  tw::Device device;
  tw::Stream stream{device};
  tw::Buffer<float> in{device, values}, out{device, values.size()};
  stream.launch(tw::Kernel{"softmax", softmax}, blocks, in.view({rows, cols}),
                out.view({rows, cols}));
  std::vector<float> result = out.to_host();

  EXPECT_THAT(result, is_near(reference_softmax(values, cols), 3e-9));
}

template <class T>
Tile<T> power(const Tile<T>& x, int exponent) {
  return exponent == 1 ? x : x * power(x, exponent - 1);
}

template <class T>
Tile<T> first_four(Tensor<const T> in) {
  return load(in, {0}, {4});
}

template <class T, int exponent>
void raise(const Tensor<T>& data) {
  store(data, {0}, power(first_four<T>(data), exponent));
}

TEST(Kernels, AreTemplatesAndCallHelpers) {
  Buffer integers = buffer_of(counting<int16_t>(4));
  Buffer halves = buffer_of(counting<f16>(4));
  run(Kernel{"cube", raise<int16_t, 3>}, 1, integers);
  run(Kernel{"square", &raise<f16, 2>}, 1, halves);
  EXPECT_THAT(integers.to_host(), ElementsAre(0, 1, 8, 27));
  EXPECT_THAT(halves.to_host(), ElementsAre(0, 1, 4, 9));
}

TEST(Kernels, MayBeRecordedInsideAnother) {
  Buffer inner = zero_buffer(1);
  const auto outer = [&] {
    const Index before(5);
    run(Kernel<void(Tensor<float>)>{"inner", [](auto out) { store(out, {0}, 3); }}, 1, inner);
    return before + block_num();
  };
  EXPECT_THAT(evaluate(outer), ElementsAre(6));
  EXPECT_THAT(inner.to_host(), ElementsAre(3));
}

TEST(Blocks, EachRunsOnce) {
  const auto count = [](Tensor<int64_t> out) { atomic_add(out, {block_idx()}, block_num()); };
  const Kernel kernel{"count", count};
  // Launches of one kernel change between one thread and all as it learns how long they take.
  for (const int blocks : {0, 1, 1, 2, 7, 22, 100, 1000, 100003, 3}) {
    Longs expected(blocks + 1, blocks);
    expected.back() = 0;
    Buffer out = zero_buffer<int64_t>(blocks + 1);
    run(kernel, blocks, out);
    EXPECT_EQ(out.to_host(), expected) << blocks << " blocks";
  }
}

/// The indices of a loop from `begin` to `end`, both run-time values.
Longs indices_of(int64_t begin, int64_t end, int64_t step) {
  const auto list = [&](Tensor<int64_t> out, Index from, Index to) {
    const Index trips = loop({from, to, step}, Index(0), [&](Index i, Index trip) {
      store(out, {trip + 1}, i);
      return trip + 1;
    });
    store(out, {0}, trips);
  };
  Buffer out = zero_buffer<int64_t>(16);
  run(Kernel{"list", list}, 1, out, begin, end);
  const Longs found = out.to_host();
  return {found.begin() + 1, found.begin() + 1 + std::clamp<int64_t>(found[0], 0, 15)};
}

TEST(Loops, CountUpAndDown) {
  EXPECT_THAT(indices_of(-2, 5, 3), ElementsAre(-2, 1, 4));
  EXPECT_THAT(indices_of(4, -2, -2), ElementsAre(4, 2, 0));
  EXPECT_THAT(indices_of(5, 2, 3), ElementsAre());
  EXPECT_THAT(indices_of(2, 2, -2), ElementsAre());
  EXPECT_THAT(indices_of(INT64_MAX - 4, INT64_MAX, 3), ElementsAre(INT64_MAX - 4, INT64_MAX - 1));
  EXPECT_THAT(indices_of(INT64_MIN + 3, INT64_MIN, -2), ElementsAre(INT64_MIN + 3, INT64_MIN + 1));
}

TEST(Loops, TakeARunTimeStepOfEitherSign) {
  const auto list = [](Tensor<int64_t> out, Index from, Index to, Index step) {
    loop({from, to, step}, Index(0), [&](Index i, Index trip) {
      store(out, {trip}, i);
      return trip + 1;
    });
  };
  const Kernel kernel{"list", list};
  const auto indices = [&](int64_t from, int64_t to, int64_t step) {
    Buffer out = buffer_of(Longs(4, 99));
    run(kernel, 1, out, from, to, step);
    return out.to_host();
  };
  EXPECT_THAT(indices(-2, 5, 3), ElementsAre(-2, 1, 4, 99));
  EXPECT_THAT(indices(3, -3, -2), ElementsAre(3, 1, -1, 99));
  EXPECT_THAT(indices(0, 4, -1), ElementsAre(99, 99, 99, 99));
  EXPECT_THAT(indices(5, -5, INT64_MIN), ElementsAre(5, 99, 99, 99));
  EXPECT_THAT(indices(2, 2, 0), ElementsAre(99, 99, 99, 99));
}

TEST(Loops, RefuseARunTimeStepOfZero) {
  const auto stride = [](Tensor<float> out, Index step) {
    loop({0, 4, step}, [&](Index i) { store(out, {i}, 1); });  // blamed
  };
  EXPECT_THAT([&] { run(Kernel{"stride", stride}, 1, zero_buffer(4), 0); },
              blames<KernelError>("expected a step other than 0"));
}

TEST(Loops, CarryTuples) {
  const auto fibonacci = [] {
    const std::tuple start{iota({2}), full<int32_t>({2}, 1), Index(0)};
    const auto [a, b, indices] = loop({0, 10}, start, [](Index i, auto x, auto y, auto total) {
      total += i;
      return std::tuple{y, x + y, total};
    });
    return concat({a, b, full<int32_t>({1}, indices)}, 0);
  };
  EXPECT_THAT(evaluate(fibonacci), ElementsAre(55, 89, 89, 144, 45));
}

TEST(Loops, Nest) {
  const auto triangle = [] {
    return loop({0, 5}, Index(0), [](Index i, Index outer) {
      return loop({0, i}, outer, [&](Index j, Index inner) { return inner + (i * j); });
    });
  };
  EXPECT_THAT(evaluate(triangle), ElementsAre((2 * 1) + (3 * 3) + (4 * 6)));
}

TEST(Branches, RunOneArmAndReturnItsValues) {
  const auto choose = [](Tensor<int32_t> out) {
    const Index block = block_idx();
    const auto [tile, scalar] = branch(
        block == 0, [] { return std::tuple{iota({2}) + 1, Index(3)}; },
        [&] { return std::tuple{full<int32_t>({2}, 7), block + 7}; });
    store(out, {block, 0}, tile);
    store(out, {block, 2}, scalar);
    branch(block != 0, [&] { store(out, {block, 3}, 9); });
    branch(scalar > 5, [&] { store(out, {block, 4}, -1); }, [&] { store(out, {block, 4}, -2); });
  };
  Buffer out = zero_buffer<int32_t>(10);
  run(Kernel{"choose", choose}, 2, out.view({2, 5}));
  EXPECT_THAT(out.to_host(), ElementsAre(1, 2, 3, 0, -2, 7, 7, 8, 9, -1));
}

TEST(Barriers, HoldMoreBlocksThanThreads) {
  const auto rotate = [](Tensor<float> data) {
    loop({0, 3}, [&](Index) {
      const Tile next = load(data, {(block_idx() + 1) % block_num()}, {1});
      barrier();
      store(data, {block_idx()}, next);
      barrier();
    });
  };
  const int blocks = Device().cores() + 100;
  Floats expected = counting(blocks);
  Buffer data = buffer_of(expected);
  std::ranges::rotate(expected, expected.begin() + 3);
  run(Kernel{"rotate", rotate}, blocks, data);
  EXPECT_EQ(data.to_host(), expected);
}

TEST(Barriers, ThatABlockSkipsAreAnErrorAndNoHang) {
  const auto uneven = [] {
    branch(block_idx() != 2, [] { barrier(); });  // blamed
  };
  EXPECT_THAT([&] { run(Kernel{"uneven", uneven}, 5); },
              blames<KernelError>("block 0 waits here for block 2, which has finished"));
}

TEST(Barriers, DoNotHideAFailedCheck) {
  const auto quit = [] {
    check(block_idx() != 3, "not three");  // blamed
    barrier();
  };
  EXPECT_THAT([&] { run(Kernel{"quit", quit}, 5); }, blames<KernelError>("block 3: not three"));
}

TEST(Debugging, PrintsTilesScalarsAndNumbers) {
  const auto show = [] {
    print("{} of {}: {} {}", block_idx(), 1, iota<f16>({2, 2}) / 2, iota({2}) == 1);
    print("100%s");
  };
  testing::internal::CaptureStdout();
  run(Kernel{"show", show}, 1);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "0 of 1: [[0, 0.5], [0, 0.5]] [false, true]\n100%s\n");
}

TEST(Debugging, ACheckNamesTheFirstBlockThatFails) {
  const auto positive = [](Tensor<const float> in) {
    check(load(in, {block_idx() * 4}, {4}) >= 0, "expected no negatives");  // blamed
  };
  const Kernel kernel{"positive", positive};
  Floats values = counting(4000);
  EXPECT_NO_THROW(run(kernel, 1000, buffer_of(values)));
  values[1003] = values[2000] = -1;
  EXPECT_THAT([&] { run(kernel, 1000, buffer_of(values)); },
              blames<KernelError>("block 250: expected no negatives"));
}

}  // namespace
}  // namespace tw

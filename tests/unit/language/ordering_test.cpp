// Kernels whose values go wrong if a compiler reorders their work or reuses their memory badly.

#include "launching.h"

namespace tw {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr int width = 64;

/// Every element of row i is i.
View<float> numbered_rows(int rows) {
  return buffer_of(reference([](int i) { return std::floor(static_cast<float>(i) / width); },
                             counting<int>(rows * width)))
      .view({rows, width});
}

Tile<float> row_of(Tensor<const float> in, const auto& row) { return load(in, {row, 0}, {width}); }

/// The row that the function makes of 16 numbered rows and a run-time number.
template <class Function>
Floats result_of(Function function, int number = 0) {
  const auto body = [&](Tensor<const float> in, Tensor<float> out, Index n) {
    store(out, {0}, function(in, n));
  };
  Buffer out = zero_buffer(width);
  run(Kernel{"ordering", body}, 1, numbered_rows(16), out, number);
  return out.to_host();
}

TEST(Synchronisation, LoopRunsZeroTimes) {
  const auto count = [](auto in, Index n) {
    return 2 * loop({0, n}, row_of(in, 3), [](Index, auto t) { return t + 1; });
  };
  EXPECT_THAT(result_of(count, 0), Each(6));
  EXPECT_THAT(result_of(count, 1), Each(8));
  EXPECT_THAT(result_of(count, 4), Each(14));
}

TEST(Synchronisation, BackEdgeUnguarded) {
  const auto twice = [](Tensor<const float> in, Tensor<float> out) {
    loop({0, 5}, [&](Index i) { store(out, {i, 0}, row_of(in, i) * 2); });
  };
  Buffer out = zero_buffer(5 * width);
  run(Kernel{"twice", twice}, 1, numbered_rows(5), out.view({5, width}));
  EXPECT_EQ(converted<int>(out.to_host()),
            reference([](int i) { return i / width * 2; }, counting<int>(5 * width)));
}

TEST(Synchronisation, FlagsUnbalancedAcrossABranch) {
  const auto odd_rows = [](auto in, Index) {
    return loop({0, 6}, zeros<float>({width}), [&](Index i, auto total) {
      return branch(i % 2 == 1, [&] { return total + row_of(in, i); }, [&] { return total; });
    });
  };
  EXPECT_THAT(result_of(odd_rows), Each(9));
}

TEST(Synchronisation, EventIdsRunOut) {
  const auto twelve = [](auto in, Index) {
    std::vector<Tile<float>> tiles;
    for (int i = 1; i <= 12; ++i) tiles.push_back(row_of(in, i));
    return std::accumulate(tiles.begin(), tiles.end(), zeros<float>({width}));
  };
  EXPECT_THAT(result_of(twelve), Each(78));
}

TEST(Synchronisation, GmRoundTrip) {
  const auto round_trip = [](Tensor<float> first, Tensor<const float> second, Tensor<float> out) {
    const Tile before = load(second, {0}, {width});
    store(first, {0}, full<float>({width}, 7));
    store(out, {0}, load(second, {0}, {width}) + 1 + before);
  };
  Buffer data = zero_buffer(width);
  Buffer out = zero_buffer(width);
  run(Kernel{"round_trip", round_trip}, 1, data, data.view({width}), out);
  EXPECT_THAT(out.to_host(), Each(8));
}

TEST(Synchronisation, SignalOvertakesData) {
  const auto hand_over = [](Tensor<float> shared, Tensor<float> out) {
    branch(block_idx() == 1, [&] { store(shared, {0}, full<float>({width}, 9)); });
    barrier();
    branch(block_idx() == 0, [&] { store(out, {0}, load(shared, {0}, {width})); });
  };
  Buffer out = zero_buffer(width);
  run(Kernel{"hand_over", hand_over}, 2, zero_buffer(width), out);
  EXPECT_THAT(out.to_host(), Each(9));
}

TEST(Synchronisation, ReuseAddsAHazard) {
  const auto two = [](Tensor<const float> in, Tensor<float> a, Tensor<float> b) {
    store(a, {0}, sort(row_of(in, 1)).values);
    store(b, {0}, sort(load(in, {2, 0}, {width / 2})).values);
  };
  Buffer a = zero_buffer(width);
  Buffer b = zero_buffer(width / 2);
  run(Kernel{"two", two}, 1, numbered_rows(3), a, b);
  EXPECT_THAT(a.to_host(), Each(1));
  EXPECT_THAT(b.to_host(), Each(2));
}

TEST(Synchronisation, PipelinerDropsTrips) {
  const auto from_five = [](auto in, Index n) {
    return loop({5, 5 + n, buffers(3)}, zeros<float>({width}),
                [&](Index i, auto total) { return total + row_of(in, i); });
  };
  EXPECT_THAT(result_of(from_five, 0), Each(0));
  EXPECT_THAT(result_of(from_five, 1), Each(5));
  EXPECT_THAT(result_of(from_five, 2), Each(11));
  EXPECT_THAT(result_of(from_five, 7), Each(56));
}

TEST(Synchronisation, CoresShareACacheLine) {
  const auto sign = [](Tensor<int32_t> out) { store(out, {block_idx()}, block_idx() + 1); };
  Buffer out = zero_buffer<int32_t>(4);
  run(Kernel{"sign", sign}, 4, out);
  EXPECT_THAT(out.to_host(), ElementsAre(1, 2, 3, 4));
}

TEST(MemoryPlanning, LiveTileOverwritten) {
  const auto add_later = [](auto in, Index n) {
    const Tile ones = loop({0, n}, zeros<float>({width}),
                           [&](Index, auto total) { return total + row_of(in, 1); });
    return ones + row_of(in, 10);
  };
  EXPECT_THAT(result_of(add_later, 4), Each(14));
}

TEST(MemoryPlanning, UnsafeInPlaceOperation) {
  const auto flip = [](Tensor<int32_t> data) {
    store(data, {0, 0}, transpose(load(data, {0, 0}, {40, 40})));
  };
  const Ints values = counting<int>(1600);
  Buffer data = buffer_of(values);
  run(Kernel{"flip", flip}, 1, data.view({40, 40}));
  EXPECT_EQ(data.to_host(), reference([](int i) { return (i % 40 * 40) + (i / 40); }, values));
}

TEST(MemoryPlanning, RunTimeLengthSizedAsZero) {
  const auto beside = [](Tensor<const float> a, Tensor<const float> b, Tensor<float> out) {
    const Tile x = load(a, {0}, {128});
    const Tile y = load(b, {0}, {128});
    store(out, {0}, (x * max(y)) + (y * sum(x)));
  };
  Buffer out = zero_buffer(128);
  run(Kernel{"beside", beside}, 1, buffer_of(Floats(100, 1)), buffer_of(Floats(128, 2)), out);
  Floats expected(100, 202);
  expected.resize(128, 200);
  EXPECT_EQ(out.to_host(), expected);
}

}  // namespace
}  // namespace tw

// Reading and writing tensors: edges, strides, overlap and atomics.

#include "launching.h"

namespace tw {
namespace {

using testing::Each;
using testing::ElementsAre;

void copy_line(Tensor<const float> in, Tensor<float> out) { store(out, {0}, load(in, {0}, {64})); }

template <class T>
void copy_matrix(Tensor<const T> in, Tensor<T> out, Index column) {
  store(out, {0, column}, load(in, {0, 0}, {5, 11}));
}

TEST(Loads, PadOnEverySide) {
  const auto frame = [](Tensor<const float> in, Tensor<float> out, Scalar<float> filler) {
    store(out, {0, 0}, load(in, {-1, -1}, {3, 4}, pad(filler)));
    store(out, {3, 0}, prefetch(in, {0, 1}, {4}));
    store(out, {4, 0}, load_scalar(in, {0, 1}));
    store(out, {4, 1}, load_scalar(in, {1, 0}, pad(7)));
    store(out, {4, 4}, 100);
  };
  Buffer out = zero_buffer(20);
  run(Kernel{"frame", frame}, 1, buffer_of(Floats{1, 2}).view({1, 2}), out.view({5, 4}), 9);
  EXPECT_THAT(out.to_host(),
              ElementsAre(9, 9, 9, 9, 9, 1, 2, 9, 9, 9, 9, 9, 2, 0, 0, 0, 2, 7, 0, 0));
}

TEST(Loads, AtExtremeOffsetsTouchNothing) {
  const auto far = [](Tensor<float> data, Tensor<float> out, Index offset) {
    store(out, {0}, load(data, {offset}, {4}, pad(-1)));
    store(data, {offset}, full<float>({4}, 5));
  };
  const Kernel kernel{"far", far};
  Buffer data = zero_buffer(8);
  Buffer out = zero_buffer(4);
  for (const int64_t offset : {INT64_MIN, INT64_MAX, INT64_MAX - 2, int64_t{1} << 62}) {
    run(kernel, 1, data, out, offset);
    EXPECT_THAT(out.to_host(), Each(-1));
    EXPECT_THAT(data.to_host(), Each(0));
  }
}

TEST(Tensors, HaveUpToFiveAxes) {
  const auto reverse_axes = [](Tensor<const float> in, Tensor<float> out) {
    store(out, {0}, reshape(load(in, {0, 0, 0, 0, 0}, {2, 2, 2, 2, 2}), {32}));
  };
  Floats expected(32);
  for (int i = 0; i < 32; ++i) {
    for (int bit = 0; bit < 5; ++bit) expected[i] += ((i >> bit) & 1) << (4 - bit);
  }
  Buffer out = zero_buffer(32);
  run(Kernel{"reverse_axes", reverse_axes}, 1,
      buffer_of(counting(32)).view({2, 2, 2, 2, 2}, {1, 2, 4, 8, 16}), out);
  EXPECT_EQ(out.to_host(), expected);
}

TEST(Tensors, CountAxesFromEitherEnd) {
  const auto measure = [](Tensor<const float> in, Tensor<const float> unread, Tensor<float> out) {
    store(out, {0}, in.size(-1));
    store(out, {1}, load_scalar(in, {0, 0, 1}));
    store(out, {2}, in.size(-3));
    store(out, {3}, unread.size(1));
  };
  const View in = buffer_of(counting(24)).view({2, 3, 4});
  Buffer out = zero_buffer(4);
  run(Kernel{"measure", measure}, 1, in, in, out);
  EXPECT_THAT(out.to_host(), ElementsAre(4, 1, 2, 3));
}

TEST(Tensors, AreGatheredByIndexTiles) {
  const auto pick = [](Tensor<const float> in, Tensor<const int32_t> rows, Tensor<float> out) {
    const Tile row = reshape(load(rows, {0}, {4}), {4, 1});
    store(out, {0, 0}, gather(in, {row, iota({2})}, pad(-1)));
  };
  Buffer out = zero_buffer(8);
  run(Kernel{"pick", pick}, 1, buffer_of(counting(9)).view({3, 3}), buffer_of(Ints{2, -1, 0, 3}),
      out.view({4, 2}));
  EXPECT_THAT(out.to_host(), ElementsAre(6, 7, -1, -1, 0, 1, -1, -1));
}

TEST(Tensors, AreScatteredToAndTheLastLaneWins) {
  const auto place = [](Tensor<const int64_t> columns, Tensor<float> out) {
    const Tile column = load(columns, {0}, {5});
    scatter(out, {0, column}, iota<float>({5}) + 1);
    scatter(out, {block_num(), column}, 9);
  };
  Buffer out = zero_buffer(6);
  run(Kernel{"place", place}, 1, buffer_of(Longs{2, 0, 2, -1, 4}), out.view({2, 3}));
  EXPECT_THAT(out.to_host(), ElementsAre(2, 0, 3, 9, 0, 9));
}

TEST(Atomics, CombineWhatManyBlocksWrite) {
  const auto combine = [](Tensor<int32_t> sums, Tensor<float> most, Tensor<int64_t> least) {
    atomic_add(sums, {0}, iota({4}) + block_idx());
    atomic_add(sums, {0}, 1);
    atomic_max(most, {0}, iota<float>({2}) * block_idx());
    atomic_min(least, {block_idx() % 2}, -block_idx());
  };
  constexpr int blocks = 20000;
  constexpr int total = blocks * (blocks - 1) / 2;
  Buffer sums = zero_buffer<int32_t>(3);
  Buffer most = zero_buffer(2);
  Buffer least = zero_buffer<int64_t>(2);
  run(Kernel{"combine", combine}, blocks, sums, most, least);
  EXPECT_THAT(sums.to_host(), ElementsAre(total + blocks, total + blocks, total + (2 * blocks)));
  EXPECT_THAT(most.to_host(), ElementsAre(0, blocks - 1));
  EXPECT_THAT(least.to_host(), ElementsAre(2 - blocks, 1 - blocks));
}

TEST(Views, StridesIgnoredOrRefused) {
  Buffer out = zero_buffer(6);
  run(Kernel{"copy", copy_matrix<float>}, 1, buffer_of(counting(6)).view({3, 2}, {1, 3}),
      out.view({3, 2}), 0);
  EXPECT_THAT(out.to_host(), ElementsAre(0, 3, 1, 4, 2, 5));

  Floats host(8);
  run(Kernel{"copy", copy_line}, 1, buffer_of(counting(8)).view({3}, {3}, 1),
      Buffer<float>::borrow(Device(), host).view({3}, {2}));
  EXPECT_THAT(host, ElementsAre(1, 0, 4, 0, 7, 0, 0, 0));
}

TEST(Views, RunBackwardsOrStandStill) {
  const Kernel copy{"copy", copy_line};
  const Buffer in = buffer_of(counting(4));
  Buffer out = zero_buffer(4);
  run(copy, 1, in.view({4}, {-1}, 3), out);
  EXPECT_THAT(out.to_host(), ElementsAre(3, 2, 1, 0));
  run(copy, 1, in.view({4}, {0}, 2), out);
  EXPECT_THAT(out.to_host(), Each(2));
}

TEST(Views, ThatOverlapAreLoadedBeforeTheyAreStored) {
  const Kernel copy{"copy", copy_line};
  for (const auto [start, stride] : {std::pair(0, 1), {2, 1}, {20, 1}, {63, -1}}) {
    Floats expected = counting(100);
    Buffer data = buffer_of(expected);
    for (int i = 0; i < 64; ++i) expected[start + (i * stride)] = static_cast<float>(i + 1);
    run(copy, 1, data.view({64}, {1}, 1), data.view({64}, {stride}, start));
    EXPECT_EQ(data.to_host(), expected) << "stored from " << start;
  }
}

TEST(Tails, TailOverrun) {
  const auto increment = [](Tensor<float> data) {
    loop({0, data.size(0), 64}, [&](Index i) { store(data, {i}, load(data, {i}, {64}) + 1); });
  };
  const Kernel kernel{"increment", increment};
  constexpr int guard = 64;
  for (const int count : {0, 1, 63, 65}) {
    Floats expected(count + (2 * guard));
    Buffer data = buffer_of(expected);
    std::fill_n(expected.begin() + guard, count, 1);
    run(kernel, 1, data.view({count}, {1}, guard));
    EXPECT_EQ(data.to_host(), expected) << count << " elements";
  }
}

TEST(Tails, GarbageEntersAReduction) {
  const auto reduce = [](Tensor<const float> in, Tensor<float> out) {
    store(out, {0}, max(load(in, {0}, {8}, pad(-inf))));
    store(out, {1}, sum(load(in, {0}, {8})));
  };
  Buffer out = zero_buffer(2);
  run(Kernel{"reduce", reduce}, 1, buffer_of(Floats{-5, -3, -9, 100}).view({3}), out);
  EXPECT_THAT(out.to_host(), ElementsAre(-3, -17));
}

// Tiles have no valid part. The pad value does its job.
TEST(Tails, ValidShapeLostInAChain) {
  const auto chain = [](Tensor<const f16> in, Tensor<float> out) {
    store(out, {0}, sum(exp(cast<float>(load(in, {0}, {16}, pad(-inf))))));
  };
  Buffer out = zero_buffer(1);
  run(Kernel{"chain", chain}, 1, zero_buffer<f16>(16).view({3}), out);
  EXPECT_THAT(out.to_host(), ElementsAre(3));
}

TEST(Tails, StaleDataInAKTail) {
  const auto multiply = [](Tensor<const float> a, Tensor<const float> b, Tensor<float> c) {
    const auto step = [&](Index k, const Tile<float>& total) {
      return matmul(load(a, {0, k}, {32, 32}), load(b, {k, 0}, {32, 32}), total);
    };
    store(c, {0, 0}, loop({0, a.size(1), 32, buffers(2)}, zeros<float>({32, 32}), step));
  };
  const Kernel kernel{"multiply", multiply};
  Buffer out = zero_buffer(32 * 32);
  for (const float value : {not_a_number, 1.0F}) {
    const int depth = value == 1 ? 40 : 64;
    const Buffer in = buffer_of(Floats(32 * depth, value));
    run(kernel, 1, in.view({32, depth}), in.view({depth, 32}), out.view({32, 32}));
  }
  EXPECT_THAT(out.to_host(), Each(40));
}

TEST(Tails, RowsUnder32Bytes) {
  const auto maxima = [](Tensor<const float> in, Tensor<float> column, Tensor<float> line) {
    const Tile most = max(load(in, {0, 0}, {6, 8}), 1);
    store(column, {0, 0}, most);
    store(line, {0}, most);
  };
  Buffer column = zero_buffer(6);
  Buffer line = zero_buffer(6);
  run(Kernel{"maxima", maxima}, 1, buffer_of(counting(48)).view({6, 8}), column.view({6, 1}), line);
  EXPECT_THAT(column.to_host(), ElementsAre(7, 15, 23, 31, 39, 47));
  EXPECT_EQ(line.to_host(), column.to_host());
}

TEST(Tails, UnalignedGmRows) {
  Floats expected(5 * 13, -1);
  Buffer out = buffer_of(converted<f16>(expected));
  for (int i = 0; i < 55; ++i) expected[(i / 11 * 13) + (i % 11) + 1] = static_cast<float>(i);
  run(Kernel{"copy", copy_matrix<f16>}, 1, buffer_of(counting<f16>(55)).view({5, 11}),
      out.view({5, 13}), 1);
  EXPECT_EQ(converted<float>(out.to_host()), expected);
}

/// Gathers and scatters, through 16 elements of a longer buffer, by indices that wrap to 0 after
/// the first `outside` lanes.
template <class MakeIndices>
void check_indices_that_wrap(int64_t start, int outside, MakeIndices make_indices) {
  const Kernel kernel{"wrap", [&](Tensor<float> data, Tensor<float> gathered, Index k) {
                        store(gathered, {0}, gather(data, {make_indices(k)}, pad(-1)));
                        scatter(data, {make_indices(k)}, -2.0F);
                      }};
  Buffer<float> data = buffer_of(counting(70'000));
  Buffer<float> gathered = zero_buffer(16);
  run(kernel, 1, data.view({16}), gathered, start);

  Floats expected = counting(16 - outside);
  expected.insert(expected.begin(), outside, -1);
  EXPECT_EQ(gathered.to_host(), expected);
  expected = counting(data.size());
  std::fill_n(expected.begin(), 16 - outside, -2);
  EXPECT_TRUE(data.to_host() == expected);
}

TEST(Gathers, FollowUnsignedIndicesThatWrap) {
  check_indices_that_wrap(-3, 3, [](Index k) { return cast<uint32_t>(iota({16}) + k); });
  check_indices_that_wrap(250, 6, [](Index k) { return cast<uint8_t>(iota<int8_t>({16})) + k; });
  check_indices_that_wrap(-5, 5,
                          [](Index k) { return bitcast<uint16_t>(iota<int16_t>({16}) + k); });
}

}  // namespace
}  // namespace tw

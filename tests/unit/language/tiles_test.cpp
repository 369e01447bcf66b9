// Making, rearranging and reducing tiles.

#include <algorithm>

#include "launching.h"

namespace tw {
namespace {

using testing::ElementsAre;

TEST(Tiles, AreMadeFromNothing) {
  EXPECT_THAT(evaluate([] { return zeros<float>({3}); }), ElementsAre(0, 0, 0));
  EXPECT_THAT(evaluate([] { return full<f16>({2}, block_num() + 0.5); }), ElementsAre(1.5, 1.5));
  EXPECT_THAT(evaluate([] { return iota({2, 3}); }), ElementsAre(0, 1, 2, 0, 1, 2));
  EXPECT_THAT(evaluate([] { return iota<float>({2, 3}, 0); }), ElementsAre(0, 0, 0, 1, 1, 1));
}

TEST(Tiles, KnowTheirShapesWhileRecording) {
  Kernel("shapes", [] {
    const Tile x = zeros<float>({2, 3, 4});
    EXPECT_EQ(x.size(0), 2);
    EXPECT_EQ(x.size(-1), 4);
    EXPECT_EQ(sum(x, -2).shape(), Shape(2, 1, 4));
    EXPECT_EQ(transpose(x).shape(), Shape(2, 4, 3));
  });
}

TEST(Tiles, AreRearranged) {
  const auto rearranged = [](auto function) {
    return evaluate([&](auto x) { return function(reshape(x, {2, 3})); }, counting<int>(6));
  };
  EXPECT_THAT(rearranged([](auto x) { return transpose(x); }), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT(rearranged([](auto x) { return slice(x, {0, 1}, {2, 2}); }), ElementsAre(1, 2, 4, 5));
  EXPECT_THAT(rearranged([](auto x) { return slice(x, {block_num(), 0}, {1, 2}); }),
              ElementsAre(3, 4));
  EXPECT_THAT(rearranged([](auto x) { return item(slice(x, {1, 2}, {1, 1})); }), ElementsAre(5));
  EXPECT_THAT(rearranged([](auto x) { return concat({x, max(x, 1)}, -1); }),
              ElementsAre(0, 1, 2, 2, 3, 4, 5, 5));
  EXPECT_THAT(rearranged([](auto x) { return concat(std::vector{min(x, 0), x}, 0); }),
              ElementsAre(0, 1, 2, 0, 1, 2, 3, 4, 5));
  EXPECT_THAT(rearranged([](auto x) { return broadcast(min(x, 1), {2, 2, 2}); }),
              ElementsAre(0, 0, 3, 3, 0, 0, 3, 3));
}

TEST(Tiles, TransposeInAnyOrder) {
  Ints expected;
  for (int k = 0; k < 4; ++k) {
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 3; ++j) expected.push_back((12 * i) + (4 * j) + k);
    }
  }
  const auto rotate = [](auto x) { return transpose(reshape(x, {2, 3, 4}), {-1, 0, 1}); };
  EXPECT_EQ(evaluate(rotate, counting<int>(24)), expected);
}

TEST(Tiles, ASliceOutsideItsTileFailsTheLaunch) {
  const auto part = [](Tensor<int32_t> out, Index start) {
    store(out, {0}, slice(iota({8}), {start}, {2}));  // blamed
  };
  const Kernel kernel{"part", part};
  Buffer out = zero_buffer<int32_t>(2);
  for (const int start : {-1, 7}) {
    EXPECT_THAT([&] { run(kernel, 1, out, start); }, blames<KernelError>("an offset from 0 to 6"));
  }
  run(kernel, 1, out, 6);
  EXPECT_THAT(out.to_host(), ElementsAre(6, 7));
}

/// The lines of a row-major array along one axis.
std::vector<Floats> lines_along(const Floats& values, const Shape& shape, int64_t axis) {
  int64_t stride = 1;
  for (size_t inner = axis + 1; inner < shape.size(); ++inner) stride *= shape[inner];
  std::vector<Floats> lines(values.size() / shape[axis]);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    lines[(i / (stride * shape[axis]) * stride) + (i % stride)].push_back(values[i]);
  }
  return lines;
}

/// The sum, product, max, min, argmax and argmin.
std::array<double, 6> reductions_of(const Floats& line) {
  const auto most = std::ranges::max_element(line);
  const auto least = std::ranges::min_element(line);
  return {std::accumulate(line.begin(), line.end(), 0.0),
          std::accumulate(line.begin(), line.end(), 1.0, std::multiplies()),
          *most,
          *least,
          static_cast<double>(most - line.begin()),
          static_cast<double>(least - line.begin())};
}

Floats near_one(size_t count) {
  return reference([](float x) { return 1 + (x / 16); }, scattered(count));
}

TEST(Reductions, AlongEachAxis) {
  const Shape shape{3, 5, 19};
  const Floats values = near_one(3 * 5 * 19);
  for (int64_t axis = 0; axis < 3; ++axis) {
    const auto reduce = [&](auto flat) {
      const Tile x = reshape(flat, shape);
      std::vector results{sum(x, axis), prod(x, axis), max(x, axis), min(x, axis - 3)};
      results.push_back(cast<float>(argmax(x, axis)));
      results.push_back(cast<float>(argmin(x, axis)));
      for (Tile<float>& each : results) each = reshape(each, {values.size() / shape[axis], 1});
      return concat(results, 1);
    };
    std::vector<double> expected;
    for (const Floats& line : lines_along(values, shape, axis)) {
      std::ranges::copy(reductions_of(line), std::back_inserter(expected));
    }
    EXPECT_THAT(evaluate(reduce, values), is_near(expected, 1e-5)) << "axis " << axis;
  }
}

TEST(Reductions, ToAScalar) {
  const auto reduce = [](Tensor<const float> in, Tensor<float> out) {
    const Tile x = load(in, {0, 0}, {3, 7});
    static_assert(std::same_as<decltype(argmax(x)), Scalar<int32_t>>);
    store(out, {0}, sum(x));
    store(out, {1}, prod(x));
    store(out, {2}, max(x));
    store(out, {3}, min(x));
    store(out, {4}, argmax(x));
    store(out, {5}, argmin(x));
  };
  const Floats values = near_one(21);
  Buffer out = zero_buffer(6);
  run(Kernel{"reduce", reduce}, 1, buffer_of(values).view({3, 7}), out);
  const std::array expected = reductions_of(values);
  EXPECT_THAT(out.to_host(), is_near(std::vector(expected.begin(), expected.end()), 1e-5));
}

TEST(Reductions, OfMasksAreAnyAndAll) {
  const auto any_and_all = [](auto flat) {
    const Tile x = reshape(flat, {3, 2});
    return concat({max(x, 1), min(x, 1)}, 0);
  };
  EXPECT_THAT(evaluate(any_and_all, Masks{false, false, false, true, true, true}),
              ElementsAre(false, true, true, false, false, true));
}

TEST(Softmax, AlongEachAxis) {
  const Floats values = scattered(3 * 21);
  const auto matches = is_near(reference_softmax(values, 21), 1e-7);
  const auto of_rows = [](auto x) { return softmax(reshape(x, {3, 21})); };
  const auto of_columns = [](auto x) {
    return transpose(softmax(transpose(reshape(x, {3, 21})), 0));
  };
  EXPECT_THAT(evaluate(of_rows, values), matches);
  EXPECT_THAT(evaluate(of_columns, values), matches);
}

TEST(Sort, IsStableInBothOrders) {
  const Ints keys = converted<int>(scattered(50));
  for (const Order order : {Order::Ascending, Order::Descending}) {
    const int sign = order == Order::Ascending ? 1 : -1;
    Ints expected = counting<int>(keys.size());
    std::ranges::sort(expected, {}, [&](int i) { return std::pair(sign * keys[i], i); });
    for (size_t i = 0; i < keys.size(); ++i) expected.push_back(keys[expected[i]]);
    const auto sorted = [&](auto x) {
      const auto [values, indices] = sort(x, 0, order);
      return concat({indices, values}, 0);
    };
    EXPECT_EQ(evaluate(sorted, keys), expected);
  }
}

TEST(Sort, PutsNanLastInEachColumn) {
  const auto columns = [](auto x) { return sort(reshape(x, {3, 2}), 0).indices; };
  EXPECT_THAT(evaluate(columns, Floats{not_a_number, 2, inf, 1, 0, 3}),
              ElementsAre(2, 1, 1, 0, 0, 2));
}

template <class T, class Sum>
void expect_exact_matmul() {
  constexpr int m = 7;
  constexpr int k = 33;
  constexpr int n = 19;
  const Ints a = reference([](float x) { return static_cast<int>(40 * x); }, scattered(m * k));
  const Ints b = converted<int>(scattered(k * n));
  Ints expected(m * n);
  for (int i = 0; i < m * n; ++i) {
    for (int p = 0; p < k; ++p) expected[i] += 2 * a[(i / n * k) + p] * b[(p * n) + (i % n)];
  }
  const auto twice = [](auto x, auto y) {
    const Tile lhs = reshape(x, {m, k});
    const Tile rhs = reshape(y, {k, n});
    return matmul(lhs, rhs, matmul(lhs, rhs));
  };
  EXPECT_EQ(evaluate(twice, converted<T>(a), converted<T>(b)), converted<Sum>(expected));
}

TEST(Matmul, AccumulatesInThirtyTwoBits) {
  expect_exact_matmul<float, float>();
  expect_exact_matmul<f16, float>();
  expect_exact_matmul<bf16, float>();
  expect_exact_matmul<int8_t, int32_t>();
}

}  // namespace
}  // namespace tw

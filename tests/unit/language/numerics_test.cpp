// The language's rules of arithmetic, and the numerical faults that they rule out.

#include <sys/mman.h>

#include <cfenv>

#include "launching.h"

namespace tw {
namespace {

using testing::ElementsAre;
using testing::IsNan;

constexpr int32_t lowest = std::numeric_limits<int32_t>::min();
constexpr int32_t highest = std::numeric_limits<int32_t>::max();

template <class L, class R, class Sum>
constexpr bool adds_to = std::same_as<decltype(std::declval<L>() + std::declval<R>()), Sum> &&
                         std::same_as<decltype(std::declval<R>() + std::declval<L>()), Sum>;

TEST(Rules, RunTimeIntegersAre64Bit) {
  static_assert(adds_to<Scalar<int32_t>, Scalar<int8_t>, Index>);
  static_assert(adds_to<Scalar<uint32_t>, int, Index>);
  static_assert(adds_to<Index, size_t, Index>);
  static_assert(adds_to<Scalar<uint64_t>, Index, Scalar<uint64_t>>);
  EXPECT_THAT(evaluate([](auto x) { return item(x) * item(x); }, Ints{highest}),
              ElementsAre(int64_t{highest} * highest));
}

TEST(Rules, AnIntegerScalarWithAFloatGivesTheFloat) {
  static_assert(adds_to<Index, double, Scalar<float>>);
  static_assert(adds_to<Index, Scalar<f16>, Scalar<f16>>);
  static_assert(adds_to<Scalar<bf16>, double, Scalar<bf16>>);
  EXPECT_THAT(evaluate([](auto x) { return item(x) / 2.0; }, Ints{7}), ElementsAre(3.5));
}

TEST(Rules, ATileWithAScalarKeepsTheTilesType) {
  static_assert(adds_to<Tile<f16>, double, Tile<f16>>);
  static_assert(adds_to<Tile<f16>, Scalar<float>, Tile<f16>>);
  static_assert(adds_to<Tile<int8_t>, Index, Tile<int8_t>>);
  static_assert(adds_to<Tile<uint8_t>, int64_t, Tile<uint8_t>>);
  EXPECT_THAT(evaluate([](auto x) { return x + Index(100); }, std::vector<int8_t>{1, 100}),
              ElementsAre(101, -56));
}

TEST(Rules, AFractionWithAnIntegerTileIsAnError) {
  EXPECT_THAT([] { evaluate([](auto x) { return x * 0.5; }, Ints{1}); },
              throws<CompileError>("i32 cannot hold 0.5"));
  EXPECT_THAT([] { evaluate([](auto x) { return x * Scalar<float>(2); }, Ints{1}); },
              throws<CompileError>("i32 cannot hold every f32"));
}

TEST(Rules, TwoTilesGiveTheWiderType) {
  static_assert(adds_to<Tile<int8_t>, Tile<int32_t>, Tile<int32_t>>);
  static_assert(adds_to<Tile<int8_t>, Tile<uint8_t>, Tile<int16_t>>);
  static_assert(adds_to<Tile<int32_t>, Tile<uint32_t>, Tile<int64_t>>);
  static_assert(adds_to<Tile<f16>, Tile<float>, Tile<float>>);
  static_assert(adds_to<Tile<f16>, Tile<int64_t>, Tile<f16>>);
  static_assert(adds_to<Tile<f16>, Tile<bf16>, Tile<float>>);
  static_assert(adds_to<Tile<bool>, Tile<float>, Tile<float>>);
  const std::plus add;
  EXPECT_THAT(evaluate(add, std::vector<int8_t>{-1, 127}, std::vector<uint8_t>{0, 255}),
              ElementsAre(-1, 382));
  EXPECT_THAT(evaluate(add, Longs{3}, std::vector{f16(0.5)}), ElementsAre(3.5));
  EXPECT_THAT(evaluate(add, std::vector{f16(0.25)}, std::vector{bf16(131072)}),
              ElementsAre(131072.25));
  EXPECT_THAT(evaluate(add, Masks{true, false}, Floats{0.5, 0.5}), ElementsAre(1.5, 0.5));
}

TEST(Rules, IntegerDivisionTruncatesAndNeverTraps) {
  const Ints xs{-7, 7, 5, lowest};
  const Ints ys{2, -2, 0, -1};
  EXPECT_THAT(evaluate(std::divides(), xs, ys), ElementsAre(-3, -3, 0, lowest));
  EXPECT_THAT(evaluate(std::modulus(), xs, ys), ElementsAre(-1, 1, 0, 0));
  EXPECT_THAT(evaluate([](auto x) { return item(x) / 0; }, Longs{5}), ElementsAre(0));
  EXPECT_THAT(evaluate([](auto x) { return x + 1; }, Ints{highest}), ElementsAre(lowest));
}

TEST(Rules, MaxAndMinReturnNanWhichEqualsNothing) {
  const Floats xs{not_a_number, 1};
  const Floats ys{1, not_a_number};
  EXPECT_THAT(evaluate([](auto x, auto y) { return maximum(x, y); }, xs, ys),
              testing::Each(IsNan()));
  EXPECT_THAT(evaluate([](auto x, auto y) { return minimum(x, y); }, xs, ys),
              testing::Each(IsNan()));
  EXPECT_THAT(evaluate([](auto x, auto y) { return x != y; }, xs, xs), ElementsAre(true, false));
  EXPECT_THAT(evaluate([](auto x, auto y) { return x == y || x < y || x >= y; }, xs, ys),
              ElementsAre(false, false));
}

TEST(Rules, IntegersRoundToTheNearestFloat) {
  EXPECT_THAT(evaluate([](auto x) { return cast<f16>(x); }, Ints{2049, 2051, 70000, -70000}),
              ElementsAre(2048, 2052, inf, -inf));
  EXPECT_THAT(evaluate([](auto x) { return cast<float>(x); }, Ints{16777217, 16777219}),
              ElementsAre(16777216, 16777220));
}

TEST(Rules, FloatsTruncateAndSaturateToIntegers) {
  const Floats xs{1.9, -1.9, 3e9, -inf, not_a_number};
  EXPECT_THAT(evaluate([](auto x) { return cast<int32_t>(x); }, xs),
              ElementsAre(1, -1, highest, lowest, 0));
  EXPECT_THAT(evaluate([](auto x) { return cast<uint8_t>(x); }, xs), ElementsAre(1, 0, 255, 0, 0));
}

TEST(Numerics, NegativeDivision) {
  const auto divide = [](auto x, auto y) {
    return concat({floor_div(x, y), floor_mod(x, y), ceil_div(x, y)}, 0);
  };
  EXPECT_THAT(evaluate(divide, Ints{-7}, Ints{2}), ElementsAre(-4, 1, -3));
  EXPECT_THAT(evaluate(divide, Ints{7}, Ints{-2}), ElementsAre(-4, -1, -3));
  EXPECT_THAT(evaluate([] { return floor_div(Index(-7), 2); }), ElementsAre(-4));
  EXPECT_THAT(evaluate([] { return floor_mod(7, Index(-2)); }), ElementsAre(-1));
}

TEST(Numerics, ThirtyTwoBitOffsetsWrap) {
  constexpr int64_t columns = (int64_t{1} << 30) + 8;
  constexpr size_t bytes = 3 * columns;
  void* sparse = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(sparse, MAP_FAILED);
  const std::span memory(static_cast<int8_t*>(sparse), bytes);
  memory[2147483664] = 42;

  const auto read = [](Tensor<const int8_t> in, Tensor<int8_t> out) {
    store(out, {0}, load_scalar(in, {2, 0}));
    store(out, {1}, load(in, {2, 0}, {1}));
    store(out, {2}, gather(in, {full<int32_t>({1}, 2), 0}));
  };
  Buffer out = zero_buffer<int8_t>(3);
  run(Kernel{"read", read}, 1, Buffer<int8_t>::borrow(Device(), memory).view({3, columns}), out);
  EXPECT_THAT(out.to_host(), ElementsAre(42, 42, 42));
  munmap(sparse, bytes);
}

TEST(Numerics, WrongDefaultRounding) {
  EXPECT_THAT(evaluate([](auto x) { return cast<f16>(x); }, Floats{2049, 2051, 65519, 65520}),
              ElementsAre(2048, 2052, 65504, inf));
  EXPECT_THAT(evaluate([](auto x) { return cast<bf16>(x); }, Floats{257, 259}),
              ElementsAre(256, 260));
  EXPECT_THAT(evaluate([] { return cast<f16>(Scalar<float>(2051)); }), ElementsAre(2052));
  EXPECT_THAT(evaluate([] { return Scalar<bf16>(259); }), ElementsAre(260));
}

TEST(Numerics, RoundingModeIgnored) {
  EXPECT_THAT(evaluate([](auto x) { return cast<f16>(x, Rounding::TowardZero); }, Floats{2051}),
              ElementsAre(2050));
  EXPECT_THAT(evaluate([] { return cast<f16>(Scalar<float>(2051), Rounding::TowardZero); }),
              ElementsAre(2050));
}

TEST(Numerics, NarrowAccumulator) {
  const auto total = [](auto x) { return sum(x); };
  EXPECT_THAT(evaluate(total, std::vector(3000, f16(1))), ElementsAre(3000));
  EXPECT_THAT(evaluate(total, std::vector(65536, bf16(1))), ElementsAre(65536));
  const auto columns = [](auto x) { return sum(reshape(x, {3000, 2}), 0); };
  EXPECT_THAT(evaluate(columns, std::vector(6000, f16(1))), ElementsAre(3000, 3000));
}

TEST(Numerics, NanDropped) {
  for (int place = 0; place < 3; ++place) {
    Floats xs{1, 3};
    xs.insert(xs.begin() + place, not_a_number);
    EXPECT_THAT(evaluate([](auto x) { return max(x); }, xs), ElementsAre(IsNan()));
    EXPECT_THAT(evaluate([](auto x) { return argmax(x); }, xs), ElementsAre(place));
  }
}

TEST(Numerics, SoftmaxOverMinusInfinity) {
  const auto online = [](Tensor<const float> in, Tensor<float> out) {
    const Range pairs{0, in.size(0), 2};
    // A maximum that starts finite never makes inf - inf.
    const std::tuple start{Scalar<float>(std::numeric_limits<float>::lowest()), Scalar<float>(0)};
    const auto [top, total] = loop(pairs, start, [&](Index i, auto old_top, auto old_total) {
      const Tile x = load(in, {i}, {2});
      const Scalar new_top = maximum(old_top, max(x));
      return std::tuple{new_top, (old_total * exp(old_top - new_top)) + sum(exp(x - new_top))};
    });
    store(out, {0}, exp(load(in, {0}, {4}) - top) / total);
  };
  const Floats xs{-inf, -inf, 0, 0};
  Buffer out = zero_buffer(4);
  run(Kernel{"online", online}, 1, buffer_of(xs), out);
  EXPECT_THAT(out.to_host(), ElementsAre(0, 0, 0.5, 0.5));
  EXPECT_THAT(evaluate([](auto x) { return softmax(x); }, xs), ElementsAre(0, 0, 0.5, 0.5));
}

/// Nothing here is loaded, so the compiler may work it all out itself.
TEST(Numerics, HoldForConstants) {
  const auto lane = [](auto scalar) { return full<float>({1}, cast<float>(scalar)); };
  const auto divide = [&](int a, int b) {
    return evaluate([&] {
      const Index x(a);
      return concat({lane(floor_div(x, b)), lane(floor_mod(x, b)), lane(ceil_div(x, b))}, 0);
    });
  };
  EXPECT_THAT(divide(-7, 2), ElementsAre(-4, 1, -3));
  EXPECT_THAT(divide(7, -2), ElementsAre(-4, -1, -3));

  const auto half = [&](float x) { return lane(cast<f16>(Scalar<float>(x))); };
  const auto brain = [&](float x) { return lane(cast<bf16>(Scalar<float>(x))); };
  const auto rounded = [&] {
    return concat({half(2049), half(2051), half(65519), half(65520), brain(257), brain(259)}, 0);
  };
  EXPECT_THAT(evaluate(rounded), ElementsAre(2048, 2052, 65504, inf, 256, 260));
  EXPECT_THAT(evaluate([] { return sum(full<f16>({3000}, 1)); }), ElementsAre(3000));

  for (int place = 0; place < 3; ++place) {
    Floats xs{1, 3};
    xs.insert(xs.begin() + place, not_a_number);
    const auto tile = [&] {
      return concat({full<float>({1}, xs[0]), full<float>({1}, xs[1]), full<float>({1}, xs[2])}, 0);
    };
    EXPECT_THAT(evaluate([&] { return max(tile()); }), ElementsAre(IsNan()));
    EXPECT_THAT(evaluate([&] { return argmax(tile()); }), ElementsAre(place));
  }

  const auto online = [] {
    const std::array blocks{full<float>({2}, -inf), full<float>({2}, 0)};
    const Scalar first = maximum(max(blocks[0]), std::numeric_limits<float>::lowest());
    const Scalar top = maximum(first, max(blocks[1]));
    const Scalar total =
        (sum(exp(blocks[0] - first)) * exp(first - top)) + sum(exp(blocks[1] - top));
    return exp(concat({blocks[0], blocks[1]}, 0) - top) / total;
  };
  EXPECT_THAT(evaluate(online), ElementsAre(0, 0, 0.5, 0.5));
}

TEST(Numerics, ImpossiblePadValue) {
  const auto padded = [](Tensor<const int32_t> in) {
    load(in, {0}, {8}, pad(-inf));  // blamed
  };
  EXPECT_THAT([&] { Kernel("padded", padded); }, blames<CompileError>("i32 cannot hold -inf"));
}

TEST(Numerics, DeviceCompilerRejectsValidCode) {
  EXPECT_THAT(evaluate([] { return Scalar<f16>(1.5) + Scalar<f16>(2.25); }), ElementsAre(3.75));
}

TEST(Results, IgnoreTheCallersFloatingPointMode) {
  const Kernel kernel{"nudge", [](Tensor<float> x) {
                        store(x, {block_idx() * 16}, load(x, {block_idx() * 16}, {16}) + 0x1p-30F);
                      }};
  Buffer<float> x = buffer_of(Floats(64, 1));
  // Threads that start now inherit the mode, so whichever runs a block would round up.
  std::fesetround(FE_UPWARD);
  run(kernel, 4, x);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(x.to_host(), Floats(64, 1));
}

}  // namespace
}  // namespace tw

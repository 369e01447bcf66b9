// Each operator and elementwise function, against plain C++.

#include "launching.h"

namespace tw {
namespace {

using testing::ElementsAre;

const Ints left{7, -7, 100, 0, -1, 12345, 3, 5};
const Ints right{2, 2, 7, 5, 3, 11, 3, 9};

// The expression means the same for tiles as for the elements in C++.
#define EXPECT_AS_IN_CPP(expression, xs, ys)                                              \
  EXPECT_EQ(evaluate([](auto x, [[maybe_unused]] auto y) { return expression; }, xs, ys), \
            reference([](auto x, [[maybe_unused]] auto y) { return expression; }, xs, ys))

TEST(Operators, OnIntegers) {
  EXPECT_AS_IN_CPP((x + y) * (x - y), left, right);
  EXPECT_AS_IN_CPP(x / y, left, right);
  EXPECT_AS_IN_CPP(x % y, left, right);
  EXPECT_AS_IN_CPP((x & y) + ((x | y) * 3) + ((x ^ y) * 7), left, right);
  EXPECT_AS_IN_CPP((x << y) + (x >> y), left, right);
  EXPECT_AS_IN_CPP((-x * 3) + ~y, left, right);
  EXPECT_AS_IN_CPP((100 - x) + (100 / y) + (1 << y), left, right);
}

TEST(Operators, OnFloats) {
  const Floats xs = scattered(37);
  const Floats ys = reference([](float i) { return i + 0.7F; }, counting(37));
  EXPECT_AS_IN_CPP(x + y, xs, ys);
  EXPECT_AS_IN_CPP(-x - y, xs, ys);
  EXPECT_AS_IN_CPP(x * y, xs, ys);
  EXPECT_AS_IN_CPP(x / y, xs, ys);
}

TEST(Operators, Compare) {
  EXPECT_AS_IN_CPP(x == y, left, right);
  EXPECT_AS_IN_CPP(x != y, left, right);
  EXPECT_AS_IN_CPP(x < y, left, right);
  EXPECT_AS_IN_CPP(x <= y, left, right);
  EXPECT_AS_IN_CPP(x > y, left, right);
  EXPECT_AS_IN_CPP(x >= y, left, right);
  EXPECT_AS_IN_CPP((3 < x && 7 != y) || !(x != -1) || 5 == y, left, right);
  for (const bool flag : {false, true}) {
    const auto mixed = [flag](auto x) { return (flag && (x || !flag)) != (flag || (x && !flag)); };
    EXPECT_EQ(evaluate(mixed, Masks{false, true}), reference(mixed, Masks{false, true}));
  }
}

TEST(Operators, CompareAnyTwoKindsOfOperand) {
  const Floats reals = converted<float>(right);
  EXPECT_EQ(evaluate([](auto x, auto y) { return x != y; }, left, reals),
            reference(std::not_equal_to(), left, right));
  const Masks is_three = reference([](int x) { return x == 3; }, left);
  EXPECT_EQ(evaluate([](auto x) { return Index(3) == x; }, left), is_three);
  EXPECT_EQ(evaluate([](auto x) { return !(x != Index(3)); }, left), is_three);
  EXPECT_THAT(evaluate([] { return Index(3) == Scalar<float>(3); }), ElementsAre(true));
}

TEST(Operators, Assign) {
  const auto update = [](auto x, auto y) {
    x += y;
    x *= 9;
    x -= 1;
    x /= y;
    x <<= 3;
    x |= y;
    x ^= 21;
    x >>= 1;
    x %= 1000;
    x &= 0x7f7;
    return x;
  };
  EXPECT_EQ(evaluate(update, left, right), reference(update, left, right));
}

TEST(Operators, BroadcastAsNumPyDoes) {
  const auto table = [](auto x, auto y) { return (reshape(x, {2, 1}) * 10) + y; };
  EXPECT_THAT(evaluate(table, Ints{1, 2}, Ints{3, 4, 5}), ElementsAre(13, 14, 15, 23, 24, 25));
}

#define EXPECT_FUNCTION(name, exact, xs)                    \
  EXPECT_THAT(evaluate([](auto x) { return name(x); }, xs), \
              is_near(reference([](double x) { return exact; }, xs), 4e-6))

TEST(Functions, AreCloseToFloat64) {
  const Floats any = scattered(101);
  const Floats positive = reference([](float x) { return std::fabs(x) + 0.1F; }, any);
  EXPECT_FUNCTION(tw::abs, std::fabs(x), any);
  EXPECT_FUNCTION(tw::relu, std::max(x, 0.0), any);
  EXPECT_FUNCTION(tw::floor, std::floor(x), any);
  EXPECT_FUNCTION(tw::ceil, std::ceil(x), any);
  EXPECT_FUNCTION(tw::exp, std::exp(x), any);
  EXPECT_FUNCTION(tw::log, std::log(x), positive);
  EXPECT_FUNCTION(tw::sqrt, std::sqrt(x), positive);
  EXPECT_FUNCTION(tw::rsqrt, 1 / std::sqrt(x), positive);
  EXPECT_FUNCTION(tw::tanh, std::tanh(x), any);
  EXPECT_FUNCTION(tw::erf, std::erf(x), any);
  EXPECT_FUNCTION(tw::sin, std::sin(x), any);
  EXPECT_FUNCTION(tw::cos, std::cos(x), any);
  EXPECT_FUNCTION(tw::sigmoid, 1 / (1 + std::exp(-x)), any);
}

TEST(Functions, TakeScalars) {
  EXPECT_THAT(evaluate([](auto x) { return exp(item(x)); }, Floats{0.5}),
              is_near(std::vector{std::exp(0.5)}, 2e-7));
  EXPECT_THAT(evaluate([](auto x) { return abs(minimum(item(x), -9)); }, Ints{-4}), ElementsAre(9));
}

TEST(Functions, SigmoidSaturates) {
  EXPECT_THAT(evaluate([](auto x) { return sigmoid(x); }, Floats{-inf, -200, 200, inf}),
              ElementsAre(0, 0, 1, 1));
}

TEST(Functions, MaximumMinimumAndSelect) {
  const Ints larger = reference([](int x, int y) { return std::max(x, y); }, left, right);
  EXPECT_EQ(evaluate([](auto x, auto y) { return maximum(x, y); }, left, right), larger);
  EXPECT_EQ(evaluate([](auto x, auto y) { return select(x > y, x, y); }, left, right), larger);
  EXPECT_EQ(evaluate([](auto x) { return minimum(4, x); }, left),
            reference([](int x) { return std::min(4, x); }, left));
  EXPECT_EQ(evaluate([](auto x) { return select(x > 0, 1, -0.5); }, left),
            reference([](int x) { return x > 0 ? 1 : -0.5F; }, left));
}

TEST(Functions, RoundedDivisions) {
  Ints xs;
  Ints ys;
  for (int x = -7; x <= 7; ++x) {
    for (const int y : {-3, -2, -1, 1, 2, 3}) {
      xs.push_back(x);
      ys.push_back(y);
    }
  }
  const auto floored = [](double x, double y) { return static_cast<int>(std::floor(x / y)); };
  EXPECT_EQ(evaluate([](auto x, auto y) { return floor_div(x, y); }, xs, ys),
            reference(floored, xs, ys));
  EXPECT_EQ(evaluate([](auto x, auto y) { return floor_mod(x, y); }, xs, ys),
            reference([&](int x, int y) { return x - (floored(x, y) * y); }, xs, ys));
  EXPECT_EQ(evaluate([](auto x, auto y) { return ceil_div(x, y); }, xs, ys),
            reference([&](int x, int y) { return -floored(-x, y); }, xs, ys));
}

TEST(Casts, SaturateWhenATileNarrows) {
  const std::vector<int32_t> xs{-70000, -129, -5, 200, 300};
  EXPECT_THAT(evaluate([](auto x) { return cast<int8_t>(x); }, xs),
              ElementsAre(-128, -128, -5, 127, 127));
  EXPECT_THAT(evaluate([](auto x) { return cast<uint8_t>(x); }, xs),
              ElementsAre(0, 0, 0, 200, 255));
  EXPECT_THAT(evaluate([](auto x) { return cast<int16_t>(cast<uint32_t>(x)); }, xs),
              ElementsAre(32767, 32767, 32767, 200, 300));
}

TEST(Casts, RoundInEachMode) {
  const auto rounded = [](Rounding mode) {
    return evaluate([&](auto x) { return cast<int32_t>(x, mode); }, Floats{-2.5, -0.7, 2.5, 3.5});
  };
  EXPECT_THAT(rounded(Rounding::NearestEven), ElementsAre(-2, -1, 2, 4));
  EXPECT_THAT(rounded(Rounding::NearestAway), ElementsAre(-3, -1, 3, 4));
  EXPECT_THAT(rounded(Rounding::TowardZero), ElementsAre(-2, 0, 2, 3));
  EXPECT_THAT(rounded(Rounding::Down), ElementsAre(-3, -1, 2, 3));
  EXPECT_THAT(rounded(Rounding::Up), ElementsAre(-2, 0, 3, 4));
  EXPECT_THAT(
      evaluate([](auto x) { return cast<f16>(x, Rounding::Odd); }, Floats{2048, 2049, 2053}),
      ElementsAre(2048, 2050, 2054));
}

TEST(Casts, BitcastKeepsTheBits) {
  const Floats xs = scattered(9);
  EXPECT_EQ(evaluate([](auto x) { return bitcast<uint32_t>(x); }, xs),
            reference([](float x) { return std::bit_cast<uint32_t>(x); }, xs));
}

}  // namespace
}  // namespace tw

// What the builder makes of simpler operations, and views and while loops. These also run on the
// model. tests/random has the back ends' share.

#include <bit>
#include <cstdio>
#include <random>

#include "launching.h"

namespace tw {
namespace {

using detail::Access;
using testing::ElementsAre;
namespace record = detail::record;

constexpr int row = 512;

/// `function` of each pair, computed a row at a time.
template <class T, class Function>
std::vector<T> map_pairs(Function function, const std::vector<T>& a, const std::vector<T>& b) {
  const auto body = [&](Tensor<T> out, Tensor<const T> x, Tensor<const T> y) {
    loop({0, out.size(0), row},
         [&](Index i) { store(out, {i}, function(load(x, {i}, {row}), load(y, {i}, {row}))); });
  };
  Buffer<T> out = zero_buffer<T>(std::ssize(a));
  run(Kernel{"map", body}, 1, out, buffer_of(a), buffer_of(b));
  return out.to_host();
}

/// An infinity counts as 2^128. A wrong NaN, sign or infinity counts as infinite.
double error_in_ulp(float actual, double exact) {
  if (std::isnan(actual) || std::isnan(exact))
    return std::isnan(actual) == std::isnan(exact) ? 0 : inf;
  if (std::signbit(actual) != std::signbit(exact) || (std::isinf(exact) && actual != exact))
    return inf;
  const auto clip = [](double x) { return std::min(std::abs(x), 0x1p128); };
  const int exponent = std::ilogb(std::clamp(std::abs(exact), 0x1p-126, 0x1p127));
  return std::abs(clip(actual) - clip(exact)) / std::ldexp(1.0, exponent - 23);
}

void expect_within(double bound, const char* name, auto function, auto exact, const Floats& a,
                   const Floats& b) {
  const Floats results = map_pairs(function, a, b);
  const auto errors = reference(
      [&](float r, double x, double y) { return error_in_ulp(r, exact(x, y)); }, results, a, b);
  const size_t worst = std::ranges::max_element(errors) - errors.begin();
  std::printf("%s: %.2f ulp\n", name, errors[worst]);
  EXPECT_LE(errors[worst], bound) << name << " of " << a[worst] << ", " << b[worst] << " gave "
                                  << results[worst];
}

Floats edges() {
  Floats values{not_a_number};
  for (const float x :
       {0.0F, 0x1p-149F, 0x1p-127F, 0x1p-126F, 0.5F, 0x1.fffffep-1F, 1.0F, 0x1.000002p0F, 1.5F,
        2.0F, 3.0F, 89.0F, 89.5F, 128.0F, 149.0F, 0x1.fffffep23F, 0x1p24F, 0x1.fffffep127F, inf}) {
    values.insert(values.end(), {x, -x});
  }
  return values;
}

/// Any bits, and more where the functions are not flat.
Floats samples(unsigned seed) {
  std::mt19937 random(seed);
  Floats values;
  for (int i = 0; i < 8192; ++i) {
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(random())));
    for (const float limit : {1.5F, 10.0F, 160.0F}) {
      values.push_back(std::uniform_real_distribution(-limit, limit)(random));
    }
  }
  return values;
}

/// Samples, and each edge with each.
std::pair<Floats, Floats> sample_pairs() {
  std::pair pairs{samples(1), samples(2)};
  std::ranges::shuffle(pairs.second, std::mt19937(3));
  for (const float x : edges()) {
    for (const float y : edges()) {
      pairs.first.push_back(x);
      pairs.second.push_back(y);
    }
  }
  return pairs;
}

template <class V, class... Operands>
V python(std::string_view op, const Operands&... operands) {
  return Access::make<V>(record::binary(op, detail::operand(operands)..., {}));
}

TEST(Composites, FunctionsAreAccurate) {
  const Floats x = sample_pairs().first;
#define EXPECT_ACCURATE(name, bound)                      \
  expect_within(                                          \
      bound, #name, [](auto a, auto) { return name(a); }, \
      [](double a, double) { return std::name(a); }, x, x)
  EXPECT_ACCURATE(exp2, 1);
  EXPECT_ACCURATE(log2, 2);
  EXPECT_ACCURATE(sinh, 5);
  EXPECT_ACCURATE(cosh, 5);
  EXPECT_ACCURATE(tan, 5);
#undef EXPECT_ACCURATE
}

TEST(Composites, PowersOfTwoAreExact) {
  const Floats exponents{-149, -127, -1, 0, 3, 127};
  const Floats powers{0x1p-149F, 0x1p-127F, 0.5F, 1, 8, 0x1p127F};
  EXPECT_EQ(evaluate([](auto x) { return exp2(x); }, exponents), powers);
  EXPECT_EQ(evaluate([](auto x) { return log2(x); }, powers), exponents);
  EXPECT_THAT(evaluate([] { return log2(exp2(Scalar<float>(-7))); }), ElementsAre(-7));
}

TEST(Composites, PowIsAccurate) {
  auto [x, y] = sample_pairs();
  // Results of every size, and whole exponents for negative bases.
  for (const float base : samples(4)) {
    const float exponent = static_cast<float>((x.size() % 277)) - 149;
    const float y_for_it = exponent / std::log2(std::abs(base));
    x.push_back(base);
    y.push_back(base < 0 ? std::round(y_for_it) : y_for_it);
  }
  const auto exact = [](double a, double b) { return std::pow(a, b); };
  expect_within(5, "pow", [](auto a, auto b) { return pow(a, b); }, exact, x, y);
  for (const float known : {-1.0F, 0.0F, 0.5F, 2.0F, 3.0F, 4.0F, 2.5F}) {
    const auto raise = [&](auto a, auto) { return pow(a, known); };
    expect_within(5, "pow by a constant", raise, exact, edges(), Floats(edges().size(), known));
  }
  EXPECT_THAT(evaluate([](auto e) { return pow(2, e); }, Floats{-1, 10}), ElementsAre(0.5, 1024));
  EXPECT_THAT(evaluate([](auto b) { return pow(b, 2); }, std::vector{f16(3)}), ElementsAre(9));
}

TEST(Composites, PowOfIntegersWrapsAndTruncates) {
  const Ints bases{3, -2, 0, 7, 2, -1, -1, 1, 0, 3};
  const Ints exponents{4, 5, 0, 12, -1, -3, -4, INT32_MIN, -2, INT32_MAX};
  EXPECT_THAT(evaluate([](auto x, auto y) { return pow(x, y); }, bases, exponents),
              ElementsAre(81, -32, 1, 956385313, 0, -1, 1, 1, 0, -1431655765));
  const std::vector<uint8_t> bytes{2, 3, 255};
  EXPECT_THAT(evaluate([](auto x) { return pow(x, 5); }, bytes), ElementsAre(32, 243, 255));
  EXPECT_THAT(evaluate([](auto x) { return pow(x, block_num() + 1); }, bytes),
              ElementsAre(4, 9, 1));
  EXPECT_THAT(evaluate([](auto y) { return pow(2, y); }, bytes), ElementsAre(4, 8, 0));
  EXPECT_THAT(evaluate([] { return pow(Index(10), block_num() * 18); }),
              ElementsAre(1'000'000'000'000'000'000));
}

TEST(Composites, PythonDividesAsTheTableSays) {
  const auto quotient = []<class V>(V a, V b) { return python<V>("python_floor_div", a, b); };
  const auto modulo = []<class V>(V a, V b) { return python<V>("python_mod", a, b); };
  EXPECT_THAT(evaluate(quotient, Ints{7, -7, 7}, Ints{2, 2, 0}), ElementsAre(3, -4, 0));
  EXPECT_THAT(evaluate(modulo, Ints{7, -7, 7}, Ints{-2, 2, 0}), ElementsAre(-1, 1, 0));
  EXPECT_THAT(evaluate(quotient, Floats{7}, Floats{2}), ElementsAre(3.5));

  auto [x, y] = sample_pairs();
  x.erase(x.begin(), x.end() - (8 * row));
  y.erase(y.begin(), y.end() - (8 * row));
  const auto exact = [](double a, double b) {
    const double rest = std::fmod(a, b);
    if (rest == 0) return std::copysign(0.0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
  };
  expect_within(0.5, "%", modulo, exact, x, y);
}

TEST(Composites, Hf32KeepsElevenBits) {
  const auto hf32 = [](Tile<float> x) { return detail::unary("hf32", x, {}); };
  const Floats values{0x1.001p0F, 0x1.003p0F, -0x1.0011p0F,
                      0x1.002p0F, inf,        std::bit_cast<float>(0x7fffffff)};
  EXPECT_THAT(evaluate(hf32, values),
              is_near(Floats{1, 0x1.004p0F, -0x1.002p0F, 0x1.002p0F, inf, not_a_number}, 0));
}

TEST(Composites, NormsFollowFloat64) {
  constexpr size_t cols = 50;
  const Floats x = reference([](float v) { return v + 100; }, scattered(3 * cols));
  const Floats gamma = scattered(cols);
  std::vector<double> layer;
  std::vector<double> rms;
  for (size_t start = 0; start < x.size(); start += cols) {
    const std::span line = std::span(x).subspan(start, cols);
    const double mean = std::accumulate(line.begin(), line.end(), 0.0) / cols;
    double variance = 0;
    for (const double v : line) variance += (v - mean) * (v - mean) / cols;
    for (size_t i = 0; i < cols; ++i) {
      layer.push_back(((line[i] - mean) / std::sqrt(variance + 0.25) * gamma[i]) + 2);
      rms.push_back(line[i] / std::sqrt(variance + (mean * mean) + 0.25) * gamma[i]);
    }
  }
  const auto by_layer = [&](auto v, auto g) {
    return layer_norm(reshape(v, {3, cols}), g, 2, 0.25);
  };
  const auto by_rms = [&](auto v, auto g) { return rms_norm(reshape(v, {3, cols}), g, 0.25); };
  EXPECT_THAT(evaluate(by_layer, x, gamma), is_near(layer, 5e-5));
  EXPECT_THAT(evaluate(by_rms, x, gamma), is_near(rms, 2e-6));

  const auto stretch = [](auto v) { return rms_norm(v, zeros<float>({2, 4}), 0); };  // blamed
  EXPECT_THAT([&] { evaluate(stretch, counting(4)); },
              blames<CompileError>("expected weights that broadcast to 4, got 2x4"));
}

TEST(Composites, SeveralAxesRoundOnce) {
  const auto total = [](const Shape& axes) {
    return [=](Tile<f16> x) {
      const auto cube = Access::handle(reshape(x, {2, 2, 2}));
      return Access::make<Tile<f16>>(record::reduce_axes("add", cube, axes, false, {}));
    };
  };
  const auto values = converted<f16>(Floats{2048, 1, 3, 4, 1, 0, 5, 6});
  EXPECT_THAT(evaluate(total({0, -1}), values), ElementsAre(2050, 18));
  EXPECT_THAT(evaluate(total({0, 1, 2}), values), ElementsAre(2068));
  EXPECT_THAT([&] { evaluate(total({2, -1}), values); },
              throws<CompileError>("each axis at most once, got [2, -1]"));
}

TEST(Composites, ReindexGivesZeroOutside) {
  const auto pick = [](auto x, auto i) { return reindex(reshape(x + 1, {2, 3}), i); };
  EXPECT_THAT(evaluate(pick, counting(6), Ints{5, 0, -1, 6, 3}), ElementsAre(6, 1, 0, 0, 4));
  EXPECT_THAT(evaluate(pick, counting<int8_t>(6), Longs{2, int64_t{1} << 32}), ElementsAre(3, 0));
}

TEST(Composites, RowsMoveByIndex) {
  const auto move = [](Tensor<const float> table, Tensor<const int16_t> ids, Tensor<float> gathered,
                       Tensor<float> scattered, Index count) {
    const auto indices = Access::handle(load(ids, {0}, {4}));
    const auto limit = detail::operand(count);
    const auto rows = record::gather_rows(Access::handle(table), Offsets{1, 1}, indices, Shape{3},
                                          limit, detail::operand(-1), {});
    store(gathered, {0, 0}, Access::make<Tile<float>>(rows));
    record::scatter_rows(Access::handle(scattered), Offsets{1}, indices, rows, limit, {});
  };
  Buffer gathered = zero_buffer(12);
  Buffer scattered = zero_buffer(6);
  run(Kernel{"move", move}, 1, buffer_of(counting(12)).view({2, 3, 2}),
      buffer_of(std::vector<int16_t>{1, -1, 0, 0}), gathered.view({4, 3}), scattered.view({3, 2}),
      3);
  EXPECT_THAT(gathered.to_host(), ElementsAre(10, 11, -1, -1, -1, -1, 8, 9, -1, -1, -1, -1));
  EXPECT_THAT(scattered.to_host(), ElementsAre(0, 0, 8, 9, 10, 11));
}

TEST(Parts, ViewsOfSeveralRanksShareOneArray) {
  const auto shift = [](Tensor<float> flat, Index cols) {
    const auto matrix = view(flat, 2, {2, cols});
    const auto x = load(matrix, {0, 1}, {2, 3}, pad(-1));
    loop({0, matrix.size(0)},
         [&](Index i) { store(view(flat, 3 * i, {3}), {0}, slice(x, {i, 0}, {1, 3})); });
  };
  Buffer data = buffer_of(counting(8));
  run(Kernel{"shift", shift}, 1, data, 3);
  EXPECT_THAT(data.to_host(), ElementsAre(3, 4, -1, 6, 7, -1, 6, 7));
}

TEST(Parts, AViewMustLieInsideItsArray) {
  const auto fill = [](Tensor<float> flat, Index offset, Index rows, Index cols) {
    const auto matrix = view(flat, offset, {rows, cols});  // blamed
    store(matrix, {0, 0}, full<float>({8, 8}, 1));
  };
  const Kernel kernel{"fill", fill};
  Buffer data = zero_buffer(12);
  constexpr int64_t huge = int64_t{1} << 32;
  for (const auto& [offset, rows, cols] : std::vector<std::array<int64_t, 3>>{
           {1, 3, 4}, {-1, 1, 1}, {13, 0, 0}, {0, -1, -1}, {0, 0, -1}, {0, huge, huge}}) {
    const std::string sizes = std::to_string(rows) + "x" + std::to_string(cols);
    EXPECT_THAT([&] { run(kernel, 1, data, offset, rows, cols); },
                blames<KernelError>(sizes + " elements at offset " + std::to_string(offset) +
                                    " does not lie inside its array of 12"));
  }
  run(kernel, 1, data, 12, huge, 0);
  run(kernel, 1, data, 12, 0, huge);
  run(kernel, 1, zero_buffer(0), 0, 0, 5);
  EXPECT_EQ(data.to_host(), Floats(12));
  run(kernel, 1, data, 0, 3, 4);
  EXPECT_EQ(data.to_host(), Floats(12, 1));
}

TEST(Parts, AMatmulChecksItsViews) {
  const auto square = [](Tensor<const f16> in, Tensor<float> out, Index n) {
    const auto x = load(view(in, 0, {n, n}), {0, 0}, {16, 16});  // blamed
    store(view(out, 0, {2, 2}), {0, 0}, matmul(x, x));
  };
  const Kernel kernel{"square", square};
  const Buffer in = buffer_of(counting<f16>(4));
  Buffer out = zero_buffer(4);
  EXPECT_THAT([&] { run(kernel, 1, in, out, 3); }, blames<KernelError>("3x3 elements"));
  run(kernel, 1, in, out, 2);
  EXPECT_THAT(out.to_host(), ElementsAre(2, 3, 6, 11));
}

TEST(Parts, AClipShortensATransfer) {
  const auto copy = [](Tensor<const float> in, Tensor<float> out, Index count) {
    const auto x = load(clip(in, {0, 1}, {count}), {0, 1}, {2, 3}, pad(-1));
    store(clip(out, {0, 0}, {count - 1, 3}), {0, 0}, x);
  };
  const Kernel kernel{"copy", copy};
  const auto copied = [&](int64_t count) {
    Buffer out = zero_buffer(6);
    run(kernel, 1, buffer_of(counting(8)).view({2, 4}), out.view({2, 3}), count);
    return out.to_host();
  };
  EXPECT_THAT(copied(2), ElementsAre(1, 2, -1, 0, 0, 0));
  EXPECT_THAT(copied(INT64_MAX), ElementsAre(1, 2, 3, 5, 6, 7));
  EXPECT_EQ(copied(-5), Floats(6));
}

TEST(While, RunsUntilItsTestFails) {
  const auto collatz = [](Tile<int32_t> start) {
    const auto goes_on = [](auto x, Index) { return max(x) > 1; };
    const auto step = [](auto x, Index trips) {
      return std::tuple{select(x == 1, 1, select((x & 1) == 0, x >> 1, (3 * x) + 1)), trips + 1};
    };
    return std::get<1>(loop_while(std::tuple{start, Index(0)}, goes_on, step));
  };
  EXPECT_THAT(evaluate(collatz, Ints{6, 27, 1}), ElementsAre(111));
  EXPECT_THAT(evaluate(collatz, Ints{1}), ElementsAre(0));
}

TEST(While, KeepsTheShapesThatItCarries) {
  const auto grow = [](Tile<float> start) {
    const auto goes_on = [](auto x) { return max(x) < 9; };
    return loop_while(start, goes_on, [](auto x) { return concat({x, x}, 0); });  // blamed
  };
  EXPECT_THAT([&] { evaluate(grow, counting(2)); },
              blames<CompileError>("while: expected value 0 to be 2xf32"));
}

}  // namespace
}  // namespace tw

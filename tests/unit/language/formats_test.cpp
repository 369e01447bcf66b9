// f64 and the 8-bit floats in C++. The Python tests hold the kernels' casts to ml_dtypes.

#include <numbers>

#include "launching.h"

namespace tw {
namespace {

using testing::ElementsAre;

template <class L, class R>
using Sum = decltype(std::declval<Tile<L>>() + std::declval<Tile<R>>())::value_type;

static_assert(std::same_as<Sum<f16, double>, double> && std::same_as<Sum<int64_t, double>, double>);
static_assert(std::same_as<Sum<f8e4m3, f16>, f16> && std::same_as<Sum<f8e8m0, bf16>, bf16>);
static_assert(std::same_as<Sum<f8e8m0, f16>, float> && std::same_as<Sum<f8e4m3, f8e5m2>, float>);
static_assert(f8e4m3(464).bits == 0x7e && f8e5m2(61440).bits == 0x7c && f8e8m0(3) == 4);

template <class T>
void expect_host_and_kernel_agree() {
  const auto bytes = counting<uint8_t>(256);
  const auto patterns = reference([](uint8_t bits) { return std::bit_cast<T>(bits); }, bytes);
  EXPECT_THAT(evaluate([](auto x) { return cast<float>(x); }, patterns), is_near(patterns, 0));

  // Every tie has at most 8 bits.
  Floats samples;
  for (uint32_t upper = 0; upper < 1 << 16; ++upper) {
    for (const uint32_t lower : {0U, 1U, 0xffffU})
      samples.push_back(std::bit_cast<float>((upper << 16) | lower));
  }
  EXPECT_TRUE(evaluate([](auto x) { return bitcast<uint8_t>(cast<T>(x)); }, samples) ==
              reference([](float x) { return T(x).bits; }, samples));
}

TEST(Formats, TheHostConvertsAsAKernelDoes) {
  expect_host_and_kernel_agree<f8e4m3>();
  expect_host_and_kernel_agree<f8e5m2>();
  expect_host_and_kernel_agree<f8e8m0>();
}

TEST(Formats, ScalesApplyAlongK) {
  const auto product = [](Tile<f8e4m3> x, Tile<f8e8m0> scales) {
    return matmul(bind_scale(reshape(x, {1, 40}), reshape(scales, {1, 2})),
                  full<f8e5m2>({40, 1}, 3));
  };
  EXPECT_THAT(evaluate(product, std::vector(40, f8e4m3(1.5)), converted<f8e8m0>(Floats{2, 1024})),
              ElementsAre(4.5 * ((32 * 2) + (8 * 1024))));
}

TEST(Formats, DoublesKeepTheirBits) {
  const Kernel kernel{"scale", +[](Tensor<double> data, Scalar<double> gain) {
                        store(data, {0}, load(data, {0}, {2}) * gain);
                        store(data, {1}, load_scalar(data, {1}) + 0.1);
                      }};
  Buffer<double> data = buffer_of(std::vector{1.0, 0.0});
  run(kernel, 1, data, std::numbers::pi);
  EXPECT_THAT(data.to_host(), ElementsAre(std::numbers::pi, 0.1));
}

}  // namespace
}  // namespace tw

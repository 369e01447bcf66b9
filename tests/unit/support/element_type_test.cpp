#include "tilewright/element_type.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "support/environment.h"

namespace tw {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Calls `check` until it fails: on the floats at and beside every value and every tie of both
/// 16-bit types, and in a long run on many between.
void for_floats(auto check) {
  const uint64_t step = environment_variable("TILEWRIGHT_TEST_LONG") ? 0x40 : 0x1000;
  for (uint64_t word = 0; word >> 32 == 0; word += step) {
    for (const uint64_t near : {word - 1, word, word + 1}) {
      const auto value = std::bit_cast<float>(static_cast<uint32_t>(near));
      if (!check(value)) FAIL() << "for the float with bits 0x" << std::hex << near;
    }
  }
}

bool is_same(float a, float b) {
  return std::signbit(a) == std::signbit(b) && (a == b || (std::isnan(a) && std::isnan(b)));
}

TEST(F16, WidensAsTheCompilerDoes) {
  for (uint32_t word = 0; word <= 0xffff; ++word) {
    const auto bits = static_cast<uint16_t>(word);
    ASSERT_TRUE(is_same(std::bit_cast<f16>(bits), std::bit_cast<_Float16>(bits))) << word;
  }
}

TEST(F16, RoundsAsTheCompilerDoes) {
  for_floats(
      [](float x) { return f16(x).bits == std::bit_cast<uint16_t>(static_cast<_Float16>(x)); });
}

/// Rounds to 8 significant bits by arithmetic, without a look at the encoding.
float nearest_bf16(float x) {
  if (!std::isfinite(x) || x == 0) return x;
  const double last_place = std::ldexp(1.0, std::max(std::ilogb(x), -126) - 7);
  const double rounded = std::nearbyint(x / last_place) * last_place;
  return std::abs(rounded) < 0x1p128 ? static_cast<float>(rounded) : std::copysign(infinity, x);
}

TEST(Bf16, RoundsToNearestEven) {
  for_floats([](float x) { return is_same(bf16(x), nearest_bf16(x)); });
}

TEST(ElementType, FollowsTheCppType) {
  EXPECT_EQ(to_string(element_type_of<bool>), "mask");
  EXPECT_EQ(to_string(element_type_of<int8_t>), "i8");
  EXPECT_EQ(to_string(element_type_of<int16_t>), "i16");
  EXPECT_EQ(to_string(element_type_of<int32_t>), "i32");
  EXPECT_EQ(to_string(element_type_of<long long>), "i64");
  EXPECT_EQ(to_string(element_type_of<uint8_t>), "u8");
  EXPECT_EQ(to_string(element_type_of<uint16_t>), "u16");
  EXPECT_EQ(to_string(element_type_of<uint32_t>), "u32");
  EXPECT_EQ(to_string(element_type_of<uint64_t>), "u64");
  EXPECT_EQ(to_string(element_type_of<f16>), "f16");
  EXPECT_EQ(to_string(element_type_of<bf16>), "bf16");
  EXPECT_EQ(to_string(element_type_of<float>), "f32");
  EXPECT_EQ(to_string(element_type_of<double>), "f64");
  EXPECT_EQ(to_string(element_type_of<f8e4m3>), "f8e4m3");
  EXPECT_EQ(to_string(element_type_of<f8e5m2>), "f8e5m2");
  EXPECT_EQ(to_string(element_type_of<f8e8m0>), "f8e8m0");
  static_assert(!Element<long double>);
}

template <class... Types>
constexpr bool have_their_sizes = ((size_of(element_type_of<Types>) == sizeof(Types)) && ...);
static_assert(have_their_sizes<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t,
                               uint64_t, f16, bf16, float>);

}  // namespace
}  // namespace tw

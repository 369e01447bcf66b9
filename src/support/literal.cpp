#include "support/literal.h"

#include <charconv>
#include <cmath>

#include "tilewright/float8.h"

namespace tw {
namespace {

/// Rounds to odd, so that rounding once more to a narrower float gives the nearest value.
float to_float_odd(long double exact) {
  auto nearest = static_cast<float>(exact);
  if (nearest == exact || std::isnan(exact)) return nearest;
  if (std::fabs(nearest) > std::fabs(exact)) nearest = std::nextafter(nearest, 0.0F);
  return std::bit_cast<float>(std::bit_cast<uint32_t>(nearest) | 1U);
}

}  // namespace

std::optional<uint64_t> literal_bits(const detail::Literal& literal, ElementType type) {
  // A long double holds every int64_t, uint64_t and double on x86-64 and on AArch64.
  const auto exact = std::visit([](auto n) { return static_cast<long double>(n); }, literal.value);
  if (type == ElementType::F32) return std::bit_cast<uint32_t>(static_cast<float>(exact));
  if (type == ElementType::F16) return f16(to_float_odd(exact)).bits;
  if (type == ElementType::BF16) return bf16(to_float_odd(exact)).bits;
  if (type == ElementType::F64) return std::bit_cast<uint64_t>(static_cast<double>(exact));
  if (type == ElementType::F8E4M3) return f8e4m3(to_float_odd(exact)).bits;
  if (type == ElementType::F8E5M2) return f8e5m2(to_float_odd(exact)).bits;
  // There is no scale of 0. As the default pad, NaN would spoil every product at an edge.
  if (type == ElementType::F8E8M0) return exact == 0 ? 0 : f8e8m0(to_float_odd(exact)).bits;

  const int width = type == ElementType::Mask ? 1 : 8 * size_of(type);
  const uint64_t all_ones = ~uint64_t{0} >> (64 - width);
  const auto highest = static_cast<long double>(is_signed(type) ? all_ones >> 1 : all_ones);
  const long double lowest = is_signed(type) ? -highest - 1 : 0;
  if (std::isnan(exact) || exact < lowest || exact > highest) return std::nullopt;

  const auto magnitude = static_cast<uint64_t>(std::fabs(exact));
  if (static_cast<long double>(magnitude) != std::fabs(exact)) return std::nullopt;
  return (exact < 0 ? -magnitude : magnitude) & all_ones;
}

std::string literal_text(const detail::Literal& literal) {
  char text[32];
  char* end =
      std::visit([&](auto n) { return std::to_chars(text, std::end(text), n).ptr; }, literal.value);
  return {text, end};
}

}  // namespace tw

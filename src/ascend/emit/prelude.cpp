// The chip's scalar unit has no f64, converts neither bf16 nor unsigned integers to or from float,
// and has no C library. These keep to what it does have.

#include "ascend/emit/prelude.h"

#include <llvm/ADT/StringSet.h>

#include "ascend/emit/listing.h"

namespace tw::ascend::emit {
namespace {

struct Helper {
  llvm::StringLiteral name;
  llvm::StringLiteral definition;
};

// Each comes after those that it calls.
constexpr Helper helpers[] = {
    {"add", "AICORE inline int64_t add(uint64_t a, uint64_t b) { return int64_t(a + b); }"},
    {"sub", "AICORE inline int64_t sub(uint64_t a, uint64_t b) { return int64_t(a - b); }"},
    {"mul", "AICORE inline int64_t mul(uint64_t a, uint64_t b) { return int64_t(a * b); }"},
    {"shl", "AICORE inline int64_t shl(uint64_t a, uint64_t n) { return n < 64 ? a << n : 0; }"},
    {"lshr", "AICORE inline int64_t lshr(uint64_t a, uint64_t n) { return n < 64 ? a >> n : 0; }"},
    {"ashr",
     "AICORE inline int64_t ashr(int64_t a, uint64_t n) { return a >> (n < 64 ? n : 63); }"},
    {"smin", "AICORE inline int64_t smin(int64_t a, int64_t b) { return a < b ? a : b; }"},
    {"smax", "AICORE inline int64_t smax(int64_t a, int64_t b) { return a < b ? b : a; }"},
    {"umin", "AICORE inline int64_t umin(uint64_t a, uint64_t b) { return a < b ? a : b; }"},
    {"umax", "AICORE inline int64_t umax(uint64_t a, uint64_t b) { return a < b ? b : a; }"},
    {"magnitude", "AICORE inline int64_t magnitude(int64_t a) { return a < 0 ? sub(0, a) : a; }"},
    {"ceil_div", R"(AICORE inline int64_t ceil_div(int64_t a, int64_t b) {
  return a / b + (a % b != 0 && (a < 0) == (b < 0));
})"},
    {"floor_div", R"(AICORE inline int64_t floor_div(int64_t a, int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
})"},
    {"ceil_udiv",
     "AICORE inline int64_t ceil_udiv(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }"},
    {"umul_high", R"(AICORE inline int64_t umul_high(uint64_t a, uint64_t b) {
  const uint64_t a0 = uint32_t(a), a1 = a >> 32, b0 = uint32_t(b), b1 = b >> 32;
  const uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a0 * b1 + uint32_t(middle)) >> 32);
})"},
    {"smul_high", R"(AICORE inline int64_t smul_high(int64_t a, int64_t b) {
  return sub(sub(umul_high(a, b), a < 0 ? b : 0), b < 0 ? a : 0);
})"},
    {"advance", R"(// A loop's next index, or its end.
AICORE inline int64_t advance(uint64_t index, uint64_t step, uint64_t end) {
  return step < end - index ? index + step : end;
})"},
    {"bit_cast", R"(template <class To, class From>
AICORE inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
})"},
    {"is_nan", R"(AICORE inline bool is_nan(float a) {
  return (bit_cast<uint32_t>(a) & 0x7FFFFFFF) > 0x7F800000;
})"},
    {"from_bf16", R"(AICORE inline float from_bf16(bfloat16_t a) {
  return bit_cast<float>(uint32_t(bit_cast<uint16_t>(a)) << 16);
})"},
    {"to_bf16", R"(AICORE inline bfloat16_t to_bf16(float a) {
  const uint32_t bits = bit_cast<uint32_t>(a);
  const uint32_t rounded = is_nan(a) ? bits | 0x400000 : bits + 0x7FFF + ((bits >> 16) & 1);
  return bit_cast<bfloat16_t>(uint16_t(rounded >> 16));
})"},
    {"with_sign", R"(AICORE inline float with_sign(float a, float sign) {
  return bit_cast<float>((bit_cast<uint32_t>(a) & 0x7FFFFFFF) | (bit_cast<uint32_t>(sign) & 0x80000000));
})"},
    {"absolute", "AICORE inline float absolute(float a) { return with_sign(a, 1.0f); }"},
    {"precedes", R"(// The same as <, but -0 comes before 0.
AICORE inline bool precedes(float a, float b) { return a == b ? bit_cast<int32_t>(a) < 0 : a < b; })"},
    {"maximum", R"(AICORE inline float maximum(float a, float b) {
  return is_nan(b) || precedes(a, b) ? b : a;
})"},
    {"minimum", R"(AICORE inline float minimum(float a, float b) {
  return is_nan(b) || precedes(b, a) ? b : a;
})"},
    {"max_number", R"(AICORE inline float max_number(float a, float b) {
  return is_nan(a) || precedes(a, b) ? b : a;
})"},
    {"min_number", R"(AICORE inline float min_number(float a, float b) {
  return is_nan(a) || precedes(b, a) ? b : a;
})"},
    {"unordered",
     "AICORE inline bool unordered(float a, float b) { return is_nan(a) || is_nan(b); }"},
    {"differs", "AICORE inline bool differs(float a, float b) { return a < b || a > b; }"},
    {"round_to_zero", R"(AICORE inline float round_to_zero(float a) {
  return absolute(a) < 0x1p23f ? with_sign(float(int32_t(a)), a) : a;
})"},
    {"round_down", R"(AICORE inline float round_down(float a) {
  const float whole = round_to_zero(a);
  return whole > a ? whole - 1.0f : whole;
})"},
    {"round_up", "AICORE inline float round_up(float a) { return -round_down(-a); }"},
    {"round_away", R"(AICORE inline float round_away(float a) {
  const float whole = round_to_zero(a);
  return absolute(a - whole) >= 0.5f ? whole + with_sign(1.0f, a) : whole;
})"},
    {"round_to_even", R"(AICORE inline float round_to_even(float a) {
  return absolute(a) < 0x1p23f ? with_sign(absolute(a) + 0x1p23f - 0x1p23f, a) : a;
})"},
    {"to_signed", R"(// Rounds toward zero and saturates. NaN gives 0.
template <int Bits>
AICORE inline int64_t to_signed(float a) {
  constexpr int64_t highest = int64_t((uint64_t(1) << (Bits - 1)) - 1);
  if (is_nan(a)) return 0;
  if (a >= -float(-highest - 1)) return highest;
  return a <= float(-highest - 1) ? -highest - 1 : int64_t(a);
})"},
    {"to_unsigned", R"(template <int Bits>
AICORE inline int64_t to_unsigned(float a) {
  constexpr uint64_t highest = ~uint64_t(0) >> (64 - Bits);
  if (!(a > 0.0f)) return 0;
  if (a >= 0x1p64f) return int64_t(highest);
  return umin(a < 0x1p63f ? uint64_t(int64_t(a)) : uint64_t(int64_t(a * 0.5f)) * 2, highest);
})"},
    {"from_unsigned", R"(AICORE inline float from_unsigned(uint64_t a) {
  return int64_t(a) >= 0 ? float(int64_t(a)) : 2.0f * float(int64_t((a >> 1) | (a & 1)));
})"},
    {"odd_from_unsigned", R"(// Rounds to odd, so that narrowing the result rounds only once.
AICORE inline float odd_from_unsigned(uint64_t a) {
  float scale = 1.0f;
  for (; a >> 24 != 0; scale *= 2.0f) a = (a >> 1) | (a & 1);
  return float(int32_t(a)) * scale;
})"},
    {"odd_from_signed", R"(AICORE inline float odd_from_signed(int64_t a) {
  return a < 0 ? -odd_from_unsigned(sub(0, a)) : odd_from_unsigned(a);
})"},
};

}  // namespace

std::string prelude_for(llvm::StringRef code, llvm::StringRef qualifier) {
  constexpr llvm::StringLiteral scope = "arith::";
  llvm::StringSet<> called;
  for (code = code.split(scope).second; !code.empty(); code = code.split(scope).second) {
    called.insert(code.substr(0, code.find_first_of("<(")));
  }
  std::string text;
  for (const Helper& helper : llvm::reverse(helpers)) {
    if (called.contains(helper.name) || mentions(text, helper.name)) {
      const auto [before, after] = helper.definition.split("AICORE");
      text.insert(0, (before + qualifier + after + "\n").str());
    }
  }
  if (text.empty()) return "";
  return "// Scalar arithmetic that is defined for all operands. Integers wrap.\n"
         "namespace arith {\n" +
         text + "}  // namespace arith\n\n";
}

}  // namespace tw::ascend::emit

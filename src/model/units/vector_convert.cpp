// Conversions between types, in every rounding mode.
//
// Any finite lane is a sign and a whole number times a power of two. Each conversion drops the bits
// that its result has no place for, and so rounds once, in integer arithmetic.

#include <cmath>
#include <limits>

#include "model/units/vector_math.h"

namespace tw::model {
namespace {

using namespace vector_unit;

/// magnitude * 2^exponent
struct Exact {
  bool is_negative = false;
  uint64_t magnitude = 0;
  int exponent = 0;
};

Exact exact(int64_t value, ElementType type) {
  const bool is_negative = value < 0 && is_signed(type);
  return {is_negative, is_negative ? -static_cast<uint64_t>(value) : value, 0};
}

Exact exact(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const auto biased = static_cast<int>((bits >> 23) & 0xff);
  return {(bits >> 31) != 0, (bits & 0x7fffffU) | (biased != 0 ? 0x800000U : 0),
          std::max(biased, 1) - 150};
}

/// The magnitude in units of 2^`place`, modulo 2^64.
uint64_t round_at(const Exact& x, int place, Rounding rounding) {
  if (place <= x.exponent) return x.exponent - place > 63 ? 0 : x.magnitude << (x.exponent - place);
  // Only a float's 24 bits are ever asked to drop more than this, and then all are dust.
  const int dropped = std::min(place - x.exponent, 62);
  const uint64_t kept = x.magnitude >> dropped;
  const uint64_t half = uint64_t{1} << (dropped - 1);
  const uint64_t rest = x.magnitude & ((2 * half) - 1);
  switch (rounding) {
    case Rounding::NearestEven: return kept + (rest + (kept & 1) > half ? 1 : 0);
    case Rounding::NearestAway: return kept + (rest >= half ? 1 : 0);
    case Rounding::Floor: return kept + (rest != 0 && x.is_negative ? 1 : 0);
    case Rounding::Ceil: return kept + (rest != 0 && !x.is_negative ? 1 : 0);
    case Rounding::Trunc: return kept;
    case Rounding::Odd: return kept | (rest != 0 ? 1 : 0);
  }
  return kept;
}

int highest_place(const Exact& x) {
  return x.exponent + static_cast<int>(std::bit_width(x.magnitude)) - 1;
}

/// What all lanes of a conversion share.
class Converter {
 public:
  explicit Converter(const VectorConvert& op)
      : from_(op.from_type), to_(op.to_type), rounding_(op.rounding), width_(8 * size_of(to_)) {
    if (is_float(to_)) {
      const int exponent_bits = to_ == ElementType::F16 ? 5 : 8;
      fraction_bits_ = width_ - 1 - exponent_bits;
      lowest_normal_ = 2 - (1 << (exponent_bits - 1));
      const uint64_t infinity = ((uint64_t{1} << exponent_bits) - 1) << fraction_bits_;
      const auto limit = [&](Rounding inward) {
        const bool stays_finite = op.saturates || rounding_ == inward ||
                                  rounding_ == Rounding::Trunc || rounding_ == Rounding::Odd;
        return stays_finite ? infinity - 1 : infinity;
      };
      limits_ = {limit(Rounding::Floor), limit(Rounding::Ceil)};
    } else {
      // Without saturation, the result is the low bits of an i64.
      const ElementType range = op.saturates ? to_ : ElementType::I64;
      const uint64_t all = all_bits >> (64 - (8 * size_of(range)));
      const uint64_t highest = is_signed(range) ? all / 2 : all;
      limits_ = {highest, all - highest};
    }
  }

  uint64_t operator()(float value) const {
    if (!is_float(to_)) return std::isnan(value) ? 0 : to_integer(exact(value));
    if (!std::isfinite(value)) return bits_of(value, to_);
    Exact x = exact(value);
    if (to_ == from_ && x.exponent < 0) x = {x.is_negative, round_at(x, 0, rounding_), 0};
    return to_float(x);
  }

  uint64_t operator()(int64_t value) const {
    return is_float(to_) ? to_float(exact(value, from_)) : to_integer(exact(value, from_));
  }

 private:
  uint64_t to_float(const Exact& x) const {
    const uint64_t sign = static_cast<uint64_t>(x.is_negative) << (width_ - 1);
    if (x.magnitude == 0) return sign;
    // The leading one, and a carry out of it, add to the exponent's field.
    const int place = std::max(highest_place(x), lowest_normal_);
    const uint64_t bits = (static_cast<uint64_t>(place - lowest_normal_) << fraction_bits_) +
                          round_at(x, place - fraction_bits_, rounding_);
    return sign | std::min(bits, limits_[x.is_negative]);
  }

  uint64_t to_integer(const Exact& x) const {
    const uint64_t whole = highest_place(x) > 63 ? all_bits : round_at(x, 0, rounding_);
    const uint64_t magnitude = std::min(whole, limits_[x.is_negative]);
    return x.is_negative ? -magnitude : magnitude;
  }

  ElementType from_;
  ElementType to_;
  Rounding rounding_;
  int width_;
  int fraction_bits_ = 0;
  int lowest_normal_ = 0;
  /// The largest magnitude of a positive result, and of a negative one.
  std::array<uint64_t, 2> limits_{};
};

/// Whether the host's own conversion, by way of f32, gives the same.
bool is_ordinary(const VectorConvert& op) {
  if (!is_float(op.from_type) || !is_float(op.to_type) || op.from_type == op.to_type) return false;
  return op.to_type == ElementType::F32 || (op.rounding == Rounding::NearestEven && !op.saturates);
}

template <class Wide>
[[gnu::flatten]] void convert_lanes(Register& lanes, int64_t count, const VectorConvert& op) {
  const Converter convert(op);
  const int64_t size = size_of(op.to_type);
  Wide values;
  widen(values, lanes, op.from_type, count);
  for (int64_t lane = 0; lane < count; ++lane) {
    write_lane(&lanes[lane * size], size, convert(values[lane]));
  }
}

void convert_ordinary_lanes(Register& lanes, int64_t count, const VectorConvert& op) {
  WideFloats values{};
  widen(values, lanes, op.from_type, count);
  // As arithmetic, a move makes every NaN the same one.
  compute(Function::Move, values, values, count);
  narrow(lanes, values, op.to_type, count);
}

/// bf16 is the upper half of f32, so to round away from zero at a tie is to add half and cut.
void round_away_to_bf16(Register& lanes, int64_t count, const VectorConvert& op) {
  std::array<uint32_t, repeat_bytes / 4> words;
  std::memcpy(words.data(), lanes.data(), lanes.size());
  for (size_t lane = 0; lane < words.size(); ++lane) {
    const bool is_nan = (words[lane] & 0x7fffffffU) > 0x7f800000U;
    write_as<uint16_t>(&lanes[2 * lane], is_nan ? 0x7fc0U : (words[lane] + 0x8000U) >> 16);
  }
}

Walk walk_of(const VectorConvert& op) {
  return {op.sweep, std::min(lanes_per_repeat(op.to_type), lanes_per_repeat(op.from_type))};
}

}  // namespace

void describe(const VectorConvert& op, Footprint& footprint) {
  const Walk walk = walk_of(op);
  walk.cover(footprint.reads, op.from, size_of(op.from_type));
  walk.cover(footprint.writes, op.to, size_of(op.to_type));
}

void execute(const VectorConvert& op, Memory& memory) {
  const Walk walk = walk_of(op);
  auto* convert_step =
      is_float(op.from_type) ? convert_lanes<WideFloats> : convert_lanes<WideIntegers>;
  if (is_ordinary(op)) convert_step = convert_ordinary_lanes;
  // Front ends write this mode for all their casts.
  if (op.from_type == ElementType::F32 && op.to_type == ElementType::BF16 &&
      op.rounding == Rounding::NearestAway && !op.saturates) {
    convert_step = round_away_to_bf16;
  }
  Register lanes{};
  walk.for_each_step([&](Step step) {
    walk.load(lanes, memory.data, op.from, size_of(op.from_type), step);
    convert_step(lanes, step.lanes, op);
    walk.store(memory.data, op.to, lanes, size_of(op.to_type), step);
  });
}

void follow_undefined(const VectorConvert& op, Memory& memory) {
  const Walk walk = walk_of(op);
  const int64_t from_size = size_of(op.from_type);
  const int64_t to_size = size_of(op.to_type);
  Register from{};
  Register to{};
  walk.for_each_step([&](Step step) {
    walk.load(from, memory.undefined, op.from, from_size, step);
    for (int64_t lane = 0; lane < step.lanes; ++lane) {
      const bool is_undefined = read_lane(&from[lane * from_size], from_size) != 0;
      write_lane(&to[lane * to_size], to_size, is_undefined ? all_bits : 0);
    }
    walk.store(memory.undefined, op.to, to, to_size, step);
  });
}

Cost cost_of(const VectorConvert& op, const chip::Chip& chip) {
  return op.is_fused ? Cost{} : walk_of(op).cost(chip::vector_costs::convert);
}

}  // namespace tw::model

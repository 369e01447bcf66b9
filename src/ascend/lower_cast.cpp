// Lowers conversions of tiles. `tcvt` knows only some pairs of types, so the others go by way of a
// type that changes no result:
//
//   i8  -> f32      i8 -> f16 -> f32               each step is exact
//   f32 -> i8       f32 -> i16 -> f16 -> i8        the first step rounds, the last saturates
//   i32 -> u8       i32 -> i16, & 255, -> f16 -> u8
//
// A pair with no such way, such as i32 to bf16, which would round twice, goes lane by lane. The
// 310P has fewer pairs and modes, and ways of its own:
//
//   f32 -> i8       f32 -> f16 -> i8               the first rounds to odd, which loses nothing

#include "ascend/conversion.h"
#include "ascend/limits_310p.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

using enum ElementType;
using tile::Rounding;

pto::RoundMode round_mode(Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return pto::RoundMode::Rint;
    case Rounding::NearestAway: return pto::RoundMode::Round;
    case Rounding::TowardZero: return pto::RoundMode::Trunc;
    case Rounding::Down: return pto::RoundMode::Floor;
    case Rounding::Up: return pto::RoundMode::Ceil;
    case Rounding::Odd: return pto::RoundMode::Odd;
  }
  llvm_unreachable("every mode is handled");
}

/// Whether no value needs rounding.
bool is_exact(ElementType from, ElementType target) {
  if (is_integer(target)) return is_integer(from);
  return size_of(target) > size_of(from);
}

/// The type to go through when `tcvt` has no direct way.
std::optional<ElementType> stepping_stone(ElementType from, ElementType target) {
  if (size_of(from) == 1) return F16;
  if (size_of(target) == 1) return from == I16 ? F16 : I16;
  // f32 holds every 16-bit value, and every integer that does not overflow f16.
  if (from == F16 || from == BF16 || from == I16) return F32;
  if ((from == I32 || from == I64) && target == F16) return F32;
  if (from == I64 && target == I16) return I32;
  return std::nullopt;
}

using Route = llvm::SmallVector<ElementType, 5>;

bool is_310p(const Lowering& to) { return to.chip().family() == chip::Family::Ascend310P; }

Route find_route_on_310p(ElementType from, ElementType target) {
  const auto joins = [](ElementType a, ElementType b) {
    return chip::conversions_from(a, chip::Family::Ascend310P).contains(b);
  };
  if (joins(from, target)) return {from, target};
  if (from == I32 && target == F16) return {I32, F32, F16};
  const bool has_bytes = size_of(from) == 1 || size_of(target) == 1;
  return has_bytes && joins(from, F16) && joins(F16, target) ? Route{from, F16, target} : Route();
}

/// The types on the way, both ends included. Empty if there is none.
Route find_route(const Lowering& to, ElementType from, ElementType target) {
  if (is_310p(to)) return find_route_on_310p(from, target);
  // Only the conversions that both families have, so that they give the same result.
  if (chip::conversions_from(from, chip::Family::A2A3).contains(target) &&
      chip::conversions_from(from, chip::Family::A5).contains(target)) {
    return {from, target};
  }
  const auto is_wide_unsigned = [](ElementType type) { return is_unsigned(type) && type != U8; };
  const std::optional<ElementType> stone = stepping_stone(from, target);
  if (!stone || is_wide_unsigned(from) || is_wide_unsigned(target)) return {};
  Route route = find_route(to, from, *stone);
  const Route rest = find_route(to, *stone, target);
  if (route.empty() || rest.empty()) return {};
  route.append(rest.begin() + 1, rest.end());
  return route;
}

Value step(Lowering& to, Value tile, ElementType from, ElementType target, Rounding rounding) {
  const Value result =
      to.allocate_like(tile, to.exact_lane_type(target), cat("as_", to_string(target)));
  to.emit(Opcode::TCvt, {to.bitcast(tile, to.exact_lane_type(from)), result},
          conversion_settings(to, from, target, rounding));
  return to.bitcast(result, to.lane_type(target));
}

/// How the step to `route[i]` rounds.
Rounding rounding_of_step(const Route& route, size_t i, Rounding rounding) {
  const bool rounds_again = route[i - 1] == F32 && route[i] == F16 && i + 1 < route.size();
  return rounds_again ? Rounding::Odd : rounding;
}

Value follow(Lowering& to, Value tile, const Route& route, Rounding rounding) {
  for (size_t i = 1; i < route.size(); ++i) {
    tile = step(to, tile, route[i - 1], route[i], rounding_of_step(route, i, rounding));
  }
  return tile;
}

/// Integers wrap, so only the source's sign matters, and only when it grows.
Value resize(Lowering& to, Value tile, ElementType from, ElementType target) {
  const Rounding any = is_310p(to) ? Rounding::NearestEven : Rounding::TowardZero;
  if (size_of(from) == size_of(target)) return tile;
  if (size_of(from) > size_of(target)) from = lane_element(from);
  if (size_of(target) > 1) return follow(to, tile, find_route(to, from, lane_element(target)), any);

  const Value words = resize(to, tile, from, I16);
  const Value low_bytes = to.allocate_like(words, to.lane_type(I16), "low_bytes");
  to.emit(Opcode::TAndS, {words, to.number(to.lane_type(I16), 0xff), low_bytes});
  return follow(to, low_bytes, {I16, F16, U8}, any);
}

bool has_conversion_on_310p(ElementType from, ElementType target, Rounding rounding) {
  if (from == target) return true;
  if (from == Mask) return size_of(target) < 8;
  if (is_integer(from) && is_integer(target)) {
    return size_of(from) == size_of(target) || (size_of(from) == 2 && size_of(target) == 1) ||
           (size_of(from) == 1 && size_of(target) < 8);
  }
  const Route route = find_route_on_310p(from, target);
  for (size_t i = 1; i < route.size(); ++i) {
    const pto::RoundMode mode = round_mode(rounding_of_step(route, i, rounding));
    if (!rounds_on_310p(route[i - 1], route[i], mode)) return false;
  }
  return !route.empty();
}

void round_to_whole(Lowering& to, mlir::Operation* op, Rounding direction) {
  to.bind(op->getResult(0), step(to, to.operand(op, op->getOperand(0)), F32, F32, direction));
}

}  // namespace

llvm::SmallVector<mlir::NamedAttribute> conversion_settings(Lowering& to, ElementType from,
                                                            ElementType target, Rounding rounding) {
  llvm::SmallVector<mlir::NamedAttribute> settings;
  if (!is_exact(from, target)) {
    settings.push_back(to.setting<pto::RoundModeAttr>("rmode", round_mode(rounding)));
  }
  if (is_float(from) && is_integer(target)) {
    settings.push_back(to.setting<pto::SaturationAttr>("satmode", pto::Saturation::On));
  }
  return settings;
}

bool is_one_conversion(const Lowering& to, ElementType from, ElementType target,
                       Rounding rounding) {
  return find_route(to, from, target).size() == 2 && has_conversion(to, from, target, rounding) &&
         chip::conversions_from(from, to.chip().family()).contains(target);
}

bool has_conversion(const Lowering& to, ElementType from, ElementType target, Rounding rounding) {
  if (is_310p(to)) return has_conversion_on_310p(from, target, rounding);
  if (from == target || from == Mask) return true;
  if (is_integer(from) && is_integer(target)) {
    return size_of(from) >= size_of(target) || is_signed(from) || from == U8;
  }
  const Route route = find_route(to, from, target);
  for (size_t i = 1; i < route.size() && rounding == Rounding::Odd; ++i) {
    const bool has_odd = route[i - 1] == F32 && route[i] == F16;
    if (!has_odd && !is_exact(route[i - 1], route[i])) return false;
  }
  return !route.empty();
}

Value convert(Lowering& to, Value tile, ElementType from, ElementType target, Rounding rounding) {
  // 0 and 1 are the same in every type, signed or not.
  if (from == Mask) return convert(to, tile, F16, lane_element(target));
  if (from == target) return tile;
  if (is_integer(from) && is_integer(target)) return resize(to, tile, from, target);
  return follow(to, tile, find_route(to, from, target), rounding);
}

void lower(Lowering& to, tile::CastOp op) {
  to.bind(op, convert(to, to.operand(op, op.getSource()), tile::element_type_of(op.getSource()),
                      tile::element_type_of(op.getType()), op.getEffectiveRounding()));
}

void lower(Lowering& to, tile::BitcastOp op) {
  to.bind(op, to.bitcast(to[op.getSource()], to.lane_type(tile::element_type_of(op.getType()))));
}

void lower(Lowering& to, tile::FloorOp op) { round_to_whole(to, op, Rounding::Down); }
void lower(Lowering& to, tile::CeilOp op) { round_to_whole(to, op, Rounding::Up); }

}  // namespace tw::ascend

// What the host passes to an operation, and the type that two operands combine in.
//
// The rules are constexpr so that they have one home: the C++ API computes its static types with
// them, and the builder converts with them.
#pragma once

#include <variant>

#include "tilewright/element_type.h"

namespace tw {

/// How a cast treats a value that the new type cannot hold exactly.
enum class Rounding : uint8_t { NearestEven, NearestAway, TowardZero, Down, Up, Odd };

namespace detail {

template <class T>
concept Number = Element<T> || std::floating_point<T>;

/// The type that a host number has when nothing else decides. A double counts as f32, so
/// that `0.5` does not widen what it meets.
template <Number T>
inline constexpr ElementType literal_type_of =
    element_type_of<std::conditional_t<std::floating_point<T>, float, T>>;

/// A number from the host, kept exact until its type is known.
struct Literal {
  std::variant<int64_t, uint64_t, double> value;
  ElementType type;

  template <Number T>
  static constexpr Literal of(T number) {
    using Exact = std::conditional_t<!std::integral<T>, double,
                                     std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;
    return {static_cast<Exact>(number), literal_type_of<T>};
  }
};

/// The type in which two tiles combine.
constexpr ElementType promote(ElementType a, ElementType b) {
  if (a == b || b == ElementType::Mask) return a;
  if (a == ElementType::Mask) return b;
  if (is_float(a) && is_float(b)) {
    // f16 holds every 8-bit float but the scales, and the other types hold all.
    const ElementType wider = size_of(a) > size_of(b) ? a : b;
    const bool has_scale = a == ElementType::F8E8M0 || b == ElementType::F8E8M0;
    const bool holds_both = size_of(a) != size_of(b) && !(has_scale && wider == ElementType::F16);
    return holds_both ? wider : ElementType::F32;
  }
  if (is_float(a) != is_float(b)) return is_float(a) ? a : b;
  if (size_of(a) != size_of(b)) return size_of(a) > size_of(b) ? a : b;
  // Signed with unsigned: the next signed type holds both, if there is one.
  switch (size_of(a)) {
    case 1: return ElementType::I16;
    case 2: return ElementType::I32;
    case 4: return ElementType::I64;
    default: return ElementType::U64;
  }
}

enum class Form : uint8_t { Literal, Scalar, Tile };

struct OperandType {
  Form form;
  ElementType element;
};

/// The type in which any two operands combine. `lanewise` says that the result is a tile even if
/// neither is, as in a select by a tile mask.
constexpr ElementType common_type(OperandType a, OperandType b, bool lanewise = false) {
  const OperandType strong = a.form >= b.form ? a : b;
  const OperandType weak = a.form >= b.form ? b : a;
  if (strong.form == Form::Tile && weak.form != Form::Tile) return strong.element;
  if (strong.form != weak.form && is_float(strong.element)) return strong.element;

  const ElementType wider = promote(a.element, b.element);
  if (lanewise || strong.form == Form::Tile || !is_integer(wider)) return wider;
  const auto needs_u64 = [](OperandType operand) {
    return operand.form == Form::Scalar && operand.element == ElementType::U64;
  };
  return needs_u64(a) || needs_u64(b) ? ElementType::U64 : ElementType::I64;
}

/// The type in which a matmul of this type accumulates.
constexpr ElementType accumulator_type(ElementType type) {
  if (type == ElementType::F64) return type;
  return is_float(type) ? ElementType::F32 : ElementType::I32;
}

}  // namespace detail
}  // namespace tw

// What a kernel computes with: tensors in global memory, tiles and scalars, and their operators.
//
// These are handles. A kernel function runs once, and each use of a handle records an operation.
#pragma once

#include <tuple>

#include "tilewright/detail/recording.h"
#include "tilewright/float8.h"
#include "tilewright/shape.h"

namespace tw {

template <Element T>
class Tile;
template <Element T>
class Scalar;

namespace detail {

/// Reaches the handle inside a value, which is no part of its interface.
struct Access {
  template <class V>
  static Handle handle(const V& value) {
    return value.handle_;
  }
  template <class V>
  static V make(Handle handle) {
    return V(handle);
  }
  template <class... Vs>
  static std::tuple<Vs...> make_tuple(Handles handles) {
    return [&]<size_t... i>(std::index_sequence<i...>) {
      return std::tuple<Vs...>{make<Vs>(handles[i])...};
    }(std::index_sequence_for<Vs...>());
  }
};

template <class T>
inline constexpr std::optional<OperandType> maybe_type_of = std::nullopt;
template <Number T>
inline constexpr std::optional<OperandType> maybe_type_of<T> = {
    {Form::Literal, literal_type_of<T>}};
template <class T>
inline constexpr std::optional<OperandType> maybe_type_of<Scalar<T>> = {
    {Form::Scalar, element_type_of<T>}};
template <class T>
inline constexpr std::optional<OperandType> maybe_type_of<Tile<T>> = {
    {Form::Tile, element_type_of<T>}};

/// A tile, a scalar or a host number.
template <class T>
concept AnyOperand = maybe_type_of<T>.has_value();
template <AnyOperand T>
inline constexpr OperandType type_of = *maybe_type_of<T>;

template <class T>
concept RunTime = AnyOperand<T> && !Number<T>;
template <class T>
concept IsTile = AnyOperand<T> && (type_of<T>.form == Form::Tile);
template <class T>
concept Uniform = AnyOperand<T> && !IsTile<T>;
template <class T>
concept Integer = AnyOperand<T> && is_integer(type_of<T>.element);
template <class T>
concept Mask = AnyOperand<T> && (type_of<T>.element == ElementType::Mask);

template <ElementType type>
using HostType = std::tuple_element_t<
    static_cast<size_t>(type),
    std::tuple<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, f16,
               bf16, float, double, f8e4m3, f8e5m2, f8e8m0>>;

/// A tile of T if any of the operands is a tile, else a scalar.
template <class T, class... From>
using Like = std::conditional_t<(IsTile<From> || ...), Tile<T>, Scalar<T>>;

template <class L, class R>
using Common = Like<HostType<common_type(type_of<L>, type_of<R>)>, L, R>;

template <AnyOperand T>
Operand operand(const T& value) {
  if constexpr (Number<T>) {
    return Literal::of(value);
  } else {
    return Access::handle(value);
  }
}

template <class Result, class L, class R>
Result binary(std::string_view op, const L& lhs, const R& rhs, Where where) {
  return Access::make<Result>(record::binary(op, operand(lhs), operand(rhs), where));
}

template <class V>
Common<V, V> unary(std::string_view op, const V& source, Where where) {
  return Access::make<Common<V, V>>(record::unary(op, Access::handle(source), where));
}

/// An operator cannot have a default argument, but the conversion of its operand can.
template <class V>
struct Located {
  Located(V& value, Where where = Where::current()) : value(value), where(where) {}
  V& value;
  Where where;
};

/// Any operand whose form is in this range.
template <Form first, Form last = first>
struct AnyOf {
  template <AnyOperand T>
    requires(first <= type_of<T>.form && type_of<T>.form <= last)
  AnyOf(const T& value) : value(operand(value)) {}
  Operand value;
};

template <class Result>
Result compare(std::string_view op, const Operand& lhs, const Operand& rhs, Where where) {
  return Access::make<Result>(record::binary(op, lhs, rhs, where));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and types.
#define TILEWRIGHT_BINARY(symbol, name, Result)                        \
  template <AnyOperand R>                                              \
  friend auto operator symbol(Located<const Self> lhs, const R& rhs) { \
    return binary<Result<Self, R>>(name, lhs.value, rhs, lhs.where);   \
  }                                                                    \
  template <Number L>                                                  \
  friend auto operator symbol(const L& lhs, Located<const Self> rhs) { \
    return binary<Result<L, Self>>(name, lhs, rhs.value, rhs.where);   \
  }

#define TILEWRIGHT_ARITHMETIC(symbol, name)                                        \
  TILEWRIGHT_BINARY(symbol, name, Common)                                          \
  template <AnyOperand R>                                                          \
  friend Self& operator symbol## = (Located<Self> lhs, const R& rhs) {             \
    static_assert(std::same_as<Common<Self, R>, Self>,                             \
                  "the result has another type than the variable; cast one side"); \
    return lhs.value = binary<Self>(name, lhs.value, rhs, lhs.where);              \
  }

// C++ also tries `==` with its operands reversed. Unless both are converted, neither order is best.
#define TILEWRIGHT_COMPARISON(symbol, name)                                                      \
  friend auto operator symbol(Located<const Self> lhs, AnyOf<Form::Tile> rhs) {                  \
    return compare<Tile<bool>>(name, operand(lhs.value), rhs.value, lhs.where);                  \
  }                                                                                              \
  friend auto operator symbol(Located<const Self> lhs, AnyOf<Form::Literal, Form::Scalar> rhs) { \
    return compare<Like<bool, Self>>(name, operand(lhs.value), rhs.value, lhs.where);            \
  }                                                                                              \
  friend auto operator symbol(AnyOf<Form::Literal> lhs, Located<const Self> rhs) {               \
    return compare<Like<bool, Self>>(name, lhs.value, operand(rhs.value), rhs.where);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <class L, class R>
  requires Mask<L> && Mask<R>
using Logical = Like<bool, L, R>;

/// A handle that remembers the loop body, branch arm or kernel in which it was declared.
class Variable {
 public:
  explicit Variable(Handle handle) : handle_(handle) {}
  Variable(const Variable& other) : handle_(other.handle_) {}
  ~Variable() = default;

  /// The body of a loop is recorded once, so assigning to a variable from outside it would be
  /// silently wrong. It throws instead.
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it is harmless.
  Variable& operator=(const Variable& other) {
    record::check_assignment(scope_, other.handle_);
    handle_ = other.handle_;
    return *this;
  }

  operator Handle() const { return handle_; }

 private:
  Handle handle_;
  uint64_t scope_ = record::current_scope();
};

/// What tiles and scalars share.
template <class Self>
class Value {
 public:
  template <class Never = void>
  explicit operator bool() const {
    static_assert(!std::is_void_v<Never>,
                  "this value is known only when the kernel runs, so if, for, while and ?: cannot "
                  "test it; use tw::branch, tw::loop or tw::select");
    return false;
  }

  TILEWRIGHT_ARITHMETIC(+, "add")
  TILEWRIGHT_ARITHMETIC(-, "sub")
  TILEWRIGHT_ARITHMETIC(*, "mul")
  TILEWRIGHT_ARITHMETIC(/, "div")
  TILEWRIGHT_ARITHMETIC(%, "rem")
  TILEWRIGHT_ARITHMETIC(&, "and")
  TILEWRIGHT_ARITHMETIC(|, "or")
  TILEWRIGHT_ARITHMETIC(^, "xor")
  TILEWRIGHT_ARITHMETIC(<<, "shl")
  TILEWRIGHT_ARITHMETIC(>>, "shr")
  TILEWRIGHT_COMPARISON(==, "eq")
  TILEWRIGHT_COMPARISON(!=, "ne")
  TILEWRIGHT_COMPARISON(<, "lt")
  TILEWRIGHT_COMPARISON(<=, "le")
  TILEWRIGHT_COMPARISON(>, "gt")
  TILEWRIGHT_COMPARISON(>=, "ge")
  // On masks. Both sides are always computed.
  TILEWRIGHT_BINARY(&&, "and", Logical)
  TILEWRIGHT_BINARY(||, "or", Logical)

  friend auto operator-(Located<const Self> x) { return unary("neg", x.value, x.where); }
  friend auto operator~(Located<const Self> x) { return unary("not", x.value, x.where); }

  // Only an exact match beats the built-in operators on bool, so these cannot learn their place.
  friend auto operator!(const Self& x) { return binary<Like<bool, Self>>("eq", x, false, {}); }
  friend auto operator&&(const Self& x, std::same_as<bool> auto flag) {
    return binary<Logical<Self, decltype(flag)>>("and", x, flag, {});
  }
  friend auto operator||(const Self& x, std::same_as<bool> auto flag) {
    return binary<Logical<Self, decltype(flag)>>("or", x, flag, {});
  }
  friend auto operator&&(std::same_as<bool> auto flag, const Self& x) { return x && flag; }
  friend auto operator||(std::same_as<bool> auto flag, const Self& x) { return x || flag; }

 private:
  friend Self;
  friend Access;
  explicit Value(Handle handle) : handle_(handle) {}

  Variable handle_;
};

#undef TILEWRIGHT_COMPARISON
#undef TILEWRIGHT_ARITHMETIC
#undef TILEWRIGHT_BINARY

}  // namespace detail

/// One number that is known only when the kernel runs. `Scalar<bool>` is a mask.
template <Element T>
class Scalar : public detail::Value<Scalar<T>> {
 public:
  using value_type = T;

  /// A constant, such as the first value that a loop carries.
  template <detail::Number N>
  explicit Scalar(N number, detail::Where where = detail::Where::current())
      : Scalar(detail::record::scalar(detail::operand(number), element_type_of<T>, where)) {}

 private:
  friend detail::Access;
  explicit Scalar(detail::Handle handle) : detail::Value<Scalar>(handle) {}
};

using Index = Scalar<int64_t>;

/// An immutable array whose shape is fixed when the kernel is recorded. `Tile<bool>` is a mask.
template <Element T>
class Tile : public detail::Value<Tile<T>> {
 public:
  using value_type = T;

  Shape shape(detail::Where where = detail::Where::current()) const {
    return detail::record::shape(detail::Access::handle(*this), where);
  }
  int64_t size(int64_t axis, detail::Where where = detail::Where::current()) const {
    return detail::record::extent(detail::Access::handle(*this), axis, where);
  }

 private:
  friend detail::Access;
  explicit Tile(detail::Handle handle) : detail::Value<Tile>(handle) {}
};

/// A kernel's parameter in global memory; `Tensor<const T>` is read-only. Its sizes and strides
/// come with the launch. Its rank is the number of indices that the kernel gives it.
template <class T>
  requires Element<std::remove_const_t<T>>
class Tensor {
 public:
  using value_type = std::remove_const_t<T>;

  template <std::same_as<value_type> U>
    requires std::is_const_v<T>
  Tensor(const Tensor<U>& writable) : handle_(detail::Access::handle(writable)) {}

  /// A negative axis counts from the end.
  Index size(int64_t axis, detail::Where where = detail::Where::current()) const {
    return detail::Access::make<Index>(detail::record::size(handle_, axis, where));
  }

 private:
  friend detail::Access;
  explicit Tensor(detail::Handle handle) : handle_(handle) {}

  detail::Variable handle_;
};

namespace detail {

/// One operand for each axis: `{row, 0}`.
template <bool allow_tiles>
class IndexList {
 public:
  template <Integer... Ts>
    requires(allow_tiles || (Uniform<Ts> && ...))
  IndexList(const Ts&... values) : operands_{operand(values)...} {}
  template <Integer T>
    requires(allow_tiles || Uniform<T>)
  IndexList(const std::vector<T>& values) {
    for (const T& value : values) operands_.push_back(operand(value));
  }

  operator Operands() const { return operands_; }

 private:
  std::vector<Operand> operands_;
};

}  // namespace detail

/// Where a tile starts: an integer or a run-time integer for each axis.
using Offsets = detail::IndexList<false>;
/// An integer tile or scalar for each axis. They broadcast together.
using Indices = detail::IndexList<true>;

}  // namespace tw

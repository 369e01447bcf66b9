// Elementwise functions, reductions and matmul. docs/language.md gives their arithmetic.
#pragma once

#include <limits>

#include "tilewright/values.h"

namespace tw {

inline constexpr float inf = std::numeric_limits<float>::infinity();

#define TILEWRIGHT_UNARY(name)                                            \
  template <detail::RunTime V>                                            \
  auto name(const V& x, detail::Where where = detail::Where::current()) { \
    return detail::unary(#name, x, where);                                \
  }

#define TILEWRIGHT_BINARY(name, op)                                                       \
  template <detail::AnyOperand L, detail::AnyOperand R>                                   \
    requires(detail::RunTime<L> || detail::RunTime<R>)                                    \
  auto name(const L& lhs, const R& rhs, detail::Where where = detail::Where::current()) { \
    return detail::binary<detail::Common<L, R>>(op, lhs, rhs, where);                     \
  }

// Along an axis, the result keeps it with extent 1. With no axis, it is a scalar.
// NOLINTBEGIN(bugprone-macro-parentheses): Result is a type.
#define TILEWRIGHT_REDUCTION(name, op, Result)                                                \
  template <class T>                                                                          \
  auto name(const Tile<T>& x, int64_t axis, detail::Where where = detail::Where::current()) { \
    return detail::Access::make<Tile<Result>>(                                                \
        detail::record::reduce(op, detail::Access::handle(x), axis, where));                  \
  }                                                                                           \
  template <class T>                                                                          \
  auto name(const Tile<T>& x, detail::Where where = detail::Where::current()) {               \
    return detail::Access::make<Scalar<Result>>(                                              \
        detail::record::reduce(op, detail::Access::handle(x), std::nullopt, where));          \
  }                                                                                           \
  /* A float would quietly become an axis. For max and min, use maximum and minimum. */       \
  template <class T, std::floating_point NotAnAxis>                                           \
  void name(const Tile<T>&, NotAnAxis) = delete;
// NOLINTEND(bugprone-macro-parentheses)

TILEWRIGHT_UNARY(abs)
TILEWRIGHT_UNARY(relu)
TILEWRIGHT_UNARY(floor)
TILEWRIGHT_UNARY(ceil)
TILEWRIGHT_UNARY(exp)
TILEWRIGHT_UNARY(exp2)
TILEWRIGHT_UNARY(log)
TILEWRIGHT_UNARY(log2)
TILEWRIGHT_UNARY(sqrt)
TILEWRIGHT_UNARY(rsqrt)
TILEWRIGHT_UNARY(sinh)
TILEWRIGHT_UNARY(cosh)
TILEWRIGHT_UNARY(tanh)
TILEWRIGHT_UNARY(erf)
TILEWRIGHT_UNARY(sin)
TILEWRIGHT_UNARY(cos)
TILEWRIGHT_UNARY(tan)
TILEWRIGHT_UNARY(sigmoid)

TILEWRIGHT_BINARY(maximum, "max")
TILEWRIGHT_BINARY(minimum, "min")
TILEWRIGHT_BINARY(pow, "pow")
TILEWRIGHT_BINARY(floor_div, "floor_div")
TILEWRIGHT_BINARY(floor_mod, "floor_mod")
TILEWRIGHT_BINARY(ceil_div, "ceil_div")

TILEWRIGHT_REDUCTION(sum, "add", T)
TILEWRIGHT_REDUCTION(prod, "mul", T)
TILEWRIGHT_REDUCTION(max, "max", T)
TILEWRIGHT_REDUCTION(min, "min", T)
TILEWRIGHT_REDUCTION(argmax, "argmax", int32_t)
TILEWRIGHT_REDUCTION(argmin, "argmin", int32_t)

#undef TILEWRIGHT_REDUCTION
#undef TILEWRIGHT_BINARY
#undef TILEWRIGHT_UNARY

/// `on_true` where the mask is set, else `on_false`.
template <detail::Mask M, detail::AnyOperand L, detail::AnyOperand R>
auto select(const M& mask, const L& on_true, const R& on_false,
            detail::Where where = detail::Where::current()) {
  using namespace detail;
  using T = HostType<common_type(type_of<L>, type_of<R>, IsTile<M>)>;
  return Access::make<Like<T, M, L, R>>(
      record::select(operand(mask), operand(on_true), operand(on_false), where));
}

/// With no mode, a cast to a float rounds to nearest even and a cast to an integer truncates.
template <Element To, detail::RunTime V>
auto cast(const V& x, std::optional<Rounding> rounding = std::nullopt,
          detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Like<To, V>>(
      record::cast(Access::handle(x), element_type_of<To>, rounding, where));
}

/// The same bits as another type of the same width.
template <Element To, detail::RunTime V>
auto bitcast(const V& x, detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Like<To, V>>(record::bitcast(Access::handle(x), element_type_of<To>, where));
}

template <class T>
Tile<T> softmax(const Tile<T>& x, int64_t axis = -1,
                detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::softmax(Access::handle(x), axis, where));
}

/// `(x - mean) / sqrt(variance + epsilon) * gamma + beta` along the last axis, in f32 or wider.
template <class T, detail::AnyOperand G, detail::AnyOperand B, detail::Uniform E>
Tile<T> layer_norm(const Tile<T>& x, const G& gamma, const B& beta, const E& epsilon,
                   detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::layer_norm(Access::handle(x), operand(gamma), operand(beta),
                                                  operand(epsilon), where)[0]);
}

/// `x / sqrt(mean(x * x) + epsilon) * gamma` along the last axis, in f32 or wider.
template <class T, detail::AnyOperand G, detail::Uniform E>
Tile<T> rms_norm(const Tile<T>& x, const G& gamma, const E& epsilon,
                 detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(
      record::rms_norm(Access::handle(x), operand(gamma), operand(epsilon), where));
}

enum class Order : uint8_t { Ascending, Descending };

template <class T>
struct Sorted {
  Tile<T> values;
  /// Where on the axis each value came from.
  Tile<int32_t> indices;
};

/// A stable sort along an axis. NaN is larger than everything else.
template <class T>
Sorted<T> sort(const Tile<T>& x, int64_t axis = -1, Order order = Order::Ascending,
               detail::Where where = detail::Where::current()) {
  using namespace detail;
  const auto results = record::sort(Access::handle(x), axis, order == Order::Descending, where);
  return {Access::make<Tile<T>>(results[0]), Access::make<Tile<int32_t>>(results[1])};
}

namespace detail {
template <class L, class R>
using Product = Tile<HostType<accumulator_type(promote(element_type_of<L>, element_type_of<R>))>>;
}

/// `lhs @ rhs` on tiles of rank 2, in i32 for integers, f64 for f64 and f32 for other floats.
template <class L, class R>
auto matmul(const Tile<L>& lhs, const Tile<R>& rhs,
            detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Product<L, R>>(
      record::matmul(Access::handle(lhs), Access::handle(rhs), std::nullopt, where));
}

/// `accumulator + lhs @ rhs`.
template <class L, class R>
auto matmul(const Tile<L>& lhs, const Tile<R>& rhs, const detail::Product<L, R>& accumulator,
            detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Product<L, R>>(
      record::matmul(Access::handle(lhs), Access::handle(rhs), Access::handle(accumulator), where));
}

/// A factor of a matmul times its scales, one for every 32 lanes along K. So the scales of an M×K
/// tile are M×⌈K/32⌉, and those of a K×N tile ⌈K/32⌉×N.
template <class T>
Tile<bf16> bind_scale(const Tile<T>& x, const Tile<f8e8m0>& scales,
                      detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<bf16>>(
      record::bind_scale(Access::handle(x), Access::handle(scales), where));
}

}  // namespace tw

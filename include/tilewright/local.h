// Buffer-level kernels, for authors who want control: mutable buffers in a vector core's own
// memory, and instructions on their first `count` elements. docs/buffer-kernels.md is the manual.
//
// Vector instructions are ordered against each other and against scalar code. Between transfers and
// the vector unit the author puts flags or barriers, or calls `auto_sync`.
#pragma once

#include "tilewright/control.h"

namespace tw {

/// The vector unit, the pipe of loads, that of stores, and for a barrier all of them.
enum class Pipe : uint8_t { V, Mte2, Mte3, All };
enum class Comparison : uint8_t { Eq, Ne, Lt, Le, Gt, Ge };

namespace detail {

/// An integer or a run-time integer.
struct Count {
  template <Bound N>
  Count(const N& number) : value(operand(number)) {}
  Operand value;
};

namespace record_local {

TILEWRIGHT_API Handle allocate(ElementType element, Count length, Where where);
TILEWRIGHT_API Handle from(Handle buffer, Count offset, Where where);
TILEWRIGHT_API Handle get(Handle buffer, Count index, Where where);
TILEWRIGHT_API void set(Handle buffer, Count index, Operand value, Where where);
TILEWRIGHT_API void load(Handle to, Handle tensor, Operands offsets, Count count, Where where);
TILEWRIGHT_API void store(Handle tensor, Operands offsets, Handle source, Count count, Where where);
TILEWRIGHT_API void map(std::string_view function, Handle to, Operands sources, Count count,
                        Where where);
TILEWRIGHT_API void cast(Handle to, Handle source, Count count, std::optional<Rounding> rounding,
                         Where where);
TILEWRIGHT_API void compare(Handle to, Handle lhs, Comparison comparison, Operand rhs, Count count,
                            Where where);
TILEWRIGHT_API void select(Handle to, Handles sources, Count count, Where where);
TILEWRIGHT_API Handle reduce(std::string_view op, Handle source, Handle work, Count count,
                             Where where);

}  // namespace record_local
}  // namespace detail

/// An array in the core's unified buffer. It is a handle: copies name the same elements, and
/// `const` does not protect them. `LocalBuffer<bool>` holds the packed bits of `compare` and
/// `select`.
template <Element T>
class LocalBuffer {
 public:
  using value_type = T;

  /// Takes the next `length` elements, rounded up to 32 bytes, until the kernel ends. They are
  /// undefined. A launch whose buffers do not fit fails with a `capacity` finding.
  explicit LocalBuffer(detail::Count length, detail::Where where = detail::Where::current())
      : handle_(detail::record_local::allocate(element_type_of<T>, length, where)) {}

  /// The elements from `offset` on. For all but `get` and `set`, they must start a 32-byte block.
  LocalBuffer from(detail::Count offset, detail::Where where = detail::Where::current()) const {
    return LocalBuffer(detail::record_local::from(handle_, offset, where));
  }

  Scalar<T> get(detail::Count index, detail::Where where = detail::Where::current()) const {
    return detail::Access::make<Scalar<T>>(detail::record_local::get(handle_, index, where));
  }

  template <detail::Uniform V>
  void set(detail::Count index, const V& value,
           detail::Where where = detail::Where::current()) const {
    detail::record_local::set(handle_, index, detail::operand(value), where);
  }

 private:
  friend detail::Access;
  explicit LocalBuffer(detail::Handle handle) : handle_(handle) {}

  detail::Variable handle_;
};

namespace detail {

/// A buffer of T, or a scalar or a number that stands for every lane.
template <class V, class T>
concept SourceOf = Uniform<V> || std::same_as<V, LocalBuffer<T>>;

template <class T>
Operand operand(const LocalBuffer<T>& buffer) {
  return Access::handle(buffer);
}

template <class T, class... Sources>
void map(std::string_view function, const LocalBuffer<T>& to, Count count, Where where,
         const Sources&... sources) {
  const std::array<Operand, sizeof...(Sources)> operands{operand(sources)...};
  record_local::map(function, Access::handle(to), operands, count, where);
}

}  // namespace detail

/// Copies `count` elements along the tensor's last axis, from the offsets on. They must lie inside
/// it. The rest of the last 32-byte block of `to` becomes undefined.
template <class T, class U>
  requires std::same_as<T, std::remove_const_t<U>>
void load(const LocalBuffer<T>& to, const Tensor<U>& tensor, const Offsets& offsets,
          detail::Count count, detail::Where where = detail::Where::current()) {
  using detail::Access;
  detail::record_local::load(Access::handle(to), Access::handle(tensor), offsets, count, where);
}

/// The reverse, which writes exactly `count` elements.
template <class T>
void store(const Tensor<T>& tensor, const Offsets& offsets, const LocalBuffer<T>& source,
           detail::Count count, detail::Where where = detail::Where::current()) {
  using detail::Access;
  detail::record_local::store(Access::handle(tensor), offsets, Access::handle(source), count,
                              where);
}

// Each writes the first `count` elements of `to`, which may be a source too.
#define TILEWRIGHT_UNARY(name)                                                           \
  template <class T>                                                                     \
  void name(const LocalBuffer<T>& to, const LocalBuffer<T>& source, detail::Count count, \
            detail::Where where = detail::Where::current()) {                            \
    detail::map(#name, to, count, where, source);                                        \
  }

// NOLINTBEGIN(bugprone-macro-parentheses): Kind is a concept.
#define TILEWRIGHT_BINARY(name, Kind)                                              \
  template <class T, Kind R>                                                       \
  void name(const LocalBuffer<T>& to, const LocalBuffer<T>& lhs, const R& rhs,     \
            detail::Count count, detail::Where where = detail::Where::current()) { \
    detail::map(#name, to, count, where, lhs, rhs);                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

// `work` is spoilt, and may be the source. It needs half of `count`, rounded up to 256 bytes, or
// `count` if that is less.
#define TILEWRIGHT_REDUCTION(name, op)                                                          \
  template <class T>                                                                            \
  Scalar<T> name(const LocalBuffer<T>& source, const LocalBuffer<T>& work, detail::Count count, \
                 detail::Where where = detail::Where::current()) {                              \
    using detail::Access;                                                                       \
    return Access::make<Scalar<T>>(detail::record_local::reduce(                                \
        op, Access::handle(source), Access::handle(work), count, where));                       \
  }

TILEWRIGHT_UNARY(copy)
TILEWRIGHT_UNARY(neg)
TILEWRIGHT_UNARY(abs)
TILEWRIGHT_UNARY(relu)
TILEWRIGHT_UNARY(exp)
TILEWRIGHT_UNARY(log)
TILEWRIGHT_UNARY(sqrt)
TILEWRIGHT_UNARY(rsqrt)
TILEWRIGHT_UNARY(reciprocal)  // This one cannot work in place.
TILEWRIGHT_UNARY(bit_not)

TILEWRIGHT_BINARY(add, detail::SourceOf<T>)
TILEWRIGHT_BINARY(sub, detail::SourceOf<T>)
TILEWRIGHT_BINARY(mul, detail::SourceOf<T>)
TILEWRIGHT_BINARY(div, detail::SourceOf<T>)
TILEWRIGHT_BINARY(maximum, detail::SourceOf<T>)
TILEWRIGHT_BINARY(minimum, detail::SourceOf<T>)
TILEWRIGHT_BINARY(bit_and, std::same_as<LocalBuffer<T>>)
TILEWRIGHT_BINARY(bit_or, std::same_as<LocalBuffer<T>>)
TILEWRIGHT_BINARY(shift_left, detail::Bound)
TILEWRIGHT_BINARY(shift_right, detail::Bound)

TILEWRIGHT_REDUCTION(reduce_sum, "add")
TILEWRIGHT_REDUCTION(reduce_max, "max")
TILEWRIGHT_REDUCTION(reduce_min, "min")

#undef TILEWRIGHT_REDUCTION
#undef TILEWRIGHT_BINARY
#undef TILEWRIGHT_UNARY

template <class T, detail::Uniform V>
void fill(const LocalBuffer<T>& to, const V& value, detail::Count count,
          detail::Where where = detail::Where::current()) {
  detail::map("fill", to, count, where, value);
}

/// With no mode, a cast to a float rounds to nearest even and a cast to an integer truncates.
template <class To, class From>
void cast(const LocalBuffer<To>& to, const LocalBuffer<From>& source, detail::Count count,
          std::optional<Rounding> rounding = std::nullopt,
          detail::Where where = detail::Where::current()) {
  using detail::Access;
  detail::record_local::cast(Access::handle(to), Access::handle(source), count, rounding, where);
}

template <class T, detail::SourceOf<T> R>
void compare(const LocalBuffer<bool>& to, const LocalBuffer<T>& lhs, Comparison comparison,
             const R& rhs, detail::Count count, detail::Where where = detail::Where::current()) {
  using detail::Access;
  detail::record_local::compare(Access::handle(to), Access::handle(lhs), comparison,
                                detail::operand(rhs), count, where);
}

/// `on_true` where the mask is set, else `on_false`.
template <class T>
void select(const LocalBuffer<T>& to, const LocalBuffer<bool>& mask, const LocalBuffer<T>& on_true,
            const LocalBuffer<T>& on_false, detail::Count count,
            detail::Where where = detail::Where::current()) {
  using detail::Access;
  const std::array sources{Access::handle(mask), Access::handle(on_true), Access::handle(on_false)};
  detail::record_local::select(Access::handle(to), sources, count, where);
}

/// Lets a pipe, or all, finish the work so far before it starts more.
TILEWRIGHT_API void pipe_barrier(Pipe pipe = Pipe::All,
                                 detail::Where where = detail::Where::current());
/// Raises a flag once `from` has finished its work so far. Each pair of pipes has ids 0 to 7.
TILEWRIGHT_API void set_flag(Pipe from, Pipe to, detail::Count id = 0,
                             detail::Where where = detail::Where::current());
/// Holds back later work on `to` until that flag is up, and lowers it.
TILEWRIGHT_API void wait_flag(Pipe from, Pipe to, detail::Count id = 0,
                              detail::Where where = detail::Where::current());
/// Has the compiler add whatever sync between pipes the whole kernel lacks.
TILEWRIGHT_API void auto_sync(detail::Where where = detail::Where::current());

}  // namespace tw

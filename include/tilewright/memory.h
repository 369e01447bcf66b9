// Reading and writing tensors. Lanes outside a tensor read the pad value and write nothing, so
// edges need no code. A tile with fewer axes than its tensor spans the last ones.
#pragma once

#include "tilewright/values.h"

namespace tw {

/// What a read gives outside its tensor.
struct Pad {
  detail::Operand value = detail::Literal::of(0);
};

template <detail::Uniform V>
Pad pad(const V& value) {
  return {detail::operand(value)};
}

namespace detail {

template <class T>
using TileOf = Tile<std::remove_const_t<T>>;

template <class T, class V>
Handle writable(const Tensor<T>& tensor) {
  static_assert(!std::is_const_v<T>, "this tensor is read-only; declare it without const");
  static_assert(!IsTile<V> || type_of<V>.element == element_type_of<std::remove_const_t<T>>,
                "the tile and the tensor hold different types; convert the tile with tw::cast");
  return Access::handle(tensor);
}

}  // namespace detail

/// The elements of a tensor of rank 1 from `offset` on, as a row-major tensor of these sizes. The
/// launch fails unless they lie inside it.
template <class T, detail::Integer O>
  requires detail::Uniform<O>
Tensor<T> view(const Tensor<T>& tensor, const O& offset, const Offsets& sizes,
               detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tensor<T>>(
      record::view(Access::handle(tensor), operand(offset), sizes, where));
}

/// The same tensor, ending `counts` elements past the offsets. A tile at those offsets then moves
/// only that many lanes on each axis.
template <class T>
Tensor<T> clip(const Tensor<T>& tensor, const Offsets& offsets, const Offsets& counts,
               detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tensor<T>>(record::clip(Access::handle(tensor), offsets, counts, where));
}

/// The tile whose first lane is at the offsets.
template <class T>
detail::TileOf<T> load(const Tensor<T>& tensor, const Offsets& offsets, const Shape& shape,
                       const Pad& pad = {}, detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<TileOf<T>>(
      record::load("load", Access::handle(tensor), offsets, shape, pad.value, where));
}

/// A `load` whose transfer starts here, so that it overlaps the work before the tile's first use.
template <class T>
detail::TileOf<T> prefetch(const Tensor<T>& tensor, const Offsets& offsets, const Shape& shape,
                           const Pad& pad = {}, detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<TileOf<T>>(
      record::load("prefetch", Access::handle(tensor), offsets, shape, pad.value, where));
}

/// One element.
template <class T>
auto load_scalar(const Tensor<T>& tensor, const Offsets& offsets, const Pad& pad = {},
                 detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Scalar<std::remove_const_t<T>>>(
      record::load_scalar(Access::handle(tensor), offsets, pad.value, where));
}

/// Writes a tile with its first lane at the offsets, or one element for a scalar.
template <class T, detail::AnyOperand V>
void store(const Tensor<T>& tensor, const Offsets& offsets, const V& value,
           detail::Where where = detail::Where::current()) {
  detail::record::store(detail::writable<T, V>(tensor), offsets, detail::operand(value), where);
}

// Stores that combine with what is there, atomically for each element.
#define TILEWRIGHT_ATOMIC(op)                                                                    \
  template <class T, detail::AnyOperand V>                                                       \
  void atomic_##op(const Tensor<T>& tensor, const Offsets& offsets, const V& value,              \
                   detail::Where where = detail::Where::current()) {                             \
    detail::record::atomic(#op, detail::writable<T, V>(tensor), offsets, detail::operand(value), \
                           where);                                                               \
  }
TILEWRIGHT_ATOMIC(add)
TILEWRIGHT_ATOMIC(max)
TILEWRIGHT_ATOMIC(min)
#undef TILEWRIGHT_ATOMIC

/// One element for each lane of the indices, as NumPy's `tensor[i, j]` with arrays i and j.
template <class T>
detail::TileOf<T> gather(const Tensor<T>& tensor, const Indices& indices, const Pad& pad = {},
                         detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<TileOf<T>>(record::gather(Access::handle(tensor), indices, pad.value, where));
}

/// The reverse of `gather`. Of lanes with equal indices, the last in row-major order wins.
template <class T, detail::AnyOperand V>
void scatter(const Tensor<T>& tensor, const Indices& indices, const V& value,
             detail::Where where = detail::Where::current()) {
  detail::record::scatter(detail::writable<T, V>(tensor), indices, detail::operand(value), where);
}

}  // namespace tw

// Making tiles and rearranging their lanes. A negative axis counts from the end.
#pragma once

#include "tilewright/values.h"

namespace tw {

/// A tile with a number or a run-time scalar in every lane.
template <Element T, detail::Uniform V>
Tile<T> full(const Shape& shape, const V& value, detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::full(shape, operand(value), element_type_of<T>, where));
}

template <Element T>
Tile<T> zeros(const Shape& shape, detail::Where where = detail::Where::current()) {
  return full<T>(shape, 0, where);
}

/// A tile in which each lane holds its index along the axis.
template <Element T = int32_t>
Tile<T> iota(const Shape& shape, int64_t axis = -1,
             detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::iota(shape, axis, element_type_of<T>, where));
}

template <class T>
Tile<T> broadcast(const Tile<T>& x, const Shape& shape,
                  detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::broadcast(Access::handle(x), shape, where));
}

/// The same lanes, in row-major order, in another shape.
template <class T>
Tile<T> reshape(const Tile<T>& x, const Shape& shape,
                detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::reshape(Access::handle(x), shape, where));
}

/// Axis i of the result is axis `order[i]` of x. With no order, swaps the last two axes.
template <class T>
Tile<T> transpose(const Tile<T>& x, const Shape& order = {},
                  detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::transpose(Access::handle(x), order, where));
}

/// The part of x that starts at the offsets. It must lie inside x: run-time offsets are checked
/// when the kernel runs.
template <class T>
Tile<T> slice(const Tile<T>& x, const Offsets& offsets, const Shape& shape,
              detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::slice(Access::handle(x), offsets, shape, where));
}

template <class T>
Tile<T> concat(const std::vector<Tile<T>>& tiles, int64_t axis,
               detail::Where where = detail::Where::current()) {
  using namespace detail;
  std::vector<Handle> handles;
  handles.reserve(tiles.size());
  for (const Tile<T>& tile : tiles) handles.push_back(Access::handle(tile));
  return Access::make<Tile<T>>(record::concat(handles, axis, where));
}

template <class T>
Tile<T> concat(std::initializer_list<Tile<T>> tiles, int64_t axis,
               detail::Where where = detail::Where::current()) {
  return concat(std::vector<Tile<T>>(tiles), axis, where);
}

/// The lanes of x, counted in row-major order, at the indices and in their shape. An index outside
/// x gives 0.
template <class T, std::integral I>
Tile<T> reindex(const Tile<T>& x, const Tile<I>& indices,
                detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Tile<T>>(record::reindex(Access::handle(x), Access::handle(indices), where));
}

/// The scalar in a tile of one element.
template <class T>
Scalar<T> item(const Tile<T>& x, detail::Where where = detail::Where::current()) {
  using namespace detail;
  return Access::make<Scalar<T>>(record::item(Access::handle(x), where));
}

}  // namespace tw

// Shapes, strides and tensors in global memory.
#pragma once

#include "pto/common/constants.hpp"
#include "tw/pto_calls.h"

namespace pto {
namespace detail {

using namespace tw::compat::pto_calls;
using tw::compat::Where;

template <class T>
concept Integer = requires(T value) { static_cast<int64_t>(value); };

/// Fills `axes` from nothing, from a value for each axis, or from one for each that is not fixed.
template <int64_t... Fixed, class... Given>
constexpr void fill_axes(int64_t* axes, Given... given) {
  constexpr size_t count = sizeof...(Given);
  static_assert(count == 0 || count == sizeof...(Fixed) || count == (0 + ... + (Fixed == DYNAMIC)),
                "give a value for each DYNAMIC axis, or for every axis");
  const int64_t values[] = {static_cast<int64_t>(given)..., 1};
  const int64_t* next = values;
  ((*axes++ = Fixed == DYNAMIC ? *next : Fixed,
    next += count == sizeof...(Fixed) || (count > 0 && Fixed == DYNAMIC)),
   ...);
}

constexpr int64_t times(int64_t a, int64_t b) {
  return a == DYNAMIC || b == DYNAMIC ? DYNAMIC : a * b;
}
constexpr int64_t over(int64_t a, int64_t b) { return a == DYNAMIC ? DYNAMIC : a / b; }

template <class T>
inline constexpr int64_t block_lanes = BLOCK_BYTE_SIZE / sizeof(T);

template <class T>
inline constexpr tw::ElementType element_of = tw::compat::element_of<std::remove_cv_t<T>>;
template <>
inline constexpr tw::ElementType element_of<int4b_t> = tw::ElementType::U8;

}  // namespace detail

template <int64_t N0 = DYNAMIC, int64_t N1 = DYNAMIC, int64_t N2 = DYNAMIC, int64_t N3 = DYNAMIC,
          int64_t N4 = DYNAMIC>
struct Shape {
  static constexpr int64_t staticShape[5] = {N0, N1, N2, N3, N4};
  int64_t shape[5] = {};

  template <detail::Integer... Sizes>
  constexpr Shape(Sizes... sizes) {
    detail::fill_axes<N0, N1, N2, N3, N4>(shape, sizes...);
  }
};

template <int64_t N0 = DYNAMIC, int64_t N1 = DYNAMIC, int64_t N2 = DYNAMIC, int64_t N3 = DYNAMIC,
          int64_t N4 = DYNAMIC>
struct Stride {
  static constexpr int64_t staticStride[5] = {N0, N1, N2, N3, N4};
  int64_t stride[5] = {};

  template <detail::Integer... Strides>
  constexpr Stride(Strides... strides) {
    detail::fill_axes<N0, N1, N2, N3, N4>(stride, strides...);
  }
};

/// The shape of a matrix.
template <class T, int64_t Rows = DYNAMIC, int64_t Cols = DYNAMIC, Layout Order = Layout::ND>
struct TileShape2D : Shape<1, 1, 1, Rows, Cols> {
  static_assert(Order == Layout::ND || Order == Layout::DN,
                "the model has TileShape2D for ND, DN and NZ only");
  using Parent = Shape<1, 1, 1, Rows, Cols>;
  using Parent::Parent;
  template <detail::Integer R, detail::Integer C>
  constexpr TileShape2D(R rows, C cols) : Parent(1, 1, 1, rows, cols) {}
  constexpr TileShape2D() = default;
};

template <class T, int64_t Rows, int64_t Cols>
struct TileShape2D<T, Rows, Cols, Layout::NZ>
    : Shape<1, detail::over(Cols, detail::block_lanes<T>), detail::over(Rows, 16), 16,
            detail::block_lanes<T>> {
  static constexpr int C0Size = detail::block_lanes<T>;
  using Parent = Shape<1, detail::over(Cols, C0Size), detail::over(Rows, 16), 16, C0Size>;
  using Parent::Parent;
  template <detail::Integer R, detail::Integer C>
  constexpr TileShape2D(R rows, C cols) : Parent(1, cols / C0Size, rows / 16, 16, C0Size) {}
  constexpr TileShape2D() = default;
};

namespace detail {

/// The strides of a dense matrix.
template <class T, Layout Order>
constexpr int64_t dense_stride(int axis, int64_t rows, int64_t cols) {
  static_assert(Order == Layout::ND || Order == Layout::DN || Order == Layout::NZ,
                "the model has BaseShape2D for ND, DN and NZ only");
  constexpr int64_t block = block_lanes<T>;
  const int64_t all = times(rows, cols);
  const int64_t strides[3][5] = {{all, all, all, cols, 1},
                                 {all, all, all, 1, rows},
                                 {all, times(rows, block), 16 * block, block, 1}};
  return strides[static_cast<int>(Order)][axis];
}

template <class T, int64_t Rows, int64_t Cols, Layout Order>
using DenseStride =
    Stride<dense_stride<T, Order>(0, Rows, Cols), dense_stride<T, Order>(1, Rows, Cols),
           dense_stride<T, Order>(2, Rows, Cols), dense_stride<T, Order>(3, Rows, Cols),
           dense_stride<T, Order>(4, Rows, Cols)>;

}  // namespace detail

template <class T, int64_t Rows = DYNAMIC, int64_t Cols = DYNAMIC, Layout Order = Layout::ND>
struct BaseShape2D : detail::DenseStride<T, Rows, Cols, Order> {
  using Parent = detail::DenseStride<T, Rows, Cols, Order>;
  using Parent::Parent;
  template <detail::Integer R, detail::Integer C>
  constexpr BaseShape2D(R rows, C cols) {
    for (int axis = 0; axis < 5; ++axis) {
      if (Parent::staticStride[axis] != DYNAMIC) continue;
      this->stride[axis] = detail::dense_stride<T, Order>(axis, rows, cols);
    }
  }
  constexpr BaseShape2D() = default;
};

template <class T>
using remove_gm_t = std::remove_cv_t<T>;

template <class Element, class Sizes, class Strides, Layout Order = Layout::ND>
struct GlobalTensor {
  using Shape = Sizes;
  using Stride = Strides;
  using DType = std::remove_cv_t<Element>;
  using RawDType = DType;
  static constexpr Layout layout = Order;
  static constexpr const int64_t (&staticShape)[5] = Shape::staticShape;
  static constexpr const int64_t (&staticStride)[5] = Stride::staticStride;

  GlobalTensor(const DType* data = nullptr, const Shape& shape = {}, const Stride& stride = {})
      : state{data, detail::element_of<DType>, Order, {}, {}} {
    __builtin_memcpy(state.sizes, shape.shape, sizeof state.sizes);
    __builtin_memcpy(state.strides, stride.stride, sizeof state.strides);
  }

  DType* data() const { return static_cast<DType*>(const_cast<void*>(state.data)); }
  int64_t GetShape(int axis) const { return axis >= 0 && axis < 5 ? state.sizes[axis] : -1; }
  int64_t GetStride(int axis) const { return axis >= 0 && axis < 5 ? state.strides[axis] : -1; }

  template <int Axis>
  static constexpr int64_t GetShape() {
    static_assert(staticShape[Axis] != DYNAMIC, "that size is DYNAMIC: use GetShape(axis)");
    return staticShape[Axis];
  }
  template <int Axis>
  static constexpr int64_t GetStride() {
    static_assert(staticStride[Axis] != DYNAMIC, "that stride is DYNAMIC: use GetStride(axis)");
    return staticStride[Axis];
  }
  template <int... Axes>
  void SetShape(decltype(int64_t{Axes})... sizes) {
    static_assert(((staticShape[Axes] == DYNAMIC) && ...), "only a DYNAMIC size can be set");
    ((state.sizes[Axes] = sizes), ...);
  }
  template <int... Axes>
  void SetStride(decltype(int64_t{Axes})... strides) {
    static_assert(((staticStride[Axes] == DYNAMIC) && ...), "only a DYNAMIC stride can be set");
    ((state.strides[Axes] = strides), ...);
  }

  detail::TensorState state;
};

template <class T>
struct is_global : std::false_type {};
template <class Element, class Sizes, class Strides, Layout Order>
struct is_global<GlobalTensor<Element, Sizes, Strides, Order>> : std::true_type {};
template <class T>
inline constexpr bool is_global_data_v = is_global<T>::value;

}  // namespace pto

// The functions of the high-level library that take a matrix. The model needs no scratch or tiling.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "tw/asc/functions.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): CANN's names

namespace AscendC {

#define TW_TENSORS const LocalTensor<T>&dst, const LocalTensor<T>&src

struct SumParams {
  uint32_t outter = 1, inner, n;
};
struct MeanParams {
  uint32_t outter = 1, inner, n;
};

#define TW_OF_ROWS(name, ...)                                                 \
  template <class T, __VA_ARGS__>                                             \
  void name(TW_TENSORS, const name##Params& params, TW_WHERE) {               \
    tw_::uses_vector();                                                       \
    tw_::reduce_matrix(TW_AT(name), ReduceType::SUM, dst, src,                \
                       {params.outter, params.n, params.inner}, false);       \
  }                                                                           \
  template <class T, __VA_ARGS__>                                             \
  void name(TW_TENSORS, tw_::Scratch, const name##Params& params, TW_WHERE) { \
    name<T>(dst, src, params, where);                                         \
  }

TW_OF_ROWS(Sum, auto... options)
TW_OF_ROWS(Mean, class Sums = T, auto... options)

/// Of a matrix's two axes, R is the one that is reduced.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

namespace tw_ {

template <class T>
Rows rows_of(At at, const uint32_t* shape, bool is_padded) {
  if (TILEWRIGHT_NPU_ARCH == 2002) unsupported("a reduction by a Pattern on the 310P", at.where);
  constexpr int64_t block = ONE_BLK_SIZE / sizeof(T);
  // The 950 pays no heed to the switch, and takes rows as they come.
  is_padded &= TILEWRIGHT_NPU_ARCH != 3510;
  return {shape[0], shape[1], is_padded ? (shape[1] + block - 1) / block * block : shape[1]};
}

}  // namespace tw_

#define TW_BY_PATTERN(name, type)                                                        \
  template <class T, class Axes, bool reuses_source = false>                             \
  void name(TW_TENSORS, const uint32_t* shape, bool is_padded, TW_WHERE) {               \
    tw_::uses_vector();                                                                  \
    tw_::reduce_matrix(TW_AT(name), ReduceType::type, dst, src,                          \
                       tw_::rows_of<T>(TW_AT(name), shape, is_padded),                   \
                       std::is_same_v<Axes, Pattern::Reduce::RA>);                       \
  }                                                                                      \
  template <class T, class Axes, bool reuses_source = false>                             \
  void name(TW_TENSORS, tw_::Scratch, const uint32_t* shape, bool is_padded, TW_WHERE) { \
    name<T, Axes>(dst, src, shape, is_padded, where);                                    \
  }

TW_BY_PATTERN(ReduceSum, SUM)
TW_BY_PATTERN(ReduceMean, SUM)
TW_BY_PATTERN(ReduceMax, MAX)
TW_BY_PATTERN(ReduceMin, MIN)

struct SoftMaxShapeInfo {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0, oriSrcK = 0;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

namespace tw_ {

/// A call that states no shape takes the tensor's.
template <class T>
Rows rows_of(const LocalTensor<T>& src, const SoftMaxShapeInfo& stated) {
  if (stated.srcM != 0 && stated.srcK != 0) return {stated.oriSrcM, stated.oriSrcK, stated.srcK};
  const ShapeInfo own = src.GetShapeInfo();
  if (own.shapeDim == 0 || own.originalShapeDim == 0) return {};
  int64_t count = 1;
  for (int axis = 0; axis + 1 < own.originalShapeDim; ++axis) count *= own.originalShape[axis];
  return {count, own.originalShape[own.originalShapeDim - 1], own.shape[own.shapeDim - 1]};
}

}  // namespace tw_

#define TW_OPTIONS class T, bool reuses_source = false, bool is_basic_block = false
#define TW_CONFIG const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG
#define TW_SHAPE const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}, TW_WHERE
#define TW_ALL_TENSORS                                                              \
  const LocalTensor<T>&dst, const LocalTensor<U>&sums, const LocalTensor<U>&maxima, \
      const LocalTensor<T>&src

template <TW_OPTIONS, TW_CONFIG>
void SoftMax(TW_TENSORS, [[maybe_unused]] TW_SHAPE) {
  tw_::uses_vector();
  tw_::softmax(TW_AT(SoftMax), dst, {}, {}, src, tw_::rows_of(src, shape));
}
template <TW_OPTIONS, TW_CONFIG>
void SoftMax(TW_TENSORS, tw_::Scratch /*scratch*/, TW_SHAPE) {
  SoftMax<T>(dst, src, tiling, shape, where);
}

template <TW_OPTIONS, bool is_nz = false, TW_CONFIG, class U>
void SoftMax(TW_ALL_TENSORS, [[maybe_unused]] TW_SHAPE) {
  if (is_nz) tw_::unsupported("AscendC::SoftMax of NZ", where);
  tw_::uses_vector();
  tw_::softmax(TW_AT(SoftMax), dst, sums, maxima, src, tw_::rows_of(src, shape));
}
template <TW_OPTIONS, bool is_nz = false, TW_CONFIG, class U>
void SoftMax(TW_ALL_TENSORS, tw_::Scratch /*scratch*/, TW_SHAPE) {
  SoftMax<T, false, false, is_nz>(dst, sums, maxima, src, tiling, shape, where);
}

#undef TW_TENSORS
#undef TW_OF_ROWS
#undef TW_BY_PATTERN
#undef TW_OPTIONS
#undef TW_CONFIG
#undef TW_SHAPE
#undef TW_ALL_TENSORS

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

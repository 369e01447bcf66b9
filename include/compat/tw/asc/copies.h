// `DataCopy` and `DataCopyPad`. The library picks the pipe from where the tensors are.
#pragma once

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

// Each overload serves global and local tensors alike.
#define TW_TENSORS(T, U) const tw_::Tensor<T>&dst, const tw_::Tensor<U>&src

template <class T>
void DataCopy(TW_TENSORS(T, T), uint32_t count, TW_WHERE) {
  tw_::copy_count(TW_AT(DataCopy), dst, src, count);
}

template <class T, class U>
void DataCopy(TW_TENSORS(T, U), const DataCopyParams& params, TW_WHERE) {
  tw_::copy_bursts(TW_AT(DataCopy), dst, src, params);
}

template <class T, class U>
void DataCopy(TW_TENSORS(T, U), const DataCopyParams& params,
              const DataCopyEnhancedParams& enhanced, TW_WHERE) {
  tw_::copy_enhanced(TW_AT(DataCopy), dst, src, params, enhanced);
}

template <class T>
void DataCopy(TW_TENSORS(T, T), const Nd2NzParams& params, TW_WHERE) {
  tw_::copy_to_fractals(TW_AT(DataCopy), dst, src, params);
}

template <class T>
void DataCopy(TW_TENSORS(T, T), const Dn2NzParams& params, TW_WHERE) {
  tw_::copy_to_fractals(TW_AT(DataCopy), dst, src, params);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params,
              TW_WHERE) {
  tw_::copy_from_fractals(TW_AT(DataCopy), dst, src, params);
}

template <class T>
void DataCopy(TW_TENSORS(T, T), const SliceInfo* dst_slices, const SliceInfo* src_slices,
              uint32_t rank = 1, TW_WHERE) {
  SliceInfo slices[2][K_MAX_SHAPE_DIM];
  for (uint32_t axis = 0; axis < rank && axis < K_MAX_SHAPE_DIM; ++axis) {
    slices[0][axis] = dst_slices[axis];
    slices[1][axis] = src_slices[axis];
    if (src_slices[0].shapeValue != 0) continue;
    slices[0][axis].shapeValue = dst.tw_view.shape.shape[axis];
    slices[1][axis].shapeValue = src.tw_view.shape.shape[axis];
  }
  tw_::copy_slices(TW_AT(DataCopy), dst, src, slices[0], slices[1], rank);
}
#undef TW_TENSORS

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyExtParams& params, const DataCopyPadExtParams<PrimT<T>>& pad,
                 TW_WHERE) {
  tw_::copy_padded(TW_AT(DataCopyPad), dst, src, params,
                   {pad.isPad, pad.leftPadding, pad.rightPadding, tw_::bits_of(pad.paddingValue)});
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyParams& params, const DataCopyPadParams& pad, TW_WHERE) {
  tw_::copy_padded(TW_AT(DataCopyPad), dst, src,
                   {params.blockCount, params.blockLen, params.srcStride, params.dstStride, 0},
                   pad);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyExtParams& params, TW_WHERE) {
  tw_::copy_padded(TW_AT(DataCopyPad), dst, src, params, {});
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyParams& params, TW_WHERE) {
  DataCopyPad(dst, src, {params.blockCount, params.blockLen, params.srcStride, params.dstStride, 0},
              where);
}

template <class T, TPosition position = TPosition::MAX>
void SetPadValue(T value, TW_WHERE) {
  tw_::set_pad_value(TW_AT(SetPadValue), tw_::bits_of(value));
}

template <class T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t count, PrimT<T> value = 0, TW_WHERE) {
  tw_::uses_vector();
  tw_::fill_global(TW_AT(InitOutput), dst, count, tw_::bits_of(value));
}

template <class T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value, TW_WHERE) {
  tw_::uses_vector();
  tw_::fill_global(TW_AT(InitGlobalMemory), dst, count, tw_::bits_of(value));
}

template <class T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value, TW_WHERE) {
  InitGlobalMemory(dst, count, value, where);
}

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming)

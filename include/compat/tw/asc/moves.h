// Vector calls that move lanes to other places: broadcasts, gathers, transposes and sorts.
#pragma once

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

#define TW_TENSORS const LocalTensor<T>&dst, const LocalTensor<T>&src
#define TW_OFFSETS const LocalTensor<uint32_t>&offsets, uint32_t base

template <class T>
void Brcb(TW_TENSORS, uint8_t repeats, const BrcbRepeatParams& params, TW_WHERE) {
  tw_::uses_vector();
  tw_::broadcast(TW_AT(Brcb), dst.strided(params.dstBlkStride, params.dstRepStride), src, repeats);
}

template <class T>
void Gather(TW_TENSORS, TW_OFFSETS, uint32_t count, TW_WHERE) {
  tw_::uses_vector();
  tw_::move_by_offsets(TW_AT(Gather), dst, src, offsets, base, tw_::first(count));
}

template <class T>
void Gather(TW_TENSORS, TW_OFFSETS, tw_::Mask mask, uint8_t repeats, uint16_t dst_repeat,
            TW_WHERE) {
  tw_::uses_vector();
  tw_::move_by_offsets(TW_AT(Gather), dst.strided(1, dst_repeat), src, offsets, base,
                       mask.over(repeats, true));
}

template <class T>
void Scatter(TW_TENSORS, TW_OFFSETS, uint32_t count, TW_WHERE) {
  tw_::uses_vector();
  tw_::move_by_offsets(TW_AT(Scatter), src, dst, offsets, base, tw_::first(count));
}

template <class T>
void Scatter(TW_TENSORS, TW_OFFSETS, tw_::Mask mask, uint8_t repeats, uint8_t src_repeat,
             TW_WHERE) {
  tw_::uses_vector();
  tw_::move_by_offsets(TW_AT(Scatter), src.strided(1, src_repeat), dst, offsets, base,
                       mask.over(repeats, true));
}

template <class T>
void Gatherb(TW_TENSORS, const LocalTensor<uint32_t>& offsets, uint8_t repeats,
             const GatherRepeatParams& params, TW_WHERE) {
  tw_::uses_vector();
  tw_::gather_blocks(TW_AT(Gatherb), dst.strided(params.dstBlkStride, params.dstRepStride), src,
                     offsets, repeats);
}

template <class T, class U>
void GatherMask(TW_TENSORS, const LocalTensor<U>& pattern, bool counts, uint32_t count,
                const GatherMaskParams& params, uint64_t& kept, TW_WHERE) {
  tw_::uses_vector();
  kept = tw_::compact(TW_AT(GatherMask), dst, src, pattern, counts ? int64_t{count} : -1, params);
}

template <class T>
void GatherMask(TW_TENSORS, uint8_t pattern, bool counts, uint32_t count,
                const GatherMaskParams& params, uint64_t& kept, TW_WHERE) {
  tw_::uses_vector();
  kept = tw_::compact(TW_AT(GatherMask), dst, src, tw_::scalar(pattern),
                      counts ? int64_t{count} : -1, params);
}

template <class T>
void Transpose(TW_TENSORS, TW_WHERE) {
  tw_::uses_vector();
  tw_::transpose(TW_AT(Transpose), dst, src, {});
}

template <class T>
void Transpose(TW_TENSORS, const LocalTensor<uint8_t>& /*work*/, const TransposeParamsExt& params,
               TW_WHERE) {
  tw_::uses_vector();
  tw_::transpose(TW_AT(Transpose), dst, src, params);
}

template <class T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params,
                    TW_WHERE) {
  tw_::uses_vector();
  tw_::transpose_blocks(TW_AT(TransDataTo5HD), tw_::type_of<PrimT<T>>, dst, src, params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                    const TransDataTo5HDParams& params, TW_WHERE) {
  uint64_t lists[2][16];
  for (int i = 0; i < 16; ++i) {
    lists[0][i] = dst[i].GetPhyAddr();
    lists[1][i] = src[i].GetPhyAddr();
  }
  TransDataTo5HD<T>(lists[0], lists[1], params, where);
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params, TW_WHERE) {
  uint64_t lists[2][16];
  for (int i = 0; i < 16; ++i) {
    lists[0][i] = dst.GetValue(i, where);
    lists[1][i] = src.GetValue(i, where);
  }
  TransDataTo5HD<T>(lists[0], lists[1], params, where);
}

template <class T>
struct MrgSortSrcList {
  LocalTensor<T> src1, src2, src3, src4;
};

template <class T>
void Sort32(TW_TENSORS, const LocalTensor<uint32_t>& indices, int32_t repeats, TW_WHERE) {
  tw_::uses_vector();
  tw_::sort(TW_AT(Sort32), dst, src, indices, nullptr, repeats);
}

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params,
             TW_WHERE) {
  tw_::uses_vector();
  const tw_::Operand lists[] = {src.src1, src.src2, src.src3, src.src4};
  tw_::merge(TW_AT(MrgSort), dst, lists, params);
}

template <class T, bool suspends = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[4],
             uint32_t /*taken*/[4], uint16_t valid, int32_t repeats, TW_WHERE) {
  MrgSort<T>(dst, src, MrgSort4Info(lengths, suspends, valid, repeats), where);
}

/// The chips that sort records need no preparation.
template <class T>
void Concat(LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*work*/,
            int32_t /*repeats*/, TW_WHERE) {
  tw_::require(TW_AT(Concat), tw_::type_of<PrimT<T>>);
  dst = src;
}

template <class T, bool merges>
void Sort(TW_TENSORS, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& work,
          int32_t repeats, TW_WHERE) {
  tw_::uses_vector();
  tw_::sort(TW_AT(Sort), dst, src, indices, merges ? &work.tw_view.operand : nullptr, repeats);
}

template <class T>
void Extract(const LocalTensor<T>& values, const LocalTensor<uint32_t>& indices,
             const LocalTensor<T>& records, int32_t repeats, TW_WHERE) {
  tw_::uses_vector();
  tw_::extract(TW_AT(Extract), values, indices, records, repeats);
}

/// How many elements that many records take.
template <class T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * (8 / sizeof(T));
}
template <class T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

#undef TW_TENSORS
#undef TW_OFFSETS

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming)

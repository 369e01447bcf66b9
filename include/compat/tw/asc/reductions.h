// Reductions of a whole tensor, and of each repeat, block or pair of lanes.
#pragma once

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): CANN's names

namespace AscendC {

#define TW_STRIDES int32_t dst_repeat, int32_t src_block, int32_t src_repeat
#define TW_ORDER ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX
#define TW_REDUCE(name, group, type, order)                                                   \
  tw_::uses_vector();                                                                         \
  tw_::reduce_groups(TW_AT(name), tw_::Group::group, type, order, dst.strided(1, dst_repeat), \
                     src.strided(src_block, src_repeat), mask.over(repeats, sets_mask))

template <ReduceType type, class T, class U = T, bool sets_mask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, tw_::Mask mask,
                  int32_t repeats, TW_STRIDES, TW_ORDER, TW_WHERE) {
  TW_REDUCE(ReduceRepeat, Repeat, type, order);
}

template <ReduceType type, class T, class U = T, bool sets_mask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, tw_::Mask mask,
                     int32_t repeats, TW_STRIDES, TW_WHERE) {
  TW_REDUCE(ReduceDataBlock, Block, type, {});
}

template <ReduceType type, class T, class U = T, bool sets_mask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, tw_::Mask mask,
                    int32_t repeats, TW_STRIDES, TW_WHERE) {
  TW_REDUCE(ReducePairElem, Pair, type, {});
}

// The older names. All but `WholeReduce` take the repeats before the mask.
#define TW_WHOLE(name, type)                                                                       \
  template <class T, bool sets_mask = true>                                                        \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, tw_::Mask mask, int32_t repeats, \
            TW_STRIDES, TW_ORDER, TW_WHERE) {                                                      \
    TW_REDUCE(name, Repeat, ReduceType::type, order);                                              \
  }
#define TW_GROUPED(name, group, type)                                                              \
  template <class T, bool sets_mask = true>                                                        \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, tw_::Mask mask, \
            TW_STRIDES, TW_WHERE) {                                                                \
    TW_REDUCE(name, group, ReduceType::type, {});                                                  \
  }

TW_WHOLE(WholeReduceSum, SUM)
TW_WHOLE(WholeReduceMax, MAX)
TW_WHOLE(WholeReduceMin, MIN)
TW_GROUPED(BlockReduceSum, Block, SUM)
TW_GROUPED(BlockReduceMax, Block, MAX)
TW_GROUPED(BlockReduceMin, Block, MIN)
TW_GROUPED(PairReduceSum, Pair, SUM)

template <class T, bool sets_mask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
                     tw_::Mask mask, int32_t /*dst_block*/, int32_t src_block, int32_t dst_repeat,
                     int32_t src_repeat, TW_WHERE) {
  TW_REDUCE(RepeatReduceSum, Repeat, ReduceType::SUM, {});
}

#define TW_TENSORS const LocalTensor<T>&dst, const LocalTensor<T>&src, const LocalTensor<T>&work

template <class T, bool sets_mask = true>
void ReduceSum(TW_TENSORS, int32_t count, TW_WHERE) {
  tw_::uses_vector();
  tw_::reduce_all(TW_AT(ReduceSum), ReduceType::SUM, dst, src, work,
                  sets_mask ? tw_::first(count) : tw_::Lanes{tw_::Lanes::Form::Register}, false);
}

template <class T>
void ReduceSum(TW_TENSORS, tw_::Mask mask, int32_t repeats, int32_t src_repeat, TW_WHERE) {
  tw_::uses_vector();
  tw_::reduce_all(TW_AT(ReduceSum), ReduceType::SUM, dst, src.strided(1, src_repeat), work,
                  mask.over(repeats, true), false);
}

#define TW_EXTREME(name, type)                                                            \
  template <class T>                                                                      \
  void name(TW_TENSORS, int32_t count, bool gives_index = false, TW_WHERE) {              \
    tw_::uses_vector();                                                                   \
    tw_::reduce_all(TW_AT(name), ReduceType::type, dst, src, work, tw_::first(count),     \
                    gives_index);                                                         \
  }                                                                                       \
  template <class T>                                                                      \
  void name(TW_TENSORS, tw_::Mask mask, int32_t repeats, int32_t src_repeat,              \
            bool gives_index = false, TW_WHERE) {                                         \
    tw_::uses_vector();                                                                   \
    tw_::reduce_all(TW_AT(name), ReduceType::type, dst, src.strided(1, src_repeat), work, \
                    mask.over(repeats, true), gives_index);                               \
  }

TW_EXTREME(ReduceMax, MAX)
TW_EXTREME(ReduceMin, MIN)

/// The result of the last `ReduceSum` in count form.
template <class T>
T GetReduceRepeatSumSpr(TW_WHERE) {
  return tw_::from_bits<T>(tw_::last_sum(TW_AT(GetReduceRepeatSumSpr), tw_::type_of<T>));
}
template <class T>
T GetAccVal(TW_WHERE) {
  return tw_::from_bits<T>(tw_::last_sum(TW_AT(GetAccVal), tw_::type_of<T>));
}

#undef TW_STRIDES
#undef TW_ORDER
#undef TW_REDUCE
#undef TW_WHOLE
#undef TW_GROUPED
#undef TW_TENSORS
#undef TW_EXTREME

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

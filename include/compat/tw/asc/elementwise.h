// Vector calls that work lane by lane. Each has a count form, and a form with a mask and repeats.
#pragma once

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): CANN's names

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline void SetMaskCount() { set_mask_count(); }
inline void SetMaskNorm() { set_mask_norm(); }
inline void ResetMask() { set_vector_mask(FULL_MASK, FULL_MASK); }

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  set_vector_mask(high, low);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t lanes) {
  if constexpr (mode == MaskMode::COUNTER) {
    set_vector_mask(0, lanes);
  } else {
    tw_::set_mask_prefix(lanes);
  }
}

// Parameters and arguments that the calls share.
#define TW_REPEATS(Params) tw_::Mask mask, uint8_t repeats, const Params &params
#define TW_LANES mask.over(repeats, sets_mask)
#define TW_STRIDED(tensor) tensor.strided(params.tensor##BlkStride, params.tensor##RepStride)

#define TW_UNARY(name)                                                                           \
  template <class T, bool sets_mask = true>                                                      \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, TW_REPEATS(UnaryRepeatParams), \
            TW_WHERE) {                                                                          \
    tw_::uses_vector();                                                                          \
    tw_::map(TW_AT(name), TW_STRIDED(dst), TW_STRIDED(src), {}, TW_LANES);                       \
  }                                                                                              \
  template <class T>                                                                             \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, TW_WHERE) {     \
    tw_::uses_vector();                                                                          \
    tw_::map(TW_AT(name), dst, src, {}, tw_::first(count));                                      \
  }

// `U` is the type of the sources, and the template parameters follow it.
#define TW_BINARY(name, U, ...)                                                                \
  template <__VA_ARGS__, bool sets_mask = true>                                                \
  void name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
            TW_REPEATS(BinaryRepeatParams), TW_WHERE) {                                        \
    tw_::uses_vector();                                                                        \
    tw_::map(TW_AT(name), TW_STRIDED(dst), TW_STRIDED(src0), TW_STRIDED(src1), TW_LANES);      \
  }                                                                                            \
  template <__VA_ARGS__>                                                                       \
  void name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
            int32_t count, TW_WHERE) {                                                         \
    tw_::uses_vector();                                                                        \
    tw_::map(TW_AT(name), dst, src0, src1, tw_::first(count));                                 \
  }

#define TW_WITH_SCALAR(name, U, ...)                                                             \
  template <__VA_ARGS__, bool sets_mask = true>                                                  \
  void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> value,                \
            TW_REPEATS(UnaryRepeatParams), TW_WHERE) {                                           \
    tw_::uses_vector();                                                                          \
    tw_::map(TW_AT(name), TW_STRIDED(dst), TW_STRIDED(src), tw_::scalar(value), TW_LANES);       \
  }                                                                                              \
  template <__VA_ARGS__, bool sets_mask = true>                                                  \
  void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> value, int32_t count, \
            TW_WHERE) {                                                                          \
    tw_::uses_vector();                                                                          \
    tw_::map(TW_AT(name), dst, src, tw_::scalar(value),                                          \
             sets_mask ? tw_::first(count) : tw_::Lanes{tw_::Lanes::Form::Register});            \
  }

#define TW_FROM_SCALAR(name)                                                                \
  template <class T, bool sets_mask = true>                                                 \
  void name(const LocalTensor<T>& dst, PrimT<T> value, tw_::Mask mask, uint8_t repeats,     \
            uint16_t block_stride, uint8_t repeat_stride, TW_WHERE) {                       \
    tw_::uses_vector();                                                                     \
    tw_::map(TW_AT(name), dst.strided(block_stride, repeat_stride), tw_::scalar(value), {}, \
             TW_LANES);                                                                     \
  }                                                                                         \
  template <class T>                                                                        \
  void name(const LocalTensor<T>& dst, PrimT<T> value, int32_t count, TW_WHERE) {           \
    tw_::uses_vector();                                                                     \
    tw_::map(TW_AT(name), dst, tw_::scalar(value), {}, tw_::first(count));                  \
  }

TW_UNARY(Abs)
TW_UNARY(Relu)
TW_UNARY(Exp)
TW_UNARY(Ln)
TW_UNARY(Sqrt)
TW_UNARY(Rsqrt)
TW_UNARY(Reciprocal)
TW_UNARY(Not)
TW_UNARY(Neg)

TW_BINARY(Add, T, class T)
TW_BINARY(Sub, T, class T)
TW_BINARY(Mul, T, class T)
TW_BINARY(Div, T, class T)
TW_BINARY(Max, T, class T)
TW_BINARY(Min, T, class T)
TW_BINARY(And, T, class T)
TW_BINARY(Or, T, class T)
TW_BINARY(AddRelu, T, class T)
TW_BINARY(SubRelu, T, class T)
TW_BINARY(FusedMulAdd, T, class T)
TW_BINARY(MulAddRelu, T, class T)
TW_BINARY(FusedMulAddRelu, T, class T)
TW_BINARY(MulAddDst, U, class T, class U)
TW_BINARY(MulCast, U, class T, class U)
TW_BINARY(AddReluCast, U, class T, class U)
TW_BINARY(SubReluCast, U, class T, class U)

TW_WITH_SCALAR(Adds, T, class T)
TW_WITH_SCALAR(Subs, T, class T)
TW_WITH_SCALAR(Muls, T, class T)
TW_WITH_SCALAR(Divs, T, class T)
TW_WITH_SCALAR(Maxs, T, class T)
TW_WITH_SCALAR(Mins, T, class T)
TW_WITH_SCALAR(Ands, T, class T)
TW_WITH_SCALAR(Ors, T, class T)
TW_WITH_SCALAR(ShiftLeft, T, class T)
TW_WITH_SCALAR(ShiftRight, T, class T)
TW_WITH_SCALAR(LeakyRelu, T, class T)
TW_WITH_SCALAR(Axpy, U, class T, class U)

TW_FROM_SCALAR(Duplicate)
TW_FROM_SCALAR(CreateVecIndex)

// The 950 also shifts each lane by a count of its own.
#define TW_SHIFT_BY_LANES(name)                                                                \
  template <class T, class U>                                                                  \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1, \
            int32_t count, TW_WHERE) {                                                         \
    static_assert(sizeof(T) == sizeof(U) && std::is_signed_v<U>);                              \
    tw_::uses_vector();                                                                        \
    tw_::map(TW_AT(name), dst, src0, src1, tw_::first(count));                                 \
  }

TW_SHIFT_BY_LANES(ShiftLeft)
TW_SHIFT_BY_LANES(ShiftRight)

template <class T, bool sets_mask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> value,
                TW_REPEATS(UnaryRepeatParams), bool rounds, TW_WHERE) {
  if (rounds) tw_::unsupported("ShiftRight with rounding", where);
  ShiftRight<T, sets_mask>(dst, src, value, mask, repeats, params, where);
}

template <class T, bool sets_mask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, TW_REPEATS(CopyRepeatParams),
          TW_WHERE) {
  tw_::uses_vector();
  tw_::map(TW_AT(Copy), dst.strided(params.dstStride, params.dstRepeatSize),
           src.strided(params.srcStride, params.srcRepeatSize), {}, TW_LANES);
}

template <class T, class U, bool sets_mask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode,
          TW_REPEATS(UnaryRepeatParams), TW_WHERE) {
  tw_::uses_vector();
  tw_::convert(TW_AT(Cast), TW_STRIDED(dst), TW_STRIDED(src), mode, TW_LANES);
}

template <class T, class U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count,
          TW_WHERE) {
  tw_::uses_vector();
  tw_::convert(TW_AT(Cast), dst, src, mode, tw_::first(count));
}

/// For a `Cast` from int32_t to half.
inline void SetDeqScale(half scale, TW_WHERE) { tw_::set_deq_scale(TW_AT(SetDeqScale), scale); }

/// Each is the bit of the control register that turns its saturation off.
enum class SaturationMode : uint8_t { FLOAT = 48, CAST = 59 };

template <SaturationMode mode>
void SetSaturationFlag(bool saturates) {
  set_ctrl((saturates ? sbitset0 : sbitset1)(get_ctrl(), static_cast<int>(mode)));
}
template <SaturationMode mode>
bool GetSaturationFlag() {
  return ((get_ctrl() >> static_cast<int>(mode)) & 1) == 0;
}

template <class T, class U, bool sets_mask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE mode, TW_REPEATS(BinaryRepeatParams), TW_WHERE) {
  tw_::uses_vector();
  tw_::compare(TW_AT(Compare), &dst.tw_view.operand, TW_STRIDED(src0), TW_STRIDED(src1), mode,
               TW_LANES);
}

template <class T, class U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE mode, uint32_t count, TW_WHERE) {
  tw_::uses_vector();
  tw_::compare(TW_AT(Compare), &dst.tw_view.operand, src0, src1, mode, tw_::first(count));
}

template <class T, bool sets_mask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, tw_::Mask mask,
             const BinaryRepeatParams& params, TW_WHERE) {
  tw_::uses_vector();
  tw_::compare(TW_AT(Compare), nullptr, TW_STRIDED(src0), TW_STRIDED(src1), mode,
               mask.over(1, sets_mask));
}

#define TW_COMPARE_SCALAR(name)                                                                 \
  template <class T, class U, bool sets_mask = true>                                            \
  void name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> value, CMPMODE mode, \
            TW_REPEATS(UnaryRepeatParams), TW_WHERE) {                                          \
    tw_::uses_vector();                                                                         \
    tw_::compare(TW_AT(name), &dst.tw_view.operand, TW_STRIDED(src), tw_::scalar(value), mode,  \
                 TW_LANES);                                                                     \
  }                                                                                             \
  template <class T, class U>                                                                   \
  void name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> value, CMPMODE mode, \
            uint32_t count, TW_WHERE) {                                                         \
    tw_::uses_vector();                                                                         \
    tw_::compare(TW_AT(name), &dst.tw_view.operand, src, tw_::scalar(value), mode,              \
                 tw_::first(count));                                                            \
  }

TW_COMPARE_SCALAR(Compares)
TW_COMPARE_SCALAR(CompareScalar)

template <class T>
void GetCmpMask(const LocalTensor<T>& dst, TW_WHERE) {
  tw_::move_comparison(TW_AT(GetCmpMask), dst, false);
}
template <class T>
void SetCmpMask(const LocalTensor<T>& src, TW_WHERE) {
  tw_::move_comparison(TW_AT(SetCmpMask), src, true);
}

#define TW_SELECTS const LocalTensor<T>&dst, const LocalTensor<U>&bits, const LocalTensor<T>&src0

template <class T, class U, bool sets_mask = true>
void Select(TW_SELECTS, const LocalTensor<T>& src1, SELMODE mode, TW_REPEATS(BinaryRepeatParams),
            TW_WHERE) {
  tw_::uses_vector();
  tw_::select(TW_AT(Select), TW_STRIDED(dst), bits, TW_STRIDED(src0), TW_STRIDED(src1), mode,
              TW_LANES);
}

template <class T, class U, bool sets_mask = true>
void Select(TW_SELECTS, PrimT<T> value, SELMODE mode, TW_REPEATS(BinaryRepeatParams), TW_WHERE) {
  tw_::uses_vector();
  tw_::select(TW_AT(Select), TW_STRIDED(dst), bits, TW_STRIDED(src0), tw_::scalar(value), mode,
              TW_LANES);
}

template <class T, class U>
void Select(TW_SELECTS, const LocalTensor<T>& src1, SELMODE mode, uint32_t count, TW_WHERE) {
  tw_::uses_vector();
  tw_::select(TW_AT(Select), dst, bits, src0, src1, mode, tw_::first(count));
}

template <class T, class U>
void Select(TW_SELECTS, PrimT<T> value, SELMODE mode, uint32_t count, TW_WHERE) {
  tw_::uses_vector();
  tw_::select(TW_AT(Select), dst, bits, src0, tw_::scalar(value), mode, tw_::first(count));
}

/// The comparison register holds the scalar.
template <class T, class U>
void Select(TW_SELECTS, uint8_t repeats, const BinaryRepeatParams& params, TW_WHERE) {
  tw_::uses_vector();
  tw_::select(TW_AT(Select), TW_STRIDED(dst), bits, TW_STRIDED(src0), {},
              SELMODE::VSEL_TENSOR_SCALAR_MODE, tw_::Mask(0).over(repeats, false));
}

/// The comparison register holds the bits, or their address.
template <class T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            uint8_t repeats, const BinaryRepeatParams& params, TW_WHERE) {
  tw_::uses_vector();
  tw_::select(TW_AT(Select), TW_STRIDED(dst), {}, TW_STRIDED(src0), TW_STRIDED(src1), mode,
              tw_::Mask(0).over(repeats, false));
}

#undef TW_REPEATS
#undef TW_LANES
#undef TW_STRIDED
#undef TW_UNARY
#undef TW_BINARY
#undef TW_WITH_SCALAR
#undef TW_FROM_SCALAR
#undef TW_SHIFT_BY_LANES
#undef TW_COMPARE_SCALAR
#undef TW_SELECTS

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

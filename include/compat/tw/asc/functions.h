// The simple functions of the high-level library. Each may be given scratch, which the model does
// not need, and most may leave out their count, which is then the size of the source.
#pragma once

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): CANN's names

namespace AscendC {

namespace tw_ {

using Scratch = const LocalTensor<uint8_t>&;

/// A tensor or a scalar.
template <class T>
struct Either : Operand {
  Either(const LocalTensor<T>& tensor) : Operand(tensor.tw_view.operand) {}
  template <class Number>
    requires std::is_convertible_v<Number, T>
  Either(Number value) : Operand(scalar<T>(value)) {}
};

}  // namespace tw_

// The options choose between speed, precision and scratch.
#define TW_TEMPLATE template <class T, bool option = false, bool other_option = false>
#define TW_TENSORS const LocalTensor<T>&dst, const LocalTensor<T>&src
#define TW_EITHER const std::type_identity_t<tw_::Either<T>>&

#define TW_FUNCTION(name, how)                                                          \
  TW_TEMPLATE void name(TW_TENSORS, int64_t count = -1, TW_WHERE) {                     \
    tw_::uses_vector();                                                                 \
    tw_::how(TW_AT(name), dst, src, {}, tw_::first(count < 0 ? src.GetSize() : count)); \
  }                                                                                     \
  TW_TEMPLATE void name(TW_TENSORS, tw_::Scratch, int64_t count = -1, TW_WHERE) {       \
    name<T>(dst, src, count, where);                                                    \
  }

#define TW_OF_TWO(name)                                                                          \
  TW_TEMPLATE void name(const LocalTensor<T>& dst, TW_EITHER a, TW_EITHER b, int64_t count = -1, \
                        TW_WHERE) {                                                              \
    tw_::uses_vector();                                                                          \
    tw_::map(TW_AT(name), dst, a, b, tw_::first(count < 0 ? dst.GetSize() : count));             \
  }                                                                                              \
  TW_TEMPLATE void name(const LocalTensor<T>& dst, TW_EITHER a, TW_EITHER b, tw_::Scratch,       \
                        int64_t count = -1, TW_WHERE) {                                          \
    name<T>(dst, a, b, count, where);                                                            \
  }

#define TW_CLAMP(name)                                                                        \
  TW_TEMPLATE void name(TW_TENSORS, PrimT<T> limit, uint32_t count, TW_WHERE) {               \
    tw_::uses_vector();                                                                       \
    tw_::map(TW_AT(name), dst, src, tw_::scalar(limit), tw_::first(count));                   \
  }                                                                                           \
  TW_TEMPLATE void name(TW_TENSORS, tw_::Scratch, PrimT<T> limit, uint32_t count, TW_WHERE) { \
    name<T>(dst, src, limit, count, where);                                                   \
  }

#define TW_BROADCAST(name)                                                                  \
  template <class T, int32_t rank, int32_t axis, bool option = false>                       \
  void name(TW_TENSORS, const uint32_t* to, const uint32_t* from, TW_WHERE) {               \
    static_assert(rank == 1 || rank == 2);                                                  \
    const uint32_t shapes[2][2] = {{rank == 2 ? to[0] : 1, to[rank - 1]},                   \
                                   {rank == 2 ? from[0] : 1, from[rank - 1]}};              \
    tw_::uses_vector();                                                                     \
    tw_::broadcast_to(TW_AT(name), dst, src, shapes[0], shapes[1]);                         \
  }                                                                                         \
  template <class T, int32_t rank, int32_t axis, bool option = false>                       \
  void name(TW_TENSORS, const uint32_t* to, const uint32_t* from, tw_::Scratch, TW_WHERE) { \
    name<T, rank, axis>(dst, src, to, from, where);                                         \
  }

TW_FUNCTION(Sigmoid, evaluate)
TW_FUNCTION(Silu, evaluate)
TW_FUNCTION(Gelu, evaluate)
TW_FUNCTION(FasterGelu, evaluate)
TW_FUNCTION(Tanh, evaluate)
TW_FUNCTION(Sinh, evaluate)
TW_FUNCTION(Cosh, evaluate)
TW_FUNCTION(Log, map)
TW_FUNCTION(Log2, evaluate)
TW_FUNCTION(Log10, evaluate)
TW_FUNCTION(Floor, evaluate)
TW_FUNCTION(Ceil, evaluate)
TW_FUNCTION(Round, evaluate)
TW_FUNCTION(Trunc, evaluate)
TW_OF_TWO(Power)
TW_OF_TWO(Xor)
TW_CLAMP(ClampMin)
TW_CLAMP(ClampMax)
TW_BROADCAST(Broadcast)
TW_BROADCAST(BroadCast)

template <class T, bool option = false>
void Swish(TW_TENSORS, uint32_t count, PrimT<T> slope, TW_WHERE) {
  tw_::uses_vector();
  tw_::evaluate(TW_AT(Swish), dst, src, tw_::scalar(slope), tw_::first(count));
}

#undef TW_TEMPLATE
#undef TW_TENSORS
#undef TW_EITHER
#undef TW_FUNCTION
#undef TW_OF_TWO
#undef TW_CLAMP
#undef TW_BROADCAST

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

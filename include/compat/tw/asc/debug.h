// Printing and assertions. -DASCENDC_DUMP=0 turns printing off, as in CANN.
#pragma once

#include <cassert>
#include <cstdio>

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

namespace tw_ {

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
inline constexpr bool prints = false;
#else
inline constexpr bool prints = true;
#endif

inline void explain() {}
template <class... Values>
void explain(const char* format, const Values&... values) {
  print(format, values...);
}

}  // namespace tw_

/// Host code finds this too, after `using namespace AscendC`. In a kernel, C's `printf` is the
/// core's.
template <class... Values>
void printf(const char* format, const Values&... values) {
  if (tw_::prints) ::printf(format, tw_::printable(values)...);
}

template <class... Values>
void PRINTF(const char* format, const Values&... values) {
  AscendC::printf<Values...>(format, values...);
}

template <class T>
void DumpTensor(const tw_::Tensor<T>& tensor, uint32_t tag, uint32_t count,
                const ShapeInfo& shape = {}, TW_WHERE) {
  const int64_t row = shape.shapeDim > 1 ? shape.shape[shape.shapeDim - 1] : 0;
  if (tw_::prints) tw_::dump(TW_AT(DumpTensor), tensor, tag, count, row);
}

template <class T>
void DumpAccChkPoint(const tw_::Tensor<T>& tensor, uint32_t tag, uint32_t offset, uint32_t count,
                     TW_WHERE) {
  if (tw_::prints) tw_::dump(TW_AT(DumpAccChkPoint), tensor.tw_view.at(offset), tag, count, 0);
}

[[noreturn]] inline void Trap(TW_WHERE) { tw_::trap("the kernel has called Trap", where); }

}  // namespace AscendC

#define ascendc_assert(condition, ...)                  \
  ((condition) ? void()                                 \
               : (::AscendC::tw_::explain(__VA_ARGS__), \
                  ::tw::compat::trap("the assertion `" #condition "` has failed")))
// CANN checks these two only in its CPU mode.
#define ASSERT(condition) ascendc_assert(condition)
#define ASCENDC_ASSERT(condition, ...) ascendc_assert(condition)
#ifdef __CCE_AICORE__
#undef assert
#define assert ascendc_assert
#endif

// NOLINTEND(readability-identifier-naming)

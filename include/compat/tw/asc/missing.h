// Calls that Tilewright lacks. To reach one ends the run with a finding that names it. A form that
// these declarations do not match is an error of the C++ compiler's, which names it too.
#pragma once

#include "tw/asc/types.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): CANN's names

namespace AscendC {

namespace tw_ {

/// Takes any first argument, and the caller's line with it.
struct First {
  Where where;

  template <class T>
  First(const T& /*argument*/, Where at = {}) : where(at) {}
};

}  // namespace tw_

#define TW_GROUP(heading)
#define TW_MISSING(name)                                          \
  template <class... Types, class... Rest>                        \
  void name(tw_::First first, const Rest&...) {                   \
    tw_::unsupported("AscendC::" #name, first.where);             \
  }                                                               \
  template <class T, auto option, auto... options, class... Rest> \
  void name(tw_::First first, const Rest&...) {                   \
    tw_::unsupported("AscendC::" #name, first.where);             \
  }

TW_GROUP("The basic API")
TW_MISSING(AddDeqRelu)
TW_MISSING(BilinearInterpolation)
TW_MISSING(BroadCastVecToMM)
TW_MISSING(CastDeq)
TW_MISSING(CastDequant)
TW_MISSING(Conv2D)
TW_MISSING(Gemm)
TW_MISSING(GetMrgSortResult)
TW_MISSING(GetReduceMaxMinCount)
TW_MISSING(GetReduceRepeatMaxMinSpr)
TW_MISSING(LoadDataUnzip)
TW_MISSING(LoadDataWithSparse)
TW_MISSING(LoadImageToLocal)
TW_MISSING(MmadWithSparse)
TW_MISSING(MrgSort4)
TW_MISSING(ProposalConcat)
TW_MISSING(ProposalExtract)
TW_MISSING(RpSort16)
TW_MISSING(SetAippFunctions)
TW_MISSING(SetFixPipeAddr)
TW_MISSING(SetFixPipeClipRelu)
TW_MISSING(SetLoadDataBoundary)
TW_MISSING(SetLoadDataRepeat)
TW_MISSING(VectorPadding)

TW_GROUP("Calls of the 950 alone")
TW_MISSING(AbsSub)
TW_MISSING(AtomicAdd)
TW_MISSING(AtomicCas)
TW_MISSING(AtomicExch)
TW_MISSING(AtomicMax)
TW_MISSING(AtomicMin)
TW_MISSING(DataCopyL1ToUB)
TW_MISSING(DeInterleave)
TW_MISSING(ExpSub)
TW_MISSING(Interleave)
TW_MISSING(LoadDataWithStride)
TW_MISSING(MmadMx)
TW_MISSING(Mull)
TW_MISSING(MulsCast)
TW_MISSING(Prelu)
TW_MISSING(SetLoopModePara)
TW_MISSING(Truncate)

TW_GROUP("The high-level library")
TW_MISSING(Acos)
TW_MISSING(ArithProgression)
TW_MISSING(AscendAntiQuant)
TW_MISSING(AscendDequant)
TW_MISSING(AscendQuant)
TW_MISSING(Asin)
TW_MISSING(Atan)
TW_MISSING(Cos)
TW_MISSING(CumSum)
TW_MISSING(DropOut)
TW_MISSING(Erf)
TW_MISSING(Fmod)
TW_MISSING(LayerNorm)
TW_MISSING(LogSoftMax)
TW_MISSING(RmsNorm)
TW_MISSING(Sign)
TW_MISSING(SimpleSoftMax)
TW_MISSING(Sin)
TW_MISSING(SoftmaxFlashV2)
TW_MISSING(SwiGLU)
TW_MISSING(Tan)
TW_MISSING(TopK)

#undef TW_GROUP
#undef TW_MISSING

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

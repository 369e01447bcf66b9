// The instructions of the vector unit.
#pragma once

#include "pto/common/arguments.hpp"

namespace pto {

// Most differ only in their name. `head` is the start of the template's parameters.
#define PTO_EXPAND(...) __VA_ARGS__
#define PTO_CALL(name, head, parameters, operands, modes)                                \
  template <PTO_EXPAND head, detail::Event... Events>                                    \
  RecordEvent name(detail::TileArgument dst, PTO_EXPAND parameters, Events&... events) { \
    return detail::run(#name, dst.where, {PTO_EXPAND operands, dst}, modes, events...);  \
  }

#define PTO_TILES_1 (detail::TileArgument a), (a)
#define PTO_TILES_2 (detail::TileArgument a, detail::TileArgument b), (a, b)
#define PTO_TILES_3 \
  (detail::TileArgument a, detail::TileArgument b, detail::TileArgument c), (a, b, c)
#define PTO_APPLY(...) PTO_CALL(__VA_ARGS__)

/// Of so many tiles after the destination, scratch included.
#define PTO_OF_TILES(count, name) PTO_APPLY(name, (class...), PTO_TILES_##count, detail::plain)
#define PTO_PRECISE_OF_TILES(count, name) \
  PTO_APPLY(name, (auto Algorithm = 0, class...), PTO_TILES_##count, detail::precision<Algorithm>)

#define PTO_SCALAR (const A& a, detail::ScalarFor<A> scalar), (detail::TileArgument(a), scalar)
#define PTO_SCALAR_AND_TILE                                          \
  (const A& a, detail::ScalarFor<A> scalar, detail::TileArgument b), \
      (detail::TileArgument(a), scalar, b)
#define PTO_WITH(form, name) \
  PTO_APPLY(name, (class = void, detail::AnyTile A, class...), PTO_##form, detail::plain)
#define PTO_PRECISE_WITH(form, name)                                                           \
  PTO_APPLY(name, (auto Algorithm = 0, class = void, detail::AnyTile A, class...), PTO_##form, \
            detail::precision<Algorithm>)

// clang-format off
PTO_OF_TILES(1, TABS) PTO_OF_TILES(1, TNEG) PTO_OF_TILES(1, TNOT) PTO_OF_TILES(1, TRELU)
PTO_PRECISE_OF_TILES(1, TEXP) PTO_PRECISE_OF_TILES(1, TLOG) PTO_PRECISE_OF_TILES(1, TRECIP)
PTO_PRECISE_OF_TILES(1, TSQRT) PTO_PRECISE_OF_TILES(1, TRSQRT) PTO_PRECISE_OF_TILES(2, TRSQRT)

PTO_OF_TILES(2, TADD) PTO_OF_TILES(2, TSUB) PTO_OF_TILES(2, TMUL) PTO_PRECISE_OF_TILES(2, TDIV)
PTO_OF_TILES(2, TMAX) PTO_OF_TILES(2, TMIN) PTO_OF_TILES(2, TAND) PTO_OF_TILES(2, TOR)
PTO_OF_TILES(3, TXOR) PTO_OF_TILES(2, TSHL) PTO_OF_TILES(2, TSHR) PTO_OF_TILES(3, TPRELU)
PTO_PRECISE_OF_TILES(2, TFMOD) PTO_PRECISE_OF_TILES(3, TREM) PTO_PRECISE_OF_TILES(3, TPOW)
PTO_OF_TILES(2, TPARTADD) PTO_OF_TILES(2, TPARTMUL)
PTO_OF_TILES(2, TPARTMAX) PTO_OF_TILES(2, TPARTMIN)

PTO_OF_TILES(3, TADDC) PTO_OF_TILES(3, TSUBC) PTO_OF_TILES(2, TSUBRELU)
PTO_OF_TILES(2, TADDRELUCONV) PTO_OF_TILES(2, TSUBRELUCONV) PTO_OF_TILES(2, TMULADDDST)
PTO_OF_TILES(2, TFUSEDMULADD) PTO_OF_TILES(2, TFUSEDMULADDRELU)

PTO_WITH(SCALAR, TADDS) PTO_WITH(SCALAR, TSUBS) PTO_WITH(SCALAR, TMULS)
PTO_WITH(SCALAR, TMAXS) PTO_WITH(SCALAR, TMINS) PTO_WITH(SCALAR, TANDS) PTO_WITH(SCALAR, TORS)
PTO_WITH(SCALAR, TSHLS) PTO_WITH(SCALAR, TSHRS) PTO_WITH(SCALAR, TLRELU) PTO_WITH(SCALAR, TAXPY)
PTO_PRECISE_WITH(SCALAR, TDIVS) PTO_PRECISE_WITH(SCALAR, TFMODS)
PTO_WITH(SCALAR_AND_TILE, TXORS) PTO_WITH(SCALAR_AND_TILE, TADDSC) PTO_WITH(SCALAR_AND_TILE, TSUBSC)
PTO_PRECISE_WITH(SCALAR_AND_TILE, TREMS) PTO_PRECISE_WITH(SCALAR_AND_TILE, TPOWS)

PTO_OF_TILES(1, TROWEXPAND) PTO_OF_TILES(1, TCOLEXPAND)
PTO_OF_TILES(2, TROWEXPANDADD) PTO_OF_TILES(3, TROWEXPANDADD) PTO_OF_TILES(2, TCOLEXPANDADD)
PTO_OF_TILES(2, TROWEXPANDSUB) PTO_OF_TILES(3, TROWEXPANDSUB) PTO_OF_TILES(2, TCOLEXPANDSUB)
PTO_OF_TILES(2, TROWEXPANDMUL) PTO_OF_TILES(3, TROWEXPANDMUL) PTO_OF_TILES(2, TCOLEXPANDMUL)
PTO_OF_TILES(2, TROWEXPANDMAX) PTO_OF_TILES(3, TROWEXPANDMAX) PTO_OF_TILES(2, TCOLEXPANDMAX)
PTO_OF_TILES(2, TROWEXPANDMIN) PTO_OF_TILES(3, TROWEXPANDMIN) PTO_OF_TILES(2, TCOLEXPANDMIN)
PTO_OF_TILES(2, TROWEXPANDEXPDIF) PTO_OF_TILES(3, TROWEXPANDEXPDIF)
PTO_OF_TILES(2, TCOLEXPANDEXPDIF) PTO_PRECISE_OF_TILES(2, TCOLEXPANDDIV)
PTO_PRECISE_OF_TILES(2, TROWEXPANDDIV) PTO_PRECISE_OF_TILES(3, TROWEXPANDDIV)

PTO_OF_TILES(2, TROWSUM) PTO_OF_TILES(2, TROWPROD) PTO_OF_TILES(2, TROWMAX) PTO_OF_TILES(2, TROWMIN)
PTO_OF_TILES(1, TCOLSUM) PTO_OF_TILES(1, TCOLPROD) PTO_OF_TILES(1, TCOLMAX) PTO_OF_TILES(1, TCOLMIN)
PTO_OF_TILES(2, TROWARGMAX) PTO_OF_TILES(2, TROWARGMIN)
PTO_OF_TILES(2, TCOLARGMAX) PTO_OF_TILES(2, TCOLARGMIN) PTO_OF_TILES(1, TPAIRREDUCESUM)

PTO_OF_TILES(2, TCONCAT) PTO_OF_TILES(2, TTRANS) PTO_OF_TILES(3, TDEQUANT)
PTO_OF_TILES(3, TGATHER) PTO_OF_TILES(2, TGATHERB) PTO_OF_TILES(2, TSCATTER)
PTO_OF_TILES(2, TSORT32) PTO_OF_TILES(3, TSORT32)

PTO_CALL(TDIVS, (auto Algorithm = 0, class = void, detail::AnyTile A),
         (detail::ScalarFor<A> scalar, const A& a), (scalar, detail::TileArgument(a)),
         detail::precision<Algorithm>)
PTO_CALL(TADDDEQRELU, (class...),
         (detail::TileArgument a, detail::TileArgument b, detail::ScalarArgument<float> scale,
          detail::TileArgument tmp),
         (a, b, scale, tmp), detail::plain)
PTO_CALL(TCOLSUM, (class...), (detail::TileArgument a, detail::TileArgument tmp, bool is_binary),
         (a, tmp), {.is_binary = is_binary})

PTO_CALL(TCMP, (class...), (detail::TileArgument a, detail::TileArgument b, CmpMode mode), (a, b),
         {.comparison = mode})
PTO_CALL(TCMPS, (class = void, detail::AnyTile A),
         (const A& a, detail::ScalarFor<A> scalar, CmpMode mode), (detail::TileArgument(a), scalar),
         {.comparison = mode})
PTO_CALL(TCMPS, (class...), (detail::TileArgument a, detail::TileArgument scalar, CmpMode mode),
         (a, scalar), {.comparison = mode})
PTO_CALL(TSEL, (class...),
         (detail::TileArgument mask, detail::TileArgument a, detail::TileArgument b,
          detail::TileArgument tmp),
         (mask, a, b, tmp), detail::plain)
PTO_CALL(TSELS, (class = void, class = void, detail::AnyTile A, class...),
         (detail::TileArgument mask, const A& a, detail::TileArgument tmp,
          detail::ScalarFor<A> scalar),
         (mask, detail::TileArgument(a), tmp, scalar), detail::plain)

PTO_CALL(TCVT, (bool = true, class...), (detail::TileArgument a, RoundMode mode), (a),
         (detail::Modes{.rounding = mode, .has_usual_saturation = true}))
PTO_CALL(TCVT, (bool = true, class...),
         (detail::TileArgument a, detail::TileArgument tmp, RoundMode mode), (a, tmp),
         (detail::Modes{.rounding = mode, .has_usual_saturation = true}))
PTO_CALL(TCVT, (bool = true, class...),
         (detail::TileArgument a, RoundMode mode, SaturationMode saturation), (a),
         (detail::Modes{mode, saturation}))
PTO_CALL(TCVT, (bool = true, class...),
         (detail::TileArgument a, detail::TileArgument tmp, RoundMode mode,
          SaturationMode saturation),
         (a, tmp), (detail::Modes{mode, saturation}))

PTO_CALL(TCI, (class, class T, int Descending),
         (std::type_identity_t<detail::ScalarArgument<T>> start),
         (start), {.descending = Descending != 0})
PTO_CALL(TCI, (class, class, class T, int Descending),
         (std::type_identity_t<detail::ScalarArgument<T>> start, detail::TileArgument tmp),
         (start, tmp), {.descending = Descending != 0})
PTO_CALL(TTRI, (class, int IsUpper), (detail::Index diagonal), (diagonal),
         {.is_upper = IsUpper != 0})

PTO_CALL(TGATHER, (class = void, class = void, MaskPattern Pattern = MaskPattern::P1111,
                   GatherAxis Axis = GatherAxis::GATHER_ROW),
         (detail::TileArgument a), (a),
         (detail::Modes{.pattern = Pattern, .picks_rows = Axis == GatherAxis::GATHER_COL}))
PTO_CALL(TSCATTER, (MaskPattern Pattern = MaskPattern::P1111,
                    ScatterAxis Axis = ScatterAxis::SCATTER_ROW, class...),
         (detail::TileArgument a), (a),
         (detail::Modes{.pattern = Pattern, .picks_rows = Axis == ScatterAxis::SCATTER_COL}))
PTO_CALL(TMRGSORT, (class...), (detail::TileArgument a, detail::Index run), (a, run),
         detail::plain);
// clang-format on

template <detail::AnyTile T, detail::Event... Events>
RecordEvent TEXPANDS(const T& dst, detail::ScalarFor<T> scalar, Events&... events) {
  return detail::run("TEXPANDS", scalar.where, {scalar, detail::TileArgument(dst)}, detail::plain,
                     events...);
}

#define PTO_WITH_VALUES(name)                                                                   \
  template <class..., detail::Event... Events>                                                  \
  RecordEvent name(detail::TileArgument values, detail::TileArgument indices,                   \
                   detail::TileArgument a, detail::TileArgument tmp, Events&... events) {       \
    return detail::run(#name " with values", a.where, {a, tmp, values, indices}, detail::plain, \
                       events...);                                                              \
  }
#define PTO_WITH_INDICES(name)                                                               \
  template <class..., detail::Event... Events>                                               \
  RecordEvent name(detail::TileArgument dst, detail::TileArgument a, detail::TileArgument b, \
                   detail::TileArgument indices, detail::TileArgument a_indices,             \
                   detail::TileArgument b_indices, Events&... events) {                      \
    return detail::run(#name, dst.where, {a, b, a_indices, b_indices, dst, indices},         \
                       detail::plain, events...);                                            \
  }

// clang-format off
PTO_WITH_VALUES(TROWARGMAX) PTO_WITH_VALUES(TROWARGMIN)
PTO_WITH_VALUES(TCOLARGMAX) PTO_WITH_VALUES(TCOLARGMIN)
PTO_WITH_INDICES(TPARTARGMAX) PTO_WITH_INDICES(TPARTARGMIN);
// clang-format on

template <class..., detail::Event... Events>
RecordEvent TCONCAT(detail::TileArgument dst, detail::TileArgument a, detail::TileArgument b,
                    detail::TileArgument a_counts, detail::TileArgument b_counts,
                    Events&... events) {
  return detail::run("TCONCAT by counts", dst.where, {a, b, a_counts, b_counts, dst}, detail::plain,
                     events...);
}

template <class..., detail::Event... Events>
RecordEvent TCONCAT(detail::TileArgument dst, detail::TileArgument a, detail::TileArgument b,
                    detail::TileArgument counts, detail::TileArgument a_counts,
                    detail::TileArgument b_counts, Events&... events) {
  return detail::run("TCONCAT with total counts", dst.where,
                     {a, b, a_counts, b_counts, dst, counts}, detail::plain, events...);
}

template <class, class, class, class, class, CmpMode Mode, detail::Event... Events>
RecordEvent TGATHER(detail::TileArgument indices, detail::TileArgument a, detail::TileArgument keys,
                    detail::TileArgument counts, detail::TileArgument tmp, detail::Index first,
                    Events&... events) {
  return detail::run("TGATHER by comparison", a.where, {a, keys, first, tmp, indices, counts},
                     {.comparison = Mode}, events...);
}

#define PTO_MERGE(types, parameters, lists)                                                \
  template <class, class, PTO_EXPAND types, bool StopsEarly, detail::Event... Events>      \
  RecordEvent TMRGSORT(detail::TileArgument dst, MrgSortExecutedNumList& taken,            \
                       detail::TileArgument tmp, detail::TileArgument first,               \
                       PTO_EXPAND parameters, Events&... events) {                         \
    const detail::Operand counts{{.counts = &taken}, detail::Operand::Kind::Counts};       \
    return detail::run("TMRGSORT", dst.where, {first, PTO_EXPAND lists, tmp, dst, counts}, \
                       {.stops_early = StopsEarly}, events...);                            \
  }
#define PTO_APPLY_MERGE(...) PTO_MERGE(__VA_ARGS__)
PTO_APPLY_MERGE((class, class), PTO_TILES_1)
PTO_APPLY_MERGE((class, class, class), PTO_TILES_2)
PTO_APPLY_MERGE((class, class, class, class), PTO_TILES_3)

namespace detail {

template <QuantType Type, class Scales, class... Events>
RecordEvent quantize(TileArgument dst, TileArgument a, const Scales& scales, const Scales* offsets,
                     const TileArgument* tmp, Events&... events) {
  constexpr bool is_asymmetric = Type == QuantType::INT8_ASYM;
  static_assert(is_asymmetric || Type == QuantType::INT8_SYM, "the model has no TQUANT to MX");
  const auto with = [&](auto... more) {
    return run("TQUANT", dst.where, {a, TileArgument(scales), more..., dst},
               {.is_asymmetric = is_asymmetric}, events...);
  };
  if (!is_asymmetric) return tmp != nullptr ? with(*tmp) : with();
  if (offsets == nullptr) tw::compat::trap("TQUANT<INT8_ASYM> is given no offsets", dst.where);
  return tmp != nullptr ? with(TileArgument(*offsets), *tmp) : with(TileArgument(*offsets));
}

}  // namespace detail

template <QuantType Type, class = void, class = void, detail::AnyTile Scales,
          detail::Event... Events>
RecordEvent TQUANT(detail::TileArgument dst, detail::TileArgument a, const Scales& scales,
                   const std::type_identity_t<Scales>* offsets = nullptr, Events&... events) {
  return detail::quantize<Type>(dst, a, scales, offsets, nullptr, events...);
}

template <QuantType Type, class = void, class = void, detail::AnyTile Scales, class...,
          detail::Event... Events>
RecordEvent TQUANT(detail::TileArgument dst, detail::TileArgument a, const Scales& scales,
                   detail::TileArgument tmp, const std::type_identity_t<Scales>* offsets = nullptr,
                   Events&... events) {
  return detail::quantize<Type>(dst, a, scales, offsets, &tmp, events...);
}

template <PrintFormat = PrintFormat::Width8_Precision4, class...>
void TPRINT(detail::TileArgument tile) {
  detail::run("TPRINT", tile.where, {tile}, detail::plain);
}

/// The chip goes through global memory to print what is not in UB. The model has no need to.
template <PrintFormat = PrintFormat::Width8_Precision4, class...>
void TPRINT(detail::TileArgument tile, detail::TensorArgument) {
  TPRINT(tile);
}

PTO_LACKING(TDEINTERLEAVE)
PTO_LACKING(THISTOGRAM)
PTO_LACKING(TINTERLEAVE)
PTO_LACKING(TRANDOM)

#undef PTO_APPLY
#undef PTO_APPLY_MERGE
#undef PTO_CALL
#undef PTO_EXPAND
#undef PTO_MERGE
#undef PTO_OF_TILES
#undef PTO_PRECISE_OF_TILES
#undef PTO_PRECISE_WITH
#undef PTO_SCALAR
#undef PTO_SCALAR_AND_TILE
#undef PTO_TILES_1
#undef PTO_TILES_2
#undef PTO_TILES_3
#undef PTO_WITH
#undef PTO_WITH_INDICES
#undef PTO_WITH_VALUES

}  // namespace pto

// The instructions that place tiles, and move them between memories.
#pragma once

#include "pto/common/arguments.hpp"

namespace pto {

template <detail::AnyTile T, detail::Integer Address>
void TASSIGN(T& tile, Address address, detail::Where where = {}) {
  detail::assign(tile.state, static_cast<uint64_t>(address), where);
}

template <size_t Address, detail::AnyTile T>
void TASSIGN(T& tile, detail::Where where = {}) {
  TASSIGN(tile, Address, where);
}

template <detail::Tensor T, class... Ignored>
void TASSIGN(T& tensor, const typename T::DType* data) {
  tensor.state.data = data;
}

namespace detail {

/// A tile that is given a place, which is no work for either kind of core.
struct PlacedTile {
  TileState& state;
  Where where;

  template <AnyTile T>
  PlacedTile(T& tile, Where where = {}) : state(tile.state), where(where) {}
};

constexpr Modes drain(ReluPreMode relu, STPhase phase = STPhase::Unspecified,
                      AtomicType atomic = AtomicType::AtomicNone,
                      AccToVecMode receivers = AccToVecMode::SingleModeVec0) {
  return {.atomic = atomic == AtomicType::AtomicAdd ? ScatterAtomicOp::Add : ScatterAtomicOp::None,
          .relu = relu,
          .receivers = receivers,
          .has_unit_flag = phase != STPhase::Unspecified};
}

constexpr Modes drain(ReluPreMode relu, STPhase phase, AccToVecMode receivers) {
  return drain(relu, phase, AtomicType::AtomicNone, receivers);
}

/// A gather zeroes what a scatter would skip.
constexpr Modes gathering(Coalesce unit, GatherOOB strays) {
  using enum ScatterOOB;
  constexpr ScatterOOB same[] = {Undefined, Clamp, Wrap, Skip};
  return {.unit = unit, .strays = same[static_cast<int>(strays)]};
}

inline constexpr ReluPreMode no_relu = ReluPreMode::NoRelu;
inline constexpr AtomicType no_atomic = AtomicType::AtomicNone;
inline constexpr STPhase no_phase = STPhase::Unspecified;

}  // namespace detail

template <class = void, detail::AnyTile Source, detail::Event... Events>
RecordEvent TRESHAPE(detail::PlacedTile dst, const Source& src, Events&... events) {
  (events.Wait(dst.where), ...);
  detail::alias("TRESHAPE", dst.state, src.state, 0, dst.where);
  return {dst.where};
}

template <class = void, detail::PlainTile Source, detail::Event... Events>
RecordEvent TSUBVIEW(detail::PlacedTile dst, const Source& src, int64_t row, int64_t col,
                     Events&... events) {
  (events.Wait(dst.where), ...);
  const int64_t lane = (row * Source::RowStride) + (col * Source::ColStride);
  detail::alias("TSUBVIEW", dst.state, src.state, lane * sizeof(typename Source::DType), dst.where);
  return {dst.where};
}

// clang-format off
#define PTO_EXPAND(...) __VA_ARGS__
/// `head` is the start of the template's parameters.
#define PTO_MOVE(name, form, head, parameters, operands, modes)                     \
  template <PTO_EXPAND head, detail::Event... Events>                               \
  RecordEvent name(PTO_EXPAND parameters, Events&... events) {                      \
    return detail::run(form, dst.where, {PTO_EXPAND operands, dst}, modes, events...); \
  }
#define PTO_APPLY(...) PTO_MOVE(__VA_ARGS__)
#define PTO_TYPES class = void, class = void
#define PTO_RELU ReluPreMode Relu = detail::no_relu

#define PTO_LOAD (detail::TileArgument dst, detail::TensorArgument src), (src)
PTO_APPLY(TLOAD, "TLOAD", (class...), PTO_LOAD, detail::plain)
PTO_APPLY(TPREFETCH, "TPREFETCH", (class...), PTO_LOAD, detail::plain)

// Sums may be scaled on their way out of an Acc tile: by one word, or by a Scaling tile of them.
#define PTO_PLAIN(To) (detail::To dst, detail::TileArgument src), (src)
#define PTO_BY_WORD(To) \
  (detail::To dst, detail::TileArgument src, detail::ScaleWord scale), (src, scale)
#define PTO_BY_TILE(To) \
  (detail::To dst, detail::TileArgument src, detail::TileArgument scale), (src, scale)

#define PTO_STORE(name, types, arguments)                                                          \
  PTO_APPLY(name, "TSTORE", (PTO_EXPAND types, AtomicType Atomic = detail::no_atomic, PTO_RELU),   \
            arguments(TensorArgument), detail::drain(Relu, detail::no_phase, Atomic))              \
  PTO_APPLY(name, "TSTORE",                                                                        \
            (STPhase Phase, PTO_EXPAND types, AtomicType Atomic = detail::no_atomic, PTO_RELU),    \
            arguments(TensorArgument), detail::drain(Relu, Phase, Atomic))
PTO_STORE(TSTORE, (PTO_TYPES), PTO_PLAIN)
PTO_STORE(TSTORE, (PTO_TYPES), PTO_BY_WORD)
PTO_STORE(TSTORE_FP, (PTO_TYPES, class = void), PTO_BY_TILE)

#define PTO_COPY(name, form, types, arguments)                                                     \
  PTO_APPLY(name, form, (PTO_EXPAND types, PTO_RELU), arguments(TileArgument),                     \
            detail::drain(Relu))                                                                   \
  PTO_APPLY(name, form, (STPhase Phase, PTO_EXPAND types, PTO_RELU), arguments(TileArgument),      \
            detail::drain(Relu, Phase))
#define PTO_SHARE(name, form, types, arguments)                                                    \
  PTO_APPLY(name, form, (PTO_EXPAND types, AccToVecMode Receivers, PTO_RELU),                      \
            arguments(TileArgument), detail::drain(Relu, detail::no_phase, Receivers))             \
  PTO_APPLY(name, form, (STPhase Phase, PTO_EXPAND types, AccToVecMode Receivers, PTO_RELU),       \
            arguments(TileArgument), detail::drain(Relu, Phase, Receivers))
#define PTO_COPIES(name, plain, by_word, by_tile)                                                  \
  PTO_COPY(name, #name, (PTO_TYPES), plain) PTO_SHARE(name, #name, (class, class), plain)          \
  PTO_COPY(name, #name, (PTO_TYPES), by_word) PTO_SHARE(name, #name, (class, class), by_word)      \
  PTO_COPY(name##_FP, #name, (PTO_TYPES, class = void), by_tile)                                   \
  PTO_SHARE(name, #name, (class, class, class), by_tile)

#define PTO_AT(To) \
  (detail::To dst, detail::TileArgument src, detail::Index row, detail::Index col), (src, row, col)
#define PTO_BY_WORD_AT(To)                                                                  \
  (detail::To dst, detail::TileArgument src, detail::ScaleWord scale, detail::Index row,    \
   detail::Index col), (src, row, col, scale)
#define PTO_BY_TILE_AT(To)                                                                  \
  (detail::To dst, detail::TileArgument src, detail::TileArgument scale, detail::Index row, \
   detail::Index col), (src, row, col, scale)
PTO_COPIES(TMOV, PTO_PLAIN, PTO_BY_WORD, PTO_BY_TILE)
PTO_COPIES(TEXTRACT, PTO_AT, PTO_BY_WORD_AT, PTO_BY_TILE_AT)
PTO_COPIES(TINSERT, PTO_AT, PTO_BY_WORD_AT, PTO_BY_TILE_AT)

PTO_APPLY(TFILLPAD, "TFILLPAD", (TFillPadMode = TFillPadMode::Normal, class...),
          PTO_PLAIN(TileArgument), detail::plain)
PTO_APPLY(TFILLPAD_INPLACE, "TFILLPAD", (class...), PTO_PLAIN(TileArgument), detail::plain)
PTO_APPLY(TFILLPAD_EXPAND, "TFILLPAD", (class...), PTO_PLAIN(TileArgument), detail::plain)

#define PTO_GATHER_HEAD \
  (Coalesce Unit = Coalesce::Row, GatherOOB Strays = GatherOOB::Undefined, class...)
PTO_APPLY(MGATHER, "MGATHER", PTO_GATHER_HEAD,
          (detail::TileArgument dst, detail::TensorArgument table, detail::TileArgument indices),
          (table, indices), detail::gathering(Unit, Strays))
PTO_APPLY(MGATHER, "MGATHER", PTO_GATHER_HEAD,
          (detail::TileArgument dst, detail::TensorArgument table, detail::TensorArgument indices),
          (table, indices), detail::gathering(Coalesce::Row, Strays))
PTO_APPLY(MGATHER, "MGATHER", PTO_GATHER_HEAD,
          (detail::TileArgument dst, detail::TensorArgument table, detail::TensorArgument indices,
           detail::TensorArgument scratch),
          (table, indices, scratch), detail::gathering(Coalesce::Elem, Strays))
PTO_APPLY(MSCATTER, "MSCATTER",
          (Coalesce Unit = Coalesce::Row, ScatterAtomicOp Atomic = ScatterAtomicOp::None,
           ScatterOOB Strays = ScatterOOB::Undefined, ScatterConflict = ScatterConflict::Last,
           class...),
          (detail::TensorArgument dst, detail::TileArgument src, detail::TileArgument indices),
          (src, indices), (detail::Modes{.atomic = Atomic, .unit = Unit, .strays = Strays}));
// clang-format on

template <class...>
RecordEvent TEXTRACT(detail::TileArgument dst, detail::TileArgument src, int64_t row = 0) {
  return TEXTRACT(dst, src, row, 0);
}

template <class..., detail::Event... Events>
RecordEvent TEXTRACT(detail::TileArgument first, detail::TileArgument second,
                     detail::TileArgument src, int64_t first_row = 0, int64_t first_col = 0,
                     int64_t second_row = 0, int64_t second_col = 0, Events&... events) {
  TEXTRACT(first, src, first_row, first_col, events...);
  return TEXTRACT(second, src, second_row, second_col);
}

/// In how many pieces the chip does it changes nothing that a kernel can see.
template <TInsertMode, class..., detail::Event... Events>
RecordEvent TINSERT(detail::TileArgument dst, detail::TileArgument src, int64_t row = 0,
                    int64_t col = 0, Events&... events) {
  return TINSERT(dst, src, row, col, events...);
}

template <detail::PlainTile T, PadValue Pad = PadValue::Zero, detail::Event... Events>
RecordEvent TFILLPAD(detail::TileArgument dst, detail::TileArgument src, Events&... events) {
  static_assert(Pad <= PadValue::Zero, "a Mat tile is padded only with zeros");
  return TFILLPAD(dst, src, events...);
}

template <class T, detail::Event... Events>
RecordEvent SET_QUANT_SCALAR(detail::ScalarArgument<float> scale, Events&... events) {
  (events.Wait(scale.where), ...);
  constexpr uint64_t is_signed_byte = std::is_same_v<T, int8_t>;
  detail::set_scale(tw::compat::bits_of(scale.value) | is_signed_byte << 46);
  return {scale.where};
}

template <class..., detail::Event... Events>
RecordEvent SET_QUANT_VECTOR(detail::TileArgument scales, Events&... events) {
  (events.Wait(scales.where), ...);
  detail::set_scales(scales.state, scales.where);
  return {scales.where};
}

PTO_LACKING(TGET_SCALE_ADDR)
PTO_LACKING(TPREFETCH_ASYNC)

#undef PTO_APPLY
#undef PTO_AT
#undef PTO_BY_TILE
#undef PTO_BY_TILE_AT
#undef PTO_BY_WORD
#undef PTO_BY_WORD_AT
#undef PTO_COPIES
#undef PTO_COPY
#undef PTO_EXPAND
#undef PTO_GATHER_HEAD
#undef PTO_LOAD
#undef PTO_MOVE
#undef PTO_PLAIN
#undef PTO_RELU
#undef PTO_SHARE
#undef PTO_STORE
#undef PTO_TYPES

}  // namespace pto

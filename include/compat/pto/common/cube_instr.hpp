// Matrix products, and the unfolding of images for them.
#pragma once

#include "pto/common/arguments.hpp"

namespace pto {

#define PTO_EXPAND(...) __VA_ARGS__
#define PTO_PRODUCT(name, parameters, operands)                                                 \
  template <class..., detail::Event... Events>                                                  \
  RecordEvent name(detail::TileArgument dst, PTO_EXPAND parameters, Events&... events) {        \
    return detail::run(#name, dst.where, {PTO_EXPAND operands, dst}, detail::plain, events...); \
  }                                                                                             \
  template <AccPhase Phase, class..., detail::Event... Events>                                  \
  RecordEvent name(detail::TileArgument dst, PTO_EXPAND parameters, Events&... events) {        \
    return detail::run(#name, dst.where, {PTO_EXPAND operands, dst},                            \
                       {.has_unit_flag = Phase != AccPhase::Unspecified}, events...);           \
  }
#define PTO_FACTORS detail::TileArgument a, detail::TileArgument b

PTO_PRODUCT(TMATMUL, (PTO_FACTORS), (a, b))
PTO_PRODUCT(TMATMUL_ACC, (PTO_FACTORS), (dst, a, b))
PTO_PRODUCT(TMATMUL_ACC, (detail::TileArgument sums, PTO_FACTORS), (sums, a, b))
PTO_PRODUCT(TMATMUL_BIAS, (PTO_FACTORS, detail::TileArgument bias), (a, b, bias))
PTO_PRODUCT(TGEMV, (PTO_FACTORS), (a, b))
PTO_PRODUCT(TGEMV_ACC, (detail::TileArgument sums, PTO_FACTORS), (sums, a, b))
PTO_PRODUCT(TGEMV_BIAS, (PTO_FACTORS, detail::TileArgument bias), (a, b, bias))

#undef PTO_EXPAND
#undef PTO_FACTORS
#undef PTO_PRODUCT

PTO_LACKING(TGEMV_MX)
PTO_LACKING(TMATMUL_MX)

namespace detail {

struct ImageArgument {
  const ImageState& state;
  Where where;

  template <ImageTile T>
  ImageArgument(const T& image, Where where = {}) : state(image.state), where(where) {}
};

inline constexpr SetFmatrixMode first_frame = SetFmatrixMode::FMATRIX_A_MANUAL;

}  // namespace detail

template <class = void, SetFmatrixMode Mode = detail::first_frame, detail::Event... Events>
RecordEvent SETFMATRIX(detail::ImageArgument image, Events&... events) {
  (events.Wait(image.where), ...);
  detail::set_image_frame(image.state, Mode);
  return {image.where};
}

template <class = void, SetFmatrixMode = detail::first_frame, detail::Event... Events>
RecordEvent SET_IMG2COL_PADDING(detail::ImageArgument image, Events&... events) {
  (events.Wait(image.where), ...);
  detail::set_image_padding(image.state);
  return {image.where};
}

template <class = void, SetFmatrixMode = detail::first_frame, detail::Event... Events>
RecordEvent SET_IMG2COL_RPT(detail::ImageArgument image, Events&... events) {
  (events.Wait(image.where), ...);
  if (image.state.repeats != 1) tw::compat::unsupported("TIMG2COL that repeats", image.where);
  return {image.where};
}

template <class = void, class = void, SetFmatrixMode Mode = detail::first_frame,
          detail::Event... Events>
RecordEvent TIMG2COL(detail::TileArgument dst, detail::ImageArgument image, uint16_t row = 0,
                     uint16_t col = 0, Events&... events) {
  (events.Wait(dst.where), ...);
  detail::unfold_image(dst.state, image.state, row, col, Mode, dst.where);
  return {dst.where};
}

}  // namespace pto

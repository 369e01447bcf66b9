// What the fixpipe may do to sums that are pushed to a vector core.
#pragma once

#include "pto/common/memory_instr.hpp"
#include "tw/quant_mode.h"

namespace pto {

enum ClipReluMode_t { NOCLIP_RELU, CLIP_RELU };
enum class LayoutMode_t : uint8_t { NZ2NZ, NZ2ND, NZ2DN };

template <LayoutMode_t Order = LayoutMode_t::NZ2ND, QuantMode_t Quant = QuantMode_t::NoQuant,
          ReluPreMode Relu = ReluPreMode::NoRelu, STPhase Phase_ = STPhase::Unspecified,
          uint8_t Receiver = 0, AtomicType Atomic = AtomicType::AtomicNone,
          ClipReluMode_t Clip = NOCLIP_RELU, bool SplitsChannels = false>
struct FixpipeParams {
  static constexpr LayoutMode_t LayoutMode = Order;
  static constexpr QuantMode_t QuantPre = Quant;
  static constexpr ReluPreMode ReluMode = Relu;
  static constexpr STPhase Phase = Phase_;
  static constexpr uint8_t SubBlockId = Receiver;
  static constexpr AtomicType AtomicT = Atomic;
  static constexpr ClipReluMode_t ClipReluMode = Clip;
  static constexpr bool IsChannelSplit = SplitsChannels;
};

namespace detail {

template <QuantMode_t Quant, QuantMode_t... Modes>
inline constexpr bool is_among = ((Quant == Modes) || ...);

template <QuantMode_t Quant, class Sum>
auto drained() {
  using Q = QuantMode_t;
  if constexpr (is_among<Quant, Q::F322F16, Q::DEQF16, Q::VDEQF16>) {
    return half{};
  } else if constexpr (Quant == Q::F322BF16) {
    return bfloat16_t{};
  } else if constexpr (is_among<Quant, Q::QF322B8_PRE, Q::VQF322B8_PRE, Q::REQ8, Q::VREQ8>) {
    return int8_t{};
  } else {
    static_assert(Quant == Q::NoQuant, "the model's TPUSH lacks this QuantMode_t");
    return Sum{};
  }
}

template <class Config, class Sum>
constexpr Epilogue epilogue_of() {
  static_assert(Config::LayoutMode == LayoutMode_t::NZ2ND && Config::ClipReluMode == NOCLIP_RELU &&
                    Config::SubBlockId == 0 && !Config::IsChannelSplit,
                "the model's TPUSH writes ND, with no clipping, sub-block or split of channels");
  using Q = QuantMode_t;
  using enum Epilogue::Scaling;
  constexpr Q quant = Config::QuantPre;
  return {element_of<decltype(drained<quant, Sum>())>,
          is_among<quant, Q::DEQF16, Q::QF322B8_PRE, Q::REQ8>      ? ByScalar
          : is_among<quant, Q::VDEQF16, Q::VQF322B8_PRE, Q::VREQ8> ? ByTile
                                                                   : None,
          drain(Config::ReluMode, Config::Phase, Config::AtomicT)};
}

}  // namespace detail

template <QuantMode_t Quant, class Sum>
struct FixpipeConsDType {
  using type = decltype(detail::drained<Quant, Sum>());
};
template <QuantMode_t Quant, class Sum>
using FixpipeConsDType_t = typename FixpipeConsDType<Quant, Sum>::type;

}  // namespace pto

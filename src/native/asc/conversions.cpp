// `Cast`, and the types and rounding modes that each chip has for it.

#include "native/asc/stages.h"

namespace tw::compat::asc {
namespace {

using AscendC::RoundMode;
using model::Function;
using model::lanes_per_repeat;
using enum ElementType;

struct DeqScale {
  float value = 1;
};

struct Conversion {
  std::string_view from;
  std::string_view to;
  /// The modes that each `Family` takes: None, Rint, Floor, Ceil, round Away, Zero (trunc) and Odd.
  std::array<std::string_view, 3> modes;
};

constexpr std::string_view mode_letters = "NRFCAZO";
constexpr Conversion conversions[] = {
    {"f16", "f32", {"N", "N", "N"}},
    {"f16", "i32", {"RFCAZ", "RFCAZ", "RFCAZ"}},
    {"f16", "i16", {"R", "RFCAZ", "RFCAZ"}},
    {"f16", "i8", {"NFCAZ", "NRFCAZ", "NRFCAZ"}},
    {"f16", "u8", {"NFCAZ", "NRFCAZ", "NRFCAZ"}},
    {"f16", "i4", {"N", "NRFCAZ", "NRFCAZ"}},
    {"f32", "f16", {"NO", "NRFCAZO", "NRFCAZO"}},
    {"f32", "f32", {"", "RFCAZ", "RFCAZ"}},
    {"f32", "bf16", {"", "RFCAZ", "RFCAZ"}},
    {"f32", "i16", {"", "RFCAZ", "RFCAZ"}},
    {"f32", "i32", {"RFCAZ", "RFCAZ", "RFCAZ"}},
    {"f32", "i64", {"", "RFCAZ", "RFCAZ"}},
    {"bf16", "f32", {"", "N", "N"}},
    {"bf16", "i32", {"", "RFCAZ", "RFCAZ"}},
    {"i4", "f16", {"", "N", "N"}},
    {"i8", "f16", {"N", "N", "N"}},
    {"u8", "f16", {"N", "N", "N"}},
    {"i16", "f16", {"N", "NRFCAZ", "NRFCAZ"}},
    {"i16", "f32", {"", "N", "N"}},
    {"i32", "f32", {"N", "NRFCAZ", "NRFCAZ"}},
    {"i32", "f16", {"NRFCAZO", "NRFCAZO", "NRFCAZO"}},
    {"i32", "i16", {"N", "N", "N"}},
    {"i32", "i64", {"", "N", "N"}},
    {"i64", "i32", {"", "N", "N"}},
    {"i64", "f32", {"", "RFCAZ", "RFCAZ"}},
    {"i8", "i16", {"", "", "N"}},
    {"i8", "i32", {"", "", "N"}},
    {"u8", "u16", {"", "", "N"}},
    {"u8", "u32", {"", "", "N"}},
    {"i16", "u8", {"", "", "N"}},
    {"i16", "i32", {"", "", "N"}},
    {"i16", "u32", {"", "", "N"}},
    {"u16", "u8", {"", "", "N"}},
    {"u16", "u32", {"", "", "N"}},
    {"i32", "u8", {"", "", "N"}},
    {"i32", "u16", {"", "", "N"}},
    {"u32", "u8", {"", "", "N"}},
    {"u32", "i16", {"", "", "N"}},
    {"u32", "u16", {"", "", "N"}},
    {"f16", "bf16", {"", "", "RFCAZ"}},
    {"bf16", "f16", {"", "", "RFCAZ"}},
};

void require_conversion(Call& call, const Operand& dst, const Operand& src, RoundMode mode) {
  constexpr std::string_view names[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
  const auto index = static_cast<size_t>(mode);
  call.require_range("rounding mode", static_cast<int64_t>(index), 0, std::ssize(names) - 1);
  call.require_type(src.type);
  call.require_type(dst.type);
  const std::string from = type_text(src);
  const std::string to = type_text(dst);
  const auto* found = std::ranges::find_if(
      conversions, [&](const Conversion& each) { return each.from == from && each.to == to; });
  const std::string_view modes =
      found == std::end(conversions) ? "" : found->modes[static_cast<size_t>(call.family)];
  if (modes.find(mode_letters[index]) != std::string_view::npos) return;
  if (modes.empty())
    call.chip_lacks(cat("from ", from, " to ", to), "convert in steps, through half or float");
  std::vector<std::string> taken;
  for (const char letter : modes) taken.push_back(cat("CAST_", names[mode_letters.find(letter)]));
  call.chip_lacks(cat("from ", from, " to ", to, " with CAST_", names[index]),
                  "it takes " + list_text(taken, ", "));
}

}  // namespace

void convert(At at, const Operand& dst, const Operand& src, RoundMode mode, Lanes lanes) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    require_conversion(call, dst, src, mode);
    const int64_t width = std::min(lanes_per_repeat(dst.type), lanes_per_repeat(src.type));
    const Strided to = call.strided(dst, "dst", width);
    const Strided from = call.strided(src, "src", width);
    check_overlap(call, dst, src, lanes, width);
    Stages stages(call, lanes, width);
    if (dst.bits == 4) {
      const Strided room = stages.room(F16);
      stages.apply(Function::Min, F16, room,
                   stages.apply(Function::Max, F16, room, from, number(-8, F16)), number(7, F16));
      stages.add(model::PackNibbles{
          false, to, stages.convert(I8, stages.room(I8, more_staging), F16, room, mode),
          stages.sweep()});
    } else if (src.bits == 4) {
      stages.add(model::PackNibbles{true, from, stages.room(I8), stages.sweep()});
      stages.add(model::VectorConvert{.to_type = F16,
                                      .from_type = I8,
                                      .to = to,
                                      .from = stages.room(I8),
                                      .sweep = stages.sweep()});
    } else if (src.type == I32 && dst.type == F16) {
      const Strided room = stages.convert(F32, stages.room(F32), I32, from);
      stages.convert(F16, to, F32,
                     stages.apply(Function::Mul, F32, room, room,
                                  number(native::state<DeqScale>().value, F32)));
    } else {
      stages.convert(dst.type, to, src.type, from, mode);
    }
    call.issue(stages.operation());
  });
}

void set_deq_scale(At at, float scale) {
  run(at, [&](Call& /*call*/) { native::state<DeqScale>().value = scale; });
}

}  // namespace tw::compat::asc

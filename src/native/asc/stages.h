// The steps of one vector call, which all go over the same lanes.
#pragma once

#include "model/units/vector_math.h"
#include "native/asc/call.h"

namespace tw::compat::asc {

inline model::Immediate number(float value, ElementType type) {
  return {model::vector_unit::bits_of(value, type)};
}

/// Reports a count form whose `dst` lies over a part of `src`. A repeat reads all its lanes before
/// it writes any, and that is all that the chip promises.
void check_overlap(Call& call, const Operand& dst, const Operand& src, const Lanes& lanes,
                   int64_t width);

class Stages {
 public:
  /// If `are_fused`, the chip does them in one instruction, and only the first costs time.
  /// Otherwise each waits for the last.
  Stages(Call& call, const Lanes& lanes, int64_t width, bool are_fused = true)
      : sweep_(call.sweep_of(lanes, width)),
        width_(width),
        are_fused_(are_fused),
        operation_(call.operation(Pipe::V)) {}

  const Sweep& sweep() const { return sweep_; }
  const Operation& operation() const { return operation_; }
  Strided room(ElementType type, Address at = staging) const { return dense(at, type, width_); }

  // These give `to`.
  Strided apply(model::Function function, ElementType type, const Strided& to,
                const model::Input& a, const model::Input& b = {}) {
    add(model::VectorOp{function, type, to, a, b, sweep_, false, is_free()});
    return to;
  }

  Strided convert(ElementType to_type, const Strided& to, ElementType from_type,
                  const Strided& from, AscendC::RoundMode mode = AscendC::RoundMode::CAST_NONE) {
    const int off = is_float(to_type) ? half_overflows : integers_wrap;
    const bool saturates = (to_type == ElementType::F16 || !is_float(to_type)) &&
                           ((native::registers().control >> off) & 1) == 0;
    add(model::VectorConvert{to_type, from_type, rounding_of(mode), saturates, to, from, sweep_,
                             is_free()});
    return to;
  }

  void add(const model::Instruction& instruction) {
    operation_.parts.push_back({instruction, !are_fused_ && !operation_.parts.empty()});
  }

 private:
  /// The bits of the control register that turn saturation off.
  static constexpr int half_overflows = 48;
  static constexpr int integers_wrap = 59;

  bool is_free() const { return are_fused_ && !operation_.parts.empty(); }

  Sweep sweep_;
  int64_t width_;
  bool are_fused_;
  Operation& operation_;
};

}  // namespace tw::compat::asc

// Where a buffer may lie, and how the operands of one instruction may overlap.
#pragma once

#include "ascend/check/faults.h"
#include "chip/memories.h"

namespace tw::ascend::checking {

inline int64_t alignment_in(pto::Memory memory) {
  return chip::alignment_of(static_cast<chip::Place>(memory));
}
inline int64_t capacity_of(pto::Memory memory, const chip::Chip& chip) {
  return chip::capacity_of(static_cast<chip::Place>(memory), chip);
}

/// What is wrong with this address for the buffer that `step` allocates.
std::optional<Fault> misplacement(const Step& step, const Buffer& buffer, int64_t address,
                                  const chip::Chip& chip);

/// The buffers whose constant address is wrong, whether or not any path leads there.
std::vector<Fault> find_misplaced(const Program& program, const chip::Chip& chip);

/// What it means if an instruction writes `written`, which shares bytes with `other`: `Freely` if
/// that is allowed, and otherwise the rule that it breaks.
Sharing judge_overlap(const Access& written, const Access& other);

}  // namespace tw::ascend::checking

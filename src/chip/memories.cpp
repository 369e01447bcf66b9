#include "chip/memories.h"

#include <algorithm>
#include <array>

namespace tw::chip {
namespace {

using enum Opcode;

/// The library builds these in steps, and writes the result before it has read all its inputs.
constexpr std::array in_steps = {TPow, TPowS};
constexpr std::array in_steps_on_a2a3 = {TRecip, TXor, TRem,  TFmod, TPRelu, TDivS,
                                         TAndS,  TOrS, TXorS, TRemS, TFmodS};

}  // namespace

int64_t capacity_of(Place place, const Chip& chip) {
  const Buffers& sizes = chip.architecture->buffers;
  switch (place) {
    case Place::Vec: return sizes.unified;
    case Place::Mat: return sizes.l1;
    case Place::Left: return sizes.l0a;
    case Place::Right: return sizes.l0b;
    case Place::Acc: return sizes.l0c;
    case Place::Bias: return sizes.bias;
    case Place::Scaling: return (chip.family() == Family::A5 ? 4 : 2) * kib;
    default: return 0;
  }
}

int64_t alignment_of(Place place) {
  const bool holds_fractals = place == Place::Left || place == Place::Right || place == Place::Acc;
  return holds_fractals ? 512 : block_bytes;
}

std::string_view hardware_name(Place place) {
  constexpr std::array<std::string_view, 9> names = {
      "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the scaling table", "GM", "a register"};
  return names.at(static_cast<size_t>(place));
}

bool reduces_by_blocks(Family family, ElementType type, int64_t rows, int64_t cols) {
  return family != Family::A5 && type == ElementType::F32 &&
         rows * cols * size_of(type) == 32 * kib && cols >= 128 && cols <= 1024;
}

bool may_work_in_place(const Instruction& instruction, size_t operand, Family family) {
  const auto is_among = [&](std::span<const Opcode> opcodes) {
    return std::ranges::find(opcodes, instruction.opcode) != opcodes.end();
  };
  if (is_among(in_steps) || (family != Family::A5 && is_among(in_steps_on_a2a3))) return false;
  switch (instruction.form) {
    case Form::Copy:
    case Form::FillPad:
    case Form::Convert:
    case Form::Unary:
    case Form::WithScalar:
    case Form::ScalarBetween:
    case Form::WithRowValues:
    case Form::WithColValues:
    case Form::MatmulAcc: return operand == 0;
    case Form::Binary:
    case Form::Ternary: return operand <= 1;
    case Form::Select: return operand == 1 || operand == 2;
    case Form::SelectScalar: return operand == 1;
    default: return false;
  }
}

}  // namespace tw::chip

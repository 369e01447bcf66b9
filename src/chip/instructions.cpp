#include "chip/instructions.h"

#include <algorithm>
#include <array>

namespace tw::chip {
namespace {

using enum ElementType;

constexpr TypeSet i32 = {I32};
constexpr TypeSet bf16 = {BF16};
constexpr TypeSet floats = {F16, F32};
constexpr TypeSet numbers = floats | TypeSet{I16, I32};
constexpr TypeSet int16s = {I16, U16};
constexpr TypeSet unsigned_words = {U16, U32};
constexpr TypeSet int_words = unsigned_words | TypeSet{I16, I32};
constexpr TypeSet ints = int_words | TypeSet{I8, U8};
constexpr TypeSet words = int_words | floats | bf16;  // Every type of 16 or 32 bits.
constexpr TypeSet narrow = words | ints;              // Every type of up to 32 bits.
constexpr TypeSet all = narrow | TypeSet{I64, U64};

constexpr Instruction table[] = {
#define TW_INSTRUCTION(opcode, spelling, pipe, form, scratch, a2a3, a5) \
  {Opcode::opcode, spelling, Pipe::pipe, Form::form, scratch, a2a3, a5},
#include "chip/instructions.def"
};

struct Conversions {
  ElementType from;
  TypeSet everywhere;
  TypeSet only_on_a5;
};

constexpr Conversions conversions[] = {
    {F32, {F32, F16, BF16, I16, I32, I64}, {}},
    {F16, {F32, I8, U8, I16, I32}, {}},
    {BF16, {F32, I32}, {F16}},
    {I8, {F16}, {I16, I32}},
    {U8, {F16}, {U16}},
    {I16, {F16, F32}, {U8, I32, U32}},
    {I32, {F32, I16, I64}, {U8, U16}},
    {U32, {}, {U8, I16, U16}},
    {I64, {F32, I32}, {}},
};

constexpr std::array<std::string_view, 8> pipe_spellings = {
    "PIPE_S", "PIPE_V", "PIPE_M", "PIPE_MTE1", "PIPE_MTE2", "PIPE_MTE3", "PIPE_FIX", "PIPE_ALL"};

}  // namespace

std::string_view to_string(Pipe pipe) { return pipe_spellings.at(static_cast<size_t>(pipe)); }

std::optional<Pipe> find_pipe(std::string_view spelling) {
  const auto* found = std::ranges::find(pipe_spellings, spelling);
  if (found == pipe_spellings.end()) return std::nullopt;
  return static_cast<Pipe>(found - pipe_spellings.begin());
}

TypeSet Instruction::types(Family family) const {
  if (family == Family::Ascend310P) return {};
  return family == Family::A5 ? a5_types : a2a3_types;
}

size_t Instruction::input_count() const {
  switch (form) {
    case Form::Select: return 3;
    case Form::GetElement:
    case Form::SetElement:
    case Form::Binary:
    case Form::WithScalar:
    case Form::Compare:
    case Form::WithRowValues:
    case Form::WithColValues: return 2;
    default: return 1;
  }
}

bool Instruction::has_destination() const {
  return form != Form::GetElement && form != Form::Print;
}

Role Instruction::role(size_t operand, size_t operand_count) const {
  if (operand < input_count()) return Role::Read;
  return has_destination() && operand + 1 == operand_count ? Role::Written : Role::Scratch;
}

std::span<const Instruction> instructions() { return table; }

const Instruction& instruction(Opcode opcode) { return table[static_cast<size_t>(opcode)]; }

const Instruction* find_instruction(std::string_view spelling) {
  const auto* found = std::ranges::find(table, spelling, &Instruction::spelling);
  return found == std::end(table) ? nullptr : found;
}

TypeSet conversions_from(ElementType type, Family family) {
  const auto* row = std::ranges::find(conversions, type, &Conversions::from);
  if (row == std::end(conversions) || family == Family::Ascend310P) return {};
  return family == Family::A5 ? row->everywhere | row->only_on_a5 : row->everywhere;
}

TypeSet atomic_add_types() { return numbers | TypeSet{I8, BF16}; }

}  // namespace tw::chip

#include "chip/instructions.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace tw::chip {
namespace {

using enum ElementType;

constexpr TypeSet none;
constexpr TypeSet i8 = {I8};
constexpr TypeSet i16 = {I16};
constexpr TypeSet i32 = {I32};
constexpr TypeSet f32 = {F32};
constexpr TypeSet bf16 = {BF16};
constexpr TypeSet floats = {F16, F32};
constexpr TypeSet numbers = floats | TypeSet{I16, I32};
constexpr TypeSet factors = floats | bf16 | i8;
constexpr TypeSet int8s = {I8, U8};
constexpr TypeSet int16s = {I16, U16};
constexpr TypeSet int32s = {I32, U32};
constexpr TypeSet unsigned_words = {U16, U32};
constexpr TypeSet int_words = unsigned_words | TypeSet{I16, I32};
constexpr TypeSet ints = int_words | int8s;
constexpr TypeSet words = int_words | floats | bf16;  // Every type of 16 or 32 bits.
constexpr TypeSet narrow = words | ints;              // Every type of up to 32 bits.
constexpr TypeSet all = narrow | TypeSet{I64, U64};

constexpr Instruction table[] = {
#define TW_INSTRUCTION(opcode, spelling, pipe, form, scratch, a2a3, a5) \
  {Opcode::opcode, spelling, Pipe::pipe, Form::form, scratch, a2a3, a5},
#include "chip/instructions.def"
};

/// A pair of memories that an instruction moves data between, and its pipe on each family.
struct Route {
  Opcode opcode;
  Place from;
  Place to;
  std::optional<Pipe> a2a3;
  std::optional<Pipe> a5;
};

// Where ptoas and the PTO library disagree, the pipe is that of the hardware instruction which the
// library issues: filling L1 is MTE2's work, and a copy from UB to L1 is MTE3's.
constexpr auto routes = [] {
  using enum Opcode;
  using enum Place;
  using enum Pipe;
  constexpr std::nullopt_t absent = std::nullopt;
  return std::to_array<Route>({
      {TLoad, Global, Mat, Mte2, Mte2},       {TPrefetch, Global, Mat, Mte2, Mte2},
      {TStore, Mat, Global, Mte3, absent},    {TStore, Acc, Global, Fix, Fix},
      {MGather, Global, Vec, Mte2, V},        {MGather, Global, Mat, Mte2, Mte2},
      {MScatter, Vec, Global, Mte3, V},       {TMov, Mat, Left, Mte1, Mte1},
      {TMov, Mat, Right, Mte1, Mte1},         {TMov, Mat, Bias, Mte1, Mte1},
      {TMov, Mat, Scaling, Fix, Fix},         {TMov, Acc, Mat, Fix, Fix},
      {TMov, Acc, Vec, absent, Fix},          {TMov, Vec, Mat, absent, Mte3},
      {TExtract, Mat, Left, Mte1, Mte1},      {TExtract, Mat, Right, Mte1, Mte1},
      {TExtract, Mat, Scaling, absent, Mte1}, {TExtract, Acc, Mat, Fix, Fix},
      {TExtract, Acc, Vec, absent, Fix},      {TExtract, Vec, Mat, absent, Mte3},
      {TInsert, Acc, Mat, Fix, Fix},          {TInsert, Acc, Vec, absent, Fix},
      {TInsert, Vec, Mat, absent, Mte3},      {TFillPad, Mat, Mat, Mte2, Mte2},
      {TExpands, Register, Mat, Mte2, Mte2},
  });
}();

/// The memories of a matrix product's operands; empty for any other form.
Places cube_operands(Form form) {
  using enum Place;
  static constexpr Place plain[] = {Left, Right, Acc};
  static constexpr Place accumulating[] = {Acc, Left, Right, Acc};
  static constexpr Place biased[] = {Left, Right, Bias, Acc};
  if (form == Form::Matmul) return plain;
  if (form == Form::MatmulAcc) return accumulating;
  return form == Form::MatmulBias ? Places(biased) : Places();
}

/// Where the scratch tile stands, if the instruction is given one.
size_t scratch_position(Form form, Places operands) {
  switch (form) {
    case Form::Merge: return operands.size() - 3;
    case Form::Select:
    case Form::Quantize: return 3;
    case Form::Binary:
    case Form::WithScalar:
    case Form::WithRowValues:
    case Form::SelectScalar:
    case Form::Gather:
    case Form::GatherGlobal:
    case Form::Sort: return 2;
    default: return 1;
  }
}

struct Conversions {
  ElementType from;
  TypeSet everywhere;
  TypeSet only_on_a5;
  TypeSet only_on_a2a3 = {};
};

constexpr Conversions conversions[] = {
    {F32, {F32, F16, BF16, I16, I32, I64}, {}},
    {F16, {F32, I8, U8, I16, I32}, {}},
    {BF16, {F32, I32}, {F16}},
    {I8, {F16}, {I16, I32}},
    {U8, {F16}, {U16}},
    {I16, {F16, F32}, {U8, I32, U32}},
    {I32, {F32, I16, I64}, {U8, U16}, {F16}},
    {U32, {}, {U8, I16, U16}},
    {I64, {F32, I32}, {}},
};

/// The 310P has no PTO. Its Ascend C can do what A2/A3 has, without bf16 and but for this.
TypeSet types_on_310p(const Instruction& row) {
  using enum Opcode;
  constexpr Opcode lacking[] = {TPrefetch, MGather, MScatter, TShl,    TShr,
                                TShlS,     TShrS,   TGatherB, TSort32, TMrgSort};
  if (row.pipe == Pipe::M || std::ranges::count(lacking, row.opcode) > 0) return none;
  if (row.form == Form::Compare) return floats;
  TypeSet types;
  for (const ElementType type : {I8, I16, I32, I64, U8, U16, U32, U64, F16, F32}) {
    if (row.a2a3_types.contains(type)) types = types | TypeSet{type};
  }
  return types;
}

TypeSet conversions_on_310p(ElementType from) {
  switch (from) {
    case F32: return {F16, I32};
    case F16: return {F32, I8, U8, I16, I32};
    case I8:
    case U8:
    case I16: return {F16};
    case I32: return {F32};
    default: return none;
  }
}

constexpr std::array<std::string_view, 8> pipe_spellings = {
    "PIPE_S", "PIPE_V", "PIPE_M", "PIPE_MTE1", "PIPE_MTE2", "PIPE_MTE3", "PIPE_FIX", "PIPE_ALL"};

constexpr std::array<std::string_view, 9> place_spellings = {
    "vec", "mat", "left", "right", "acc", "bias", "scaling", "gm", "scalar"};

}  // namespace

std::string_view to_string(Place place) { return place_spellings.at(static_cast<size_t>(place)); }

std::string_view to_string(Pipe pipe) { return pipe_spellings.at(static_cast<size_t>(pipe)); }

std::optional<Pipe> find_pipe(std::string_view spelling) {
  const auto* found = std::ranges::find(pipe_spellings, spelling);
  if (found == pipe_spellings.end()) return std::nullopt;
  return static_cast<Pipe>(found - pipe_spellings.begin());
}

TypeSet Instruction::types(Family family) const {
  if (family == Family::Ascend310P) return types_on_310p(*this);
  return family == Family::A5 ? a5_types : a2a3_types;
}

size_t Instruction::output_count(Places operands) const {
  switch (form) {
    case Form::GetElement:
    case Form::Print: return 0;
    case Form::PartialArg: return 2;
    case Form::Gather: return operands.size() > 3 && operands[1] == Place::Register ? 2 : 1;
    case Form::Merge: return operands.size() > 3 ? 2 : 1;
    default: return 1;
  }
}

Role Instruction::role(size_t operand, Places operands) const {
  if (operand + output_count(operands) >= operands.size()) {
    return form == Form::Accumulate ? Role::ReadAndWritten : Role::Written;
  }
  const bool is_scratch = takes_scratch && operand > 0 && operands[operand] != Place::Register &&
                          operand == scratch_position(form, operands);
  return is_scratch ? Role::Scratch : Role::Read;
}

std::optional<Pipe> Instruction::pipe_for(Family family, Places operands) const {
  if (operands.empty() || types(family).empty()) return std::nullopt;
  if (const Places expected = cube_operands(form); !expected.empty()) {
    return std::ranges::equal(operands, expected) ? std::optional(pipe) : std::nullopt;
  }
  for (const Route& route : routes) {
    if (route.opcode == opcode && route.from == operands.front() && route.to == operands.back()) {
      if (family == Family::Ascend310P) return std::nullopt;
      return family == Family::A5 ? route.a5 : route.a2a3;
    }
  }
  const auto is_cube_memory = [](Place place) {
    return place != Place::Vec && place != Place::Global && place != Place::Register;
  };
  if (std::ranges::any_of(operands, is_cube_memory)) return std::nullopt;
  // A2/A3 scatters by index with a scalar loop.
  if (form == Form::Scatter && operands.size() == 3 && family != Family::A5) return Pipe::S;
  return pipe;
}

std::span<const Instruction> instructions() { return table; }

const Instruction& instruction(Opcode opcode) { return table[static_cast<size_t>(opcode)]; }

const Instruction* find_instruction(std::string_view spelling) {
  static const auto by_spelling = [] {
    std::unordered_map<std::string_view, const Instruction*> rows;
    for (const Instruction& row : table) rows.emplace(row.spelling, &row);
    return rows;
  }();
  const auto found = by_spelling.find(spelling);
  return found == by_spelling.end() ? nullptr : found->second;
}

TypeSet conversions_from(ElementType type, Family family) {
  if (family == Family::Ascend310P) return conversions_on_310p(type);
  const auto* row = std::ranges::find(conversions, type, &Conversions::from);
  if (row == std::end(conversions)) return {};
  return row->everywhere | (family == Family::A5 ? row->only_on_a5 : row->only_on_a2a3);
}

ElementType accumulator_of(ElementType factor) { return factor == I8 ? I32 : F32; }

TypeSet atomic_add_types() { return numbers | TypeSet{I8, BF16}; }

}  // namespace tw::chip

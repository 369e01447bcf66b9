// What each PTO instruction is: its pipe, its operands and the types that it takes on each chip.
//
// instructions.def holds one row for each. The dialect's verifiers and the lowering read it, so a
// new elementwise instruction is a row there and a line of ODS.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "chip/chip.h"

namespace tw::chip {

/// The engines of a core, which run side by side. `All` stands for every one, in a barrier.
enum class Pipe : uint8_t { S, V, M, Mte1, Mte2, Mte3, Fix, All };

/// "PIPE_MTE2".
std::string_view to_string(Pipe pipe);
std::optional<Pipe> find_pipe(std::string_view spelling);

enum class Opcode : uint8_t {
#define TW_INSTRUCTION(opcode, ...) opcode,
#include "chip/instructions.def"
};

/// A family of instructions with the same operands and shape rules. d is the destination, a and b
/// are tiles, and s is a scalar.
enum class Form : uint8_t {
  Load,           ///< d = window
  Store,          ///< window = a
  GetElement,     ///< s = a[offset]
  SetElement,     ///< d[offset] = s
  Copy,           ///< d = a
  FillPad,        ///< d = a inside a's valid region, and d's pad value outside
  Transpose,      ///< d[i,j] = a[j,i]
  Fill,           ///< d = f(s)
  Convert,        ///< d = a, in another type
  Print,          ///< shows a
  Unary,          ///< d = f(a)
  Binary,         ///< d = f(a, b)
  WithScalar,     ///< d = f(a, s)
  Compare,        ///< d = one bit for each lane of f(a, b or s), lowest first
  Select,         ///< d = bits ? a : b
  RowExpand,      ///< d[i,j] = a[i,0]
  WithRowValues,  ///< d[i,j] = f(a[i,j], b[i,0])
  ColExpand,      ///< d[i,j] = a[0,j]
  WithColValues,  ///< d[i,j] = f(a[i,j], b[0,j])
  RowReduce,      ///< d[i,0] = f over j of a[i,j]
  RowArgReduce,   ///< d[i,0] = the j that f picks
  ColReduce,      ///< d[0,j] = f over i of a[i,j]
  ColArgReduce,   ///< d[0,j] = the i that f picks
};

enum class Role : uint8_t { Read, Scratch, Written };

struct Instruction {
  Opcode opcode;
  std::string_view spelling;  ///< In .pto text, after "pto.".
  Pipe pipe;                  ///< When its tiles are in the unified buffer.
  Form form;
  bool takes_scratch;  ///< ptoas supplies the scratch tile if the text names none.
  TypeSet a2a3_types;
  TypeSet a5_types;

  /// Empty for a family that has no PTO.
  TypeSet types(Family family) const;

  /// Operands stand in this order: the inputs, a scratch tile or none, the destination if any.
  size_t input_count() const;
  bool has_destination() const;
  Role role(size_t operand, size_t operand_count) const;
};

std::span<const Instruction> instructions();
const Instruction& instruction(Opcode opcode);

/// Null if there is no such instruction.
const Instruction* find_instruction(std::string_view spelling);

/// The types that one `tcvt` makes from a type.
TypeSet conversions_from(ElementType type, Family family);

/// The types that `tstore` adds atomically.
TypeSet atomic_add_types();

/// A tile that `tload` fills has at most this many rows.
inline constexpr int64_t max_transfer_rows = 4095;

}  // namespace tw::chip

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
  Extract,        ///< ins(a, row, col): d[i,j] = a[row+i, col+j]
  Insert,         ///< ins(a, row, col): d[row+i, col+j] = a[i,j]
  Concat,         ///< d = a's valid columns, then b's
  ConcatCounted,  ///< ins(a, b, a's counts, b's counts): the same, with a count for each row
  Triangle,       ///< ins(diagonal): d = ones on one side of it, and zeros on the other
  Random,         ///< ins(two keys, four counters)
  Quantize,       ///< ins(a, scale, [offset], [scratch]): d[i,j] = a[i,j] scale[i] + offset[i]
  Dequantize,     ///< ins(a, scale, offset): d[i,j] = (a[i,j] - offset[i,0]) * scale[i,0]
  Ternary,        ///< d = f(a, b, c)
  ScalarBetween,  ///< d = f(a, s, b)
  Accumulate,     ///< d = f(a, s, d)
  Partial,        ///< d = f(a, b) where both are valid, and elsewhere the one that is
  PartialArg,     ///< ins(a, b, a's indices, b's indices) outs(d, d's indices)
  SelectScalar,   ///< ins(bits, a, [scratch], s): d = bits ? a : s
  /// ins(a, indices, [scratch]); or ins(a) with a `maskPattern`; or ins(a, s, [scratch])
  /// outs(indices, counts), which finds the lanes that compare with s.
  Gather,
  GatherBlocks,   ///< ins(a, byte offsets): one 32-byte block for each offset
  Scatter,        ///< ins(a, indices); or ins(a) with a `maskPattern`
  GatherGlobal,   ///< ins(window, indices, [scratch])
  ScatterGlobal,  ///< ins(a, indices) outs(window)
  Sort,           ///< ins(a, indices, [scratch]): d = sorted pairs of a value and its index
  /// ins(a, run length); or ins(two to four lists, scratch) outs(d, counts), whose counts are a
  /// `vector<4xi16>`.
  Merge,
  Histogram,   ///< ins(a, filter)
  Matmul,      ///< d = a b
  MatmulAcc,   ///< ins(c, a, b): d = c + a b
  MatmulBias,  ///< ins(a, b, bias): d = a b + bias[0,j]
};

/// Where an operand is: a tile's memory, global memory for a window or pointer, or a register.
enum class Place : uint8_t { Vec, Mat, Left, Right, Acc, Bias, Scaling, Global, Register };

/// "vec".
std::string_view to_string(Place place);

/// The places of an instruction's operands, in the order of the text: `ins`, then `outs`.
using Places = std::span<const Place>;

enum class Role : uint8_t { Read, Scratch, Written, ReadAndWritten };

struct Instruction {
  Opcode opcode;
  std::string_view spelling;  ///< In .pto text, after "pto.".
  Pipe pipe;                  ///< When its tiles are in the unified buffer.
  Form form;
  bool takes_scratch;  ///< ptoas supplies the scratch tile if the text names none.
  TypeSet a2a3_types;
  TypeSet a5_types;

  /// The 310P has no PTO: there, the types for which it can be emitted as Ascend C.
  TypeSet types(Family family) const;

  /// How many of the last operands stand in `outs`.
  size_t output_count(Places operands) const;
  /// A transfer out of acc may have one more input: a quantisation scalar or a scaling tile.
  Role role(size_t operand, Places operands) const;
  /// Nothing if the family has no such instruction between these memories.
  std::optional<Pipe> pipe_for(Family family, Places operands) const;
};

std::span<const Instruction> instructions();
const Instruction& instruction(Opcode opcode);

/// Null if there is no such instruction.
const Instruction* find_instruction(std::string_view spelling);

/// The types that one `tcvt` makes from a type.
TypeSet conversions_from(ElementType type, Family family);

/// What a product of two tiles of a type is summed in.
ElementType accumulator_of(ElementType factor);

/// The types that `tstore` adds atomically.
TypeSet atomic_add_types();

/// A tile that `tload` fills has at most this many rows.
inline constexpr int64_t max_transfer_rows = 4095;

}  // namespace tw::chip

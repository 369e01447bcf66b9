// The vector unit's instructions: masked repeats of 256 bytes, with strides.
//
// They take more types than any one chip has; the instruction table says which. Results are the
// same bits on every host. A repeat is read before it is written, and repeats run in order.
#pragma once

#include <variant>

#include "model/isa/vector_sweep.h"

namespace tw::model {

enum class Function : uint8_t {
  // Of `a` alone. To move an immediate is to fill.
  Move,
  Abs,
  Relu,
  Exp,
  Log,
  Sqrt,
  Rsqrt,
  Not,
  // Of `a` and `b`.
  Add,
  Sub,
  Mul,
  Div,
  Max,
  Min,
  LeakyRelu,  ///< a > 0 ? a : a * b
  Fmod,       ///< With the sign of a.
  Remainder,  ///< With the sign of b.
  Power,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
};

inline constexpr size_t function_count = static_cast<size_t>(Function::ShiftRight) + 1;

enum class Rounding : uint8_t { NearestEven, NearestAway, Floor, Ceil, Trunc, Odd };
enum class Comparison : uint8_t { Eq, Ne, Lt, Le, Gt, Ge };
enum class Reduction : uint8_t { Sum, Product, Max, Min };

/// The default is for the `b` that a function of one operand ignores.
using Input = std::variant<Immediate, Strided>;

/// to = function(a, b), lane by lane.
struct VectorOp {
  Function function = Function::Move;
  ElementType type = ElementType::F32;
  Strided to;
  Input a;
  Input b;
  Sweep sweep;
  /// The chip lacks it, and the library loops on the scalar unit.
  bool is_scalar_loop = false;
  /// It is a stage of an instruction that does several things, and another stage bears the cost.
  bool is_fused = false;
};

/// The wider type sets the lanes of a repeat. From f32 to f32, it rounds to a whole number.
struct VectorConvert {
  ElementType to_type = ElementType::F32;
  ElementType from_type = ElementType::F32;
  Rounding rounding = Rounding::NearestEven;
  bool saturates = false;
  Strided to;
  Strided from;
  Sweep sweep;
  /// As for `VectorOp`.
  bool is_fused = false;
};

/// Keeps the low nibble of each of 128 lanes of i8 in a repeat, two to a byte with the first below;
/// or widens them again. It is always a stage of a conversion.
struct PackNibbles {
  bool unpacks = false;
  Strided nibbles;
  Strided bytes;
  Sweep sweep;
};

/// One bit for each lane, lowest first. It writes whole bytes, with 0 for a lane that is disabled.
struct VectorCompare {
  Comparison comparison = Comparison::Eq;
  ElementType type = ElementType::F32;
  Strided bits;
  Input a;
  Input b;
  Sweep sweep;
};

/// to = bit ? a : b.
struct VectorSelect {
  ElementType type = ElementType::F32;
  Strided to;
  Strided bits;
  Input a;
  Input b;
  Sweep sweep;
};

/// The sum, maximum or minimum of each repeat, block or pair of f16 or f32 lanes. A sum is a tree
/// of neighbours in f32. The results of a repeat lie together, at `to.repeat_pitch` from the
/// last's.
struct VectorReduce {
  /// An index is that of the first lane with the value, as an integer of the lanes' size.
  enum class Result : uint8_t {
    OfEachPair,
    OfEachBlock,
    Value,
    Index,
    ValueAndIndex,
    IndexAndValue
  };

  Reduction reduction = Reduction::Sum;
  Result result = Result::Value;
  ElementType type = ElementType::F32;
  Strided to;
  Strided from;
  Sweep sweep;
};

/// Fills a block with each of `count` lanes: 8 of them in a repeat.
struct VectorBroadcast {
  ElementType type = ElementType::F32;
  Strided to;
  Address from;
  int64_t count = 0;
};

/// Moves the lanes whose bit is set together. The sweep has no bitmap.
struct VectorCompact {
  ElementType type = ElementType::F32;
  Address to;
  /// How many lanes that leaves. It writes no more than these.
  int64_t kept = 0;
  Strided from;
  /// An immediate gives the bits of each eight lanes.
  Input bits;
  Sweep sweep;
};

/// Transposes 16 blocks that lie anywhere: lane i of each makes line i of the result. A line of
/// 32-bit lanes takes two blocks. Of bytes, it reads and writes one half of each block.
struct TransposeBlocks {
  struct Side {
    Address base;
    std::array<int32_t, 16> offsets{};
    int64_t repeat_pitch = 0;
    bool is_upper_half = false;
  };

  int64_t lane_bytes = 2;
  Side to;
  Side from;
  int64_t repeats = 1;
};

/// to[i,j] = from[i,j]. The pitches make it a transpose, a broadcast or a choice of lanes.
struct Rearrange {
  /// What does it on the chip, which decides its cost and the alignment that it needs.
  enum class Engine : uint8_t {
    Transposer,  ///< 16 blocks at a time.
    Compactor,   ///< Keeps every second or fourth lane of a repeat.
    RowFill,     ///< The scalar unit reads a lane, and a fill spreads it over a row.
    Unaligned,   ///< The loads and stores of A5 that take any address.
    ScalarLoop,
  };

  Engine engine = Engine::ScalarLoop;
  int64_t lane_bytes = 4;
  Lattice to;
  Lattice from;
  int64_t rows = 0;
  int64_t lanes = 0;
};

/// A gather reads `unit_bytes` from `table + index * index_scale` for each unit of `data`. A
/// scatter writes them there, in order. An index that leaves the table is reported, and skipped.
struct IndexedMove {
  bool scatters = false;
  ElementType index_type = ElementType::U32;
  int64_t index_scale = 1;
  int64_t unit_bytes = 4;
  Lattice data;
  Lattice indices;
  Address table;
  int64_t table_bytes = 0;
  int64_t rows = 0;
  int64_t units = 0;
};

/// A value of f16 or f32, then a 32-bit index at byte 4.
inline constexpr int64_t sort_record_bytes = 8;
inline constexpr int64_t sort_group = 32;

/// Sorts each 32 values, and a shorter last group, into records from the largest down. Equal values
/// keep their order.
struct Sort32 {
  ElementType type = ElementType::F32;
  Address to;
  Address values;
  Address indices;
  int64_t count = 0;
};

/// Merges up to four sorted lists of records. Each further repeat takes as many records again,
/// from that far behind each list.
struct MergeSort {
  ElementType type = ElementType::F32;
  Address to;
  std::array<Address, 4> lists;
  std::array<int64_t, 4> lengths{};
  int64_t repeats = 1;
};

/// to[i] = start + i * step, by the scalar unit.
struct Sequence {
  ElementType type = ElementType::I32;
  Address to;
  int64_t count = 0;
  Immediate start;
  int64_t step = 1;
  /// As for `VectorOp`.
  bool is_fused = false;
};

/// Reduces whole rows, where a library goes through the scalar unit. So the library knows the cost.
struct RowReduce {
  Reduction reduction = Reduction::Sum;
  /// It writes the 32-bit index of the first largest or smallest lane instead.
  bool gives_index = false;
  ElementType type = ElementType::F32;
  Lattice to;
  Lattice from;
  int64_t rows = 0;
  int64_t lanes = 0;
  Cost cost;
};

/// Each row of `to` starts with some lanes of one part and then of the other, as far as they fit.
/// The scalar unit reads how many, and the rest of the row stays as it is.
struct CountedConcat {
  struct Part {
    Lattice lanes;
    int64_t width = 0;
    /// The library divides each by its own size.
    Lattice counts;
  };

  int64_t lane_bytes = 4;
  ElementType count_type = ElementType::I32;
  Lattice to;
  int64_t rows = 0;
  int64_t width = 0;
  std::array<Part, 2> parts;
};

#define TW_DECLARE_INSTRUCTION(X)                     \
  void describe(const X& op, Footprint& footprint);   \
  void execute(const X& op, Memory& memory);          \
  void follow_undefined(const X& op, Memory& memory); \
  Cost cost_of(const X& op, const chip::Chip& chip)

TW_DECLARE_INSTRUCTION(VectorOp);
TW_DECLARE_INSTRUCTION(VectorConvert);
TW_DECLARE_INSTRUCTION(VectorCompare);
TW_DECLARE_INSTRUCTION(VectorSelect);
TW_DECLARE_INSTRUCTION(VectorReduce);
TW_DECLARE_INSTRUCTION(VectorBroadcast);
TW_DECLARE_INSTRUCTION(PackNibbles);
TW_DECLARE_INSTRUCTION(VectorCompact);
TW_DECLARE_INSTRUCTION(TransposeBlocks);
TW_DECLARE_INSTRUCTION(Rearrange);
TW_DECLARE_INSTRUCTION(IndexedMove);
TW_DECLARE_INSTRUCTION(Sort32);
TW_DECLARE_INSTRUCTION(MergeSort);
TW_DECLARE_INSTRUCTION(Sequence);
TW_DECLARE_INSTRUCTION(RowReduce);
TW_DECLARE_INSTRUCTION(CountedConcat);

#undef TW_DECLARE_INSTRUCTION

}  // namespace tw::model

/// This file's instructions, for `Instruction`.
#define TW_VECTOR_INSTRUCTIONS                                                                    \
  VectorOp, VectorConvert, VectorCompare, VectorSelect, VectorReduce, VectorBroadcast, Rearrange, \
      IndexedMove, Sort32, MergeSort, Sequence, RowReduce, CountedConcat, PackNibbles,            \
      VectorCompact, TransposeBlocks

// The cube unit's instructions: the matrix product, and the fixpipe that drains its sums.
#pragma once

#include <optional>

#include "model/isa/contract.h"

namespace tw::model {

/// A fractal is 16 lines in a row. A line is one block, or 16 sums in L0C.
inline constexpr int64_t fractal_lines = 16;
inline constexpr int64_t fractal_bytes = fractal_lines * chip::block_bytes;
inline constexpr int64_t sum_bytes = 4;
inline constexpr int64_t sum_line_bytes = fractal_lines * sum_bytes;

/// How many units it takes to hold `count`.
constexpr int64_t units_for(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }
constexpr int64_t whole_units(int64_t count, int64_t unit) { return units_for(count, unit) * unit; }

/// A grid of fractals. A step down leads to the next 16 lines, and a step across to the next block
/// of the same lines. The lines of a right operand are the columns of its matrix.
struct Fractals {
  Address start;
  int64_t down_pitch = 0;
  int64_t across_pitch = 0;

  Address at(int64_t down, int64_t across) const {
    return start + ((down * down_pitch) + (across * across_pitch));
  }
  Region region(int64_t down, int64_t across) const {
    return {start, fractal_bytes, {down, down_pitch}, {across, across_pitch}};
  }
};

/// Whether f32 factors first lose all but 11 bits of their fraction, and which way ties then go.
enum class Hf32 : uint8_t { Off, NearestEven, NearestAway };

/// c = a b, on top of c, of a bias or of nothing. Like the hardware, it computes whole fractals of
/// c, whatever the lines of a and b past m and n hold, but adds exactly k products.
///
/// A float sum takes its products in the order of k, each by one fused multiply-add.
struct Mmad {
  /// In L0C, as columns of fractals.
  Address c;
  int64_t c_pitch = 0;
  Fractals a;
  Fractals b;
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  /// Of a and b: f16, bf16 or f32, which give f32, or i8, which gives i32.
  ElementType type = ElementType::F16;
  bool accumulates = false;
  /// One sum for each column. Not together with `accumulates`.
  std::optional<Address> bias;
  /// The matrix-vector mode: m is 1, a is a plain row, and only that row of c is written.
  bool a_is_row = false;
  /// Each byte of an i8 operand is two signed elements, the low nibble first.
  bool of_nibbles = false;
  Hf32 hf32 = Hf32::Off;
};

/// How the fixpipe scales sums on their way to f16, i8, u8 or i16. Each column has a word of 64
/// bits:
///
///   13 to 31  the upper bits of an f32 factor
///   32 to 36  if bit 36 is set, an integer sum is first shifted right by bits 32 to 35, plus 1
///   37 to 45  a signed offset, which is added to an 8-bit result
///   46        whether an 8-bit result is signed
///
/// An i16 is only the shifted sum, whatever bit 36 is.
struct Quantization {
  /// For all columns, unless there is a table.
  uint64_t word = 0;
  std::optional<Address> table;
};

/// Moves `rows` by `cols` sums from L0C to global memory, L1 or UB.
///
/// The destination is cut into panels of `panel_cols` columns, which divides `cols`. One panel
/// makes ND, panels one fractal wide make NZ, and panels of one column make DN.
struct Fixpipe {
  Address to;
  Address from;
  int64_t rows = 0;
  int64_t cols = 0;
  /// From one column of fractals to the next.
  int64_t from_pitch = 0;
  int64_t panel_cols = 0;
  int64_t to_row_pitch = 0;
  int64_t to_panel_pitch = 0;
  /// The same, or f32 to f16 or bf16, which rounds to nearest, ties to even. A quantization
  /// gives f16, i8, u8 or i16.
  ElementType from_type = ElementType::F32;
  ElementType to_type = ElementType::F32;
  bool relu = false;
  /// Only for global memory.
  Atomic atomic = Atomic::None;
  std::optional<Quantization> quantization;
};

void describe(const Mmad& mmad, Footprint& footprint);
void execute(const Mmad& mmad, Memory& memory);
void follow_undefined(const Mmad& mmad, Memory& memory);
Cost cost_of(const Mmad& mmad, const chip::Chip& chip);

void describe(const Fixpipe& fixpipe, Footprint& footprint);
void execute(const Fixpipe& fixpipe, Memory& memory);
void follow_undefined(const Fixpipe& fixpipe, Memory& memory);
Cost cost_of(const Fixpipe& fixpipe, const chip::Chip& chip);

}  // namespace tw::model

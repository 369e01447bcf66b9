// The instructions that move bytes: burst copies, and the ways into the cube's buffers.
//
// A pitch is the distance in bytes from the start of one thing to the start of the next.
#pragma once

#include "model/isa/contract.h"
#include "model/isa/cube.h"

namespace tw::model {

/// What a copy writes around each burst, so that it fills whole blocks.
struct Padding {
  enum class Kind : uint8_t { None, Undefined, Value, FirstElement };

  Kind kind = Kind::None;
  /// The value, repeated to fill eight bytes.
  uint64_t pattern = 0;
  int64_t bytes_before = 0;
  /// At least this many, and then up to the end of the block.
  int64_t bytes_after = 0;
  /// For `FirstElement`, which is that of each burst.
  int element_bytes = 0;
};

/// An element's bits, repeated to fill eight bytes.
constexpr uint64_t repeat_bits(uint64_t bits, int element_bytes) {
  if (element_bytes < 8) bits &= (uint64_t{1} << (8 * element_bytes)) - 1;
  for (int width = 8 * element_bytes; width < 64; width *= 2) bits |= bits << width;
  return bits;
}

/// Bursts between global memory, UB, L1, the bias table and the fixpipe buffer.
struct Copy {
  Address to;
  Address from;
  int64_t bursts = 1;
  int64_t burst_bytes = 0;
  int64_t to_pitch = 0;
  int64_t from_pitch = 0;
  /// Not for a copy to global memory.
  Padding padding;
  /// Only for a copy to global memory.
  Atomic atomic = Atomic::None;
  ElementType atomic_type = ElementType::F32;
};

/// Cuts the rows of a matrix in global memory into blocks, and lays those out in L1 as columns of
/// blocks. Zeros complete the last block of each row.
struct NdToNz {
  Address to;
  Address from;
  int64_t rows = 0;
  int64_t cols = 0;
  int element_bytes = 2;
  int64_t from_row_pitch = 0;
  /// `element_bytes`, unless the matrix is stored by columns, which the 950 can load too.
  int64_t from_col_pitch = 2;
  int64_t to_row_pitch = chip::block_bytes;
  /// From one column of blocks to the next.
  int64_t to_block_pitch = 0;
};

/// Fills `down` by `across` fractals of L0A or L0B from L1.
struct LoadFractals {
  Fractals to;
  Fractals from;
  int64_t down = 1;
  int64_t across = 1;
  /// Whether the lanes of the source become lines, over the whole grid.
  bool transposes = false;
  int element_bytes = 2;
  /// Each element of one byte is two lanes, the low nibble first.
  bool of_nibbles = false;
  /// It does all that again, this much further on each time.
  int64_t repeats = 1;
  int64_t to_repeat_pitch = 0;
  int64_t from_repeat_pitch = 0;
};

/// Fills fractals with a part of the matrix that a convolution multiplies ("im2col"). A line is a
/// place of the filter. Its blocks go by block of channels, then by row and column of the filter.
struct LoadWindows {
  struct Axis {
    int64_t size = 1;
    int64_t pad_before = 0;
    int64_t pad_after = 0;
    int64_t filter = 1;
    int64_t stride = 1;
    int64_t dilation = 1;

    int64_t places() const {
      return ((size + pad_before + pad_after - ((filter - 1) * dilation) - 1) / stride) + 1;
    }
  };

  Fractals to;
  /// In L1: for each block of channels, an image with one block for each pixel.
  Address from;
  /// Each has at least one place.
  Axis height;
  Axis width;
  Range lines;
  Range blocks;
  /// How many fractals across it fills. Those past `blocks`, like spare lines, are padding.
  int64_t across = 0;
  /// The padding's value, repeated to fill eight bytes.
  uint64_t pattern = 0;
};

/// Widens a row of 16-bit floats in L1 to f32 in the bias table. Other biases are copied.
struct WidenBias {
  Address to;
  Address from;
  int64_t count = 0;
  ElementType from_type = ElementType::F16;
};

/// Writes one value all over some blocks of L1, L0A or L0B.
struct FillBlocks {
  Region region;
  /// The value, repeated to fill eight bytes.
  uint64_t pattern = 0;
  Origin undefined;
};

void describe(const Copy& copy, Footprint& footprint);
void execute(const Copy& copy, Memory& memory);
void follow_undefined(const Copy& copy, Memory& memory);
Cost cost_of(const Copy& copy, const chip::Chip& chip);

void describe(const NdToNz& load, Footprint& footprint);
void execute(const NdToNz& load, Memory& memory);
void follow_undefined(const NdToNz& load, Memory& memory);
Cost cost_of(const NdToNz& load, const chip::Chip& chip);

void describe(const LoadFractals& load, Footprint& footprint);
void execute(const LoadFractals& load, Memory& memory);
void follow_undefined(const LoadFractals& load, Memory& memory);
Cost cost_of(const LoadFractals& load, const chip::Chip& chip);

void describe(const LoadWindows& load, Footprint& footprint);
void execute(const LoadWindows& load, Memory& memory);
void follow_undefined(const LoadWindows& load, Memory& memory);
Cost cost_of(const LoadWindows& load, const chip::Chip& chip);

void describe(const WidenBias& load, Footprint& footprint);
void execute(const WidenBias& load, Memory& memory);
void follow_undefined(const WidenBias& load, Memory& memory);
Cost cost_of(const WidenBias& load, const chip::Chip& chip);

void describe(const FillBlocks& fill, Footprint& footprint);
void execute(const FillBlocks& fill, Memory& memory);
void follow_undefined(const FillBlocks& fill, Memory& memory);
Cost cost_of(const FillBlocks& fill, const chip::Chip& chip);

}  // namespace tw::model

/// The instructions of this file and of cube.h, for `Instruction`.
#define TW_TRANSFER_INSTRUCTIONS \
  Copy, NdToNz, LoadFractals, LoadWindows, WidenBias, FillBlocks, Mmad, Fixpipe

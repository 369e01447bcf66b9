// What the PTO headers ask of the library. Kernels do not use this themselves.
//
// The headers turn types into the plain descriptions below, so that an instruction is one call and
// costs the compiler next to nothing.
#pragma once

#include <initializer_list>

#include "pto/common/type.hpp"
#include "tw/call.h"

namespace tw::compat::pto_calls {

using namespace ::pto;

/// What a tile's type says.
struct TileFormat {
  TileType memory;
  ElementType element;
  int rows;
  int cols;
  BLayout order = BLayout::RowMajor;
  SLayout box_order = SLayout::NoneBox;
  int box_bytes = 512;
  PadValue pad = PadValue::Null;
  CompactMode compact = CompactMode::Null;
  bool has_dynamic_valid = false;
  bool has_nibbles = false;
  /// It is the first part of an `ImageState`.
  bool is_image = false;
};

struct TileState {
  const TileFormat* format;
  int64_t valid_rows;
  int64_t valid_cols;
  /// In its buffer. In auto mode, from the start of its storage.
  int64_t offset = 0;
  /// The library's record of the statement that placed it. Null until one has.
  const void* placement = nullptr;
  /// The library's number for its bytes in auto mode, and otherwise 0.
  int32_t storage = 0;
};

/// A `ConvTile`: a dense array of up to six axes, and how a filter sweeps it.
struct ImageState : TileState {
  Layout layout;
  int rank;
  int64_t sizes[6];
  /// Left, right, top and bottom.
  uint8_t margins[4] = {};
  uint16_t height = 0;
  uint16_t width = 0;
  uint16_t channels = 0;
  uint16_t filter_height = 1;
  uint16_t filter_width = 1;
  uint8_t dilation_down = 1;
  uint8_t dilation_across = 1;
  uint8_t step_down = 1;
  uint8_t step_across = 1;
  uint8_t repeats = 1;
  bool transposes = false;
  uint64_t pad_bits = 0;
};

struct TensorState {
  const volatile void* data;
  ElementType element;
  Layout layout;
  int64_t sizes[5];
  int64_t strides[5];
};

struct Operand {
  enum class Kind : uint8_t { Tile, Tensor, Number, Counts };

  union {
    const TileState* tile;
    const TensorState* tensor;
    uint64_t bits;
    MrgSortExecutedNumList* counts;
  };
  Kind kind;
  ElementType type = ElementType::I64;
};

/// The template arguments and modes of all instructions. Each reads those that it has.
struct Modes {
  RoundMode rounding = RoundMode::CAST_RINT;
  SaturationMode saturation = SaturationMode::OFF;
  /// The types decide the saturation instead.
  bool has_usual_saturation = false;
  CmpMode comparison = CmpMode::EQ;
  ScatterAtomicOp atomic = ScatterAtomicOp::None;
  ReluPreMode relu = ReluPreMode::NoRelu;
  AccToVecMode receivers = AccToVecMode::SingleModeVec0;
  MaskPattern pattern = {};  // NOLINT(bugprone-invalid-enum-default-initialization): 0 is none
  Coalesce unit = Coalesce::Row;
  ScatterOOB strays = ScatterOOB::Undefined;
  bool picks_rows = false;
  bool is_precise = false;
  bool descending = false;
  bool is_binary = false;
  bool is_upper = false;
  bool is_asymmetric = false;
  bool stops_early = false;
  /// A phase is given, so the hardware orders the cube and the fixpipe.
  bool has_unit_flag = false;
};

/// `form` is the instruction's name, and then perhaps a space and which of its forms is meant. The
/// operands stand as in .pto text: inputs, scratch, outputs.
TILEWRIGHT_COMPAT_API void issue(const char* form, Where where,
                                 std::initializer_list<Operand> operands, const Modes& modes);

TILEWRIGHT_COMPAT_API void assign(TileState& tile, uint64_t address, Where where);
/// Puts a tile so many bytes into another.
TILEWRIGHT_COMPAT_API void alias(const char* name, TileState& tile, const TileState& source,
                                 int64_t offset, Where where);
TILEWRIGHT_COMPAT_API void* pointer_to(const TileState& tile, Where where);
TILEWRIGHT_COMPAT_API uint64_t get_value(const TileState& tile, int64_t lane, Where where);
TILEWRIGHT_COMPAT_API void set_value(const TileState& tile, int64_t lane, uint64_t bits,
                                     Where where);

/// Auto mode: a tile's storage lasts while any tile refers to it.
TILEWRIGHT_COMPAT_API void create_storage(TileState& tile);
TILEWRIGHT_COMPAT_API void count_references(const TileState& tile, int change);

/// The registers that later instructions read. `CAST_NONE` turns the rounding of factors off.
TILEWRIGHT_COMPAT_API void round_factors(RoundMode rounding);
TILEWRIGHT_COMPAT_API void set_scale(uint64_t word);
TILEWRIGHT_COMPAT_API void set_scales(const TileState& tile, Where where);
TILEWRIGHT_COMPAT_API void set_image_frame(const ImageState& image, SetFmatrixMode mode);
TILEWRIGHT_COMPAT_API void set_image_padding(const ImageState& image);
TILEWRIGHT_COMPAT_API void unfold_image(const TileState& to, const ImageState& from, int64_t row,
                                        int64_t col, SetFmatrixMode mode, Where where);

TILEWRIGHT_COMPAT_API void sync_all(SyncCoreType cores, int64_t count, Where where);

enum class End : uint8_t { Global, Ub, L1 };

struct Bursts {
  const volatile void* start;
  End end;
  int64_t gap = 0;
};

// The chip's own instructions. Their lengths and strides are in blocks.
TILEWRIGHT_COMPAT_API void copy_bursts(const char* name, Bursts to, Bursts from, int64_t count,
                                       int64_t blocks, Where where);
TILEWRIGHT_COMPAT_API void fill_repeats(const void* to, ElementType type, uint64_t bits,
                                        int64_t repeats, int64_t block_stride,
                                        int64_t repeat_stride, Where where);

/// The producer's or the consumer's progress in a `TPipe`, which kernels may read and set.
struct QueueEnd {
  // NOLINTBEGIN(readability-identifier-naming): the library's names
  uint32_t tileIndex = 0;
  uint32_t subTileIndex = 0;
  int entryOffset = 0;
  // NOLINTEND(readability-identifier-naming)
  /// Whether a push waits for room, or a pop for data; and whether it tells the other end.
  bool waits = true;
  bool signals = true;
};

struct QueueState {
  int first_id;
  Direction direction;
  int64_t slot_bytes;
  int64_t slot_count;
  int64_t local_slot_count;
  bool has_unit_flag;
  const volatile void* slots;
  uint64_t vector_buffer;
  uint64_t cube_buffer;
  QueueEnd* producer;
  QueueEnd* consumer;
  TileSplitAxis last_split = TILE_NO_SPLIT;
};

enum class QueueAction : uint8_t {
  Open,
  Close,
  PushTile,
  PopTile,
  FreeTile,
  AllocateSlot,
  PushSlot,
  PopSlot,
  FreeSlot,
  AwaitRoom,
  AwaitData,
  SignalRoom,
};

/// What the fixpipe does to sums on their way into a slot.
struct Epilogue {
  enum class Scaling : uint8_t { None, ByScalar, ByTile };

  ElementType element;
  Scaling scaling;
  Modes modes;
};

struct QueueRequest {
  QueueAction action;
  TileSplitAxis split = TILE_NO_SPLIT;
  TileState* tile = nullptr;
  TensorState* tensor = nullptr;
  /// Which vector core's part of a slot is meant, if not the caller's own.
  int part = -1;
  const Epilogue* epilogue = nullptr;
};

TILEWRIGHT_COMPAT_API void use_queue(const char* name, QueueState& queue,
                                     const QueueRequest& request, Where where);

}  // namespace tw::compat::pto_calls

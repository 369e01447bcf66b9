// Kernels with their own addresses and sync. In a faulty one, a comment marks the line at fault.

#include <pto/pto-inst.hpp>

using namespace pto;

using Row = Tile<TileType::Vec, float, 1, 64>;
using Line = GlobalTensor<float, Shape<1, 1, 1, 1, 64>, Stride<1, 1, 1, 64, 1>>;

/// Ten events of one pair of pipes, whose ids wrap round.
__global__ AICORE void events(__gm__ float* x) {
  Row tile;
  TASSIGN<256>(tile);
  Line line(x);
  for (int i = 0; i < 10; ++i) {
    Event<Op::TLOAD, Op::TADDS> loaded = TLOAD(tile, line);
    Event<Op::TADDS, Op::TMULS> added = TADDS<Row, Row>(tile, tile, 1, loaded);
    Event<Op::TMULS, Op::TSTORE_VEC> doubled = TMULS(tile, tile, 2, added);
    Event<Op::TSTORE_VEC, Op::TLOAD> stored = TSTORE(line, tile, doubled);
    TSYNC(stored);
  }
}

/// Only SET_QUANT_VECTOR stands between the two moves on FIX.
__global__ AICORE void scales_named_twice(__gm__ uint64_t* x) {
  Tile<TileType::Mat, uint64_t, 1, 16> words;
  Tile<TileType::Scaling, uint64_t, 1, 16> scales;
  TASSIGN(words, 0);
  TASSIGN(scales, 0);
  GlobalTensor<uint64_t, Shape<1, 1, 1, 1, 16>, Stride<1, 1, 1, 16, 1>> line(x);
  TLOAD(words, line);
  PtoSetWaitFlag<PIPE_MTE2, PIPE_FIX>();
  for (int i = 0; i < 2; ++i) {
    TMOV(scales, words);
    SET_QUANT_VECTOR(scales);
  }
}

__global__ AICORE void forgotten_event(__gm__ float* x) {
  Row first_row;
  TASSIGN(first_row, 0);
  Line line(x);
  TLOAD(first_row, line);
  Event<Op::SCALAR, Op::TEXP> other = RecordEvent();
  TEXP(first_row, first_row, other);  // race: first_row
}

__global__ AICORE void event_never_set(__gm__ float* x) {
  Row tile;
  TASSIGN(tile, 0);
  Event<Op::TLOAD, Op::TEXPANDS> never;
  TEXPANDS(tile, 1, never);  // deadlock: PIPE_MTE2
}

__global__ AICORE void past_the_buffer(__gm__ float* x) {
  Row last;
  TASSIGN(last, 196608 - 128);  // capacity: last takes 256 bytes
  TEXPANDS(last, 1);
}

__global__ AICORE void misaligned(__gm__ float* x) {
  Row tile;
  TASSIGN(tile, 20);
  TEXPANDS(tile, 1);  // alignment: multiple of 32
}

__global__ AICORE void no_address(__gm__ float* x) {
  Row tile;
  TEXPANDS(tile, 1);  // uninitialised: TASSIGN
}

__global__ AICORE void too_many_valid(__gm__ float* x) {
  Tile<TileType::Vec, float, 1, 64, BLayout::RowMajor, 1, DYNAMIC> tile(65);
  TASSIGN(tile, 0);
  TEXPANDS(tile, 1);  // out-of-bounds: 1x65
}

__global__ AICORE void mixed_types(__gm__ float* x) {
  Row floats;
  Tile<TileType::Vec, int32_t, 1, 64> integers;
  TASSIGN(floats, 0);
  TASSIGN(integers, 256);
  TADD(floats, floats, integers);  // unsupported: cannot read i32 in integers
}

__global__ AICORE void type_that_the_chip_lacks(__gm__ float* x) {
  Tile<TileType::Vec, int32_t, 1, 64> integers;
  TASSIGN(integers, 0);
  TEXP(integers, integers);  // unsupported: f16, f32
}

__global__ AICORE void wrong_memories(__gm__ float* x) {
  TileLeft<half, 16, 16> left;
  TASSIGN(left, 0);
  TMATMUL(left, left, left);  // unsupported: left, left, left
}

__global__ AICORE void negative_stride(__gm__ float* x) {
  Tile<TileType::Vec, float, 2, 8> tile;
  TASSIGN(tile, 0);
  GlobalTensor<float, Shape<1, 1, 1, 2, 8>, Stride<1, 1, 1, DYNAMIC, 1>> rows(x + 8, {}, {-8});
  TLOAD(tile, rows);  // out-of-bounds: negative
}

__global__ AICORE void lane_outside(__gm__ float* x) {
  Row tile;
  TASSIGN(tile, 0);
  tile.SetValue(64, 1);  // out-of-bounds: lane 64
}

__global__ AICORE void stray_index(__gm__ float* x) {
  Row tile;
  Tile<TileType::Vec, int32_t, 1, 8, BLayout::RowMajor, 1, 1> index;
  TASSIGN(tile, 0);
  TASSIGN(index, 256);
  index.SetValue(0, 1);
  Line table(x);
  MGATHER(tile, table, index);  // out-of-bounds: only 1 row
}

__global__ AICORE void table_without_columns(__gm__ float* x) {
  Tile<TileType::Vec, float, 16, 8, BLayout::ColMajor, 1, 8, SLayout::RowMajor> tile;
  Tile<TileType::Vec, int32_t, 1, 8, BLayout::RowMajor, 1, 1> index;
  TASSIGN(tile, 0);
  TASSIGN(index, 512);
  index.SetValue(0, 0);
  GlobalTensor<float, Shape<1, DYNAMIC, 1, 16, 8>, Stride<128, 128, 128, 8, 1>, Layout::NZ> table(
      x, {0});
  MGATHER(tile, table, index);  // out-of-bounds: only 0 rows
}

__global__ AICORE void groups_without_room(__gm__ float* x) {
  ConvTile<TileType::Vec, half, 384, Layout::GNC1HWC0, ConvTileShape<2, 3, 1, 2, 2, 16>> groups;
  ConvTile<TileType::Vec, half, 512, Layout::FRACTAL_Z, ConvTileShape<8, 1, 4, 16>> filter;
  Row scratch;
  TASSIGN(groups, 0);
  TASSIGN(filter, 1024);
  TASSIGN(scratch, 2048);
  TTRANS(filter, groups, scratch);  // out-of-bounds: 4 pictures apart
}

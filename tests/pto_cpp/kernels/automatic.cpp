// Kernels in auto mode, for what only the C++ library has. None names an address or a flag.

#include <pto/pto-inst.hpp>

using namespace pto;

template <class T, int Rows, int Cols, int ValidRows = Rows, int ValidCols = Cols>
using Vec = Tile<TileType::Vec, T, Rows, Cols, BLayout::RowMajor, ValidRows, ValidCols>;
template <class T, int Rows, int Cols>
using Nz = Tile<TileType::Mat, T, Rows, Cols, BLayout::ColMajor, Rows, Cols, SLayout::RowMajor>;
template <class T, int Rows, int Cols>
using Matrix = GlobalTensor<T, TileShape2D<T, Rows, Cols>, BaseShape2D<T, Rows, Cols>>;
template <class V>
using MatrixFor = Matrix<typename V::DType, V::ValidRow, V::ValidCol>;

template <class V>
AICORE V load(__gm__ typename V::DType* from) {
  V tile;
  MatrixFor<V> matrix(from);
  TLOAD(tile, matrix);
  return tile;
}

template <class V>
AICORE void store(__gm__ typename V::DType* to, V& tile) {
  MatrixFor<V> matrix(to);
  TSTORE(matrix, tile);
}

__global__ AICORE void fused(__gm__ float* x, __gm__ float* y, __gm__ half* narrow) {
  using V = Vec<float, 4, 72, 4, 70>;
  V a = load<V>(x);
  V b = load<V>(x + 280);
  V d = load<V>(x + 560);
  TMULADDDST(d, a, b);
  store(y, d);
  TFUSEDMULADD(d, a, b);
  store(y + 280, d);
  TFUSEDMULADDRELU(d, a, b);
  store(y + 560, d);
  TSUBRELU(d, a, b);
  store(y + 840, d);
  Vec<half, 4, 80, 4, 70> halves;
  TADDRELUCONV(halves, a, b);
  store(narrow, halves);
  TSUBRELUCONV(halves, a, b);
  store(narrow + 280, halves);
}

__global__ AICORE void dequantize_sum(__gm__ int32_t* x, __gm__ half* y) {
  using V = Vec<int32_t, 2, 64>;
  V a = load<V>(x);
  V b = load<V>(x + 128);
  V scratch;
  Vec<half, 2, 64> d;
  TADDDEQRELU(d, a, b, 0.25F, scratch);
  store(y, d);
}

__global__ AICORE void pair_sums(__gm__ float* x, __gm__ float* y) {
  auto a = load<Vec<float, 3, 136>>(x);
  Vec<float, 3, 136> d;
  Vec<float, 3, 136, 3, 68> sums;
  TRESHAPE(sums, d);
  TPAIRREDUCESUM(d, a);
  store(y, sums);
}

__global__ AICORE void extremes(__gm__ half* x, __gm__ half* values, __gm__ uint16_t* indices) {
  auto a = load<Vec<half, 16, 144>>(x);
  Vec<half, 16, 144> scratch;
  Vec<half, 16, 16, 16, 1> row_values;
  Vec<uint16_t, 16, 16, 16, 1> row_indices;
  TROWARGMAX(row_values, row_indices, a, scratch);
  store(values, row_values);
  store(indices, row_indices);
  Vec<half, 1, 144> col_values;
  Vec<uint16_t, 1, 144> col_indices;
  TCOLARGMIN(col_values, col_indices, a, scratch);
  store(values + 16, col_values);
  store(indices + 16, col_indices);
}

__global__ AICORE void find_above(__gm__ float* x, __gm__ int32_t* keys, __gm__ uint32_t* places,
                                  __gm__ uint32_t* counts) {
  using Source = Vec<float, 4, 72>;
  using Keys = Vec<int32_t, 4, 8, 4, 1>;
  using Places = Vec<uint32_t, 4, 72>;
  using Counts = Vec<uint32_t, 4, 8, 4, 1>;
  using Bits = Vec<uint8_t, 4, 32>;
  auto a = load<Source>(x);
  auto k = load<Keys>(keys);
  auto found = load<Places>(places);
  Counts totals;
  Bits bits;
  TGATHER<Places, Source, Keys, Counts, Bits, CmpMode::GT>(found, a, k, totals, bits, 1000);
  store(places, found);
  store(counts, totals);
}

__global__ AICORE void merge_until_exhausted(__gm__ float* x, __gm__ float* y,
                                             __gm__ int32_t* taken) {
  using List = Vec<float, 1, 32>;
  using Both = Vec<float, 1, 64>;
  auto a = load<List>(x);
  auto b = load<List>(x + 32);
  auto d = load<Both>(y);
  Both scratch;
  MrgSortExecutedNumList counts;
  TMRGSORT<Both, Both, List, List, true>(d, counts, scratch, a, b);
  store(y, d);
  taken[0] = counts.mrgSortList0;
  taken[1] = counts.mrgSortList1;
}

__global__ AICORE void nibbles(__gm__ half* x, __gm__ uint8_t* packed) {
  auto a = load<Vec<half, 2, 192>>(x);
  Vec<int4b_t, 2, 192> small;
  Vec<uint8_t, 2, 192, 2, 96> bytes;
  TRESHAPE(bytes, small);
  TCVT(small, a, RoundMode::CAST_RINT);
  store(packed, bytes);
  TCVT(a, small, RoundMode::CAST_NONE);
  store(x, a);
}

__global__ AICORE void custom_pad(__gm__ float* x, __gm__ float* y) {
  auto a = load<Vec<float, 4, 16, 3, 5>>(x);
  Tile<TileType::Vec, float, 4, 16, BLayout::RowMajor, 4, 16, SLayout::NoneBox, 512,
       PadValueCustom(-1.5F)>
      padded;
  TFILLPAD(padded, a);
  store(y, padded);
}

__global__ AICORE void tables(__gm__ float* table, __gm__ int32_t* indices, __gm__ float* y,
                              __gm__ float* sums) {
  Matrix<float, 6, 8> from(table);
  Matrix<float, 6, 8> to(sums);
  auto rows = load<Vec<int32_t, 1, 8>>(indices);
  auto places = load<Vec<int32_t, 8, 8>>(indices);
  Vec<float, 8, 8> d;
  MGATHER<Coalesce::Row, GatherOOB::Zero>(d, from, rows);
  store(y, d);
  MGATHER<Coalesce::Row, GatherOOB::Clamp>(d, from, rows);
  store(y + 64, d);
  MSCATTER<Coalesce::Row, ScatterAtomicOp::Add, ScatterOOB::Skip>(to, d, rows);
  MGATHER<Coalesce::Elem, GatherOOB::Wrap>(d, from, places);
  store(y + 128, d);
}

__global__ AICORE void channels_into_blocks(__gm__ half* x, __gm__ half* blocks,
                                            __gm__ half* filters) {
  auto flat = load<Vec<half, 1, 3 * 20 * 16>>(x);
  ConvTile<TileType::Vec, half, 960, Layout::NCHW, ConvTileShape<3, 20, 4, 4>> planes;
  ConvTile<TileType::Vec, half, 1536, Layout::NC1HWC0, ConvTileShape<3, 2, 4, 4, 16>> blocked;
  ConvTile<TileType::Vec, half, 8192, Layout::FRACTAL_Z, ConvTileShape<32, 1, 16, 16>> filter;
  Vec<half, 1, 1536> flat_blocks;
  Vec<half, 1, 8192> flat_filter;
  Vec<half, 16, 16> scratch;
  TRESHAPE(planes, flat);
  TRESHAPE(flat_blocks, blocked);
  TRESHAPE(flat_filter, filter);
  TTRANS(blocked, planes, scratch);
  TTRANS(filter, blocked, scratch);
  store(blocks, flat_blocks);
  store(filters, flat_filter);
}

/// Two groups of three pictures, each with room for four.
__global__ AICORE void groups_into_filters(__gm__ half* x, __gm__ half* filters) {
  auto flat = load<Vec<half, 1, 512>>(x);
  ConvTile<TileType::Vec, half, 512, Layout::GNC1HWC0, ConvTileShape<2, 3, 1, 2, 2, 16>> groups;
  ConvTile<TileType::Vec, half, 512, Layout::FRACTAL_Z, ConvTileShape<8, 1, 4, 16>> filter;
  Vec<half, 1, 512> flat_filter;
  Vec<half, 16, 16> scratch;
  TRESHAPE(groups, flat);
  TRESHAPE(flat_filter, filter);
  TTRANS(filter, groups, scratch);
  store(filters, flat_filter);
}

/// Five tiles of 64 KiB, of which at most two are alive.
__global__ AICORE void long_chain(__gm__ float* x) {
  using V = Vec<float, 64, 256>;
  V tiles[5] = {load<V>(x)};
  for (int i = 1; i < 5; ++i) TADDS(tiles[i], tiles[i - 1], i);
  store(x, tiles[4]);
}

__global__ AICORE void too_many_alive(__gm__ float* x) {
  using V = Vec<float, 64, 256>;
  V tiles[4] = {load<V>(x)};
  for (int i = 1; i < 4; ++i) TADDS(tiles[i], tiles[i - 1], i);
  for (V& tile : tiles) store(x, tile);
}

template <class T, class Sum>
AICORE TileAcc<Sum, 32, 32> product(__gm__ T* x) {
  auto a = load<Nz<T, 32, 32>>(x);
  auto b = load<Nz<T, 32, 32>>(x + 1024);
  TileLeft<T, 32, 32> left;
  TileRight<T, 32, 32> right;
  TileAcc<Sum, 32, 32> sums;
  TMOV(left, a);
  TMOV(right, b);
  TMATMUL(sums, left, right);
  return sums;
}

__global__ AICORE void scaled_sums(__gm__ int8_t* x, __gm__ uint64_t* words, __gm__ half* halves,
                                   __gm__ int8_t* bytes, __gm__ int16_t* shorts) {
  auto sums = product<int8_t, int32_t>(x);
  auto row = load<Tile<TileType::Mat, uint64_t, 1, 32>>(words);
  Tile<TileType::Scaling, uint64_t, 1, 32> scales;
  TMOV(scales, row);
  Matrix<half, 32, 32> to_halves(halves);
  Matrix<int8_t, 32, 32> to_bytes(bytes);
  Matrix<int16_t, 32, 32> to_shorts(shorts);
  TSTORE(to_halves, sums, __builtin_bit_cast(uint32_t, 0.5F));
  TSTORE_FP(to_bytes, sums, scales);
  TSTORE(to_shorts, sums, uint64_t{1} << 32);
}

__global__ AICORE void rounded_factors(__gm__ float* x, __gm__ float* y) {
  TileLeft<float, 32, 32>().SetMadTF32Mode(RoundMode::CAST_RINT);
  auto sums = product<float, float>(x);
  store(y, sums);
}

/// A 3x3 filter on a 4x4 image with a margin of 1, from 16 channels to 32.
__global__ AICORE void convolution(__gm__ half* x, __gm__ half* weights, __gm__ float* y) {
  ConvTile<TileType::Mat, half, 256, Layout::NC1HWC0, ConvTileShape<1, 1, 4, 4, 16>> image;
  ConvTile<TileType::Mat, half, 4608, Layout::FRACTAL_Z, ConvTileShape<1, 3, 3, 32, 16>> filter;
  GlobalTensor<half, Shape<1, 1, 4, 4, 16>, Stride<256, 256, 64, 16, 1>, Layout::NC1HWC0> in(x);
  GlobalTensor<half, Shape<1, 3, 3, 32, 16>, Stride<4608, 1536, 512, 16, 1>, Layout::FRACTAL_Z> w(
      weights);
  GlobalTensor<float, Shape<1, 2, 4, 4, 16>, Stride<512, 256, 64, 16, 1>, Layout::NC1HWC0> out(y);
  TLOAD(image, in);
  TLOAD(filter, w);
  const uint8_t margins[] = {1, 1, 1, 1};
  image.SetPadListArray(margins);
  image.SetFmapH(4);
  image.SetFmapW(4);
  image.SetFilterH(3);
  image.SetFilterW(3);
  image.SetChannelSize(16);
  SETFMATRIX(image);
  TileLeft<half, 16, 144> left;
  TileRight<half, 144, 32> right;
  TileAcc<float, 16, 32> sums;
  TIMG2COL(left, image);
  TMOV(right, filter);
  TMATMUL(sums, left, right);
  TSTORE(out, sums);
}

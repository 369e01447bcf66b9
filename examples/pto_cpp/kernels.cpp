// relu(x + bias) * scale, hand-written in PTO C++.

#include "kernels.h"

#include <pto/pto-inst.hpp>

#include "compiled.inc"

using namespace pto;

template <class T, int Rows, int Cols>
using Vec = Tile<TileType::Vec, T, Rows, Cols, BLayout::RowMajor, DYNAMIC, DYNAMIC>;

/// A rectangle of an array that is seen as rows of `Cols` elements.
template <int Cols>
struct Piece {
  int64_t start;
  int rows;
  int cols;

  template <class T>
  AICORE auto of(__gm__ T* array) const {
    using Sizes = Shape<1, 1, 1, DYNAMIC, DYNAMIC>;
    return GlobalTensor<T, Sizes, Stride<1, 1, 1, Cols, 1>>(array + start, Sizes(rows, cols));
  }
};

/// Cuts any length into tiles of whole rows, the last perhaps lower, and what is left of one row.
template <int Rows, int Cols>
struct Pieces {
  int64_t count;

  AICORE int64_t tiles() const { return (count / Cols + Rows - 1) / Rows; }
  AICORE int64_t size() const { return tiles() + (count % Cols != 0 ? 1 : 0); }
  AICORE Piece<Cols> at(int64_t i) const {
    if (i == tiles()) return {count / Cols * Cols, 1, static_cast<int>(count % Cols)};
    const int64_t rows_left = (count / Cols) - (i * Rows);
    return {i * Rows * Cols, rows_left < Rows ? static_cast<int>(rows_left) : Rows, Cols};
  }
};

/// On A2 and A3, a vector instruction may start before the one that it depends on has ended.
AICORE inline void vector_barrier() { Event<Op::VECTOR, Op::VECTOR>().Wait(); }

// What a kernel computes. It may overwrite its input tile.

struct Fused {
  template <class V, class T>
  AICORE static void apply(V& out, V& in, T bias, T scale) {
    TADDS(out, in, bias);
    vector_barrier();
    TRELU(out, out);
    vector_barrier();
    TMULS(out, out, scale);
  }
};

struct Sigmoid {
  template <class V, class T>
  AICORE static void apply(V& out, V& in, T bias, T scale) {
    TADDS(out, in, bias);
    vector_barrier();
    TMULS(out, out, T(-1));
    vector_barrier();
    TEXP(out, out);
    vector_barrier();
    TADDS(in, out, T(1));
    vector_barrier();
    TDIVS(out, scale, in);
  }
};

struct OnlyAdd {
  template <class V, class T>
  AICORE static void apply(V& out, V& in, T bias, T /*scale*/) {
    TADDS(out, in, bias);
  }
};

struct OnlyRelu {
  template <class V, class T>
  AICORE static void apply(V& out, V& in, T /*bias*/, T /*scale*/) {
    TRELU(out, in);
  }
};

struct OnlyScale {
  template <class V, class T>
  AICORE static void apply(V& out, V& in, T /*bias*/, T scale) {
    TMULS(out, in, scale);
  }
};

/// Loads, computes and stores one 16x256 tile after another.
template <class Function>
__global__ AICORE void basic(__gm__ float* x, __gm__ float* y, int64_t count, float bias,
                             float scale) {
  const Pieces<16, 256> pieces{count};
  for (int64_t i = get_block_idx(); i < pieces.size(); i += get_block_num()) {
    const auto piece = pieces.at(i);
    auto from = piece.of(x);
    auto to = piece.of(y);
    Vec<float, 16, 256> tile(piece.rows, piece.cols);
    TASSIGN(tile, 0);

    TLOAD(tile, from);
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    Function::apply(tile, tile, bias, scale);
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    TSTORE(to, tile);
    // The next load overwrites the tile.
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0);
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0);
  }
}

/// Loads the next tile and stores the last while it computes one.
template <class Function, class T, int Rows, int Cols, int Outputs>
__global__ AICORE void double_buffered(__gm__ T* x, __gm__ T* y, int64_t count, float bias,
                                       float scale) {
  constexpr int tile_bytes = Rows * Cols * sizeof(T);
  Event<Op::TLOAD, Op::VECTOR> loaded[2];
  Event<Op::VECTOR, Op::TLOAD> input_is_free[2];
  Event<Op::VECTOR, Op::TSTORE_VEC> computed[Outputs];
  Event<Op::TSTORE_VEC, Op::VECTOR> output_is_free[Outputs];
  for (auto& event : input_is_free) event.Record();
  for (auto& event : output_is_free) event.Record();

  const Pieces<Rows, Cols> pieces{count};
  int64_t trip = 0;
  for (int64_t i = get_block_idx(); i < pieces.size(); i += get_block_num(), ++trip) {
    const int a = trip % 2;
    const int b = trip % Outputs;
    const auto piece = pieces.at(i);
    auto from = piece.of(x);
    auto to = piece.of(y);
    Vec<T, Rows, Cols> in(piece.rows, piece.cols);
    Vec<T, Rows, Cols> out(piece.rows, piece.cols);
    TASSIGN(in, a * tile_bytes);
    TASSIGN(out, (2 + b) * tile_bytes);

    loaded[a] = TLOAD(in, from, input_is_free[a]);
    TSYNC(loaded[a], output_is_free[b]);
    Function::apply(out, in, static_cast<T>(bias), static_cast<T>(scale));
    input_is_free[a].Record();
    computed[b].Record();
    output_is_free[b] = TSTORE(to, out, computed[b]);
  }

  // No flag may be left set.
  for (auto& event : input_is_free) event.Wait();
  for (auto& event : output_is_free) event.Wait();
}

__global__ AICORE void masked(__gm__ float* x, __gm__ float* mask, __gm__ float* y, int64_t count,
                              float bias, float scale) {
  constexpr int tile_bytes = 16 * 256 * sizeof(float);
  Event<Op::TLOAD, Op::TCMPS> loaded;
  Event<Op::TSEL, Op::TSTORE_VEC> selected;
  Event<Op::TSTORE_VEC, Op::TLOAD> stored;
  const Pieces<16, 256> pieces{count};
  for (int64_t i = get_block_idx(); i < pieces.size(); i += get_block_num()) {
    const auto piece = pieces.at(i);
    auto from = piece.of(x);
    auto mask_part = piece.of(mask);
    auto to = piece.of(y);
    Vec<float, 16, 256> in(piece.rows, piece.cols);
    Vec<float, 16, 256> choices(piece.rows, piece.cols);
    Vec<float, 16, 256> out(piece.rows, piece.cols);
    Vec<uint8_t, 16, 32> is_zero(piece.rows, (piece.cols + 7) / 8);
    Tile<TileType::Vec, uint32_t, 1, 16> scratch;
    TASSIGN(in, 0);
    TASSIGN(choices, tile_bytes);
    TASSIGN(out, 2 * tile_bytes);
    TASSIGN(is_zero, 3 * tile_bytes);
    TASSIGN(scratch, 4 * tile_bytes);

    TLOAD(in, from);
    loaded = TLOAD(choices, mask_part);
    TCMPS(is_zero, choices, 0.0F, CmpMode::EQ, loaded);
    Fused::apply(out, in, bias, scale);
    vector_barrier();
    selected = TSEL(out, is_zero, in, out, scratch);
    stored = TSTORE(to, out, selected);
    stored.Wait();
  }
}

namespace {

template <class Function>
void run_basic(const Arguments& a, void* x, void* y) {
  basic<Function><<<a.blocks, nullptr, a.stream>>>(static_cast<float*>(x), static_cast<float*>(y),
                                                   a.count, a.bias, a.scale);
}

template <class Function, class T, int Rows = 16, int Cols = 256, int Outputs = 2>
void run_double_buffered(const Arguments& a) {
  double_buffered<Function, T, Rows, Cols, Outputs><<<a.blocks, nullptr, a.stream>>>(
      static_cast<T*>(a.x), static_cast<T*>(a.y), a.count, a.bias, a.scale);
}

}  // namespace

void launch_three_kernels(const Arguments& a) {
  run_basic<OnlyAdd>(a, a.x, a.y);
  run_basic<OnlyRelu>(a, a.y, a.temporary);
  run_basic<OnlyScale>(a, a.temporary, a.y);
}

void launch_basic(const Arguments& a) { run_basic<Fused>(a, a.x, a.y); }
void launch_double_buffered(const Arguments& a) { run_double_buffered<Fused, float>(a); }
void launch_in_f16(const Arguments& a) { run_double_buffered<Fused, half>(a); }
void launch_sigmoid(const Arguments& a) { run_double_buffered<Sigmoid, float>(a); }

#ifdef HAS_LARGE_TILES
/// Three tiles of 64 KiB, as a fourth would not fit.
void launch_large_tiles(const Arguments& a) { run_double_buffered<Fused, float, 32, 512, 1>(a); }
#endif

void launch_masked(const Arguments& a) {
  masked<<<a.blocks, nullptr, a.stream>>>(static_cast<float*>(a.x), static_cast<float*>(a.mask),
                                          static_cast<float*>(a.y), a.count, a.bias, a.scale);
}

void launch_compiled(const Arguments& a) {
  compiled<<<a.blocks, nullptr, a.stream>>>(static_cast<float*>(a.x), a.count,
                                            static_cast<float*>(a.y), a.count, a.bias, a.scale);
}

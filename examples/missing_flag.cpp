// y = 2 * x in PTO C++, with a flag left out. PTO's own CPU simulator ignores flags, and passes it.
//
//   tilewright run examples/missing_flag.cpp rand:16x256:f32 zeros:16x256:f32
//
// The model reports the race between TLOAD and TMULS. With -DFIXED the kernel is clean.

#include <pto/pto-inst.hpp>

using namespace pto;

extern "C" __global__ AICORE void twice(__gm__ float* x, __gm__ float* y) {
  using Matrix = GlobalTensor<float, TileShape2D<float, 16, 256>, BaseShape2D<float, 16, 256>>;
  Matrix in(x);
  Matrix out(y);
  Tile<TileType::Vec, float, 16, 256> tile;
  TASSIGN(tile, 0);

  TLOAD(tile, in);
#ifdef FIXED
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
#endif
  TMULS(tile, tile, 2.0F);
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  TSTORE(out, tile);
}

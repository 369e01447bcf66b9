// The tile kernels under test, written as a user would write them.
#pragma once

#include <tilewright/tilewright.h>

namespace bench {

using In = tw::Tensor<const float>;
using Out = tw::Tensor<float>;

inline constexpr int64_t tile_elements = 2048;

/// One tile for each block.
inline auto softmax_kernel(int64_t rows, int64_t columns) {
  const auto softmax = [=](const In& in, const Out& out) {
    const tw::Index row = tw::block_idx() * rows;
    auto x = tw::load(in, {row, 0}, {rows, columns}, tw::pad(-tw::inf));
    auto e = tw::exp(x - tw::max(x, 1));
    tw::store(out, {row, 0}, e / tw::sum(e, 1));
  };
  return tw::Kernel{"softmax", softmax};
}

inline tw::Tile<float> my_tile(const In& in) {
  return tw::load(in, {tw::block_idx() * tile_elements}, {tile_elements});
}

inline void store_my_tile(const Out& out, const tw::Tile<float>& tile) {
  tw::store(out, {tw::block_idx() * tile_elements}, tile);
}

inline void add(const In& x, const In& y, const Out& out) {
  store_my_tile(out, my_tile(x) + my_tile(y));
}

inline void fused(const In& x, const Out& out, tw::Scalar<float> bias, tw::Scalar<float> scale) {
  store_my_tile(out, tw::relu(my_tile(x) + bias) * scale);
}

inline void add_scalar(const In& x, const Out& out, tw::Scalar<float> bias) {
  store_my_tile(out, my_tile(x) + bias);
}
inline void relu(const In& x, const Out& out) { store_my_tile(out, tw::relu(my_tile(x))); }
inline void multiply(const In& x, const Out& out, tw::Scalar<float> scale) {
  store_my_tile(out, my_tile(x) * scale);
}

}  // namespace bench

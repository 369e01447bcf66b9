// Plain loops, built with the vectoriser off.

#include <algorithm>
#include <cmath>

#include "peers.h"

namespace bench::scalar {

void softmax(const Work& work) {
  for (size_t start = 0; start < work.count; start += work.columns) {
    const float* x = work.x + start;
    float* out = work.out + start;
    const float largest = *std::max_element(x, x + work.columns);
    float total = 0;
    for (size_t i = 0; i < work.columns; ++i) {
      out[i] = std::exp(x[i] - largest);
      total += out[i];
    }
    const float reciprocal = 1 / total;
    for (size_t i = 0; i < work.columns; ++i) out[i] *= reciprocal;
  }
}

void add(const Work& work) {
  for (size_t i = 0; i < work.count; ++i) work.out[i] = work.x[i] + work.y[i];
}

void fused(const Work& work) {
  for (size_t i = 0; i < work.count; ++i) work.out[i] = std::max(work.x[i] + bias, 0.0F) * scale;
}

}  // namespace bench::scalar

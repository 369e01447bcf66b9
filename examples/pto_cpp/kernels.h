// What the host program may launch.
#pragma once

#include <cstdint>

struct Arguments {
  /// In device memory: `count` elements each, of f32 unless the launcher says otherwise.
  void* x;
  void* y;
  void* mask;
  void* temporary;
  int64_t count;
  float bias;
  float scale;
  int blocks;
  void* stream;
};

// y = relu(x + bias) * scale.
void launch_three_kernels(const Arguments& a);
void launch_basic(const Arguments& a);
void launch_double_buffered(const Arguments& a);
void launch_large_tiles(const Arguments& a);
void launch_compiled(const Arguments& a);
void launch_in_f16(const Arguments& a);

/// y = sigmoid(x + bias) * scale.
void launch_sigmoid(const Arguments& a);
/// y = relu(x + bias) * scale where the mask is not 0, and x elsewhere.
void launch_masked(const Arguments& a);

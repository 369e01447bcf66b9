// Kernels and situations that the tests of the runtime share.
#pragma once

#include <cstdio>

#include "children.h"
#include "launching.h"

namespace tw {

/// x = scale * x + shift, so that the order of launches shows in the result.
inline void affine(Tensor<int64_t> data, Index scale, Index shift) {
  loop({block_idx() * 16, data.size(0), block_num() * 16},
       [&](Index i) { store(data, {i}, (load(data, {i}, {16}) * scale) + shift); });
}

/// A name that makes a kernel new to this process.
inline std::string fresh_name() {
  static int count = 0;
  return "kernel_" + std::to_string(++count);
}

/// Holds up a stream for as long as it lives, with a launch that prints while the output is locked.
class Gate {
 public:
  explicit Gate(const Stream& stream) : end_(close(stream)) {}
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    // Asking also shows ThreadSanitizer what comes first. It cannot see the output's lock.
    EXPECT_FALSE(end_.is_done());
    funlockfile(stdout);
  }

 private:
  static Event close(const Stream& stream) {
    // Only a kernel that has never run is sure to be queued.
    const Kernel kernel{fresh_name(), [] { print(""); }};
    flockfile(stdout);
    stream.launch(kernel, 1);
    return stream.record();
  }

  Event end_;
};

}  // namespace tw

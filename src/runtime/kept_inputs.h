// What a launch on the model keeps of its tensors, so that it can be run again for its page.
//
// A replay needs the launch's course and not its results. So only the tensors whose values may
// steer the kernel are copied, and zeros stand in for the others.
#pragma once

#include <span>
#include <vector>

#include "support/pages.h"

namespace tw::runtime {

class KeptInputs {
 public:
  struct Tensor {
    std::span<std::byte> bytes;
    bool steers = false;
  };

  /// Copies up to `limit` bytes, the smallest tensors first.
  KeptInputs(std::span<const Tensor> tensors, size_t limit);

  /// Whether all that may steer has been kept.
  bool is_whole() const { return is_whole_; }

  /// New memory for one replay, in which tensors overlap as they did.
  class Copy {
   public:
    /// `original` is one of the tensors. It is not read, and may be gone.
    std::span<std::byte> in_place_of(std::span<std::byte> original) const;

   private:
    friend KeptInputs;
    /// Each with the address of what it stands for, in ascending order.
    std::vector<std::pair<uintptr_t, Pages>> blocks_;
  };

  Copy copy() const;

 private:
  /// Tensors that overlap.
  struct Block {
    std::span<std::byte> original;
    bool steers = false;
    /// Empty for zeros.
    std::vector<std::byte> kept;
  };

  /// In the order of their addresses.
  std::vector<Block> blocks_;
  bool is_whole_ = true;
};

}  // namespace tw::runtime

// Prefetches, while a loop works on one window, the one that will be read or written next.
//
// The hardware's own prefetcher stops at each page, and rests while a loop computes on data that it
// already has. The next window is taken to be as far from this one as this one was from the last,
// which holds for a block's loop and for consecutive blocks alike. A wrong guess costs only time.
#pragma once

#include "cpu/codegen/tensor.h"

namespace tw::cpu {

class Lookahead {
 public:
  // These emit their set-up in front of the loop, or give nothing if prefetching cannot pay.

  /// `is_reread` says that earlier loops have read the whole window.
  static std::optional<Lookahead> for_load(Code& code, const Tensor& tensor, const Values& offsets,
                                           Shape shape, bool is_reread);
  /// The window that a later loop will write.
  static std::optional<Lookahead> for_store(Code& code, const Tensor& tensor, const Values& offsets,
                                            Shape shape);

  /// Emits the prefetches that stand for one vector of the window.
  void prefetch(Code& code, const Position& position) const;

 private:
  explicit Lookahead(Memory window) : window_(std::move(window)) {}
  void guess_next(Code& code, const Tensor& tensor, Shape shape, bool is_reread);
  /// Takes the lanes to be adjacent, and returns whether they are.
  Value claim_unit_stride(Code& code, Shape shape);

  Memory window_;
  Value is_enabled_;
  // Null for a store.
  Value is_sequential_;
  Value distance_;
};

}  // namespace tw::cpu

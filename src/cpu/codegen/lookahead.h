// Prefetches the window that a load will read next, while a loop works on this one.
//
// The hardware's own prefetcher stops at each page, and rests while a loop computes on data that it
// already has. The next window is taken to be as far from this one as this one was from the last,
// which holds for a block's loop and for consecutive blocks alike. A wrong guess costs only time.
#pragma once

#include "cpu/codegen/tensor.h"

namespace tw::cpu {

class Lookahead {
 public:
  /// Emits the guess, in front of the loop. `is_reread` says that earlier loops have read the whole
  /// window by the time `prefetch` is called.
  Lookahead(Code& code, const Tensor& tensor, const Values& offsets, Shape shape, bool is_reread);

  /// Whether it can pay for a window of this size.
  static bool suits(Shape shape, ElementType element);

  /// Emits the prefetches that stand for one vector of the window.
  void prefetch(Code& code, const Position& position) const;

 private:
  Memory window_;
  Value is_enabled_;
  Value is_sequential_;
  Value distance_;
};

}  // namespace tw::cpu

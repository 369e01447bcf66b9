// Prefetches the rows of a window a few at a time, spread over the innermost loop of a matmul.
//
// That loop leaves memory idle, and the packing between two of them does nothing but wait for it.
#pragma once

#include "cpu/matmul/product.h"

namespace tw::cpu {

class Feed {
 public:
  // Each gives nothing if its operand comes from no tensor. `passes` is how often the innermost
  // loop runs meanwhile.

  /// The `count` rows of lhs from this one on.
  static std::optional<Feed> of_lhs(const Product& product, Value row, int64_t count,
                                    int64_t passes);
  /// The next tile of rhs: further along the depth, or else at the top of the next columns.
  static std::optional<Feed> of_next_rhs(const Product& product, int64_t passes);

  /// In front of the loop: the start of each row that this pass fetches.
  Values rows_for(Code& code, Value pass) const;
  /// In the loop, which is at `step` of `steps` and goes on by `stride`.
  void prefetch(Code& code, const Values& rows, Value step, int64_t steps, int64_t stride) const;

 private:
  Feed(const Memory& window, int row_axis, int64_t rows, int64_t row_length, int64_t passes);

  Memory window_;
  int row_axis_;
  int64_t rows_;
  int64_t row_bytes_;
  int64_t rows_per_pass_;
};

}  // namespace tw::cpu

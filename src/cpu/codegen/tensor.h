// A tensor argument as generated code sees it. Every access to one is bounded here.
#pragma once

#include "cpu/codegen/memory.h"
#include "ir/tile/types.h"

namespace tw::cpu {

class Tensor {
 public:
  /// Reads the `abi::Argument` at `descriptor`.
  Tensor(Code& code, Value descriptor, tile::TensorType type);

  Value descriptor() const { return descriptor_; }
  Value size(size_t axis) const { return sizes_[axis]; }
  Value span_bytes() const;
  Value overlaps(const Tensor& other) const;
  Value overlaps_itself() const { return flag(offsetof(abi::Argument, overlaps_itself)); }
  Value is_streamed() const { return flag(offsetof(abi::Argument, is_streamed)); }

  /// Whether loops can address the window where it is: it lies inside, and its rows are contiguous.
  Value can_address(const Values& offsets, Shape shape) const;
  /// Addresses that may lie anywhere, and are good only for prefetching.
  Memory unbounded_window(const Values& offsets) const;
  /// The window itself where `is_direct` holds, else `copy`.
  Memory window(const Values& offsets, Shape shape, Value is_direct, const Memory& copy) const;

  /// The elements at i64 indices, which are vectors or scalars. `is_consecutive` promises that the
  /// last index counts up across the lanes, and that the others are scalars.
  Value gather(const Values& indices, Lanes lanes, Value pad, bool is_consecutive) const;
  void scatter(const Values& indices, Lanes lanes, Value value, bool is_consecutive) const;

 private:
  struct Access {
    Value mask;
    Value pointers;
  };

  Value word(size_t offset) const;
  Value flag(size_t offset) const { return code_->test(IntTest::ne, word(offset), 0); }
  Access locate(const Values& indices, Lanes lanes) const;
  Value row_start(const Values& indices) const;

  Code* code_;
  Value descriptor_;
  Memory whole_;
  Values sizes_;
};

}  // namespace tw::cpu

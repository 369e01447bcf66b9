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
  ElementType element() const { return whole_.element; }
  Value size(size_t axis) const { return sizes_[axis]; }
  Value span_bytes() const;
  Value overlaps(const Tensor& other) const;
  Value overlaps_itself() const { return flag(offsetof(abi::Argument, overlaps_itself)); }
  Value is_streamed() const { return flag(offsetof(abi::Argument, is_streamed)); }

  /// Addresses that may lie anywhere, and are good only for prefetching.
  Memory unbounded_window(const Values& offsets) const;

  /// How much of a window the loops address in the tensor itself. The rest is in a copy.
  struct Placement {
    Memory memory;
    Value is_whole;
    /// If it is not whole: the lanes at the start of each row that need no copy.
    Value head_lanes;
  };
  /// Nothing is addressed in the tensor unless `is_allowed` holds. Only loops that run along whole
  /// rows may use a head, which `with_head` promises.
  Placement place(const Values& offsets, Shape shape, Value is_allowed, const Memory& copy,
                  bool with_head) const;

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

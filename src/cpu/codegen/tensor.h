// A tensor as generated code sees it. Every access to one is bounded here.
#pragma once

#include "cpu/codegen/memory.h"
#include "ir/tile/types.h"

namespace tw::cpu {

class Tensor {
 public:
  /// Reads the `abi::Argument` at `descriptor`.
  Tensor(Code& code, Value descriptor, tile::TensorType type);

  /// Whether `view` may be asked for these.
  Value holds_view(Value offset, const Values& sizes) const;
  // `slot` has room for an `abi::Argument`, and may be shared by all tensors.
  Tensor view(Value offset, const Values& sizes, Value slot) const;
  Tensor clip(const Values& ends, Value slot) const;

  /// An `abi::Argument` for a service that moves data, good until the next one is asked for.
  Value descriptor() const;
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
    /// If it is not whole: the lanes that need no copy, at the start of each row in the tensor.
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
  Value first_byte() const;
  Value end_byte() const;
  Value flag(size_t offset) const { return code_->test(IntTest::ne, word(offset), 0); }
  Access locate(const Values& indices, Lanes lanes) const;
  Value row_start(const Values& indices) const;

  Code* code_;
  /// That of the argument that it lies in.
  Value descriptor_;
  Memory whole_;
  Values sizes_;
  // Null for an argument.
  Value slot_;
  // Null where they are those of the argument.
  Value first_byte_;
  Value end_byte_;
};

}  // namespace tw::cpu

// A tile in memory, and vector access to it.
#pragma once

#include <map>

#include "cpu/codegen/code.h"
#include "cpu/schedule.h"

namespace tw::cpu {

using Shape = llvm::ArrayRef<int64_t>;

/// Which elements one vector covers: `active` in a row along `axis`. Its other lanes hold anything.
struct Lanes {
  static constexpr int none = -1;

  /// `none` stands for a single element, in a scalar.
  int axis = none;
  int width = 1;
  int active = 1;
};

/// A vector's place in a tile: the index of its first lane.
struct Position {
  llvm::SmallVector<Value, abi::max_rank> index;
  Lanes lanes;
};

/// No loop along rows of this extent handles more registers at once.
int max_registers(const Code& code, int64_t extent);
/// The most lanes that a vector of these elements can have there.
int max_lanes(const Code& code, ElementType element, int64_t extent);

/// Masks take a byte.
mlir::Type memory_type(Code& code, ElementType element);
Value to_memory(Code& code, Value value, ElementType element);
Value from_memory(Code& code, Value value, ElementType element);

/// A tile in scratch memory or in a tensor.
struct Memory {
  Value base;
  ElementType element;
  Values strides;

  /// A window that hangs over its tensor's ends is copied only from near them. Vectors that start
  /// before `ends`, on each axis that has one, are still in the tensor.
  struct Head {
    Value base;
    Values strides;
    Values ends;
  };
  std::optional<Head> head;

  static Memory dense(Code& code, Value base, ElementType element, Shape shape);

  Value address(Code& code, llvm::ArrayRef<Value> index) const;
  bool is_contiguous_along(int axis) const;
  Value lane_addresses(Code& code, Value first, Lanes lanes) const;
  Value read(Code& code, const Position& position) const;
  void write(Code& code, const Position& position, Value value) const;
  /// Writes a whole vector past the caches. Its address must be a multiple of `stream_alignment`.
  void stream(Code& code, const Position& position, Value value) const;
};

/// The alignment that `Memory::stream` needs for a vector of this size.
int64_t stream_alignment(const Code& code, int64_t vector_bytes);

/// Lays tiles out in a block's scratch memory, reusing what has been released.
class ScratchLayout {
 public:
  int64_t allocate(int64_t bytes);
  void release(int64_t offset) { taken_.erase(offset); }
  int64_t peak() const { return peak_; }

 private:
  /// From the start of each slot to its end.
  std::map<int64_t, int64_t> taken_;
  int64_t peak_ = 0;
};

}  // namespace tw::cpu

// The part of a tile that lies inside its tensor. On one axis:
//
//   tensor            0 [======================) size
//   tile     start [-----xxxxxxxxxxx)
//                 skipped   count          from `first` in the tensor
//
// Everything is built with ScalarBuilder, so what the bounds analysis can prove is a constant here.
#pragma once

#include "ascend/lowering.h"

namespace tw::ascend {

class Window {
 public:
  Window(Lowering& to, const Tensor& tensor, llvm::ArrayRef<Value> starts, Shape shape);

  /// Whether any lane, or every lane, is inside.
  Value has_any() const { return has_any_; }
  Value has_all() const { return has_all_; }

  /// Whether a tile that has any lane inside has all inside.
  bool is_all_or_nothing() const;
  /// Whether the inside is always the top left corner of the tile's matrix, as a valid region is.
  bool is_corner() const;

  // The rest holds only where `has_any` does.

  /// The extents of the inside, and those of its matrix.
  llvm::ArrayRef<Value> counts() const { return counts_; }
  Value rows() const;
  Value cols() const { return counts_.back(); }

  /// Where a lane of the inside is in the whole tile.
  Values place_in_tile(llvm::ArrayRef<Value> position) const;

  /// The inside, for `tload` and `tstore`.
  Value view_of_inside() const { return view(counts_); }
  /// The same with static sizes, where `has_all` holds.
  Value view_of_all() const { return view(extents_); }

 private:
  Value view(llvm::ArrayRef<Value> sizes) const;

  Lowering* to_;
  const Tensor* tensor_;
  Values extents_;
  Values firsts_;
  Values skipped_;
  Values counts_;
  Value has_any_;
  Value has_all_;
};

}  // namespace tw::ascend

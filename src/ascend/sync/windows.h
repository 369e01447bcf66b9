// Which bytes of global memory an operand names, and whether two executions can share any.
#pragma once

#include "ascend/sync/scalars.h"

namespace tw::ascend::sync {

struct Window {
  struct Axis {
    Linear offset;
    Linear stride;
    int64_t max_size = Interval::far;

    bool operator==(const Axis&) const = default;
  };

  /// The argument that it lies in, or the entry that a queue lends. Null if it may lie anywhere.
  mlir::Value root;
  int64_t element_bytes = 1;
  /// In bytes from the root to the view. Nothing if the window may be anywhere in the root.
  std::optional<Linear> base;
  llvm::SmallVector<Axis, 2> axes;
  /// Different indices name different elements.
  bool has_distinct_elements = false;
  /// In bytes from the root to the window, if that is linear, and from there to its end.
  std::optional<Linear> start;
  int64_t max_span = Interval::far;
  /// In any trip, it lies in runs of so many bytes that begin at the constant of `start` plus a
  /// multiple of `pitch`.
  int64_t run = Interval::far;
  int64_t pitch = 1;

  bool operator==(const Window&) const = default;
};

/// A window that holds both, which have one root.
Window cover(const Window& a, const Window& b);

class Windows {
 public:
  Windows(const Scalars& scalars, bool may_alias) : scalars_(scalars), may_alias_(may_alias) {}

  /// Of a window or a view; or all that a pointer reaches. It lies within one of these.
  llvm::SmallVector<Window, 1> of(mlir::Value operand) const;
  /// All the memory that an operand lies in.
  llvm::SmallVector<Window, 1> around(mlir::Value operand) const;
  llvm::SmallVector<Window, 1> of_element(mlir::Value pointer, mlir::Value offset) const;

  bool may_share_root(const Window& a, const Window& b) const;
  bool may_overlap(const Window& earlier, const Window& later, Separation separation) const;
  /// Bounds the bytes from the root that the window can cover, in any trip.
  Interval reach(const Window& window) const;

 private:
  std::optional<Window> at_pointer(mlir::Value pointer) const;
  bool has_distinct_elements(mlir::ValueRange shape, mlir::ValueRange strides) const;
  bool differ_by_division(const Window& earlier, const Window& later, Separation separation) const;

  const Scalars& scalars_;
  bool may_alias_;
};

}  // namespace tw::ascend::sync

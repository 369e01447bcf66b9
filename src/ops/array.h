// Arrays of any rank and strides, and how they are cut into the few axes that a kernel takes.
#pragma once

#include "tilewright/ops.h"

namespace tw::ops {

using Sizes = std::vector<int64_t>;

/// A negative axis counts from the end. Nothing here checks its arguments or moves an element.
struct Array : detail::Strided {
  /// The parameter that it came from, for messages.
  std::string_view name;

  int64_t rank() const { return std::ssize(axes); }
  Axis& axis(int64_t at) { return axes[at < 0 ? at + rank() : at]; }
  const Axis& axis(int64_t at) const { return axes[at < 0 ? at + rank() : at]; }
  int64_t size(int64_t at) const { return axis(at).size; }
  Sizes shape() const;
  int64_t count() const;
  /// "x is 4x8 f32".
  std::string describe() const;
  /// Whether its columns are dense and its rows are not, as in a transposed matrix.
  bool is_column_major() const;

  /// Adds an axis of size 1, which is then axis `at`.
  void add_axis(int64_t at);
  void drop_axis(int64_t at);
  void move_last(int64_t at);
  void swap_last_two() { std::swap(axis(-1), axis(-2)); }
  /// False if its shape does not broadcast to this one.
  bool broadcast_to(std::span<const int64_t> shape);
  /// Gives size 1 to each of the first axes that only repeats its elements.
  void drop_repeats(int64_t first_axes);
  Array slice(int64_t at, int64_t first, int64_t count) const;

  /// As a kernel's argument.
  detail::RawView view() const;
};

/// The shape that both broadcast to, if there is one.
std::optional<Sizes> broadcast_shapes(std::span<const int64_t> a, std::span<const int64_t> b);

/// The arrays have the same sizes but on their last `inner` axes. Drops those of their other axes
/// that have size 1, and joins neighbours wherever all strides allow it. Null arrays are skipped.
void merge_axes(std::initializer_list<Array*> arrays, int64_t inner);

/// Leaves such arrays `outer` axes before their inner ones. What cannot be merged into those is
/// covered by further launches.
class Parts {
 public:
  /// `needs_order` is for a chip, whose batches must lie one behind the other.
  Parts(std::initializer_list<Array*> arrays, int64_t inner, int64_t outer, bool needs_order);

  /// Moves the arrays to each part in turn.
  template <class Visit>
  void each(const Visit& visit, size_t loop = 0) const {
    if (is_empty_) return;
    if (loop == loops_.size()) return visit();
    for (int64_t i = 0; i < loops_[loop].size; ++i) {
      each(visit, loop + 1);
      advance(loops_[loop], 1);
    }
    advance(loops_[loop], -loops_[loop].size);
  }

 private:
  struct Loop {
    int64_t size = 0;
    std::vector<std::pair<Array*, int64_t>> strides;
  };

  static void advance(const Loop& loop, int64_t steps);

  std::vector<Loop> loops_;
  bool is_empty_ = false;
};

}  // namespace tw::ops

#include "ascend/window.h"

namespace tw::ascend {

Window::Window(Lowering& to, const Tensor& tensor, llvm::ArrayRef<Value> starts, Shape shape)
    : to_(&to),
      tensor_(&tensor),
      extents_(to.indices(shape)),
      has_any_(to.truth(true)),
      has_all_(to.truth(true)) {
  const Value zero = to.index(0);
  for (const auto [start, extent, size] : llvm::zip_equal(starts, shape, tensor.sizes)) {
    Value first = start;
    Value skipped = zero;
    Value count = to.index(extent);
    if (extent == 1) {
      const Value not_before = to.at_most(zero, start);
      const Value is_inside = to.both(not_before, to.less(start, size));
      has_any_ = to.both(has_any_, is_inside);
      has_all_ = to.both(has_all_, is_inside);
    } else {
      // Nothing here overflows, whatever the start.
      first = to.max(start, zero);
      skipped =
          Lowering::named(to.sub(zero, to.min(to.max(start, to.index(-extent)), zero)), "skip");
      const Value left_in_tensor = to.sub(size, first);
      count = Lowering::named(to.min(left_in_tensor, to.sub(count, skipped)), "count");
      has_any_ = to.both(has_any_, to.less(zero, count));
      has_all_ = to.both(has_all_, to.at_most(to.index(extent), count));
    }
    firsts_.push_back(first);
    skipped_.push_back(skipped);
    counts_.push_back(count);
  }
  Lowering::named(has_any_, "any_inside");
  Lowering::named(has_all_, "all_inside");
}

bool Window::is_all_or_nothing() const { return counts_ == extents_; }

bool Window::is_corner() const {
  if (!llvm::all_of(skipped_, [](Value skipped) { return known(skipped) == 0; })) return false;
  // Rows go missing only from the end if no long axis stands outside the one that is cut.
  bool inside_long_axis = false;
  for (size_t axis = 0; axis + 1 < extents_.size(); ++axis) {
    if (inside_long_axis && counts_[axis] != extents_[axis]) return false;
    inside_long_axis |= known(extents_[axis]) != 1;
  }
  return true;
}

Value Window::rows() const {
  Value product = to_->index(1);
  for (const Value count : counts().drop_back()) product = to_->mul(product, count);
  return product;
}

Values Window::place_in_tile(llvm::ArrayRef<Value> position) const {
  Values place;
  for (const auto [at, skipped] : llvm::zip_equal(position, skipped_)) {
    place.push_back(to_->add(at, skipped));
  }
  return place;
}

Value Window::view(llvm::ArrayRef<Value> sizes) const {
  const auto type =
      pto::WindowType::get(to_->ops().getContext(), llvm::map_to_vector(sizes, static_extent),
                           pto::element_of(tensor_->view.getType()));
  return Lowering::named(to_->create<pto::PartitionViewOp>(type, tensor_->view, firsts_, sizes),
                         tensor_->name + "_window");
}

}  // namespace tw::ascend

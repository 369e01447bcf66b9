#include "ascend/sync/windows.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include <numeric>

#include "ir/pto/ops.h"

namespace tw::ascend::sync {
namespace {

namespace arith = mlir::arith;
using mlir::Value;

int64_t element_bytes(Value value) {
  return llvm::divideCeilSigned(pto::element_of(value.getType()).getIntOrFloatBitWidth(), 8);
}

bool is_queue_entry(Value root) {
  return root && llvm::isa_and_present<pto::TAllocToAicOp, pto::TAllocToAivOp, pto::TPopFromAicOp,
                                       pto::TPopFromAivOp>(root.getDefiningOp());
}

std::optional<Linear> product(const Linear& a, const Linear& b) {
  if (a.is_constant()) return combine({}, b, a.constant);
  return b.is_constant() ? combine({}, a, b.constant) : std::nullopt;
}

int64_t common_factor(const Linear& form, int64_t with) {
  for (const auto& [atom, factor] : form.terms) with = std::gcd(with, factor);
  return with;
}

void find_runs(Window& window) {
  int64_t run = 1;
  int64_t pitch = 0;
  for (const Window::Axis& axis : window.axes) {
    if (axis.max_size <= 1) continue;
    if (run == 1 && axis.stride == Linear{1}) {
      run = axis.max_size;
    } else {
      pitch = common_factor(axis.stride, std::gcd(pitch, axis.stride.constant));
    }
  }
  if (!window.start || std::max(run, pitch) > Interval::far / window.element_bytes) return;
  window.run = run * window.element_bytes;
  window.pitch = common_factor(*window.start, pitch * window.element_bytes);
}

/// Whether they keep to different columns, however their views count them.
bool interleave(const Window& a, const Window& b) {
  const int64_t pitch = std::gcd(a.pitch, b.pitch);
  if (!a.start || !b.start || pitch == 0) return false;
  const int64_t gap = llvm::mod(b.start->constant - a.start->constant, pitch);
  return gap >= a.run && b.run <= pitch - gap;
}

/// Adds `start` and the members after it, which follow from the rest.
Window measured(Window window, const Scalars& scalars) {
  window.start = window.base;
  Interval last = Interval::exactly(0);
  for (const Window::Axis& axis : window.axes) {
    const std::optional<Linear> elements = product(axis.offset, axis.stride);
    window.start = window.start && elements
                       ? combine(*window.start, *elements, window.element_bytes)
                       : std::nullopt;
    const int64_t steps = axis.max_size == Interval::far ? axis.max_size : axis.max_size - 1;
    last = last + (Interval{0, std::max<int64_t>(steps, 0)} * scalars.range(axis.stride));
  }
  if (last.low < 0) window.start.reset();
  window.max_span = ((last + Interval::exactly(1)) * Interval::exactly(window.element_bytes)).high;
  find_runs(window);
  return window;
}

bool keeps_apart(Interval distance, int64_t earlier_size, int64_t later_size) {
  return (earlier_size < Interval::far && distance.low >= earlier_size) ||
         (later_size < Interval::far && distance.high <= -later_size);
}

/// Widens a stretch to hold another. False if their starts differ by more than a constant.
bool widen(Linear& start, int64_t& size, const Linear& other_start, int64_t other_size) {
  if (start.terms != other_start.terms) return false;
  const Interval both = hull(Interval::exactly(start.constant) + Interval{0, size},
                             Interval::exactly(other_start.constant) + Interval{0, other_size});
  start.constant = both.low;
  size = both.high == Interval::far ? both.high : std::min(both.high - both.low, Interval::far);
  return true;
}

}  // namespace

Window cover(const Window& a, const Window& b) {
  if (!a.base || !b.base) return {a.root};
  Window both = a;
  both.run = Interval::far;
  if (!a.start || !b.start || !widen(*both.start, both.max_span, *b.start, b.max_span))
    both.start.reset();
  bool are_alike = b.has_distinct_elements && a.base == b.base &&
                   a.element_bytes == b.element_bytes && a.axes.size() == b.axes.size();
  for (auto [axis, other] : llvm::zip(both.axes, b.axes)) {
    are_alike = are_alike && axis.stride == other.stride;
    if (!widen(axis.offset, axis.max_size, other.offset, other.max_size)) {
      axis = {{}, axis.stride, Interval::far};
    }
  }
  both.has_distinct_elements = a.has_distinct_elements && are_alike;
  return both;
}

llvm::SmallVector<Window, 1> Windows::of(Value operand) const {
  auto part = operand.getDefiningOp<pto::PartitionViewOp>();
  auto view = (part ? part.getSource() : operand).getDefiningOp<pto::MakeTensorViewOp>();
  std::optional<Window> window = view ? at_pointer(view.getPointer()) : std::nullopt;
  if (!window || (part && part.getSizes().size() != view.getShape().size())) return around(operand);

  window->element_bytes = element_bytes(view);
  window->has_distinct_elements = has_distinct_elements(view.getShape(), view.getStrides());
  for (const auto [index, stride] : llvm::enumerate(view.getStrides())) {
    int64_t size = scalars_.range(view.getShape()[index]).high;
    if (part) size = std::min(size, scalars_.range(part.getSizes()[index]).high);
    window->axes.push_back(
        {part ? scalars_[part.getOffsets()[index]] : Linear(), scalars_[stride], size});
  }
  return {measured(*window, scalars_)};
}

llvm::SmallVector<Window, 1> Windows::around(Value operand) const {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(operand);
  llvm::SmallVector<Window, 1> windows;
  bool has_merged = false;
  for (size_t i = 0; i < reached.size(); ++i) {
    const Value value = reached[i];
    mlir::Operation* op = value.getDefiningOp();
    if (const auto sources = sources_of(value); !sources.empty()) {
      reached.insert_range(sources);
      has_merged = true;
    } else if (llvm::isa_and_present<pto::PartitionViewOp, pto::MakeTensorViewOp, pto::AddPtrOp,
                                     pto::CastPtrOp>(op) &&
               pto::element_of(op->getOperand(0).getType())) {
      reached.insert(op->getOperand(0));
    } else if (op == nullptr || (is_queue_entry(value) && !has_merged)) {
      windows.push_back({value});
    } else {
      return {Window()};
    }
  }
  return windows;
}

llvm::SmallVector<Window, 1> Windows::of_element(Value pointer, Value offset) const {
  std::optional<Window> window = at_pointer(pointer);
  if (!window) return around(pointer);
  window->element_bytes = element_bytes(pointer);
  window->axes.push_back({scalars_[offset], {1}, 1});
  return {measured(*window, scalars_)};
}

std::optional<Window> Windows::at_pointer(Value pointer) const {
  std::optional<Linear> base = Linear();
  while (base && llvm::isa<pto::PtrType>(pointer.getType())) {
    if (auto sum = pointer.getDefiningOp<pto::AddPtrOp>()) {
      base = combine(*base, scalars_[sum.getOffset()], element_bytes(pointer));
      pointer = sum.getPointer();
    } else if (auto cast = pointer.getDefiningOp<pto::CastPtrOp>()) {
      pointer = cast.getSource();
    } else if (llvm::isa<mlir::BlockArgument>(pointer) && sources_of(pointer).empty()) {
      return Window{.root = pointer, .base = base};
    } else {
      break;
    }
  }
  return std::nullopt;
}

/// Of any two axes, one must fit within a step of the other.
bool Windows::has_distinct_elements(mlir::ValueRange shape, mlir::ValueRange strides) const {
  // Bounds the room that is left in a step of `outer` after all of `inner`.
  const auto room = [&](size_t inner, size_t outer) {
    const std::optional<Linear> span = product(scalars_[shape[inner]], scalars_[strides[inner]]);
    const std::optional<Linear> left =
        span ? combine(scalars_[strides[outer]], *span, -1) : std::nullopt;
    return left ? scalars_.range(*left) : Interval();
  };
  const auto holds = [&](Interval range) { return (may_alias_ ? range.low : range.high) >= 0; };
  const auto has_steps = [&](size_t axis) { return scalars_.range(shape[axis]).high > 1; };
  for (size_t i = 0; i < shape.size(); ++i) {
    if (!has_steps(i)) continue;
    const std::optional<int64_t> stride = scalars_.constant(strides[i]);
    if (stride && *stride <= 0) return false;
    for (size_t j = 0; j < i; ++j) {
      if (!has_steps(j)) continue;
      const std::optional<int64_t> other = scalars_.constant(strides[j]);
      if (stride && other) {
        if (*stride == *other || !holds(*stride < *other ? room(i, j) : room(j, i))) return false;
      } else if (!holds(room(i, j)) && !holds(room(j, i))) {
        return false;
      }
    }
  }
  return !may_alias_ ||
         llvm::any_of(strides, [&](Value stride) { return scalars_.constant(stride) == 1; });
}

bool Windows::may_share_root(const Window& a, const Window& b) const {
  if (!a.root || !b.root || a.root == b.root) return true;
  return may_alias_ && !is_queue_entry(a.root) && !is_queue_entry(b.root);
}

Interval Windows::reach(const Window& window) const {
  if (!window.start || window.max_span == Interval::far) return {};
  return scalars_.range(*window.start) + Interval{0, window.max_span - 1};
}

bool Windows::may_overlap(const Window& earlier, const Window& later, Separation separation) const {
  if (!earlier.root || earlier.root != later.root) return may_share_root(earlier, later);
  if (is_queue_entry(earlier.root)) {
    // The queue's own signals order one entry after another in the same slot.
    return separation.carrier == nullptr ||
           !separation.carrier->isAncestor(earlier.root.getDefiningOp());
  }
  if (!earlier.base || !later.base) return true;
  if (interleave(earlier, later)) return false;
  const auto distance = [&](const Linear& from, const Linear& to) {
    return scalars_.distance(from, to, separation);
  };
  if (earlier.start && later.start &&
      keeps_apart(distance(*earlier.start, *later.start), earlier.max_span, later.max_span)) {
    return false;
  }
  const Interval none = Interval::exactly(0);
  if (!earlier.has_distinct_elements || !later.has_distinct_elements ||
      earlier.element_bytes != later.element_bytes || earlier.axes.size() != later.axes.size() ||
      distance(*earlier.base, *later.base) != none) {
    return true;
  }
  bool are_apart = false;
  for (const auto& [a, b] : llvm::zip(earlier.axes, later.axes)) {
    if (distance(a.stride, b.stride) != none) return true;
    are_apart = are_apart || keeps_apart(distance(a.offset, b.offset), a.max_size, b.max_size);
  }
  return !are_apart && !differ_by_division(earlier, later, separation);
}

/// A flat loop over a grid of tiles: one axis goes by n / d and another by n % d, so two windows
/// with different n differ on one of them.
bool Windows::differ_by_division(const Window& earlier, const Window& later,
                                 Separation separation) const {
  using Pair = std::pair<mlir::Operation*, mlir::Operation*>;
  // The operations whose results, if they differ, set the two windows apart on an axis.
  const auto steered_by = [&](const Window::Axis& a, const Window::Axis& b) -> Pair {
    if (a.offset.is_constant() || b.offset.is_constant()) return {};
    Linear a_rest = a.offset;
    Linear b_rest = b.offset;
    const auto [a_atom, factor] = a_rest.terms.pop_back_val();
    const auto [b_atom, b_factor] = b_rest.terms.pop_back_val();
    if (factor != b_factor || factor < std::max(a.max_size, b.max_size) ||
        scalars_.distance(a_rest, b_rest, separation) != Interval::exactly(0)) {
      return {};
    }
    const Pair ops(scalars_.atom(a_atom).op, scalars_.atom(b_atom).op);
    const bool are_alike = ops.first != nullptr && ops.second != nullptr &&
                           ops.first->getName() == ops.second->getName();
    return are_alike ? ops : Pair();
  };
  Pair quotients;
  Pair remainders;
  for (const auto& [a, b] : llvm::zip(earlier.axes, later.axes)) {
    const Pair ops = steered_by(a, b);
    if (llvm::isa_and_present<arith::DivSIOp, arith::DivUIOp>(ops.first)) quotients = ops;
    if (llvm::isa_and_present<arith::RemSIOp, arith::RemUIOp>(ops.first)) remainders = ops;
  }
  if (quotients.first == nullptr || remainders.first == nullptr ||
      llvm::isa<arith::DivSIOp>(quotients.first) != llvm::isa<arith::RemSIOp>(remainders.first) ||
      !llvm::equal(quotients.first->getOperands(), remainders.first->getOperands()) ||
      !llvm::equal(quotients.second->getOperands(), remainders.second->getOperands())) {
    return false;
  }
  const auto distance = [&](unsigned operand) {
    return scalars_.distance(scalars_[quotients.first->getOperand(operand)],
                             scalars_[quotients.second->getOperand(operand)], separation);
  };
  return distance(1) == Interval::exactly(0) && keeps_apart(distance(0), 1, 1);
}

}  // namespace tw::ascend::sync

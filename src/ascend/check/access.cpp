#include "ascend/check/access.h"

#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace tw::ascend::checking {
namespace {

/// No address is further from 0, so that sums of a few do not overflow.
constexpr int64_t far = int64_t{1} << 60;
constexpr int64_t max_extent = int64_t{1} << 24;
constexpr int64_t max_listed_runs = 8192;

int64_t near(int64_t value) { return std::clamp(value, -far, far); }

std::optional<Span> find_shared(Runs lhs, Runs rhs) {
  if (!lhs.hull().overlaps(rhs.hull())) return std::nullopt;
  for (Runs* runs : {&lhs, &rhs}) {
    const int64_t bytes = runs->hull().end - runs->begin;
    if (runs->is_dense()) *runs = {runs->begin, bytes, 1, bytes};
  }
  if (lhs.count > rhs.count) std::swap(lhs, rhs);
  for (int64_t i = 0; i < lhs.count; ++i) {
    const int64_t begin = lhs.begin + (i * lhs.pitch);
    // The first of the others that ends after this begins.
    const int64_t j = std::max<int64_t>(
        llvm::divideFloorSigned(begin - rhs.begin - rhs.length, rhs.pitch) + 1, 0);
    const int64_t other = rhs.begin + (j * rhs.pitch);
    const Span shared = Span{begin, begin + lhs.length}.common({other, other + rhs.length});
    if (j < rhs.count && !shared.empty()) return shared;
  }
  return std::nullopt;
}

/// The runs of a constant window, sorted, unless they are too many.
std::optional<std::vector<Span>> list_runs(const Access& window, bool only_sure) {
  if (!window.is_constant() || window.hull.begin <= -far || window.hull.end >= far)
    return std::nullopt;
  const int64_t element = window.operand->spec.element_bytes();
  std::vector<Span> runs{{window.hull.begin, window.hull.begin + element}};
  int64_t bytes = element;
  for (size_t axis = window.rank(); axis-- > 0;) {
    const int64_t size = window.axis(axis, Size).constant;
    if (size == 1) continue;
    if (size < 1 || size > max_extent || window.axis(axis, Stride).constant < 0)
      return std::nullopt;
    const int64_t pitch = window.axis(axis, Stride).constant * element;
    const size_t count = runs.size();
    if (count == 1 && pitch == runs[0].end - runs[0].begin) {
      runs[0].end = runs[0].begin + (pitch * size);
    } else if (size * std::ssize(runs) > max_listed_runs) {
      return std::nullopt;
    } else {
      for (size_t i = count; i < count * size; ++i) {
        runs.push_back({runs[i - count].begin + pitch, runs[i - count].end + pitch});
      }
    }
    bytes = std::min(bytes, max_extent) * size;
  }
  if (only_sure && bytes != window.sure.length) return std::nullopt;
  std::ranges::sort(runs);
  return runs;
}

std::optional<Span> find_shared(const std::vector<Span>& lhs, const std::vector<Span>& rhs) {
  for (auto left = lhs.begin(), right = rhs.begin(); left != lhs.end() && right != rhs.end();) {
    if (left->overlaps(*right)) return left->common(*right);
    ++(left->end <= right->begin ? left : right);
  }
  return std::nullopt;
}

bool have_one_view(const Access& lhs, const Access& rhs) {
  if (lhs.rank() != rhs.rank() || lhs.place[0] != rhs.place[0] ||
      lhs.operand->spec.element_bytes() != rhs.operand->spec.element_bytes()) {
    return false;
  }
  return llvm::all_of(llvm::seq(lhs.rank()), [&](size_t axis) {
    return lhs.axis(axis, Stride) == rhs.axis(axis, Stride) &&
           lhs.axis(axis, Extent) == rhs.axis(axis, Extent);
  });
}

}  // namespace

bool Access::has_same_bytes(const Access& other) const {
  return memory == other.memory && possible == other.possible && hull == other.hull &&
         place == other.place && guards == other.guards &&
         (!is_global() || operand->spec.element == other.operand->spec.element);
}

bool Access::operator<(const Access& other) const {
  const auto key = [](const Access& access) {
    return std::tie(access.step, access.operand, access.memory, access.hull, access.possible,
                    access.sure, access.long_result);
  };
  if (const auto order = key(*this) <=> key(other); order != 0) return order < 0;
  if (trips != other.trips) return trips < other.trips;
  return place != other.place ? place < other.place : guards < other.guards;
}

Runs Geometry::runs_of(const Operand& tile, const Rectangle& lanes, bool is_sure,
                       const Bindings& bindings) {
  const pto::TileSpec& spec = tile.spec;
  const auto bound = [&](ExprId id, int64_t limit) {
    const Interval range = terms_.range(evaluate_(id, bindings));
    return std::clamp<int64_t>(is_sure ? range.low : range.high, 0, limit);
  };
  pto::Extents corner;
  pto::Extents size{bound(lanes.rows, spec.shape.rows), bound(lanes.cols, spec.shape.cols)};
  if (size.rows == 0 || size.cols == 0) return {};
  const bool is_packed = spec.box_order != pto::BoxOrder::None && spec.compact == 1;
  if (evaluate_(lanes.row, bindings).is_constant() &&
      evaluate_(lanes.col, bindings).is_constant() && (is_sure || !is_packed)) {
    corner = {bound(lanes.row, spec.shape.rows), bound(lanes.col, spec.shape.cols)};
  } else if (is_sure) {
    return {};
  } else {
    size = spec.shape;
  }
  pto::Extents end{std::min(corner.rows + size.rows, spec.shape.rows),
                   std::min(corner.cols + size.cols, spec.shape.cols)};
  pto::Extents box = spec.box();
  const bool is_by_rows = spec.order == pto::BlockOrder::RowMajor;
  if (!is_by_rows) {
    for (pto::Extents* each : {&corner, &end, &box}) std::swap(each->rows, each->cols);
  }

  // In units of boxes, of which a tile without any has one for each lane.
  const Poly& stored = evaluate_(tile.parts[is_by_rows ? StorageCols : StorageRows], bindings);
  if (!stored.is_constant()) return is_sure ? Runs{} : Runs{0, far, 1, far};
  const int64_t box_bytes = box.rows * box.cols * spec.element_bytes();
  const int64_t pitch = stored.constant * box.rows * spec.element_bytes();
  const pto::Extents first{corner.rows / box.rows, corner.cols / box.cols};
  const pto::Extents slack = is_sure ? pto::Extents{} : pto::Extents{box.rows - 1, box.cols - 1};
  Runs runs{(first.rows * pitch) + (first.cols * box_bytes),
            (((end.cols + slack.cols) / box.cols) - first.cols) * box_bytes,
            ((end.rows + slack.rows) / box.rows) - first.rows, pitch};
  if (is_sure && spec.box_order != pto::BoxOrder::None) {
    const bool starts_box = corner.rows % box.rows == 0 && corner.cols % box.cols == 0;
    if (!starts_box || (is_packed && runs.begin != 0)) return {};
    if (is_packed || runs.empty()) return {runs.begin, spec.element_bytes(), 1, pitch};
  }
  if (tile.fills_blocks)
    runs.length = static_cast<int64_t>(llvm::alignTo(runs.length, chip::block_bytes));
  return runs;
}

Access Geometry::access_of(const Step& step, const Operand& operand, const Bindings& bindings) {
  const auto range = [&](ExprId id) { return terms_.range(evaluate_(id, bindings)); };
  Access access{&step, &operand};
  if (operand.is_global) {
    const Poly& tensor = evaluate_(operand.parts[Tensor], bindings);
    access.memory =
        first_tensor_memory + static_cast<int>(tensor.is_constant() ? tensor.constant : any_tensor);
    for (const ExprId part : llvm::drop_begin(operand.parts, Base)) {
      access.place.push_back(evaluate_(part, bindings));
    }
    const auto least = [&](ExprId id) { return std::clamp<int64_t>(range(id).low, 0, max_extent); };
    access.sure = {
        0, least(operand.sure.rows) * least(operand.sure.cols) * operand.spec.element_bytes(), 1};
    const auto [begin, end] = ends_of(access);
    const bool is_empty = llvm::any_of(llvm::seq(access.rank()), [&](size_t axis) {
      return terms_.range(access.axis(axis, Size)).high < 1;
    });
    if (!is_empty) access.hull = {near(terms_.range(begin).low), near(terms_.range(end).high)};
    return access;
  }

  access.memory = static_cast<int>(operand.spec.memory);
  Poly& address = access.place.emplace_back(evaluate_(operand.parts[Address], bindings));
  address.constant = near(address.constant);
  access.possible = runs_of(operand, operand.possible, false, bindings);
  if (access.possible.empty()) return access;
  access.sure = runs_of(operand, operand.sure, true, bindings);
  const Interval start = terms_.range(address);
  access.hull = {near(start.low) + access.possible.begin,
                 near(start.high) + access.possible.hull().end};
  // A run that leaves its buffer is out of bounds, and goes no further.
  const Interval home = range(operand.parts[Home]);
  const int64_t room =
      near(range(operand.parts[HomeBytes]).high) + (operand.fills_blocks ? chip::block_bytes : 0);
  access.hull = access.hull.common({near(home.low), near(home.high) + room});
  return access;
}

std::pair<Poly, Poly> Geometry::ends_of(const Access& access) {
  if (!access.is_global()) {
    return {access.place[0] + access.possible.begin, access.place[0] + access.possible.hull().end};
  }
  Poly first;
  Poly reach = 1;
  for (size_t axis = 0; axis < access.rank(); ++axis) {
    first = first + terms_.product(access.axis(axis, Offset), access.axis(axis, Stride));
    reach = reach + terms_.product(access.axis(axis, Size) - 1, access.axis(axis, Stride));
  }
  const int64_t element = access.operand->spec.element_bytes();
  const Poly begin = access.place[0] + (first * element);
  return {begin, begin + (reach * element)};
}

/// For two windows or elements, of any views. The rows of each start a multiple of some pitch
/// apart, so they share nothing if they lie side by side within that pitch.
bool Geometry::are_in_other_columns(const Access& lhs, const Access& rhs, const Facts& facts) {
  int64_t pitch = 0;
  llvm::SmallVector<Poly, 2> lengths;
  for (const Access* access : {&lhs, &rhs}) {
    const int64_t element = access->operand->spec.element_bytes();
    Poly& length = lengths.emplace_back(element);
    for (size_t axis = 0; axis < access->rank(); ++axis) {
      const Poly stride = access->axis(axis, Stride) * element;
      if (axis + 1 == access->rank()) {
        length = length + terms_.product(access->axis(axis, Size) - 1, stride);
      } else if (access->axis(axis, Size) != 1) {
        if (!stride.is_constant() || stride.constant < 0) return false;
        pitch = std::gcd(pitch, stride.constant);
      }
    }
  }
  if (pitch == 0) return false;
  const Poly gap = terms_.remainder(ends_of(rhs).first - ends_of(lhs).first, pitch);
  return solver_.implies(facts, gap - lengths[0]) &&
         solver_.implies(facts, pitch - gap - lengths[1]);
}

bool Geometry::has_distinct_elements(const Access& window, const Facts& facts) {
  llvm::SmallVector<size_t> axes;
  for (size_t axis = window.rank(); axis-- > 0;) {
    if (window.axis(axis, Extent) != 1 && window.axis(axis, Stride).is_constant())
      axes.push_back(axis);
  }
  llvm::sort(axes, [&](size_t lhs, size_t rhs) {
    return window.axis(lhs, Stride).constant < window.axis(rhs, Stride).constant;
  });
  Poly reach = 1;
  for (const size_t axis : axes) {
    const int64_t stride = window.axis(axis, Stride).constant;
    if (!solver_.implies(facts, stride - reach)) return false;
    reach = reach + ((window.axis(axis, Extent) - 1) * stride);
  }
  return true;
}

std::optional<size_t> Geometry::axis_outside_view(const Access& window) {
  for (size_t axis = 0; axis < window.rank() && !window.hull.empty(); ++axis) {
    const Poly& offset = window.axis(axis, Offset);
    const Poly room = window.axis(axis, Extent) - offset - window.axis(axis, Size);
    if ((offset.is_constant() && offset.constant < 0) ||
        (room.is_constant() && room.constant < 0)) {
      return axis;
    }
  }
  return std::nullopt;
}

bool Geometry::may_share(const Access& lhs, const Access& rhs, const Facts& facts) {
  if (lhs.memory != rhs.memory) return true;
  if (!lhs.hull.overlaps(rhs.hull)) return lhs.memory == any_tensor_memory;
  if (!lhs.is_global()) {
    if (const Poly gap = rhs.place[0] - lhs.place[0]; gap.is_constant()) {
      return find_shared(lhs.possible, rhs.possible + gap.constant).has_value();
    }
  }

  Facts known = facts;
  for (const Access* access : {&lhs, &rhs}) {
    for (const Poly& guard : access->guards) solver_.assume(known, guard);
    for (size_t axis = 0; axis < access->rank(); ++axis) {
      solver_.assume(known, access->axis(axis, Size) - 1);
      // A window with a negative stride is out of bounds.
      if (terms_.range(access->axis(axis, Size)).low > 1 ||
          access->axis(axis, Stride) == access->axis(access->rank() - 1, Extent)) {
        solver_.assume(known, access->axis(axis, Stride));
      }
    }
  }
  if (lhs.memory != any_tensor_memory && lhs.rank() > 1 && have_one_view(lhs, rhs) &&
      has_distinct_elements(lhs, known)) {
    Facts meet;
    for (size_t axis = 0; axis < lhs.rank(); ++axis) {
      const Poly gap = rhs.axis(axis, Offset) - lhs.axis(axis, Offset);
      const Facts along{lhs.axis(axis, Size) - gap - 1, rhs.axis(axis, Size) + gap - 1};
      if (solver_.refutes(known, along)) return false;
      llvm::append_range(meet, along);
    }
    return !solver_.refutes(known, meet);
  }
  if (lhs.memory == any_tensor_memory) return true;
  const auto [left_begin, left_end] = ends_of(lhs);
  const auto [right_begin, right_end] = ends_of(rhs);
  if (solver_.refutes(known, {left_end - right_begin - 1, right_end - left_begin - 1}))
    return false;
  if (!lhs.is_global()) return true;
  if (are_in_other_columns(lhs, rhs, known)) return false;
  const auto left = list_runs(lhs, false);
  const auto right = list_runs(rhs, false);
  return !left || !right || find_shared(*left, *right);
}

bool Geometry::are_apart_in_one_row(const Access& lhs, const Access& rhs, const Bindings& bindings,
                                    Facts facts) {
  Facts meet;
  for (const auto [access, other] : {std::pair(&lhs, &rhs), std::pair(&rhs, &lhs)}) {
    const Operand& tile = *access->operand;
    if (!tile.spec.is_row_major() || tile.spec.shape.rows != 1 || tile.possible.col != 0)
      return false;
    for (const Poly& guard : access->guards) solver_.assume(facts, guard);
    const Poly length = evaluate_(tile.possible.cols, bindings) * tile.spec.element_bytes();
    meet.push_back(access->place[0] + length - other->place[0] - 1);
  }
  return solver_.refutes(facts, meet);
}

std::optional<Span> Geometry::surely_shared(const Access& lhs, const Access& rhs) {
  if (lhs.memory != rhs.memory || lhs.memory == any_tensor_memory || lhs.sure.empty() ||
      rhs.sure.empty() || !lhs.is_constant() || !rhs.is_constant()) {
    return std::nullopt;
  }
  if (!lhs.is_global()) return find_shared(lhs.sure_bytes(), rhs.sure_bytes());
  const auto runs = [](const Access& window) {
    const Span first{window.hull.begin, window.hull.begin + window.operand->spec.element_bytes()};
    return list_runs(window, true).value_or(std::vector{first});
  };
  return find_shared(runs(lhs), runs(rhs));
}

}  // namespace tw::ascend::checking

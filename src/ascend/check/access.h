// The bytes that one operand of an instruction touches on one path.
#pragma once

#include "ascend/check/evaluator.h"
#include "ascend/check/solver.h"

namespace tw::ascend::checking {

/// The bytes from `begin` up to `end`.
struct Span {
  int64_t begin = 0;
  int64_t end = 0;

  auto operator<=>(const Span&) const = default;
  bool empty() const { return end <= begin; }
  bool overlaps(Span other) const { return !common(other).empty(); }
  bool contains(Span other) const { return begin <= other.begin && other.end <= end; }
  Span common(Span other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  /// The smallest that holds both. This one may be empty.
  Span covering(Span other) const {
    return empty() ? other : Span{std::min(begin, other.begin), std::max(end, other.end)};
  }
};

/// `count` runs of `length` bytes, `pitch` apart.
struct Runs {
  int64_t begin = 0;
  int64_t length = 0;
  int64_t count = 0;
  int64_t pitch = 0;

  auto operator<=>(const Runs&) const = default;
  bool empty() const { return length <= 0 || count <= 0; }
  bool is_dense() const { return count == 1 || length >= pitch; }
  Span hull() const {
    return empty() ? Span{} : Span{begin, begin + ((count - 1) * pitch) + length};
  }
  Runs operator+(int64_t bytes) const { return {begin + bytes, length, count, pitch}; }
};

/// The buffers are memories, by `pto::Memory`. So is each tensor, and each flag that is waited for.
inline constexpr int first_tensor_memory = 16;
inline constexpr int any_tensor_memory = first_tensor_memory + any_tensor;
constexpr int memory_of_flag(int flag) { return -1 - flag; }

struct Access {
  const Step* step = nullptr;
  /// Null for a wait, which reads its flag.
  const Operand* operand = nullptr;
  int memory = 0;
  /// A tile's address, or a window's parts from its `Base` on.
  llvm::SmallVector<Poly, 1> place;
  /// From a tile's address on. For a window, `sure` has one run of the bytes that it surely moves.
  Runs possible;
  Runs sure;
  /// Holds every byte that it may touch.
  Span hull;
  /// What its instruction writes, if that is long enough for its pipe's rule.
  Span long_result;
  /// If its place is not constant, the conditions of the loops and branches around it.
  Facts guards;
  /// In a trial, outermost loop first.
  llvm::SmallVector<int64_t, 2> trips;

  Use use() const { return operand != nullptr ? operand->use : Use::Read; }
  bool is_global() const { return memory >= any_tensor_memory; }
  bool is_constant() const { return llvm::all_of(place, std::mem_fn(&Poly::is_constant)); }
  size_t rank() const { return place.size() / AxisParts; }
  const Poly& axis(size_t index, AxisPart part) const {
    return place[1 + (index * AxisParts) + part];
  }
  /// Empty unless it is a tile at a constant address.
  Runs sure_bytes() const {
    return !is_global() && is_constant() ? sure + place[0].constant : Runs{};
  }

  bool has_same_bytes(const Access& other) const;
  bool operator<(const Access& other) const;
};

/// Finds accesses, and compares them.
class Geometry {
 public:
  Geometry(Terms& terms, Solver& solver, Evaluator& evaluate)
      : terms_(terms), solver_(solver), evaluate_(evaluate) {}

  Access access_of(const Step& step, const Operand& operand, const Bindings& bindings);

  bool may_share(const Access& lhs, const Access& rhs, const Facts& facts);
  /// For two operands of one instruction, by their run-time lengths and not by the bounds on those.
  bool are_apart_in_one_row(const Access& lhs, const Access& rhs, const Bindings& bindings,
                            Facts facts);
  /// Some bytes that both surely touch.
  static std::optional<Span> surely_shared(const Access& lhs, const Access& rhs);

  /// Whether different indices of a window's view are different bytes. A stride that is left to run
  /// time is taken to see to that.
  bool has_distinct_elements(const Access& window, const Facts& facts);
  /// An axis along which the window surely leaves its view.
  static std::optional<size_t> axis_outside_view(const Access& window);

 private:
  Runs runs_of(const Operand& tile, const Rectangle& lanes, bool is_sure, const Bindings& bindings);
  /// The first byte, and the one after the last.
  std::pair<Poly, Poly> ends_of(const Access& access);
  bool are_in_other_columns(const Access& lhs, const Access& rhs, const Facts& facts);

  Terms& terms_;
  Solver& solver_;
  Evaluator& evaluate_;
};

}  // namespace tw::ascend::checking

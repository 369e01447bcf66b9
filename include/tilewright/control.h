// Blocks, loops, branches and debugging.
//
// A `for` or `if` of C++ acts while the kernel is recorded: it unrolls or picks. To repeat or
// choose when the kernel runs, use `loop` and `branch`. Their bodies return the values that they
// carry, as one value or as a std::tuple.
#pragma once

#include <array>

#include "tilewright/values.h"

namespace tw {

/// This block's number, from 0.
inline Index block_idx(detail::Where where = detail::Where::current()) {
  return detail::Access::make<Index>(detail::record::block_idx(where));
}

/// The number of blocks in the launch.
inline Index block_num(detail::Where where = detail::Where::current()) {
  return detail::Access::make<Index>(detail::record::block_num(where));
}

/// Waits for every block to reach a barrier. Their earlier writes are then visible.
inline void barrier(detail::Where where = detail::Where::current()) {
  detail::record::barrier(where);
}

/// A hint: this many iterations' tiles may be in flight at once. It never changes a result.
struct Buffers {
  int count = 1;
};

inline Buffers buffers(int count) { return {count}; }

namespace detail {

template <class T>
concept Bound = Integer<T> && Uniform<T>;

/// A format string, and where it was written.
struct Format {
  template <std::convertible_to<std::string_view> Text>
  Format(const Text& text, Where where = Where::current()) : text(text), where(where) {}
  std::string_view text;
  Where where;
};

/// Treats one value and a tuple of values alike.
template <class V>
struct Carried {
  static_assert(RunTime<V>,
                "a loop or branch carries tiles and scalars, or a std::tuple of them; write a "
                "number as tw::Index(0) or tw::Scalar<float>(0)");
  static std::array<Handle, 1> pack(const V& value) { return {Access::handle(value)}; }
  static V unpack(Handles handles) { return Access::make<V>(handles[0]); }
  static auto call(auto& body, Handles handles, const auto&... first) {
    return body(first..., unpack(handles));
  }
};

template <class... Vs>
struct Carried<std::tuple<Vs...>> {
  static auto pack(const std::tuple<Vs...>& values) {
    return std::apply(
        [](const Vs&... each) {
          return std::array<Handle, sizeof...(Vs)>{Carried<Vs>::pack(each)[0]...};
        },
        values);
  }
  static std::tuple<Vs...> unpack(Handles handles) { return Access::make_tuple<Vs...>(handles); }
  static auto call(auto& body, Handles handles, const auto&... first) {
    return std::apply([&](const Vs&... each) { return body(first..., each...); }, unpack(handles));
  }
};

template <class State>
auto call_body(auto& body, Handles handles, const auto&... first) {
  static_assert(std::same_as<decltype(Carried<State>::call(body, handles, first...)), State>,
                "the body must return the types that the loop started with");
  return Carried<State>::call(body, handles, first...);
}

/// Calls an arm of a branch, with an empty tuple in the place of void.
template <class Arm>
auto call_arm(Arm& arm) {
  if constexpr (std::is_void_v<decltype(arm())>) {
    arm();
    return std::tuple{};
  } else {
    return arm();
  }
}

}  // namespace detail

/// `{begin, end}`, then optionally a step and `buffers(n)`. The end is excluded. A negative step
/// counts down.
struct Range {
  template <detail::Bound B, detail::Bound E, detail::Bound S = int>
  Range(const B& begin, const E& end, const S& step = 1, Buffers buffers = {})
      : begin(detail::operand(begin)),
        end(detail::operand(end)),
        step(detail::operand(step)),
        buffers(buffers) {}
  template <detail::Bound B, detail::Bound E>
  Range(const B& begin, const E& end, Buffers buffers) : Range(begin, end, 1, buffers) {}

  detail::Operand begin, end, step;
  Buffers buffers;
};

/// Runs `body(index, carried...)` for each index, and returns what the last run returned.
template <class State, class Body>
  requires(!std::same_as<std::remove_cvref_t<Body>, detail::Where>)
State loop(const Range& range, const State& initial, Body&& body,
           detail::Where where = detail::Where::current()) {
  using namespace detail;
  using Values = Carried<State>;
  const std::vector<Handle> arguments = record::begin_loop(
      range.begin, range.end, range.step, range.buffers.count, Values::pack(initial), where);
  const State next =
      call_body<State>(body, Handles(arguments).subspan(1), Access::make<Index>(arguments[0]));
  return Values::unpack(record::end_loop(Values::pack(next), where));
}

/// Runs `body(index)` for each index.
template <std::invocable<Index> Body>
void loop(const Range& range, Body&& body, detail::Where where = detail::Where::current()) {
  static_assert(std::is_void_v<std::invoke_result_t<Body, Index>>,
                "the body returns a value, so give the loop its initial value too");
  const auto carry_nothing = [&](const Index& index) {
    body(index);
    return std::tuple{};
  };
  loop(range, std::tuple{}, carry_nothing, where);
}

/// Runs `body(carried...)` as long as `test(carried...)` gives a set `Scalar<bool>`, and returns
/// what the last run returned.
template <class State, class Test, class Body>
State loop_while(const State& initial, Test&& test, Body&& body,
                 detail::Where where = detail::Where::current()) {
  using namespace detail;
  using Values = Carried<State>;
  const Scalar<bool> goes_on =
      Values::call(test, record::begin_while(Values::pack(initial), where));
  const State next = call_body<State>(body, record::begin_while_body(operand(goes_on), where));
  return Values::unpack(record::end_while(Values::pack(next), where));
}

/// Runs one of the arms, and returns what it returned.
template <std::invocable Then, std::invocable Else>
auto branch(const Scalar<bool>& condition, Then&& then_arm, Else&& else_arm,
            detail::Where where = detail::Where::current()) {
  using namespace detail;
  static_assert(std::same_as<decltype(call_arm(then_arm)), decltype(call_arm(else_arm))>,
                "both arms must return the same types");
  using Values = Carried<decltype(call_arm(then_arm))>;
  record::begin_branch(operand(condition), where);
  record::begin_else(Values::pack(call_arm(then_arm)), where);
  const std::vector<Handle> results = record::end_branch(Values::pack(call_arm(else_arm)), where);
  if constexpr (!std::is_void_v<decltype(then_arm())>) return Values::unpack(results);
}

/// Runs the arm if the condition holds.
template <std::invocable Then>
void branch(const Scalar<bool>& condition, Then&& then_arm,
            detail::Where where = detail::Where::current()) {
  branch(condition, then_arm, [] {}, where);
}

/// Prints a line to standard output. Each `{}` stands for the next tile or scalar.
template <detail::AnyOperand... Vs>
void print(detail::Format format, const Vs&... values) {
  const std::array<detail::Operand, sizeof...(Vs)> operands{detail::operand(values)...};
  detail::record::print(format.text, operands, format.where);
}

/// Fails the launch with a KernelError unless the mask is set, in every lane of a tile.
template <detail::Mask M>
void check(const M& condition, std::string_view message = "the condition does not hold",
           detail::Where where = detail::Where::current()) {
  detail::record::check(detail::operand(condition), message, where);
}

}  // namespace tw

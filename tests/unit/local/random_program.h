// Seeded buffer-level programs, each with its result in float64.
//
// Every step is exact or rounds once, so the results must match bit for bit.
#pragma once

#include <functional>
#include <random>

#include "local/chips.h"

namespace tw {

class RandomProgram {
 public:
  static constexpr int64_t length = 304;
  static constexpr int64_t buffer_count = 3;
  static constexpr int64_t size = buffer_count * length;

  /// An even seed asks for its sync, and an odd one has barriers around its transfers.
  RandomProgram(unsigned seed, int steps) : random_(seed), is_automatic_(seed % 2 == 0) {
    for (int step = 0; step < steps; ++step) add_step();
  }

  /// It takes `size` elements, which it changes, and a 0 that makes numbers run-time values.
  auto kernel(const std::string& name) const {
    const auto body = [this](Out data, Index zero) {
      if (is_automatic_) auto_sync();
      const State state{data,
                        zero,
                        {Local(zero + length), Local(length), Local(zero + length)},
                        Local(zero + length),
                        LocalBuffer<bool>(length)};
      for (int64_t i = 0; i < buffer_count; ++i) load(state.buffers[i], data, {i * length}, length);
      fence();
      for (const auto& step : steps_) step(state);
      fence();
      for (int64_t i = 0; i < buffer_count; ++i)
        store(data, {i * length}, state.buffers[i], length);
    };
    return Kernel{name, body};
  }

  static Floats input() { return scattered(size); }
  Floats expected() const { return converted<float>(lanes_); }

 private:
  struct State {
    Out data;
    Index zero;
    std::array<Local, buffer_count> buffers;
    Local work;
    LocalBuffer<bool> mask;
  };

  /// A constant, or the same at run time.
  struct Number {
    int64_t value;
    bool is_constant;

    Index in(const State& state) const { return is_constant ? Index(value) : state.zero + value; }
  };

  struct Place {
    int64_t buffer;
    Number offset;

    int64_t start() const { return (buffer * length) + offset.value; }
    Local in(const State& state) const { return state.buffers[buffer].from(offset.in(state)); }
  };

  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  Number number(int64_t value) { return {value, below(2) == 0}; }
  Place place_for(int64_t count) {
    return {below(buffer_count), number(8 * below(((length - count) / 8) + 1))};
  }
  /// In place, or apart.
  Place source_for(const Place& to, int64_t count) {
    const Place place = place_for(count);
    return place.buffer == to.buffer && std::abs(place.start() - to.start()) < count ? to : place;
  }

  void fence() const {
    if (!is_automatic_) pipe_barrier();
  }

  void add_step() {
    const Number count = number(below(4) == 0 ? below(10) : below(length + 1));
    const Place to = place_for(count.value);
    const Place a = source_for(to, count.value);
    const Place b = source_for(to, count.value);
    const auto lanewise = [&](auto record, auto formula) {
      steps_.emplace_back([=](const State& state) {
        record(to.in(state), a.in(state), b.in(state), count.in(state), state);
      });
      for (int64_t i = 0; i < count.value; ++i) {
        const double exact = formula(lanes_[a.start() + i], lanes_[b.start() + i]);
        lanes_[to.start() + i] = static_cast<float>(exact);
      }
    };
    switch (below(9)) {
      case 0:
        return lanewise([](auto d, auto x, auto y, auto n, auto&) { add(d, x, y, n); },
                        std::plus());
      case 1:
        return lanewise([](auto d, auto x, auto y, auto n, auto&) { minimum(d, x, y, n); },
                        std::ranges::min);
      case 2:
        return lanewise([](auto d, auto x, auto, auto n, auto&) { mul(d, x, -0.7F, n); },
                        [](double x, double) { return x * -0.7F; });
      case 3:
        return lanewise(
            [](auto d, auto x, auto y, auto n, const State& state) {
              compare(state.mask, x, Comparison::Gt, 0, n);
              select(d, state.mask, x, y, n);
            },
            [](double x, double y) { return x > 0 ? x : y; });
      case 4: {
        double largest = -HUGE_VAL;
        for (int64_t i = 0; i < count.value; ++i)
          largest = std::max(largest, lanes_[b.start() + i]);
        return lanewise([](auto d, auto x, auto y, auto n,
                           const State& state) { sub(d, x, reduce_max(y, state.work, n), n); },
                        [=](double x, double) { return x - largest; });
      }
      case 5: return add_element_move();
      case 6: return add_transfer(to, {count.value / 8 * 8, count.is_constant}, /*loads=*/true);
      case 7: return add_transfer(to, count, /*loads=*/false);
      default: return add_loop();
    }
  }

  void add_element_move() {
    const Place from{below(buffer_count), number(below(length))};
    const Place to{below(buffer_count), number(below(length))};
    steps_.emplace_back(
        [=](const State& state) { to.in(state).set(0, from.in(state).get(0) + 1); });
    lanes_[to.start()] = static_cast<float>(lanes_[from.start()] + 1);
  }

  void add_transfer(const Place& place, Number count, bool loads) {
    const Number start = number(below(size - count.value + 1));
    steps_.emplace_back([=, this](const State& state) {
      fence();
      if (loads) {
        load(place.in(state), state.data, {start.in(state)}, count.in(state));
      } else {
        store(state.data, {start.in(state)}, place.in(state), count.in(state));
      }
      fence();
    });
    for (int64_t i = 0; i < count.value; ++i) {
      double& local = lanes_[place.start() + i];
      double& global = memory_[start.value + i];
      (loads ? local : global) = loads ? global : local;
    }
  }

  /// Two more steps in a loop of one run-time trip, whose sync has to be right for any number.
  void add_loop() {
    auto outer = std::exchange(steps_, {});
    add_step();
    add_step();
    outer.emplace_back([body = std::move(steps_)](const State& state) {
      loop({0, state.zero + 1}, [&](const Index&) {
        for (const auto& step : body) step(state);
      });
    });
    steps_ = std::move(outer);
  }

  std::mt19937 random_;
  bool is_automatic_;
  std::vector<std::function<void(const State&)>> steps_;
  std::vector<double> lanes_ = converted<double>(input());
  std::vector<double> memory_ = lanes_;
};

}  // namespace tw

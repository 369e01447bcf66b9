// relu(x + bias) * scale as one kernel and as three, from one template for f32 and f16.

#include <algorithm>
#include <cstdio>

#include "example.h"

constexpr int tile = 2048;

/// An ordinary helper: it records `out = function(in)`, a share of the tiles for each block.
template <class T, class Function>
void map_tiles(tw::Tensor<const T> in, tw::Tensor<T> out, Function function) {
  const tw::Range my_tiles{tw::block_idx() * tile, out.size(0), tw::block_num() * tile,
                           tw::buffers(2)};
  tw::loop(my_tiles,
           [&](tw::Index i) { tw::store(out, {i}, function(tw::load(in, {i}, {tile}))); });
}

template <class T>
void fused(tw::Tensor<const T> in, tw::Tensor<T> out, tw::Scalar<T> bias, tw::Scalar<T> scale) {
  map_tiles(in, out, [&](auto x) { return tw::relu(x + bias) * scale; });
}

template <class T>
void add(tw::Tensor<const T> in, tw::Tensor<T> out, tw::Scalar<T> bias) {
  map_tiles(in, out, [&](auto x) { return x + bias; });
}

template <class T>
void relu(tw::Tensor<const T> in, tw::Tensor<T> out) {
  map_tiles(in, out, [](auto x) { return tw::relu(x); });
}

template <class T>
void multiply(tw::Tensor<const T> in, tw::Tensor<T> out, tw::Scalar<T> scale) {
  map_tiles(in, out, [&](auto x) { return x * scale; });
}

template <class T>
void compare(Example& example, double bound) {
  constexpr int count = 4'000'037;
  constexpr int blocks = count / tile;
  constexpr double bias = 0.5;
  constexpr double scale = 1.5;
  std::vector<T> values;
  std::vector<double> expected;
  for (const float x : wave(count)) {
    expected.push_back(std::max(values.emplace_back(x) + bias, 0.0) * scale);
  }

  const tw::Stream stream{example.device()};
  const tw::Buffer<T> in{example.device(), values};
  const auto measure = [&](const char* how, auto launch) {
    tw::Buffer<T> out{example.device(), count};
    launch(out);  // Compiles, and touches the memory.
    // The best of several runs, as one may be interrupted. The model's figure is its cycles.
    const int runs = example.device().name() == "model" ? 1 : 10;
    std::vector<tw::Report> reports;
    double milliseconds = tw::inf;
    for (int run = 0; run < runs; ++run) {
      const tw::Event start = stream.record();
      reports = launch(out);
      milliseconds = std::min(milliseconds, stream.record().since(start).count() * 1e3);
    }
    const std::string type(tw::to_string(tw::element_type_of<T>));
    char label[64];
    std::snprintf(label, sizeof label, "%s, %-13s %5.2f ms", type.c_str(), how, milliseconds);
    example.show_cycles(type + ", " + how, reports);
    example.check(label, out.to_host(), expected, bound);
  };

  const tw::Kernel all_in_one{"fused", fused<T>};
  measure("fused", [&](tw::Buffer<T>& out) {
    return std::vector{stream.launch(all_in_one, blocks, in, out, bias, scale)};
  });

  const tw::Kernel first{"add", add<T>};
  const tw::Kernel second{"relu", relu<T>};
  const tw::Kernel third{"multiply", multiply<T>};
  tw::Buffer<T> sums{example.device(), count};
  tw::Buffer<T> positives{example.device(), count};
  measure("three kernels", [&](tw::Buffer<T>& out) {
    return std::vector{stream.launch(first, blocks, in, sums, bias),
                       stream.launch(second, blocks, sums, positives),
                       stream.launch(third, blocks, positives, out, scale)};
  });
}

int main(int argc, char** argv) {
  return Example::main(argc, argv, "Compares a fused kernel with its three parts.",
                       [](Example& example) {
                         if (example.emits(tw::Kernel{"fused", fused<float>})) return;
                         // Two roundings, of results below 4 and below 8.
                         compare<float>(example, 0x1p-21);
                         compare<tw::f16>(example, 0x1p-8);
                       });
}

// Times the contenders that are written in C++, for run.py.

#include <atomic>
#include <chrono>
#include <cstring>
#include <map>
#include <thread>

#include "kernels.h"
#include "peers.h"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

/// Seconds for one call, after one that is not timed.
template <class Function>
double time_each(int repeats, Function function) {
  function();
  const auto start = Clock::now();
  for (int i = 0; i < repeats; ++i) function();
  return std::chrono::duration<double>(Clock::now() - start).count() / repeats;
}

/// The peers get the best of launches: their threads are running already, and spin between calls.
double time_peer(void (*peer)(const Work&), const Work& work, int threads, int repeats) {
  std::atomic<int> arrivals = 0;
  const auto run = [&](int thread) {
    const size_t rows = work.count / work.columns;
    const size_t first = rows * thread / threads * work.columns;
    const size_t end = rows * (thread + 1) / threads * work.columns;
    const Work share{work.x + first, work.y + first, work.out + first, end - first, work.columns};
    int expected = 0;
    return time_each(repeats, [&] {
      peer(share);
      expected += threads;
      ++arrivals;
      while (arrivals < expected) continue;
    });
  };
  std::vector<std::jthread> others;
  for (int thread = 1; thread < threads; ++thread) others.emplace_back(run, thread);
  return run(0);
}

/// Each call is launched and synchronised, as a call to PyTorch is.
double time_ours(std::string_view name, const Work& work, int repeats) {
  const tw::Device device("cpu");
  const tw::Stream stream(device);
  const auto borrow = [&](float* data) {
    return tw::Buffer<float>::borrow(device, {data, work.count});
  };
  tw::Buffer<float> x = borrow(work.x);
  tw::Buffer<float> y = borrow(work.y);
  tw::Buffer<float> out = borrow(work.out);
  const auto time = [&](auto launch) {
    return time_each(repeats, [&] {
      launch();
      stream.synchronize();
    });
  };

  if (name == "softmax" || name == "one-row tiles") {
    const tw::Shape shape{work.count / work.columns, work.columns};
    const int64_t rows = name == "softmax" ? std::max<int64_t>(tile_elements / shape[1], 1) : 1;
    const auto kernel = softmax_kernel(rows, shape[1]);
    const tw::View in_rows = x.view(shape);
    const tw::View out_rows = out.view(shape);
    return time([&] { stream.launch(kernel, shape[0] / rows, in_rows, out_rows); });
  }
  const auto blocks = static_cast<int64_t>(work.count) / tile_elements;
  if (name == "add") {
    const tw::Kernel kernel{"add", add};
    return time([&] { stream.launch(kernel, blocks, x, y, out); });
  }
  if (name == "fused") {
    const tw::Kernel kernel{"fused", fused};
    return time([&] { stream.launch(kernel, blocks, x, out, bias, scale); });
  }
  const tw::Kernel first{"add_scalar", add_scalar};
  const tw::Kernel second{"relu", relu};
  const tw::Kernel third{"multiply", multiply};
  return time([&] {
    stream.launch(first, blocks, x, out, bias);
    stream.launch(second, blocks, out, y);
    stream.launch(third, blocks, y, out, scale);
  });
}

void copy(const Work& work) { std::memcpy(work.out, work.x, work.count * sizeof(float)); }

}  // namespace
}  // namespace bench

/// Seconds for one call of `contender` on the workload `name`.
extern "C" __attribute__((visibility("default"))) double time_contender(const char* contender,
                                                                        const char* name,
                                                                        const bench::Work* work,
                                                                        int threads, int repeats) {
  using namespace bench;
  if (std::string_view(contender) == "tilewright") return time_ours(name, *work, repeats);
  const std::map<std::pair<std::string_view, std::string_view>, void (*)(const Work&)> peers{
      {{"scalar", "softmax"}, scalar::softmax}, {{"highway", "softmax"}, highway::softmax},
      {{"scalar", "add"}, scalar::add},         {{"highway", "add"}, highway::add},
      {{"scalar", "fused"}, scalar::fused},     {{"highway", "fused"}, highway::fused},
      {{"highway", "peak"}, highway::peak},     {{"memcpy", "copy"}, copy}};
  return time_peer(peers.at({contender, name}), *work, threads, repeats);
}

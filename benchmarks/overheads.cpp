// What Tilewright costs beside the kernel's own work. Each run is a fresh process, and prints one
// number.
//
//   overheads compile        seconds to record the softmax and get its code, from the cache or not
//   overheads launch         seconds to launch and synchronise an empty kernel
//   overheads memory BYTES   the process's peak memory, less two buffers of that size

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "kernels.h"

namespace {

template <class Function>
double seconds(Function function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double compile() {
  return seconds([] { bench::softmax_kernel(1, 1024).compile(tw::Device("cpu")); });
}

double launch() {
  constexpr int launches = 10'000;
  const tw::Stream stream{tw::Device("cpu")};
  const tw::Kernel empty{"empty", [] {}};
  std::vector<double> rounds(21);
  std::ranges::generate(rounds, [&] {
    return seconds([&] {
      for (int i = 0; i < launches; ++i) {
        stream.launch(empty, 1);
        stream.synchronize();
      }
    });
  });
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2] / launches;
}

double memory(int64_t bytes) {
  constexpr int64_t columns = 16384;
  const int64_t rows = bytes / (columns * int64_t{sizeof(float)});
  const tw::Device device("cpu");
  const tw::Stream stream(device);
  tw::Buffer<float> a(device, rows * columns);
  tw::Buffer<float> b(device, rows * columns);
  // There and back, so that both buffers are written and all their pages count.
  const auto kernel = bench::softmax_kernel(1, columns);
  stream.launch(kernel, rows, a.view({rows, columns}), b.view({rows, columns}));
  stream.launch(kernel, rows, b.view({rows, columns}), a.view({rows, columns}));
  stream.synchronize();

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>((usage.ru_maxrss * 1024) - (2 * bytes));
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view what = argc > 1 ? argv[1] : "";
  if (what == "compile") {
    std::cout << compile() << "\n";
  } else if (what == "launch") {
    std::cout << launch() << "\n";
  } else if (what == "memory" && argc == 3) {
    std::cout << memory(std::stoll(argv[2])) << "\n";
  } else {
    std::cerr << "usage: overheads compile | launch | memory BYTES\n";
    return 2;
  }
}

// Destruction, threads and fork.

#include <algorithm>
#include <any>
#include <thread>

#include "runtime/fixtures.h"

namespace tw {
namespace {

using testing::Each;

TEST(Lifetimes, NoOrderOfDestructionIsWrong) {
  const Kernel kernel{"affine", affine};
  std::array<size_t, 5> order{0, 1, 2, 3, 4};
  do {
    Longs host(40);
    std::vector<std::any> handles;
    {
      const Device device;
      const Context context{device};
      const Stream stream{context};
      Buffer data = Buffer<int64_t>::borrow(device, host);
      // A wait is always queued, and so is the launch behind it, as a rule.
      stream.wait(Stream(device).record());
      stream.launch(kernel, 3, data, 1, 7);
      handles = {device, context, stream, data, stream.record()};
    }
    for (const size_t index : order) handles[index].reset();
    ASSERT_THAT(host, Each(7));
  } while (std::ranges::next_permutation(order).found);
}

TEST(Lifetimes, ALaunchKeepsItsKernelAndBuffers) {
  // So large that freeing it unmaps it.
  constexpr int count = 1 << 20;
  const auto last = [](Tensor<const float> in, Tensor<float> out) {
    store(out, {0}, load_scalar(in, {in.size(0) - 1}));
  };
  const Stream stream{Device()};
  Buffer out = zero_buffer(1);
  {
    const Gate gate(stream);
    stream.launch(Kernel{"last", last}, 1, buffer_of(counting(count)), out);
  }
  EXPECT_THAT(out.to_host(), Each(count - 1));
}

TEST(Threads, RecordCompileAndLaunchAtOnce) {
  constexpr int threads = 4;
  constexpr int rounds = 300;
  const std::string name = fresh_name();
  const Context context{Device()};
  const Stream shared{context};
  Buffer total = zero_buffer<int64_t>(100);
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    workers.emplace_back([&, thread] {
      const Kernel kernel{name, affine};
      const Stream own{context};
      Buffer mine = zero_buffer<int64_t>(50000);
      for (int round = 0; round < rounds; ++round) {
        shared.launch(kernel, 2, total, 1, 1);
        own.launch(kernel, 8, mine, 1, thread);
        if (round % 7 == thread) own.wait(shared.record());
        if (round % 11 == thread) shared.wait(own.record());
        if (round % 13 == thread) context.synchronize();
      }
      EXPECT_THAT(mine.to_host(), Each(rounds * thread));
    });
  }
  workers.clear();
  EXPECT_THAT(total.to_host(), Each(threads * rounds));
}

TEST(Fork, BothProcessesSeeEarlierLaunchesAndGoOn) {
  const Stream stream{Device()};
  Buffer data = zero_buffer<int64_t>(1 << 20);
  const auto add = [&](int shift) {
    stream.launch(Kernel{fresh_name(), affine}, 64, data, 1, shift);
  };
  add(1);
  const pid_t child = start_child([&] {
    add(2);
    return data.to_host() == Longs(data.size(), 3);
  });
  add(4);
  EXPECT_EQ(data.to_host(), Longs(data.size(), 5));
  EXPECT_EQ(status_of(child), 0);
}

TEST(Fork, WhileAnotherThreadLaunches) {
  const Kernel kernel{"affine", affine};
  const Context context{Device()};
  const Stream stream{context};
  Buffer busy = zero_buffer<int64_t>(50000);
  run(kernel, 8, busy, 1, 1);
  const std::jthread launcher([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Stream passing{context};
      passing.launch(kernel, 8, busy, 1, 1);
      stream.wait(passing.record());
      stream.launch(kernel, 8, busy, 1, 1);
      context.synchronize();
    }
  });
  for (int round = 0; round < 30; ++round) {
    const pid_t child = start_child([&] {
      context.synchronize();
      stream.launch(kernel, 8, busy, 0, round);
      return busy.to_host() == Longs(busy.size(), round);
    });
    ASSERT_EQ(status_of(child), 0);
  }
}

}  // namespace
}  // namespace tw

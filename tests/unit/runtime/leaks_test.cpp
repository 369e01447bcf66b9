// Many launches leave the process as they found it.

#include <malloc.h>

#include <fstream>

#include "runtime/fixtures.h"

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#include <sanitizer/allocator_interface.h>
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

namespace tw {
namespace {

int64_t heap_bytes() {
#if IS_SANITIZED
  return __sanitizer_get_current_allocated_bytes();
#else
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#endif
}

int64_t count_in(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

/// What is mapped, which takes in stacks and buffers that were never touched.
int64_t mapped_bytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * getpagesize();
}

/// Calls it so many times, or a tenth of that under a sanitizer, after a tenth to warm up.
void expect_no_leak(int64_t count, const std::function<void()>& work) {
  if (IS_SANITIZED) count /= 10;
  for (int64_t i = 0; i < count / 10; ++i) work();
  const int64_t heap = heap_bytes();
  const int64_t mapped = mapped_bytes();
  const int64_t descriptors = count_in("/proc/self/fd");
  for (int64_t i = 0; i < count; ++i) work();
  // The least block for each call would be more. Threads keep a few freed blocks.
  const int64_t most = heap + std::clamp<int64_t>(16 * count, 15'000, 250'000);
  // A thread of the pool that has not had its turn still holds the jobs that it has missed.
  for (int wait = 0; wait < 3000 && heap_bytes() >= most; ++wait) usleep(10'000);
  EXPECT_LT(heap_bytes(), most);
  // A thread that first calls malloc maps 64 MiB. A stack for each call would be more.
  if (!IS_SANITIZED) EXPECT_LT(mapped_bytes() - mapped, int64_t{512} << 20);
  EXPECT_EQ(count_in("/proc/self/fd"), descriptors);
}

class Leaks : public testing::Test {
 protected:
  Kernel<void(Tensor<int64_t>, Index, Index)> kernel{"affine", affine};
  Device cpu{"cpu"};
  Stream stream{cpu};
  Buffer<int64_t> data{cpu, 32};
  int64_t launches = 0;
};

TEST_F(Leaks, NoneInAMillionLaunches) {
  expect_no_leak(1'000'000, [&] {
    stream.launch(kernel, 2, data, 1, 1);
    if (++launches % 100 == 0) stream.synchronize();
  });
  EXPECT_THAT(data.to_host(), testing::Each(launches));
}

TEST_F(Leaks, NoneInQueuedLaunchesWithNewStreamsBuffersAndEvents) {
  const Context context{cpu};
  expect_no_leak(10'000, [&] {
    const Stream passing{context};
    passing.wait(stream.record());
    passing.launch(kernel, 2, data, 1, 1);
    passing.launch(kernel, 2, Buffer<int64_t>{cpu, 32}, 1, 1);
    ++launches;
  });
  EXPECT_THAT(data.to_host(), testing::Each(launches));
}

TEST_F(Leaks, NoneInLaunchesThatFailAtABarrier) {
  const Kernel uneven{"uneven", [] {
                        check(block_idx() == 0, "refused");
                        barrier();
                      }};
  expect_no_leak(10'000, [&] {
    stream.launch(uneven, 2);
    EXPECT_THROW(stream.synchronize(), KernelError);
  });
}

TEST_F(Leaks, NoneOnTheModel) {
  const Device model{"model"};
  const Stream on_model{model};
  const Kernel add_one{"add_one", [](Tensor<float> x) { store(x, {0}, load(x, {0}, {16}) + 1); }};
  Buffer<float> x{model, 16};
  expect_no_leak(10'000, [&] {
    EXPECT_GT(on_model.launch(add_one, 1, x).cycles(), 0);
    ++launches;
  });
  EXPECT_THAT(x.to_host(), testing::Each(launches));
}

}  // namespace
}  // namespace tw

// A clean run means something only if a race in the library's own code would be seen.

#include <thread>

#include "launching.h"

namespace tw {
namespace {

void launch_in_a_race() {
  const Kernel add{"add", [](Tensor<float> x) { store(x, {0}, load(x, {0}, {16}) + 1); }};
  const Device model{"model"};
  Floats shared(16);
  // The library cannot know that two buffers borrow the same memory.
  const auto launch = [&] {
    const Stream stream{model};
    Buffer x = Buffer<float>::borrow(model, shared);
    for (int round = 0; round < 1000; ++round) stream.launch(add, 1, x);
  };
  const std::jthread first(launch);
  const std::jthread second(launch);
}

TEST(ThreadSanitizerDeathTest, SeesARaceInTheModel) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const ScopedVariable options("TSAN_OPTIONS", "halt_on_error=1 symbolize=0");
  EXPECT_DEATH(launch_in_a_race(), "data race");
}

}  // namespace
}  // namespace tw

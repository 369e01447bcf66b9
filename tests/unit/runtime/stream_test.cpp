// Order, asynchrony and errors on streams. No test depends on how long anything takes.

#include "runtime/fixtures.h"

namespace tw {
namespace {

using testing::Each;
using testing::ElementsAre;

class Streams : public testing::Test {
 protected:
  void launch_failure(const Stream& on) { on.launch(refuse, 1, data); }
  static auto reports_failure() { return throws<KernelError>("refused"); }

  Device device;
  Context context{device};
  Stream stream{context};
  Stream other{context};
  Buffer<int64_t> data{device, 40};
  Kernel<void(Tensor<int64_t>, Index, Index)> update{"affine", affine};
  Kernel<void(Tensor<int64_t>)> refuse{"refuse", [](auto) { check(false, "refused"); }};
};

TEST_F(Streams, ALaunchReturnsBeforeItRuns) {
  Longs host(4);
  {
    const Gate gate(stream);
    stream.launch(update, 1, Buffer<int64_t>::borrow(device, host), 1, 5);
    EXPECT_FALSE(stream.record().is_done());
    EXPECT_THAT(host, Each(0));
  }
  stream.synchronize();
  EXPECT_THAT(host, Each(5));
}

TEST_F(Streams, ALaunchRunsWithNobodyWaiting) {
  stream.launch(Kernel{fresh_name(), affine}, 1, data, 1, 5);
  const Event end = stream.record();
  while (!end.is_done()) sched_yield();
  EXPECT_THAT(data.to_host(), Each(5));
}

TEST_F(Streams, LaunchesKeepTheirOrderQueuedOrNot) {
  uint64_t expected = 0;
  for (int i = 0; i < 2000; ++i) {
    std::optional<Gate> gate;
    if (i % 500 == 250) gate.emplace(stream);
    stream.launch(update, 3, data, i % 2 == 0 ? 3 : -1, i);
    expected = (expected * (i % 2 == 0 ? 3 : -1)) + i;
    if (i % 700 == 0) stream.synchronize();
  }
  EXPECT_THAT(data.to_host(), Each(static_cast<int64_t>(expected)));
}

TEST_F(Streams, LaunchOvertakesTheHost) {
  for (int round = 0; round < 1000; ++round) {
    data.copy_from(Longs(data.size(), 4));
    stream.launch(update, 2, data, 2, 0);
    if (round % 2 == 0) ASSERT_THAT(data.to_host(), Each(8));
  }
  EXPECT_THAT(data.to_host(), Each(8));
}

TEST_F(Streams, EventsPassInOrder) {
  const Event start = stream.record();
  EXPECT_TRUE(start.is_done());
  std::optional<Gate> gate(stream);
  const Event end = stream.record();
  EXPECT_FALSE(end.is_done());
  gate.reset();
  EXPECT_EQ(end.since(start), -start.since(end));
  EXPECT_GT(end.since(start).count(), 0);
  EXPECT_TRUE(end.is_done());
}

TEST_F(Streams, OneIsNotHeldUpByAnother) {
  const Gate gate(other);
  stream.launch(update, 1, data, 1, 5);
  EXPECT_THAT(data.to_host(), Each(5));
}

TEST_F(Streams, OneWaitsForAnothersEvent) {
  {
    const Gate gate(stream);
    for (int round = 0; round < 10; ++round) {
      stream.launch(update, 1, data, 1, 1);
      other.wait(stream.record());
      other.launch(update, 1, data, 2, 0);
      stream.wait(other.record());
      stream.wait(stream.record());
    }
    EXPECT_FALSE(other.record().is_done());
  }
  EXPECT_THAT(data.to_host(), Each(2046));
}

TEST_F(Streams, AContextWaitsForAll) {
  Longs first(1);
  Longs second(1);
  {
    const Gate gate(stream);
    other.wait(stream.record());
    stream.launch(update, 1, Buffer<int64_t>::borrow(device, first), 1, 1);
    other.launch(update, 1, Buffer<int64_t>::borrow(context.device(), second), 1, 2);
  }
  context.synchronize();
  EXPECT_THAT(first, ElementsAre(1));
  EXPECT_THAT(second, ElementsAre(2));
}

TEST_F(Streams, AnErrorSurfacesOnceAtAnySynchronisation) {
  const std::function<void()> ways[] = {[&] { stream.synchronize(); },
                                        [&] { stream.record().synchronize(); },
                                        [&] { context.synchronize(); }, [&] { data.to_host(); },
                                        [&] { data.copy_from(Longs(40, -1)); }};
  int64_t expected = 0;
  // Once a launch has succeeded, the next may run on this thread, and must still not throw.
  const Kernel maybe_refuse{"maybe_refuse",
                            [](Tensor<int64_t>, Scalar<bool> fine) { check(fine, "refused"); }};
  for (const auto& synchronize : ways) {
    for (int i = 0; i < 3; ++i) run(maybe_refuse, 1, data, true);
    stream.launch(update, 1, data, 1, 1);
    stream.launch(maybe_refuse, 1, data, false);
    stream.launch(update, 1, data, 1, 100);
    EXPECT_THAT(synchronize, reports_failure());
    stream.launch(update, 1, data, 1, 1);
    EXPECT_THAT(data.to_host(), Each(expected += 2));
  }
}

TEST_F(Streams, AnEventKnowsNothingOfLaterErrors) {
  const Event before = stream.record();
  launch_failure(stream);
  const Event after = stream.record();
  while (!after.is_done()) sched_yield();
  EXPECT_NO_THROW(before.synchronize());
  EXPECT_NO_THROW(other.synchronize());
  EXPECT_THAT([&] { after.synchronize(); }, reports_failure());
}

TEST_F(Streams, AnErrorReachesAStreamThatWaited) {
  launch_failure(stream);
  other.wait(stream.record());
  other.launch(update, 1, data, 1, 1);
  EXPECT_THAT([&] { stream.synchronize(); }, reports_failure());
  EXPECT_THAT([&] { other.synchronize(); }, reports_failure());
  EXPECT_THAT(data.to_host(), Each(0));
}

TEST_F(Streams, AContextReportsTheErrorOfADroppedStream) {
  Stream(context).launch(refuse, 1, zero_buffer<int64_t>(1));
  const Stream later(context);
  EXPECT_THAT([&] { context.synchronize(); }, reports_failure());
  EXPECT_NO_THROW(context.synchronize());
}

TEST_F(Streams, AnErrorThatNobodyAsksForIsPrinted) {
  testing::internal::CaptureStderr();
  Stream(device).launch(refuse, 1, zero_buffer<int64_t>(1));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("refused"));
}

TEST(Launches, WhoseLengthIsInTheirDataNeverHoldUpTheHost) {
  const Kernel kernel{"repeat", [](Tensor<const int64_t> trips) {
                        loop({0, load_scalar(trips, {0})}, [](Index) { print(""); });
                      }};
  const Stream stream{Device()};
  const Buffer<int64_t> none = buffer_of(Longs{0});
  for (int i = 0; i < 10; ++i) {
    stream.launch(kernel, 1, none);
    stream.synchronize();
  }
  // The lock is this thread's, so only on this thread could the launch finish.
  flockfile(stdout);
  stream.launch(kernel, 1, buffer_of(Longs{1}));
  const bool is_done = stream.record().is_done();
  funlockfile(stdout);
  EXPECT_FALSE(is_done);
}

}  // namespace
}  // namespace tw

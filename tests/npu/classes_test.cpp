// The public classes on two stand-in cards.

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "stand_in_acl.h"
#include "tilewright/tilewright.h"

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Property;
using testing::Throws;
using Floats = std::vector<float>;

/// z = x + y. Other tests have built it for the card by now.
const tw::AnyKernel& add() {
  static const tw::AnyKernel kernel = tw::AnyKernel::load(std::getenv("ADD_KERNEL"));
  return kernel;
}

template <class Error, class... Texts>
auto throws(const Texts&... texts) {
  return Throws<Error>(Property(&Error::message, testing::AllOf(HasSubstr(texts)...)));
}

class Npu : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(stand_in_live(), 0); }

  tw::Device card{"npu"};
};

TEST_F(Npu, BuffersStartAsZerosAndStayOnTheCard) {
  const tw::Stream stream{card};
  tw::Buffer<float> total{card, 3};
  tw::Buffer<float> next{card, 3};
  const tw::Buffer<float> step{card, {1, 2, 3}};
  const int copies = stand_in_calls("aclrtMemcpy");
  for (int round = 0; round < 20; ++round) {
    stream.launch(add(), 1, total, step, next);
    std::swap(total, next);
  }
  stream.synchronize();
  EXPECT_EQ(stand_in_calls("aclrtMemcpy"), copies);
  EXPECT_THAT(total.to_host(), ElementsAre(20, 40, 60));
}

TEST_F(Npu, QueuedLaunchesDoNotEachWaitForTheCard) {
  const tw::Stream stream{card};
  const tw::Buffer<float> x{card, {1, 2}};
  tw::Buffer<float> z{card, 2};
  add().compile(card);
  const int waits = stand_in_calls("aclrtSynchronizeStream");
  stand_in_delay(100);
  for (int round = 0; round < 50; ++round) stream.launch(add(), 1, x, x, z);
  EXPECT_THAT(z.to_host(), ElementsAre(2, 4));
  stand_in_delay(0);
  EXPECT_LT(stand_in_calls("aclrtSynchronizeStream") - waits, 25);
}

TEST_F(Npu, EmptyLaunchesDoNothing) {
  const tw::Stream stream{card};
  tw::Buffer<float> none{card, 0};
  tw::Buffer<float> x{card, {1, 2}};
  stream.launch(add(), 1, none, none, none);
  stream.launch(add(), 0, x, x, x.view({0}));
  stream.synchronize();
  EXPECT_THAT(none.to_host(), testing::IsEmpty());
  EXPECT_THAT([&] { stream.launch(add(), 65536, none, none, none); },
              throws<tw::UsageError>("expected 0 to 65535 blocks"));
}

TEST_F(Npu, StridedViewsLeaveTheirGapsAlone) {
  const tw::Stream stream{card};
  const tw::Buffer<float> x{card, {1, 2, 3, 4, 5, 6}};
  tw::Buffer<float> z{card, Floats(7, -1)};
  stream.launch(add(), 1, x.view({3}, {2}), x.view({3}, {-1}, 5), z.view({3}, {2}, 1));
  EXPECT_THAT(z.to_host(), ElementsAre(-1, 7, -1, 8, -1, 9, -1));
}

TEST_F(Npu, TheHostsMemoryIsCopiedInAndOut) {
  const tw::Stream stream{card};
  Floats host{1, 2, 3, 0, 0, 0, 0, 0, 9};
  auto borrowed = tw::Buffer<float>::borrow(card, host);
  const tw::Buffer<float> of_cpu{tw::Device("cpu"), {10, 20, 30}};
  stream.launch(add(), 1, borrowed.view({3}), of_cpu, borrowed.view({3}, {2}, 3));
  stream.synchronize();
  EXPECT_THAT(host, ElementsAre(1, 2, 3, 11, 0, 22, 0, 33, 9));
}

TEST_F(Npu, ALaunchKeepsItsBuffersAlive) {
  tw::Buffer<float> z{card, 2};
  tw::Stream{card}.launch(add(), 1, tw::Buffer<float>{card, {1, 2}},
                          tw::Buffer<float>{card, {3, 4}}, z);
  EXPECT_THAT(z.to_host(), ElementsAre(4, 6));
}

TEST_F(Npu, EventsOrderStreamsAndTellTheCardsTime) {
  const tw::Context context{card};
  const tw::Stream first{context};
  const tw::Stream second{context};
  const tw::Buffer<float> x{card, Floats(5000, 1)};
  tw::Buffer<float> twice{card, x.size()};
  tw::Buffer<float> thrice{card, x.size()};
  const tw::Event start = first.record();
  first.launch(add(), 2, x, x, twice);
  const tw::Event end = first.record();
  second.wait(end);
  second.launch(add(), 2, twice, x, thrice);
  context.synchronize();
  EXPECT_TRUE(end.is_done());
  EXPECT_THAT(thrice.to_host(), Each(3));
  // The model's clock counts microseconds here, and the host's would count far more.
  EXPECT_GT(end.since(start).count(), 0);
  EXPECT_LT(end.since(start).count(), 50e-6);
  EXPECT_EQ(start.since(end), -end.since(start));
}

TEST_F(Npu, ThreadsShareCardsAndStreams) {
  const std::array cards{card, tw::Device("npu:1")};
  const std::array shared{tw::Stream(cards[0]), tw::Stream(cards[1])};
  std::array<Floats, 8> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      threads.emplace_back([&, i] {
        const tw::Device& card = cards.at(i % 2);
        const tw::Stream stream = i < 4 ? shared.at(i % 2) : tw::Stream(card);
        const tw::Buffer<float> step{card, Floats(100, static_cast<float>(i))};
        tw::Buffer<float> total{card, step.size()};
        for (int round = 0; round < 10; ++round) {
          const tw::Buffer<float> before = std::exchange(total, {card, step.size()});
          stream.launch(add(), 1, before, step, total);
        }
        results.at(i) = total.to_host();
      });
    }
  }
  for (size_t i = 0; i < results.size(); ++i) EXPECT_THAT(results.at(i), Each(10 * i));
}

TEST_F(Npu, ABufferIsOnlyForItsOwnCard) {
  tw::Buffer<float> x{card, 4};
  EXPECT_THAT([&] { tw::Stream(tw::Device("npu:1")).launch(add(), 1, x, x, x); },
              throws<tw::UsageError>("it is on card 0, but the stream is on card 1"));
  EXPECT_THAT([&] { tw::Stream(tw::Device("cpu")).launch(add(), 1, x, x, x); },
              throws<tw::UsageError>("it is on card 0, but the stream is on the host"));
}

TEST_F(Npu, TooLargeABufferNamesItsSize) {
  EXPECT_THAT([&] { tw::Buffer<float>(card, int64_t{1} << 40); },
              throws<tw::UsageError>("4398046511104 bytes on card 0", "207001", "out of memory"));
}

TEST_F(Npu, AFaultNamesTheKernelAndFailsThoseWhoWait) {
  const tw::Stream stream{card};
  const tw::Stream waiter{card};
  const tw::Buffer<float> x{card, {1, 2}};
  tw::Buffer<float> z{card, 2};
  stand_in_fail("aclrtSynchronizeStream", 0, 507035);
  stream.launch(add(), 1, x, x, z);
  waiter.wait(stream.record());
  const auto fault = throws<tw::KernelError>(add().name() + " on card 0", "507035", "the model",
                                             "ACL says: EZ9999");
  EXPECT_THAT([&] { waiter.synchronize(); }, fault);
  EXPECT_THAT([&] { stream.synchronize(); }, fault);
  stream.launch(add(), 1, x, z, tw::Buffer<float>(card, 2).view({2}));
  stream.synchronize();
}

TEST_F(Npu, EachCallMayFailAndNothingLeaks) {
  const auto job = [&] {
    const tw::Stream stream{card};
    const tw::Buffer<float> x{card, {1, 2, 3, 4}};
    tw::Buffer<float> twice{card, 8};
    Floats host(4);
    const tw::Event start = stream.record();
    stream.launch(add(), 1, x, x, twice.view({4}));
    stream.launch(add(), 1, x, twice.view({4}), tw::Buffer<float>::borrow(card, host).view({4}));
    stream.synchronize();
    EXPECT_GT(stream.record().since(start).count(), 0);
    EXPECT_THAT(host, ElementsAre(3, 6, 9, 12));
  };
  for (const std::string call :
       {"aclrtCreateStream", "aclrtCreateEvent", "aclrtMalloc", "aclrtMemset", "aclrtMemcpy",
        "aclrtRecordEvent", "launch", "aclrtSynchronizeStream", "aclrtEventElapsedTime",
        "aclrtFree", "aclrtDestroyEvent", "aclrtDestroyStream"}) {
    for (int passes = 0;; ++passes) {
      SCOPED_TRACE(call + " after " + std::to_string(passes));
      stand_in_fail(call.c_str(), passes, 507899);
      std::string message;
      try {
        job();
      } catch (const tw::UsageError& error) {
        message = error.message();
      }
      EXPECT_EQ(stand_in_live(), 0);
      if (stand_in_take_failure() != call) {
        EXPECT_GT(passes, 0);
        break;
      }
      // A destructor can only log it.
      if (call == "aclrtFree" || call.starts_with("aclrtDestroy")) continue;
      EXPECT_THAT(message, testing::AllOf(HasSubstr(call), HasSubstr("507899: the driver")));
    }
  }
}

TEST_F(Npu, AForkedChildIsToldThatItCannotUseTheCard) {
  const pid_t child = fork();
  if (child == 0) {
    const auto use = [&] { tw::Buffer<float>(card, 1); };
    _exit(testing::Value(use, throws<tw::UsageError>("after fork", "'spawn'")) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace

// Blocks on several threads and fibers, launched from several threads, and stopped from another.

#include <thread>

#include "runtime/fixtures.h"
#include "tilewright/detail/attending.h"

namespace tw {
namespace {

using testing::Each;

class Blocks : public testing::TestWithParam<const char*> {
 protected:
  Device device{GetParam(), "", {.max_instructions = int64_t{1} << 62}};
};

TEST_P(Blocks, MeetAtBarriersInLaunchesOfSeveralThreads) {
  constexpr int blocks = 6;
  constexpr int rounds = 10;
  const Kernel pass_round{"pass_round", [&](Tensor<float> data, Tensor<float> total) {
                            const auto next = load(data, {(block_idx() + 1) % blocks * 64}, {64});
                            barrier();
                            store(data, {block_idx() * 64}, next + 1);
                            atomic_add(total, {0}, next * 0 + 1);
                          }};
  const auto launch = [&] {
    const Stream stream{device};
    Buffer<float> data{device, blocks * 64};
    Buffer<float> total{device, 64};
    for (int round = 0; round < rounds; ++round) stream.launch(pass_round, blocks, data, total);
    EXPECT_THAT(data.to_host(), Each(rounds));
    EXPECT_THAT(total.to_host(), Each(rounds * blocks));
  };
  const std::array threads{std::jthread(launch), std::jthread(launch), std::jthread(launch)};
}

TEST_P(Blocks, StopWhenTheHostGivesUp) {
  const Kernel repeat{"repeat", [](Tensor<float> data, Index trips) {
                        loop({0, trips},
                             [&](Index) { store(data, {block_idx() * 64}, full<float>({64}, 1)); });
                      }};
  const Stream stream{device};
  detail::attend(stream);
  Buffer<float> data{device, 4 * 64};
  stream.launch(repeat, 4, data, int64_t{1} << 60);
  EXPECT_THROW(detail::synchronize(stream, [] { throw std::range_error("enough"); }),
               std::range_error);
  stream.launch(repeat, 4, data, 1);
  EXPECT_THAT(data.to_host(), Each(1));
}

INSTANTIATE_TEST_SUITE_P(On, Blocks, testing::Values("cpu", "model"));

}  // namespace
}  // namespace tw

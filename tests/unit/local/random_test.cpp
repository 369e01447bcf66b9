#include "local/random_program.h"

namespace tw {
namespace {

class RandomPrograms : public OnAChip {};

TEST_P(RandomPrograms, MatchFloat64WithNoFinding) {
  const unsigned seeds = std::getenv("TILEWRIGHT_TEST_LONG") != nullptr ? 300 : 40;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const RandomProgram program(seed, 12);
    Buffer<float> data = on_device(RandomProgram::input());
    ASSERT_NO_THROW(launch(program.kernel("random"), data, 0));
    ASSERT_EQ(data.to_host(), program.expected());
  }
}

INSTANTIATE_TEST_SUITE_P(Local, RandomPrograms, chips_and_cpu(), name_of_chip);

}  // namespace
}  // namespace tw

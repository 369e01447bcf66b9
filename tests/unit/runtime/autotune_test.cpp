#include <fstream>
#include <thread>

#include "fixtures.h"

namespace tw {
namespace {

using ::testing::HasSubstr;

/// Adds 1 in place, so that a trial which reached the caller's memory would show.
auto make_increment(const Config& config) {
  const int64_t tile = config["tile"];
  const int depth = static_cast<int>(config["buffers"]);
  return Kernel{"increment", [=](Tensor<float> data) {
                  loop({block_idx() * tile, data.size(0), block_num() * tile, buffers(depth)},
                       [&](Index i) { store(data, {i}, load(data, {i}, {tile}) + 1); });
                }};
}

const std::vector<Config> two_tiles = combinations({{"tile", {64, 256}}, {"buffers", {1}}});

class Autotune : public ::testing::Test {
 protected:
  std::string contents() const {
    std::ifstream stream(file);
    return {std::istreambuf_iterator<char>(stream), {}};
  }

  ScratchFolder folder;
  std::string file = folder / "results.jsonl";
};

TEST_F(Autotune, AKernelThatWorksInPlaceTakesEffectOnce) {
  for (const char* name : {"cpu", "model"}) {
    const Device device(name);
    const Stream stream(device);
    Buffer<float> data(device, Floats(1000, 5));
    const auto tuned = autotune(two_tiles, make_increment, {.file = file});
    EXPECT_EQ(tuned.tune(stream, 3, data).size(), 2U);
    EXPECT_EQ(data.to_host(), Floats(1000, 5));
    tuned.launch(stream, [](const Config& config) { return 1024 / config["tile"]; }, data);
    tuned.launch(stream, {}, data.view({500}, {-1}, 999));
    EXPECT_EQ(data.to_host()[499], 6);
    EXPECT_EQ(data.to_host()[500], 7);
  }
}

TEST_F(Autotune, TheModelRanksByTheCyclesOfAFullRun) {
  const Device device("model", "Ascend910B1");
  const Stream stream(device);
  Buffer<float> data(device, 1 << 16);
  const auto tuned = autotune(
      combinations({{"tile", {256, 4096, 65536}}, {"buffers", {1, 2, 99}}, {"blocks", {1, 4}}}),
      make_increment, {.file = file});
  const std::vector<Trial> trials = tuned.tune(stream, {}, data);

  ASSERT_EQ(trials.size(), 18U);
  EXPECT_TRUE(std::ranges::is_sorted(trials, {}, &Trial::cost));
  for (const auto& [config, cost, reason] : trials) {
    if (config["buffers"] == 99) {
      EXPECT_THAT(reason, HasSubstr("99"));
    } else if (config["tile"] == 65536) {
      EXPECT_THAT(reason, HasSubstr("do not fit in UB"));
    } else {
      EXPECT_EQ(cost, stream.launch(make_increment(config), config["blocks"], data).cycles());
    }
    EXPECT_EQ(std::isinf(cost), !reason.empty());
  }
  EXPECT_EQ(tuned.launch(stream, {}, data).cycles(), trials.front().cost);
}

TEST_F(Autotune, MistakesNameTheLine) {
  const Device device("cpu");
  const Stream stream(device);
  Buffer<float> data(device, 64);
  const auto expect_refusal = [&](const char* cause, auto action) {
    try {
      action();
      ADD_FAILURE() << cause;
    } catch (const UsageError& error) {
      EXPECT_THAT(error.message(), HasSubstr(cause));
      EXPECT_EQ(error.location().file, __FILE__);
    }
  };
  const auto launch = [&](const Config& config) {
    autotune({config}, make_increment).launch(stream, 1, data);
  };
  expect_refusal("one or more", [] { autotune({}, make_increment); });
  expect_refusal("runs >= 1", [] { autotune(two_tiles, make_increment, {.runs = 0}); });
  expect_refusal("{tile=8} has no 'buffers'", [&] { launch({{"tile", 8}}); });
  expect_refusal("pass {}", [&] { launch({{"tile", 8}, {"buffers", 1}, {"blocks", 2}}); });
  expect_refusal("rank 1",
                 [&] { autotune(two_tiles, make_increment).launch(stream, 1, data.view({8, 8})); });
  EXPECT_THROW(launch({{"tile", 0}, {"buffers", 1}}), CompileError);
}

TEST_F(Autotune, ProcessesAndThreadsLoseNoneOfEachOthersResults) {
  const auto tune_sizes = [&](int first) {
    const Device device("cpu");
    const auto tuned = autotune(two_tiles, make_increment, {.runs = 1, .file = file});
    const auto tune_five = [&](int start) {
      for (int size = start; size < start + 5; ++size) {
        tuned.tune(Stream(device), 1, Buffer<float>(device, size).view({size}));
      }
    };
    const std::jthread other(tune_five, first);
    tune_five(first + 5);
    return true;
  };
  std::vector<pid_t> children;
  for (const int first : {10, 20, 30})
    children.push_back(start_child([&] { return tune_sizes(first); }));
  for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);

  const std::string stored = contents();
  EXPECT_EQ(std::ranges::count(stored, '\n'), 30);
  for (const int first : {10, 20, 30}) tune_sizes(first);
  EXPECT_EQ(contents(), stored);
}

// Users keep such files, so this line must stay readable, and must go on naming this kernel.
TEST_F(Autotune, ReadsVersion1) {
  const std::string sample =
      R"({"tilewright_tuning":1,"kernel":"fill","device":"model","chip":"Ascend910B3",)"
      R"("arguments":"f32[8]","candidates":"621cb17a0b36c443b5a0afb071c8d638","trials":[)"
      R"({"config":"blocks=1","cycles":20},{"config":"blocks=2","skipped":"too many"},)"
      R"({"config":"blocks=3","cycles":10}]})";
  std::ofstream(file) << sample;
  const std::string source = folder / "fill.mlir";
  std::ofstream(source) << "func.func @fill(%t: !tile.tensor<?xf32>) { return }";

  const Device device("model", "Ascend910B3");
  Buffer<float> data(device, 8);
  const auto load = [&](const Config&) { return AnyKernel::load(source); };
  const std::vector<Trial> trials =
      autotune(combinations({{"blocks", {1, 2, 3}}}), load, {.file = file})
          .tune(Stream(device), {}, data);
  ASSERT_EQ(contents(), sample);
  EXPECT_EQ(to_string(trials[0].config), "blocks=3");
  EXPECT_EQ(trials[0].cost, 10);
  EXPECT_EQ(trials[1].cost, 20);
  EXPECT_EQ(trials[2].reason, "too many");
}

}  // namespace
}  // namespace tw

// Launches on the model, and their reports.

#include <fstream>
#include <set>

#include "runtime/fixtures.h"

namespace tw {
namespace {

using testing::Each;
using testing::HasSubstr;

/// y = 2 x, on 64 elements. Line 11 loads, and line 13 adds.
std::string doubling(std::string_view after_load) {
  return std::string(R"(!tile = !pto.tile_buf<vec, 1x64xf32>
    !view = !pto.tensor_view<64xf32>
    !window = !pto.partition_tensor_view<64xf32>
    func.func @double(%x: !pto.ptr<f32>, %y: !pto.ptr<f32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant 64 : index
      %in = pto.make_tensor_view %x, shape = [%n], strides = [%c1] : !view
      %from = pto.partition_view %in, offsets = [%c0], sizes = [%n] : !view -> !window
      %t = pto.alloc_tile : !tile
      pto.tload ins(%from : !window) outs(%t : !tile)
      )")
      .append(after_load)
      .append(R"(
      pto.tadd ins(%t, %t : !tile, !tile) outs(%t : !tile)
      pto.barrier <PIPE_ALL>
      %out = pto.make_tensor_view %y, shape = [%n], strides = [%c1] : !view
      %to = pto.partition_view %out, offsets = [%c0], sizes = [%n] : !view -> !window
      pto.tstore ins(%t : !tile) outs(%to : !window)
      return
    })");
}

constexpr unsigned copy_rows_load_line = __LINE__ + 2;
void copy_rows(Tensor<const float> in, Tensor<float> out) {
  const auto rows = load(in, {0, 0}, {4, 8});
  store(out, {0, 0}, rows);
}

class OnTheModel : public testing::Test {
 protected:
  AnyKernel load(const std::string& text) const {
    std::ofstream(folder / "kernel.pto") << text;
    return AnyKernel::load(folder / "kernel.pto");
  }

  ScratchFolder folder;
  AnyKernel clean = load(doubling("pto.barrier <PIPE_ALL>"));
  AnyKernel racy = load(doubling(""));
  Device device{"model"};
  Stream stream{device};
  Buffer<float> x{device, Floats(64, 3)};
  Buffer<float> y{device, 64};
};

TEST_F(OnTheModel, APointerTakesAContiguousArrayOfAnyShape) {
  const Report report = stream.launch(clean, 1, std::as_const(x).view({2, 4, 8}), y);
  EXPECT_THAT(y.to_host(), Each(6));
  EXPECT_GT(report.cycles(), 0);
  EXPECT_TRUE(report.is_complete());
  EXPECT_TRUE(report.findings().empty());
  EXPECT_THAT(report.summary(), HasSubstr("Ascend910B1"));

  EXPECT_THROW(stream.launch(clean, 1, x.view({8, 8}, {1, 8}), y), UsageError);
  EXPECT_THROW(stream.launch(clean, 1, x, std::as_const(y)), UsageError);
}

TEST_F(OnTheModel, ATypedKernelLoadsPto) {
  const Kernel<void(Tensor<const float>, Tensor<float>)> typed(clean);
  stream.launch(typed.specialize(x, y), 1, x, y);
  EXPECT_THAT(y.to_host(), Each(6));
}

TEST_F(OnTheModel, FindingsAreThrownOnceAndStayInTheReport) {
  const Report report = stream.launch(racy, 1, x, y);
  ASSERT_EQ(report.findings().size(), 1);
  try {
    stream.synchronize();
    FAIL() << "the race was not thrown";
  } catch (const KernelError& error) {
    ASSERT_EQ(error.findings().size(), 1);
    const Finding& race = error.findings().front();
    EXPECT_EQ(race.kind, Finding::Kind::Race);
    EXPECT_EQ(race.location.line, 13);
    EXPECT_EQ(race.notes.at(0).location.line, 11);
    EXPECT_EQ(error.message(), race.message);
    EXPECT_EQ(error.what() + std::string("\n"), report.diagnostics());
  }
  stream.launch(clean, 1, x, y);
  EXPECT_THAT(y.to_host(), Each(6));
}

TEST_F(OnTheModel, TheReportOfASkippedLaunchThrowsWhy) {
  stream.launch(racy, 1, x, y);
  const Report skipped = stream.launch(clean, 1, x, y);
  EXPECT_THROW(skipped.cycles(), KernelError);
  EXPECT_THROW(stream.synchronize(), KernelError);
}

TEST_F(OnTheModel, AReportOutlivesItsKernelAndStream) {
  const Report report = Stream(Device("model", "", {.trace = true}))
                            .launch(load(doubling("pto.barrier <PIPE_ALL>")), 1, x, y);
  EXPECT_THAT(report.trace(), HasSubstr("tadd"));
}

TEST_F(OnTheModel, ArgumentsThatOverlapAreOneTensor) {
  Buffer<float> both(device, counting(72));
  stream.launch(clean, 1, both.view({64}, {1}, 8), both.view({64}));
  EXPECT_EQ(both.to_host()[63], 2 * 71);

  // Blocks that only read %x race on it once it is also %y.
  const auto races = [&](Buffer<float>& out) {
    const Report report = stream.launch(clean, 2, x, out);
    EXPECT_THROW(stream.synchronize(), KernelError);
    return report.diagnostics();
  };
  EXPECT_THAT(races(y), testing::Not(HasSubstr("tload")));
  EXPECT_THAT(races(x), HasSubstr("tload"));
}

TEST_F(OnTheModel, StrictMakesWarningsFindings) {
  const AnyKernel doubtful =
      load(doubling("pto.tload ins(%from : !window) outs(%t : !tile) pto.barrier <PIPE_ALL>"));
  EXPECT_EQ(stream.launch(doubtful, 1, x, y).warnings().size(), 1);
  stream.synchronize();
  const Stream strict(Device("model", "", {.strict = true}));
  strict.launch(doubtful, 1, x, y);
  EXPECT_THROW(strict.synchronize(), KernelError);
}

TEST_F(OnTheModel, TheCpuRunsPtoWithoutChecks) {
  const Report report = Stream(Device("cpu")).launch(racy, 1, x, y);
  EXPECT_THAT(y.to_host(), Each(6));
  EXPECT_EQ(report.cycles(), 0);
}

TEST_F(OnTheModel, LoadingNamesAMissingOperation) {
  try {
    load(doubling("pto.tfrobnicate"));
    FAIL() << "it loaded";
  } catch (const KernelError& error) {
    EXPECT_EQ(error.findings().at(0).kind, Finding::Kind::Unsupported);
    EXPECT_THAT(error.message(), HasSubstr("tfrobnicate"));
  }
}

TEST_F(OnTheModel, ATileKernelTakesAnyStrides) {
  const Kernel kernel{"copy_rows", copy_rows};
  Buffer<float> in(device, counting(6));
  Buffer<float> out(device, 6);
  stream.launch(kernel, 1, in.view({3, 2}, {1, 3}), out.view({3, 2}));
  EXPECT_EQ(out.to_host(), Floats({0, 3, 1, 4, 2, 5}));
  stream.launch(kernel, 1, in.view({2, 3}), out.view({2, 3}, {-3, -1}, 5));
  EXPECT_EQ(out.to_host(), Floats({5, 4, 3, 2, 1, 0}));

  // A copy would hide that the two overlap.
  EXPECT_THROW(stream.launch(kernel, 1, in.view({3, 2}, {1, 3}), in.view({3, 2})), UsageError);
}

TEST_F(OnTheModel, BlocksOfATileKernelRaceAtTheUsersLines) {
  for (const char* soc : {"Ascend910B1", "Ascend950PR_9599"}) {
    const Device chip("model", soc);
    Buffer<float> both(chip, counting(64));
    const Report report = Stream(chip).launch(Kernel{"copy_rows", copy_rows}, 2, both.view({8, 8}),
                                              both.view({8, 8}));
    std::set<unsigned> lines;
    for (const Finding& race : report.findings()) {
      EXPECT_EQ(race.kind, Finding::Kind::Race);
      EXPECT_EQ(race.location.file, __FILE__);
      lines.insert({race.location.line, race.notes.at(0).location.line});
    }
    EXPECT_EQ(lines, std::set({copy_rows_load_line, copy_rows_load_line + 1}));
    EXPECT_THAT(report.diagnostics(), HasSubstr("store(out, {0, 0}, rows);"));
    EXPECT_THROW(both.to_host(), KernelError);
  }
}

TEST_F(OnTheModel, TilesThatDoNotFitAreListedAtTheUsersLines) {
  constexpr unsigned line = __LINE__ + 2;
  const auto add_halves = [](Tensor<const float> in, Tensor<float> out) {
    const auto first = tw::load(in, {0}, {30000});
    const auto second = tw::load(in, {30000}, {30000});
    store(out, {0}, first + second);
  };
  const Report report = stream.launch(Kernel{"add_halves", add_halves}, 1, x, y);
  const Finding overflow = report.findings().at(0);
  EXPECT_EQ(overflow.kind, Finding::Kind::Capacity);
  EXPECT_EQ(overflow.location.file, __FILE__);
  EXPECT_EQ(overflow.notes.at(0).location.line, line);
  EXPECT_EQ(overflow.notes.at(1).location.line, line + 1);
  EXPECT_THROW(stream.synchronize(), KernelError);
}

}  // namespace
}  // namespace tw

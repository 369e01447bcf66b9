// Saving kernels, and loading them by name.

#include <fstream>
#include <future>

#include "runtime/fixtures.h"

namespace tw {
namespace {

using testing::Each;
using Affine = Kernel<void(Tensor<int64_t>, Index, Index)>;

void insist(Tensor<const float> in) {
  check(load_scalar(in, {0, 0}) > 0, "expected more");  // blamed
}

class KernelFiles : public testing::Test {
 protected:
  KernelFiles() { save_kernels(path, {Kernel{"affine", affine}, Kernel{"insist", insist}}); }

  std::string contents() const {
    std::ifstream file(path);
    return {std::istreambuf_iterator(file), {}};
  }
  auto loading(const std::string& bytes) const {
    return [this, bytes] {
      std::ofstream(folder / "changed.twk") << bytes;
      load_kernels(folder / "changed.twk");
    };
  }

  ScratchFolder folder;
  std::string path = folder / "kernels.twk";
};

TEST_F(KernelFiles, GiveBackWhatWasSaved) {
  const std::vector<AnyKernel> kernels = load_kernels(path);
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].emit(Stage::Tile), Kernel("affine", affine).emit(Stage::Tile));
  EXPECT_EQ(kernels[1].name(), "insist");
  EXPECT_THAT(kernels[1].parameters()[0], testing::FieldsAre(ElementType::F32, 2, false));

  const std::string first = contents();
  save_kernels(path, kernels);
  EXPECT_EQ(contents(), first);
}

TEST_F(KernelFiles, RunAndStillNameTheirSource) {
  Buffer data = buffer_of(Longs(20, 5));
  run(Affine::load(path, "affine"), 2, data, 2, 1);
  EXPECT_THAT(data.to_host(), Each(11));

  const Stream stream{Device()};
  stream.launch(AnyKernel::load(path, "insist"), 1, zero_buffer(1).view({1, 1}));
  EXPECT_THAT([&] { stream.synchronize(); }, blames<KernelError>("expected more"));
}

TEST_F(KernelFiles, ShareAPtoTextBetweenKernelsAndThreads) {
  constexpr int count = 4;
  for (int i = 0; i < count; ++i) {
    std::ofstream(folder / "many.pto", std::ios::app)
        << "func.func @k" << i
        << "() {\npto.wait_flag[<PIPE_V>, <PIPE_S>, <EVENT_ID0>]\nreturn }\n";
  }
  // Another kernel stands between the first, which has the text, and the others.
  std::vector<AnyKernel> kernels = load_kernels(folder / "many.pto");
  kernels.insert(kernels.begin() + 1, Kernel{"affine", affine});
  save_kernels(path, kernels);
  EXPECT_EQ(contents().find("@k0"), contents().rfind("@k0"));
  kernels = load_kernels(path);
  kernels.erase(kernels.begin() + 1);

  std::vector<std::future<std::vector<unsigned>>> lines;
  lines.reserve(kernels.size());
  for (const AnyKernel& kernel : kernels) {
    lines.push_back(std::async(std::launch::async, [kernel] {
      std::vector<unsigned> found;
      for (const char* soc : {"Ascend910B1", "Ascend910B1", "Ascend950PR_9599"}) {
        found.push_back(check(kernel, {soc}).findings.at(0).location.line);
      }
      return found;
    }));
  }
  for (int i = 0; i < count; ++i) EXPECT_THAT(lines.at(i).get(), Each((3 * i) + 2));
}

TEST_F(KernelFiles, NeedANameOnlyIfTheyHoldSeveral) {
  EXPECT_THAT([&] { AnyKernel::load(path); }, throws<UsageError>("name one of affine, insist"));
  EXPECT_THAT([&] { AnyKernel::load(path, "x"); }, throws<UsageError>(path, "no kernel 'x'"));
  save_kernels(path, {AnyKernel::load(path, "insist")});
  EXPECT_EQ(AnyKernel::load(path).name(), "insist");
}

TEST_F(KernelFiles, RefuseAWrongSignature) {
  const auto loading_as = [&]<class... Params>() {
    return [&] {
      Kernel<void(Params...)>::load(path, "affine");  // blamed
    };
  };
  EXPECT_THAT(loading_as.operator()<Index>(), blames<UsageError>("has 3 parameters"));
  EXPECT_THAT((loading_as.operator()<Tensor<float>, Index, Index>()),
              blames<UsageError>("takes a tensor of i64 as parameter 0"));
  EXPECT_THAT((loading_as.operator()<Index, Index, Index>()),
              blames<UsageError>("gives it a scalar of i64"));
  EXPECT_THAT((loading_as.operator()<Tensor<const int64_t>, Index, Index>()),
              blames<UsageError>("writes parameter 0"));
}

TEST_F(KernelFiles, AreNotReplacedByOnesThatCouldNotBeLoaded) {
  const std::string before = contents();
  const Kernel kernel{"twin", affine};
  EXPECT_THAT([&] { save_kernels(path, {kernel, kernel}); }, throws<UsageError>("named 'twin'"));
  EXPECT_THAT([&] { save_kernels(path, {}); }, throws<UsageError>("at least one kernel"));
  EXPECT_EQ(contents(), before);
}

TEST_F(KernelFiles, AreRefusedWhereverTheyAreDamaged) {
  const std::string whole = contents();
  for (size_t at = 1; at < whole.size(); at += at < 80 ? 1 : 97) {
    std::string flipped = whole;
    flipped[at] ^= 4;
    EXPECT_THAT(loading(flipped), throws<UsageError>("changed.twk")) << "byte " << at;
    EXPECT_THAT(loading(whole.substr(0, at)), throws<UsageError>("changed.twk")) << "cut at " << at;
  }
  EXPECT_THAT(loading(""), throws<UsageError>("holds no kernel"));
}

TEST_F(KernelFiles, OfAFutureVersionAskForAnUpgrade) {
  std::string future = contents();
  future[future.find("1\n")] = '2';
  EXPECT_THAT(loading(future), throws<UsageError>("got version 2; upgrade"));
}

}  // namespace
}  // namespace tw

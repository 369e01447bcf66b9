// The library from C++. tests/python/ops checks its results at length.

#include <tilewright/ops.h>

#include "launching.h"

namespace tw {
namespace {

class Ops : public testing::TestWithParam<const char*> {
 protected:
  const Device device{GetParam()};
  const Stream stream{device};
};

INSTANTIATE_TEST_SUITE_P(Devices, Ops, testing::Values("cpu", "model"));

TEST_P(Ops, SoftmaxWorksInPlaceAndReportsEachLaunch) {
  const Floats values = scattered(size_t{5} * 77);
  Buffer<float> x{device, values};
  const ops::Reports reports = ops::softmax(stream, x.view({5, 77}), x.view({5, 77}));
  EXPECT_THAT(x.to_host(), is_near(reference_softmax(values, 77), 1e-6F));
  ASSERT_EQ(reports.size(), device.name() == "model" ? 1 : 0);
  for (const Report& report : reports) EXPECT_GT(report.cycles(), 0);
}

TEST_P(Ops, OperationsFollowEachOtherOnTheStream) {
  const Buffer<float> a{device, {1, 2, 3, 4}};
  const Buffer<float> bias{device, {-6, 1}};
  Buffer<float> product{device, 4};
  Buffer<float> total{device, 1};
  ops::matmul(stream, a.view({2, 2}), a.view({2, 2}), product.view({2, 2}),
              {.bias = bias, .activation = ops::Activation::Relu, .transpose_b = true});
  ops::reduce(stream, ops::Reduction::Sum, product, total);
  EXPECT_EQ(total.to_host(), Floats{43});
  EXPECT_EQ(product.to_host(), (Floats{0, 12, 5, 26}));
}

TEST_P(Ops, ATemporaryOutlivesTheCallThatMadeIt) {
  Buffer<float> x{device, counting(6)};
  ops::transpose(stream, x.view({2, 3}), x.view({3, 2}));
  EXPECT_EQ(x.to_host(), (Floats{0, 3, 1, 4, 2, 5}));
}

TEST_P(Ops, AMistakeNamesTheCall) {
  Buffer<float> x{device, 6};
  const auto call = [&] {
    ops::matmul(stream, x.view({2, 3}), x.view({2, 3}), x);  // blamed
  };
  EXPECT_THAT(call, blames<UsageError>("a is 2x3 f32 and b is 2x3 f32"));
}

}  // namespace
}  // namespace tw

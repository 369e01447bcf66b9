// Devices, buffers, views, and what a launch accepts.

#include <list>

#include "runtime/fixtures.h"

namespace tw {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The statement stands on the line of the macro, if that is one line.
#define EXPECT_REFUSED(statement, cause)             \
  EXPECT_THAT([&] { static_cast<void>(statement); }, \
              throws<UsageError>(__FILE__ ":" + std::to_string(__LINE__) + ":", cause))

void scale(Tensor<const float> in, Tensor<float> out, Scalar<int8_t> factor) {
  store(out, {0, 0}, load(in, {0, 0}, {4, 4}) * factor);
}

TEST(Devices, TakeNamesInAnyCaseOrFromTheEnvironment) {
  const Device device("CPU", "ascend910b3");
  EXPECT_EQ(device.name(), "cpu");
  EXPECT_EQ(device.soc(), "Ascend910B3");
  EXPECT_THAT(device.description(), HasSubstr(std::to_string(device.cores()) + " thread"));
  EXPECT_REFUSED(Device("gpu"), "unknown device 'gpu'");
  EXPECT_REFUSED(Device("cpu", "Ascend1"), "unknown chip 'Ascend1'");

  const ScopedVariable name("TILEWRIGHT_DEVICE", "tpu");
  const ScopedVariable soc("TILEWRIGHT_SOC", "Ascend310P3");
  EXPECT_REFUSED(Device(), "'tpu' (from TILEWRIGHT_DEVICE)");
  EXPECT_EQ(Device("cpu").soc(), "Ascend310P3");
}

TEST(Buffers, TakeAnyRangeAndShareTheirMemory) {
  const Device device;
  EXPECT_THAT(Buffer<int32_t>(device, 2).to_host(), ElementsAre(0, 0));
  EXPECT_THAT(Buffer<int32_t>(device, {2}).to_host(), ElementsAre(2));
  EXPECT_THAT(Buffer<bool>(device, Masks{true, false}).to_host(), ElementsAre(true, false));

  const Buffer<float> first(device, std::list{1.0F, 2.0F});
  Buffer second = first;
  second.copy_from(std::array{3.0F, 4.0F});
  std::array<float, 2> read{};
  first.copy_to(read);
  EXPECT_THAT(read, ElementsAre(3, 4));
}

TEST(Buffers, RefuseImpossibleSizes) {
  const Device device;
  Buffer<float> four(device, 4);
  Floats three(3);
  EXPECT_REFUSED(Buffer<float>(device, -1), "cannot make a buffer of -1 elements");
  EXPECT_REFUSED(Buffer<float>(device, INT64_MAX / 2), "cannot make a buffer");
  EXPECT_REFUSED(Buffer<float>(device, int64_t{1} << 58), "out of memory");
  EXPECT_REFUSED(four.copy_from(three), "expected 4 elements, got 3");
  EXPECT_REFUSED(four.copy_to(three), "expected room for 4 elements, got 3");
}

TEST(Views, StayInsideTheirBuffers) {
  Buffer six = zero_buffer(6);
  constexpr int64_t huge = int64_t{1} << 32;
  EXPECT_EQ(six.view({2, 3}).shape(), Shape(2, 3));
  EXPECT_EQ(six.view({2, 3}).strides(), Shape(3, 1));
  EXPECT_REFUSED(six.view({2, 4}), "reaches element 7, but its buffer has 6 elements");
  EXPECT_REFUSED(six.view({2}, {5}, 1), "reaches element 6");
  EXPECT_REFUSED(six.view({3}, {-1}, 1), "reaches element -1");
  EXPECT_REFUSED(six.view({huge, huge}), "overflows 64 bits");
  EXPECT_REFUSED(six.view({2, huge, huge}), "overflows 64 bits");
  EXPECT_REFUSED(six.view({2}, {1}, INT64_MAX), "overflows 64 bits");
  EXPECT_REFUSED(six.view({-2, -3}), "expected sizes of at least 0");
  EXPECT_REFUSED(six.view({2, 3}, {1}), "a stride for each axis");
  EXPECT_REFUSED(six.view({}), "expected 1 to 5 sizes, got 0");
  EXPECT_REFUSED(six.view({1, 1, 1, 1, 1, 1}), "expected 1 to 5 sizes, got 6");
}

TEST(Launches, EmptyTensorRefused) {
  const Kernel kernel{"scale", scale};
  Buffer none = zero_buffer(0);
  run(kernel, 1, none.view({0, 5}), none.view({0, 5}), 2);
  EXPECT_THAT(none.to_host(), ElementsAre());

  Buffer out = buffer_of(Floats{1, 1});
  const Buffer nothing = Buffer<float>::borrow(Device(), {});
  run(kernel, 1, nothing.view({5, 0}), out.view({1, 2}), 2);
  EXPECT_THAT(out.to_host(), ElementsAre(0, 0));

  const auto fixed = kernel.specialize(none.view({0, 5}), out.view({1, 2}), 2);
  EXPECT_NO_THROW(run(fixed, 1, none.view({0, 5}, {5, 1}), out.view({1, 2}), 2));
}

TEST(Launches, WrongArgumentAccepted) {
  const AnyKernel kernel = Kernel{"scale", scale};
  const Stream stream{Device()};
  Buffer flat = zero_buffer(4);
  const View good = flat.view({2, 2});
  const View fixed = std::as_const(flat).view({2, 2});
  const View halves = zero_buffer<f16>(4).view({2, 2});
  const std::string both_types = "scale: argument 0: expected a tensor of f32, got a tensor of f16";
  EXPECT_REFUSED(stream.launch(kernel, 1, halves, good, 2), both_types);
  EXPECT_REFUSED(stream.launch(kernel, 1, good, good), "expected 3 arguments, got 2");
  EXPECT_REFUSED(stream.launch(kernel, 1, flat, good, 2), "rank 2, got one of shape 4");
  EXPECT_REFUSED(stream.launch(kernel, 1, good, fixed, 2), "argument 1: the kernel writes it");
  EXPECT_REFUSED(stream.launch(kernel, 1, good, 7, 2), "got the number 7");
  EXPECT_REFUSED(stream.launch(kernel, 1, good, good, good), "expected a scalar of i8");
  EXPECT_REFUSED(stream.launch(kernel, 1, good, good, 128), "i8, got the number 128");
  EXPECT_REFUSED(stream.launch(kernel, 1, good, good, 0.5), "i8, got the number 0.5");
  EXPECT_REFUSED(stream.launch(kernel, -1, good, good, 2), "blocks, got -1");
  EXPECT_REFUSED(stream.launch(kernel, int64_t{1} << 31, good, good, 2), "0 to 2147483647 blocks");
  const Kernel meet{"meet", [] { barrier(); }};
  EXPECT_REFUSED(stream.launch(meet, 4097), "4096 blocks for a kernel with a barrier");
  const Kernel hoard{"hoard", [](Tensor<float> x) {
                       const Tile<float> megabyte = load(x, {0}, {1 << 18});
                       barrier();
                       store(x, {1}, megabyte);
                     }};
  EXPECT_REFUSED(stream.launch(hoard, 200, zero_buffer(1).view({1})),
                 "the tiles of all its blocks");
  EXPECT_NO_THROW(stream.synchronize());
}

TEST(Launches, OfASpecialisedKernelNeedItsLayouts) {
  Buffer data = buffer_of(counting(4));
  const View square = data.view({2, 2});
  const auto kernel = Kernel{"scale", scale}.specialize(square, square, 0);
  const Stream stream{Device()};
  stream.launch(kernel, 1, square, square, -3);
  EXPECT_THAT(data.to_host(), ElementsAre(0, -3, -6, -9));

  const View row = data.view({1, 4});
  const View flipped = data.view({2, 2}, {1, 2});
  EXPECT_REFUSED(stream.launch(kernel, 1, row, square, 1), "expected size 2 on axis 0");
  EXPECT_REFUSED(stream.launch(kernel, 1, square, flipped, 1), "expected stride 2 on axis 0");
}

}  // namespace
}  // namespace tw

// What is emitted for a buffer-level kernel runs on the model as the kernel itself does.

#include <fstream>

#include "local/random_program.h"

namespace tw {
namespace {

/// All that the random programs lack, on three rows of `n` elements, with no byte of UB to spare.
void assorted(const Out& data, const Index& n, int64_t room, bool takes_bytes) {
  auto_sync();
  const auto bytes_of = [&](int64_t size) { return ceil_div(n * size, 32) * 32; };
  const LocalBuffer<int16_t> filler((room - (2 * 64) - (3 * bytes_of(4)) - (3 * bytes_of(2))) / 2);
  filler.set(0, 1);
  const LocalBuffer<bool> mask(512);
  const Local x(n);
  const Local y(n);
  const LocalBuffer<f16> halves(n);
  const LocalBuffer<int32_t> integers(n);
  const LocalBuffer<int16_t> bits(n);
  load(x, data, {0}, n);
  abs(y, x, n);
  add(y, y, 1, n);
  sqrt(x, y, n);
  rsqrt(y, y, n);
  div(x, x, y, n);
  reciprocal(y, x, n);
  log(x, x, n);
  sub(x, x, y, n);
  neg(x, x, n);
  exp(y, x, n);
  div(y, y, reduce_sum(y, x, n), n);
  mul(y, y, n, n);
  store(data, {0}, y, n);

  cast(halves, y, n);
  maximum(halves, halves, 0.5, n);
  relu(halves, halves, n);
  mul(halves, halves, reduce_min(halves, LocalBuffer<f16>(n), n), n);
  cast(x, halves, n);
  mul(x, x, 100, n);
  cast(integers, x, n, Rounding::Up);
  fill(bits, 6, n);
  bit_not(bits, bits, n);
  bit_or(bits, bits, bits, n);
  add(integers, integers, reduce_max(bits, bits, n), n);
  cast(y, integers, n);
  store(data, {RandomProgram::length}, y, n);

  copy(x, y, n);
  maximum(x, x, 50, n);
  compare(mask, x, Comparison::Ne, y, n);
  select(y, mask, y, x, n);
  compare(mask, y, Comparison::Lt, 30, n);
  neg(x, x, n);
  select(y, mask, x, y, n);
  if (takes_bytes) {
    const LocalBuffer<int8_t> bytes(64);
    fill(bytes, 1, 64);
    bit_not(bytes, bytes, n % 64);
    add(y, y, reduce_sum(bytes, bytes, 64), n);
  }
  store(data, {2 * RandomProgram::length}, y, n);
}

class Emitted : public OnAChip {
 protected:
  /// With these numbers, each of `stages` gives the kernel's values in as many cycles.
  void expect_same(const Kernel<void(Out, Index)>& general,
                   std::initializer_list<int64_t> numbers) {
    Buffer<float> data{device, RandomProgram::size};
    const auto kernel = general.specialize(data, 0);
    for (const auto& [stage, file] : {std::pair(Stage::AscendC, "kernel.asc"),
                                      {Stage::PtoCpp, "kernel.cpp"},
                                      {Stage::Pto, "kernel.pto"}}) {
      SCOPED_TRACE(file);
      if (stage != Stage::AscendC && GetParam() == "Ascend310P3") {
        EXPECT_THAT([&] { kernel.emit(stage, GetParam()); }, throws<CompileError>("has no PTO"));
        continue;
      }
      const ScratchFolder folder;
      std::ofstream(folder / file) << kernel.emit(stage, GetParam());
      const AnyKernel emitted = AnyKernel::load(folder / file);
      for (const int64_t number : numbers) {
        data.copy_from(RandomProgram::input());
        const auto cycles = static_cast<double>(launch(kernel, data, number).cycles());
        const Floats expected = data.to_host();
        data.copy_from(RandomProgram::input());
        EXPECT_LE(launch(emitted, data, number).cycles(), 1.05 * cycles) << number;
        EXPECT_EQ(data.to_host(), expected) << number;
      }
    }
  }
};

TEST_P(Emitted, RandomPrograms) {
  const unsigned seeds = std::getenv("TILEWRIGHT_TEST_LONG") != nullptr ? 4 : 1;
  for (unsigned seed = 2; seed < 2 + seeds; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    expect_same(RandomProgram(seed, 40).kernel("program"), {0});
  }
}

TEST_P(Emitted, EveryOtherOperation) {
  // What the manual says that the scratch area, `select`, `rsqrt` and compared buffers take.
  const int64_t room = (4 * elements_of_ub(GetParam())) - 8192 - (2 * 64) - 32 - (2 * 224);
  const auto body = [&](Out data, Index n) { assorted(data, n, room, GetParam() == socs[2]); };
  expect_same(Kernel{"assorted", body}, {0, 1, 64, 131, 304});
}

INSTANTIATE_TEST_SUITE_P(Local, Emitted, testing::ValuesIn(socs), name_of_chip);

}  // namespace
}  // namespace tw

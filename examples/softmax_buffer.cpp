// A softmax in the buffer-level API, whose length is read from global memory.
//
// With --csv it also compares the model's cycles with those of a scalar version, and of both as
// written by hand in softmax_buffer.asc.

#include <cstdio>
#include <fstream>
#include <numbers>

#include "example.h"

using Floats = tw::LocalBuffer<float>;
using Real = tw::Scalar<float>;

void softmax(tw::Tensor<const float> in, tw::Tensor<float> out, tw::Tensor<const int32_t> length) {
  const auto n = tw::load_scalar(length, {0});
  const Floats x(n);
  const Floats powers(n);
  const Floats work(n);
  const Floats y(n);

  tw::load(x, in, {0}, n);
  tw::pipe_barrier();

  tw::sub(y, x, tw::reduce_max(x, work, n), n);
  tw::exp(powers, y, n);
  tw::mul(y, powers, 1.0F / tw::reduce_sum(powers, work, n), n);

  tw::pipe_barrier();
  tw::store(out, {0}, y, n);
}

/// e^x for x up to 0, as 2^k e^r. The scalar unit has no instruction for it.
Real scalar_exp(const Real& exponent) {
  const Real x = tw::maximum(exponent, -87.0F);
  const auto k = tw::cast<int32_t>((x * std::numbers::log2e_v<float>)-0.5F);
  const Real r = x - (tw::cast<float>(k) * std::numbers::ln2_v<float>);
  Real series(1);
  for (int term = 7; term > 0; --term) series = 1.0F + (series * r / static_cast<float>(term));
  return series * tw::bitcast<float>(tw::cast<int32_t>((k + 127) << 23));
}

/// It needs no barrier: scalar code is ordered against every pipe.
void scalar_softmax(tw::Tensor<const float> in, tw::Tensor<float> out,
                    tw::Tensor<const int32_t> length) {
  const auto n = tw::load_scalar(length, {0});
  const Floats x(n);
  const Floats y(n);

  tw::load(x, in, {0}, n);
  const Real largest = tw::loop({0, n}, Real(-tw::inf), [&](tw::Index i, const Real& so_far) {
    return tw::maximum(so_far, x.get(i));
  });
  const Real total = tw::loop({0, n}, Real(0), [&](tw::Index i, const Real& so_far) {
    const Real power = scalar_exp(x.get(i) - largest);
    y.set(i, power);
    return so_far + power;
  });
  tw::loop({0, n}, [&](tw::Index i) { y.set(i, y.get(i) / total); });
  tw::store(out, {0}, y, n);
}

constexpr int32_t sizes[] = {256, 1024, 4096, 16384};

/// Launches one version and checks its result.
tw::Report run(Example& example, const tw::Device& device, const tw::AnyKernel& kernel,
               int32_t size, const std::string& what) {
  const std::vector<float> values = wave(size);
  const tw::Buffer<float> in{device, values};
  const tw::Buffer<int32_t> length{device, {size}};
  tw::Buffer<float> out{device, size};
  const tw::Stream stream{device};
  const tw::Report report = stream.launch(kernel, 1, in, out, length);
  example.check(what, out.to_host(), reference_softmax(values, size), 1e-8);
  return report;
}

void compare_cycles(Example& example, const tw::AnyKernel& vector, const std::string& path) {
  const tw::Device model("model", example.device().soc(), {.strict = true});
  const std::pair<std::string, tw::AnyKernel> versions[] = {
      {"scalar", tw::Kernel{"scalar_softmax", scalar_softmax}},
      {"vector", vector},
      {"ascendc_scalar", tw::AnyKernel::load(ASCEND_C_SOURCE, "scalar_softmax")},
      {"ascendc_vector", tw::AnyKernel::load(ASCEND_C_SOURCE, "vector_softmax")}};

  std::string table = "size";
  for (const auto& [name, kernel] : versions) table += "," + name + "_cycles";
  for (const int32_t size : sizes) {
    table += "\n" + std::to_string(size);
    for (const auto& [name, kernel] : versions) {
      const std::string what = name + " softmax of " + std::to_string(size);
      table += "," + std::to_string(run(example, model, kernel, size, what).cycles());
    }
  }
  std::ofstream file(path);
  if (!(file << table << "\n" << std::flush)) {
    throw tw::UsageError("cannot write '" + path + "'; give --csv a file in a writable folder");
  }
  std::printf("The model's estimated cycles on %s, also in %s:\n%s\n", model.soc().c_str(),
              path.c_str(), table.c_str());
}

int main(int argc, char** argv) {
  std::string csv;
  const auto body = [&](Example& example) {
    const tw::Kernel kernel{"softmax", softmax};
    if (example.emits(kernel)) return;
    for (const int32_t size : sizes) {
      const std::string what = "softmax of " + std::to_string(size);
      example.show_cycles(what, {run(example, example.device(), kernel, size, what)});
    }
    if (!csv.empty()) compare_cycles(example, kernel, csv);
  };
  return Example::main(
      argc, argv, "A softmax on buffers of a run-time length.", body,
      {.soc = "Ascend310P3",
       .files = {{"--csv", "Compare the model's cycles for four versions, and write them", csv}}});
}

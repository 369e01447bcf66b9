// Checks each version at several lengths, and prints how long it takes at the last.
//
//   fused CLOCK_MHZ [LENGTH...]

#include <acl/acl.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "kernels.h"

namespace {

constexpr float bias = 0.5F;
constexpr float scale = 1.5F;
constexpr int blocks = 8;
/// Elements after the result, which must stay as they are.
constexpr int guard = 64;

double relu(double x, bool /*is_chosen*/) { return std::max(x + bias, 0.0) * scale; }
double sigmoid(double x, bool /*is_chosen*/) { return scale / (1 + std::exp(-(x + bias))); }
double masked(double x, bool is_chosen) { return is_chosen ? relu(x, true) : x; }

struct Version {
  const char* name;
  void (*launch)(const Arguments&);
  double (*expected)(double x, bool is_chosen) = relu;
  bool is_f16 = false;
};

constexpr Version versions[] = {
    {"three kernels", launch_three_kernels},     {"basic, 16x256", launch_basic},
    {"double-buffered", launch_double_buffered},
#ifdef HAS_LARGE_TILES
    {"32x512 tiles", launch_large_tiles},
#endif
    {"the compiler's", launch_compiled},         {"with a sigmoid", launch_sigmoid, sigmoid},
    {"in f16", launch_in_f16, relu, true},       {"under a mask", launch_masked, masked},
};

void require(aclError status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "an ACL call has failed with the error %d\n", static_cast<int>(status));
  std::exit(1);
}

/// In device memory, as f32 or f16.
class Array {
 public:
  Array(const std::vector<float>& values, bool is_f16)
      : count_(values.size()), bytes_(count_ * (is_f16 ? 2 : 4)), is_f16_(is_f16) {
    std::vector<aclFloat16> halves(count_);
    std::transform(values.begin(), values.end(), halves.begin(), aclFloatToFloat16);
    require(aclrtMalloc(&data_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST));
    require(aclrtMemcpy(data_, bytes_,
                        is_f16 ? static_cast<const void*>(halves.data()) : values.data(), bytes_,
                        ACL_MEMCPY_HOST_TO_DEVICE));
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { aclrtFree(data_); }

  void* data() const { return data_; }

  std::vector<float> to_host() const {
    std::vector<float> values(count_);
    std::vector<aclFloat16> halves(count_);
    require(aclrtMemcpy(is_f16_ ? static_cast<void*>(halves.data()) : values.data(), bytes_, data_,
                        bytes_, ACL_MEMCPY_DEVICE_TO_HOST));
    if (is_f16_) std::transform(halves.begin(), halves.end(), values.begin(), aclFloat16ToFloat);
    return values;
  }

 private:
  void* data_ = nullptr;
  size_t count_;
  size_t bytes_;
  bool is_f16_;
};

double microseconds_of(const Version& version, const Arguments& arguments) {
  aclrtEvent start = nullptr;
  aclrtEvent end = nullptr;
  require(aclrtCreateEvent(&start));
  require(aclrtCreateEvent(&end));
  require(aclrtRecordEvent(start, arguments.stream));
  version.launch(arguments);
  require(aclrtRecordEvent(end, arguments.stream));
  require(aclrtSynchronizeStream(arguments.stream));
  float milliseconds = 0;
  require(aclrtEventElapsedTime(&milliseconds, start, end));
  require(aclrtDestroyEvent(start));
  require(aclrtDestroyEvent(end));
  return 1000.0 * milliseconds;
}

/// Exits if an element is wrong.
double run(const Version& version, int64_t count, aclrtStream stream) {
  constexpr float untouched = -7;
  std::vector<float> inputs(count + guard);
  std::vector<float> choices(count + guard);
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = static_cast<float>(static_cast<int>(i * 37 % 509) - 254) / 128;
    choices[i] = i % 3 == 0 ? 0 : 1;
  }
  const Array x(inputs, version.is_f16);
  const Array y(std::vector(inputs.size(), untouched), version.is_f16);
  const Array mask(choices, false);
  const Array temporary(inputs, false);
  const double microseconds = microseconds_of(
      version,
      {x.data(), y.data(), mask.data(), temporary.data(), count, bias, scale, blocks, stream});

  const std::vector<float> results = y.to_host();
  for (int64_t i = 0; i < count + guard; ++i) {
    const double expected = i < count ? version.expected(inputs[i], choices[i] != 0) : untouched;
    if (std::abs(results[i] - expected) <= (version.is_f16 ? 4e-3 : 1e-5)) continue;
    std::printf("FAIL: %s, length %lld: y[%lld] is %g, and not %g\n", version.name,
                static_cast<long long>(count), static_cast<long long>(i), results[i], expected);
    std::exit(1);
  }
  return microseconds;
}

}  // namespace

int main(int argc, char** argv) {
  const double clock_mhz = argc > 1 ? std::atof(argv[1]) : 0;
  std::vector<int64_t> lengths = {0, 1, 255, 4096, 4097, 70'001, 1 << 20};
  if (argc > 2) lengths.clear();
  for (int i = 2; i < argc; ++i) lengths.push_back(std::atoll(argv[i]));
  if (clock_mhz <= 0 || *std::min_element(lengths.begin(), lengths.end()) < 0) {
    std::fputs("usage: fused CLOCK_MHZ [LENGTH...]\n", stderr);
    return 2;
  }

  aclrtStream stream = nullptr;
  require(aclInit(nullptr));
  require(aclrtSetDevice(0));
  require(aclrtCreateStream(&stream));
  std::printf("%lld elements on %d blocks of %s\n%-18s %10s %9s\n",
              static_cast<long long>(lengths.back()), blocks, aclrtGetSocName(), "version",
              "cycles", "speed-up");
  double unfused = 0;
  for (const Version& version : versions) {
    double microseconds = 0;
    for (const int64_t count : lengths) microseconds = run(version, count, stream);
    if (&version == versions) unfused = microseconds;
    std::printf("%-18s %10.0f %8.2fx\n", version.name, microseconds * clock_mhz,
                unfused / microseconds);
  }
  require(aclrtDestroyStream(stream));
  require(aclrtResetDevice(0));
  require(aclFinalize());
  std::puts("PASS");
}

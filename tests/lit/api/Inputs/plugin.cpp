// A library that does all its work as it is loaded and unloaded.

#include <tilewright/tilewright.h>

#include <cstdio>
#include <numeric>
#include <thread>

namespace {

constexpr int blocks = 64;

void ones(tw::Tensor<int32_t> out) {
  tw::store(out, {tw::block_idx() * 64}, tw::zeros<int32_t>({64}) + 1);
}

void refuse();

/// `synchronize` alone would take the work from the stream's thread.
void finish(const tw::Stream& stream) {
  const tw::Event end = stream.record();
  while (!end.is_done()) std::this_thread::yield();
  stream.synchronize();
}

template <class Kernel>
void print_sum(const char* label, const tw::Device& device, const Kernel& kernel) {
  const tw::Stream stream{device};
  tw::Buffer<int32_t> out{device, blocks * 64};
  stream.launch(kernel, blocks, out);
  finish(stream);
  const std::vector<int32_t> values = out.to_host();
  std::printf("%s: %d\n", label, std::reduce(values.begin(), values.end()));
}

void print_failure() {
  const tw::Stream stream{tw::Device("cpu")};
  stream.launch(tw::Kernel{"refuse", refuse}, blocks);
  try {
    finish(stream);
  } catch (const tw::KernelError& error) {
    std::puts(error.what());
  }
}

const struct Plugin {
  Plugin() {
    print_sum("cpu", tw::Device("cpu"), tw::Kernel{"ones", ones});
    print_failure();
    print_sum("model", tw::Device("model"), tw::Kernel{"ones", ones});
    print_sum("device code", tw::Device("model"),
              tw::Kernel<void(tw::Tensor<int32_t>)>::load("tally.asc"));
  }
  ~Plugin() {
    print_sum("cpu", tw::Device("cpu"), tw::Kernel{"ones", ones});
    print_sum("model", tw::Device("model"), tw::Kernel{"ones", ones});
  }
} plugin;

#line 1 "gbk.cpp"
void refuse() { tw::check(tw::block_idx() < 0); }

}  // namespace

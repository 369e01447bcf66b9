#include <tilewright/ops.h>
#include <tilewright/tilewright.h>

#include <cstdio>

void scale(tw::Tensor<float> x, tw::Scalar<float> factor) {
  tw::store(x, {0}, tw::load(x, {0}, {8}) * factor);
}

int main(int, char** argv) {
  for (const char* name : {"cpu", "model"}) {
    const tw::Device device{name};
    const tw::Stream stream{device};
    tw::Buffer<float> x{device, {2, 2, 2, 2}};
    stream.launch(tw::Kernel{"scale", scale}, 1, x, 3);
    const float scaled = x.to_host()[3];
    stream.launch(tw::AnyKernel::load(argv[1]), 1, x);
    const float negated = x.to_host()[3];
    tw::ops::softmax(stream, x, x);
    std::printf("%s: %g, %g, %g\n", name, scaled, negated, x.to_host()[3]);
  }
  try {
    const tw::Device missing{"abacus"};
  } catch (const tw::UsageError&) {
    std::puts("caught tw::UsageError");
  }
}

// A program that knows only the public headers and the library.

#include <tilewright/tilewright.h>

#include <cstdio>

namespace {

void softmax(tw::Tensor<const float> in, tw::Tensor<float> out) {
  tw::loop({tw::block_idx(), in.size(0), tw::block_num(), tw::buffers(2)}, [&](tw::Index row) {
    auto x = tw::load(in, {row, 0}, {1, 1024}, tw::pad(-tw::inf));
    auto e = tw::exp(x - tw::max(x, 1));
    tw::store(out, {row, 0}, e / tw::sum(e, 1));
  });
}

void count(tw::Tensor<int32_t> out, tw::Index n) {
  const auto lanes = tw::iota({4});
  const auto step = [&](tw::Index i, auto hits, auto trips) {
    const auto is_hit = (lanes == i && !(lanes != lanes)) || (3 == lanes && true);
    hits += tw::select(is_hit, 1, 0);
    return std::tuple{hits, tw::branch(i < 0, [&] { return trips; }, [&] { return trips + 1; })};
  };
  const auto [hits, trips] = tw::loop({0, n}, std::tuple{lanes * 0, tw::Index(0)}, step);
  tw::store(out, {0}, hits);
  tw::print("{} after {} trips", tw::load(out, {0}, {4}), trips);
}

template <class Exception, class Function>
void report(Function function) {
  try {
    function();
  } catch (const Exception& error) {
    std::puts(error.what());
  }
}

/// Is made before anything in the library is used, and so is destroyed after it.
struct AtExit {
  ~AtExit() {
    const tw::Device device("cpu", "Ascend910B2");
    tw::Buffer<float> rows{device, 16};
    const tw::Kernel kernel{"softmax", softmax};
    tw::Stream{device}.launch(kernel, 4, rows.view({4, 4}), rows.view({4, 4}));
    std::printf("at exit: %g\n%s", rows.to_host()[15], kernel.emit(tw::Stage::Pto).c_str());
  }
} at_exit;

}  // namespace

int main() {
  const tw::Device device;
  const tw::Stream stream{device};
  tw::Buffer<int32_t> out{device, 4};
  // CHECK: [1, 1, 0, 2] after 2 trips
  stream.launch(tw::Kernel{"count", count}, 1, out, 2);
  stream.synchronize();

  const auto mismatch = [] {
    const auto narrow = tw::zeros<float>({4, 8});
    const auto wide = tw::zeros<float>({4, 16});
    // CHECK: user_program.cpp:[[@LINE+1]]:{{.*}} error: add: cannot broadcast
    tw::print("{}", narrow + wide);
  };
  report<tw::CompileError>([&] { tw::Kernel{"mismatch", mismatch}; });
  // CHECK: user_program.cpp:[[@LINE+1]]:{{.*}} error: eq: i32 cannot hold 0.5
  report<tw::CompileError>([] { tw::Kernel{"compare", [] { tw::check(0.5 == tw::iota({4})); }}; });
  // CHECK: user_program.cpp:[[@LINE+1]]:{{.*}} error: print: expected 1 value
  report<tw::Error>([] { tw::Kernel{"hole", [] { tw::print("{}"); }}; });
  // CHECK: user_program.cpp:[[@LINE+1]]:{{.*}} error: view: a 5 view
  report<tw::UsageError>([&] { out.view({5}); });

  // CHECK: user_program.cpp:[[@LINE+3]]:{{.*}} error: refuse: expected 0 to
  // CHECK: user_program.cpp:[[@LINE+1]]:{{.*}} error: check failed in block 1: not the first
  const tw::Kernel refuse{"refuse", [] { tw::check(tw::block_idx() == 0, "not the first"); }};
  report<tw::UsageError>([&] { stream.launch(refuse, -1); });
  stream.launch(refuse, 2);
  report<tw::KernelError>([&] { stream.synchronize(); });

  // CHECK: at exit: 0.25
  // CHECK: pto.trowexpanddiv
}

// What the model, the verifiers and the builder say about a wrong buffer-level kernel.

#include "local/chips.h"

namespace tw {
namespace {

using Kind = Finding::Kind;
using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

auto has(Kind kind, const char* message = "") {
  return Contains(AllOf(Field(&Finding::kind, kind), Field(&Finding::message, HasSubstr(message)),
                        Field(&Finding::location, Field(&Location::file, __FILE__))));
}

auto advises(const char* fix) { return Contains(Field(&Finding::fix, HasSubstr(fix))); }

/// Of a kernel that takes 128 elements in and out, and a count.
std::vector<Finding> findings_of(const AnyKernel& kernel, const Device& device,
                                 int64_t count = 64) {
  Buffer<float> out{device, 128};
  const Stream stream{device};
  stream.launch(kernel, 1, Buffer<float>{device, scattered(128)}, out, count);
  try {
    stream.synchronize();
  } catch (const KernelError& error) {
    return error.findings();
  }
  return {};
}

/// Each sync of a loop that loads, computes and stores.
enum class Missing : uint8_t { None, AfterLoad, BeforeStore, BeforeNextLoad, BeforeNextWrite };

auto pipeline_without(Missing missing, bool is_automatic = false) {
  const auto body = [=](In in, Out out, Index n) {
    if (is_automatic) auto_sync();
    const auto order = [&](Missing which, Pipe from, Pipe to) {
      if (which == missing) return;
      set_flag(from, to);
      wait_flag(from, to);
    };
    const Local x(n);
    const Local y(n);
    loop({0, 2}, [&](const Index& i) {
      order(Missing::BeforeNextLoad, Pipe::V, Pipe::Mte2);
      load(x, in, {i * n}, n);
      order(Missing::AfterLoad, Pipe::Mte2, Pipe::V);
      order(Missing::BeforeNextWrite, Pipe::Mte3, Pipe::V);
      add(y, x, 1, n);
      exp(y, y, n);
      order(Missing::BeforeStore, Pipe::V, Pipe::Mte3);
      store(out, {i * n}, y, n);
    });
  };
  return Kernel{"pipeline", body};
}

class Faults : public OnAChip {};

TEST_P(Faults, EachMissingFlagIsARaceUnlessSyncIsAskedFor) {
  const Device inserting("model", GetParam(), {.strict = true, .insert_sync = true});
  EXPECT_THAT(findings_of(pipeline_without(Missing::None), device), IsEmpty());
  EXPECT_THAT(check(pipeline_without(Missing::None), {.soc = GetParam()}).findings, IsEmpty());
  for (const Missing missing : {Missing::AfterLoad, Missing::BeforeStore, Missing::BeforeNextLoad,
                                Missing::BeforeNextWrite}) {
    SCOPED_TRACE(static_cast<int>(missing));
    const auto kernel = pipeline_without(missing);
    EXPECT_THAT(findings_of(kernel, device), has(Kind::Race));
    EXPECT_THAT(check(kernel, {.soc = GetParam()}).findings, has(Kind::Race));
    EXPECT_THAT(findings_of(kernel, inserting), IsEmpty());
    EXPECT_THAT(check(kernel, {.soc = GetParam(), .insert_sync = true}).findings, IsEmpty());
    EXPECT_THAT(findings_of(pipeline_without(missing, true), device), IsEmpty());
  }
}

TEST_P(Faults, TheWayOutIsInTheTermsOfThisApi) {
  const auto racing = pipeline_without(Missing::AfterLoad);
  const auto flag = AllOf(advises("add set_flag(Pipe::Mte2, Pipe::V, "), advises("auto_sync"));
  EXPECT_THAT(findings_of(racing, device), flag);
  EXPECT_THAT(check(racing, {.soc = GetParam()}).findings, flag);

  const auto waits = [](In, Out, Index) { wait_flag(Pipe::Mte2, Pipe::V); };
  const auto overruns = [](In in, Out, Index n) { load(Local(n), in, {0}, n); };
  EXPECT_THAT(findings_of(Kernel{"waits", waits}, device), advises("give each wait one set"));
  EXPECT_THAT(findings_of(Kernel{"overruns", overruns}, device, 136), advises("no edge handling"));
}

TEST_P(Faults, ScalarCodeNeedsNoSync) {
  const auto body = [](In in, Out out, Index n) {
    const Local x(n);
    const Local y(n);
    x.set(0, 5);
    load(x, in, {0}, n);
    fill(y, x.get(1), n);
    y.set(2, y.get(3) + 1);
    y.set(3, reduce_max(y, x, n));
    store(out, {0}, y, n);
    y.set(0, 1);
  };
  EXPECT_THAT(findings_of(Kernel{"scalars", body}, device), IsEmpty());
}

TEST_P(Faults, WrongFlags) {
  const auto waits = [](In, Out, Index) { wait_flag(Pipe::Mte2, Pipe::V); };
  const auto sets = [](In, Out, Index) { set_flag(Pipe::Mte2, Pipe::V); };
  const auto invents = [](In, Out, Index id) {
    set_flag(Pipe::Mte2, Pipe::V, id);
    wait_flag(Pipe::Mte2, Pipe::V, id);
  };
  EXPECT_THAT(findings_of(Kernel{"waits", waits}, device), has(Kind::Deadlock));
  EXPECT_THAT(findings_of(Kernel{"sets", sets}, device), has(Kind::Flag));
  EXPECT_THAT(findings_of(Kernel{"invents", invents}, device, 8), has(Kind::Flag));
}

TEST_P(Faults, WrongOperands) {
  const auto findings = [&](auto use) {
    const auto body = [&](In, Out out, Index n) {
      auto_sync();
      const Local x(128);
      const Local unwritten(128);
      fill(x, 1, 128);
      use(x, unwritten, n);
      store(out, {0}, x, 128);
    };
    return findings_of(Kernel{"operands", body}, device);
  };
  EXPECT_THAT(findings([](auto x, auto, auto n) { add(x.from(8), x, x, n); }), has(Kind::Overlap));
  EXPECT_THAT(findings([](auto x, auto y, auto n) { exp(x, y, 2 * n); }), has(Kind::Uninitialised));
  EXPECT_THAT(findings([](auto x, auto, auto n) { copy(x.from(8), x, n); }),
              has(Kind::Overlap, "%buffer0"));
  EXPECT_THAT(findings([](auto x, auto, auto n) { exp(x.from(1), x.from(1), n); }),
              has(Kind::Alignment));
}

INSTANTIATE_TEST_SUITE_P(Local, Faults, testing::ValuesIn(socs), name_of_chip);

class Limits : public OnAChip {};

TEST_P(Limits, BuffersAreLaidEndToEndAndChecked) {
  const auto body = [](In, Out out, Index n) {
    auto_sync();
    const std::array buffers = {Local(n), Local(n), Local(n), Local(n)};
    for (const Local& each : buffers) fill(each, 1, n);
    store(out, {0}, buffers[0], 8);
    pipe_barrier();
    check(reduce_min(buffers[3], buffers[0], n) == 1);
  };
  const Kernel kernel{"four", body};
  const int64_t most = elements_of_ub(GetParam()) / 4;
  EXPECT_THAT(findings_of(kernel, device, most), IsEmpty());
  EXPECT_THAT(findings_of(kernel, device, most - 7), IsEmpty());
  EXPECT_THAT(findings_of(kernel, device, most + 1), has(Kind::Capacity, "available on"));
  EXPECT_THAT(findings_of(kernel, device, 16384 * 2),
              has(Kind::Capacity, "(%buffer0 takes 131072, %buffer1 takes 131072"));
  EXPECT_THAT(findings_of(kernel, device, INT64_MAX), has(Kind::Capacity, "%buffer0"));
  EXPECT_THAT(findings_of(kernel, device, -1), has(Kind::Capacity, "a length of -1"));
}

TEST_P(Limits, TheScratchAreaIsTakenOnlyByWhatUsesIt) {
  const int64_t all = elements_of_ub(GetParam());
  const int64_t below = all - 2048;
  const auto findings = [&](auto use, int64_t length) {
    const auto body = [&](In, Out out, Index n) {
      auto_sync();
      const Local first(8);
      const Local rest(n - 8);
      fill(first, 2, 8);
      fill(rest, 1, n - 8);
      use(first, rest, out, n);
      pipe_barrier();
      check(reduce_min(rest, rest, n - 8) == 1);
    };
    return findings_of(Kernel{"scratch", body}, device, length);
  };
  const auto apart = [](Local a, Local b, Out, Index) { div(a, b, 3, 8); };
  const auto in_place = [](Local a, Local, Out, Index) { div(a, a, 3, 8); };
  EXPECT_THAT(findings(apart, all), IsEmpty());
  EXPECT_THAT(findings(in_place, below), IsEmpty());
  EXPECT_THAT(findings(in_place, below + 1), has(Kind::Capacity, "below the scratch area"));

  // The 310P stages the end of a store there, if it has turned out to be ragged.
  const auto stores = [](Local a, Local, Out out, Index n) { store(out, {0}, a, 8 - (n % 8)); };
  EXPECT_THAT(findings(stores, all), IsEmpty());
  EXPECT_THAT(findings(stores, below - 1), IsEmpty());
  if (GetParam() == socs[0]) {
    EXPECT_THAT(findings(stores, below + 3), has(Kind::Capacity, "a store of 5 elements"));
  } else {
    EXPECT_THAT(findings(stores, all - 1), IsEmpty());
  }
}

TEST_P(Limits, ConstantLengthsAreCheckedBeforeTheRun) {
  const auto body = [](In, Out, Index n) {
    const Local small(n);
    const Local large(70000);  // blamed
    copy(small, large, n);
  };
  const Kernel kernel{"large", body};
  EXPECT_THAT(findings_of(kernel, device), has(Kind::Capacity, "at least 280000 bytes needed"));
  EXPECT_THAT(check(kernel, {.soc = device.soc()}).findings, has(Kind::Capacity));
  EXPECT_THAT([&] { kernel.emit(Stage::Pto, socs[1]); },
              blames<CompileError>("%buffer1 takes 280000"));
}

TEST_P(Limits, CountsAndOffsetsStayInside) {
  const auto findings = [&](auto use, int64_t count) {
    const auto body = [&](In in, Out out, Index n) {
      auto_sync();
      const Local x(100);
      fill(x, 1, 100);
      use(x, in, out, n);
    };
    return findings_of(Kernel{"bounds", body}, device, count);
  };
  const auto expect_limit = [&](auto use, int64_t last, const char* message = "") {
    EXPECT_THAT(findings(use, last), IsEmpty());
    EXPECT_THAT(findings(use, last + 1), has(Kind::OutOfBounds, message));
    EXPECT_THAT(findings(use, INT64_MAX), has(Kind::OutOfBounds));
  };
  expect_limit([](auto x, In, Out, Index n) { exp(x, x, n); }, 100, "101 elements of %buffer0");
  expect_limit([](auto x, In, Out, Index n) { fill(x.from(96), 0, n); }, 4);
  expect_limit([](auto x, In, Out, Index n) { x.from(90).set(n, 0); }, 9);
  expect_limit([](auto x, In, Out, Index n) { reduce_sum(x, x, n); }, 100);
  expect_limit([](auto x, In in, Out, Index n) { load(x, in, {n}, 64); }, 64);
  expect_limit([](auto x, In, Out out, Index n) { store(out, {n}, x, 64); }, 64);
  EXPECT_THAT(findings([](auto x, In, Out, Index n) { fill(x.from(n), 0, 8); }, -8),
              has(Kind::OutOfBounds));
  EXPECT_THAT(findings([](auto x, In, Out, Index n) { exp(x, x, n); }, -5), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Local, Limits, chips_and_cpu(), name_of_chip);

/// Records the body, and compiles it for the 910B.
auto compiling(auto body) {
  return [=] { Kernel("mistake", [=](In in, Index n) { body(in, n); }).emit(Stage::Pto, socs[1]); };
}

TEST(LocalMistakes, AreBlamedOnTheirLine) {
  const auto expect = [](const char* cause, auto body) {
    EXPECT_THAT(compiling(body), blames<CompileError>(cause));
  };
  expect("cannot stand in a loop", [](In, Index n) {
    loop({0, n}, [](const Index& i) {
      const Local x(i);  // blamed
    });
  });
  expect("a length of at least 0", [](In, Index) {
    const Local x(-1);  // blamed
  });
  expect("more than any buffer holds", [](In, Index n) {
    fill(Local(n), 0, 1 << 20);  // blamed
  });
  expect("9 elements of %buffer0 from 56 on, but it has 64", [](In, Index) {
    fill(Local(64).from(56), 0, 9);  // blamed
  });
  expect("cannot work in place", [](In, Index n) {
    const Local x(n);
    reciprocal(x, x, n);  // blamed
  });
  expect("copy: Ascend910B1 has no instruction for u8", [](In, Index n) {
    copy(LocalBuffer<uint8_t>(n), LocalBuffer<uint8_t>(n), n);  // blamed
  });
  expect("an id from 0 to 7", [](In, Index) {
    set_flag(Pipe::V, Pipe::Mte3, 8);  // blamed
  });
  expect("two different pipes", [](In, Index) {
    wait_flag(Pipe::V, Pipe::V);  // blamed
  });
  expect("i32 cannot hold 0.5", [](In, Index n) {
    fill(LocalBuffer<int32_t>(n), 0.5, n);  // blamed
  });
  expect("packed bits", [](In, Index n) {
    LocalBuffer<bool>(n).get(0);  // blamed
  });
  expect("no clipped tensor", [](In in, Index n) {
    load(Local(n), clip(in, {0}, {4}), {0}, n);  // blamed
  });
  expect("exp: Ascend910B1 has no instruction for i32, only for f16, f32", [](In, Index n) {
    const LocalBuffer<int32_t> x(n);
    exp(x, x, n);  // blamed
  });
  expect("converts f32 to i8", [](In, Index n) {
    cast(LocalBuffer<int8_t>(n), Local(n), n);  // blamed
  });
  expect("only for equality", [](In, Index n) {
    const LocalBuffer<int32_t> x(n);
    compare(LocalBuffer<bool>(n), x, Comparison::Lt, 0, n);  // blamed
  });
  const auto outside = [] {
    const Local x(8);  // blamed
  };
  EXPECT_THAT(outside, blames<CompileError>("belongs inside a kernel"));
}

/// There, `tmov` copies whole blocks, and a `tcmp` for inequality inverts its mask's whole shape.
TEST(LocalOnA2A3, AvoidsWhatTheVendorsLibraryTakesPastTheCount) {
  const auto body = [](Index n) {
    const Local x(n);
    const Local y(n);
    copy(y, x, n);
    compare(LocalBuffer<bool>(n), x, Comparison::Ne, y, n);
  };
  EXPECT_THAT(Kernel("exact", body).emit(Stage::PtoCpp, socs[1]),
              AllOf(HasSubstr("CmpMode::EQ"), testing::Not(HasSubstr("CmpMode::NE")),
                    testing::Not(HasSubstr("TMOV"))));
}

TEST(LocalMistakes, ThereIsNoLlvmIr) {
  EXPECT_THAT([] { pipeline_without(Missing::None).emit(Stage::Llvm); },
              throws<UsageError>("buffer-level kernel"));
}

}  // namespace
}  // namespace tw

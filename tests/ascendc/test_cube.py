"""Matrix products against NumPy. Small whole numbers make every sum exact."""

import numpy as np
import pytest
from programs import Program, random

PROGRAM = Program(
    "cube",
    "__mix__(1, 2)",
    """
/// Sums of x, which is m by k, times y, which is k by n.
template <class T, class Sum, uint16_t m, uint16_t k, uint16_t n>
struct Product {
  static constexpr uint16_t lanes = 32 / sizeof(T), rows = AlignUp(m, 16), depth = AlignUp(k, 32);
  static constexpr uint8_t across = DivCeil(k, lanes), side = lanes > 16 ? lanes : 16;
  LocalTensor<T> a1{A1, 0, 8192}, b1{B1, 32768, 8192}, a2{A2, 0, 8192}, b2{B2, 0, 8192};
  LocalTensor<Sum> c{CO1, 0, 8192};
  MmadParams product{m, n, k, 0, false, true};
  FixpipeParamsV220 drain{n, m, rows, n, false};

  __aicore__ Product(GM_ADDR x, GM_ADDR y) {
    DataCopy(a1, global<T>(x), Nd2NzParams(1, m, k, 0, k, rows, 1, 0));
    DataCopy(b1, global<T>(y), Nd2NzParams(1, k, n, 0, n, depth, 1, 0));
    pass<MTE2_MTE1>();
    for (int i = 0; i < rows / 16; ++i) {
      LoadData(a2[i * across * 16 * lanes], a1[i * 16 * lanes],
               {0, across, rows / 16, 0, 0, false, 0});
    }
    if constexpr (sizeof(T) == 4) {
      const uint8_t pads[4] = {};
      LoadData(b2, b1,
               LoadData3DParamsV2<T>(pads, 1, depth, n, n, k, 0, 0, 1, 1, 1, 1, 1, 1,
                                     true, false, 0));
    } else {
      for (int i = 0; i < across; ++i) {
        LoadDataWithTranspose(b2[i * n * lanes], b1[i * side * lanes],
                              {0, n / side, depth / side, side / 16 - 1, 0});
      }
    }
    pass<MTE1_M>();
  }

  __aicore__ void multiply() {
    Mmad(c, a2, b2, product);
    pass<M_FIX>();
  }
};
using Halves = Product<half, float, 30, 40, 64>;
using Bytes = Product<int8_t, int32_t, 30, 40, 64>;
""",
)


def on_cube(body):
    return PROGRAM.add(f"if ASCEND_IS_AIC {{\n{body}\n}}")


def factors(dtype):
    a, b = random((30, 40), int), random((40, 64), int, seed=1)
    return a.astype(dtype), b.astype(dtype), a @ b


PLAIN = {
    dtype: on_cube(
        f"Product<{t}, {s}, 30, 40, 64> p(x, y); p.multiply();"
        f"Fixpipe(global<{s}>(out), p.c, p.drain);"
    )
    for dtype, t, s in (
        ("f2", "half", "float"),
        ("f4", "float", "float"),
        ("i1", "int8_t", "int32_t"),
    )
}


@pytest.mark.parametrize("dtype", PLAIN)
def test_product(dtype):
    a, b, want = factors(dtype)
    out = np.zeros((30, 64), "i4" if dtype == "i1" else "f4")
    np.testing.assert_array_equal(PROGRAM.clean(PLAIN[dtype], a, b, out), want)


HF32 = on_cube("""
  Product<float, float, 30, 40, 64> p(x, y);
  SetHF32Mode(n > 0 ? HF32Mode::ENABLE : HF32Mode::DISABLE);
  SetHF32TransMode(n == 2 ? HF32TransMode::NEAREST_ZERO : HF32TransMode::NEAREST_EVEN);
  p.multiply();
  Fixpipe(global<float>(out), p.c, p.drain);""")


@pytest.mark.parametrize(("n", "excess"), [(0, 2**-12), (1, 0), (2, 2**-11)])
def test_hf32_rounds_the_factors(n, excess):
    a, b = np.full((30, 40), 1 + 2**-12, "f4"), np.ones((40, 64), "f4")
    assert np.all(PROGRAM.clean(HF32, a, b, np.zeros((30, 64), "f4"), n) == 40 * (1 + excess))


BIAS = on_cube("""
  Halves p(x, y);
  LocalTensor<half> row(C1, 65536, 64);
  LocalTensor<float> bias(C2, 0, 64);
  DataCopy(row, global<half>(y), 64);
  pass<MTE2_MTE1>();
  DataCopy(bias, row, {1, 2, 0, 0});
  pass<MTE1_M>();
  p.product.cmatrixInitVal = false;
  Mmad(p.c, p.a2, p.b2, bias, p.product);
  if (n == 0) PipeBarrier<PIPE_M>();
  p.multiply();
  p.drain.quantPre = QuantMode_t::F322F16;
  p.drain.reluEn = true;
  p.drain.dstStride = 30;
  Fixpipe<half, float, CFG_NZ>(global<half>(out), p.c, p.drain);""")


def test_bias_accumulation_relu_and_fractals():
    a, b, product = factors("f2")
    got = PROGRAM.clean(BIAS, a, b, np.zeros((4, 30, 16), "f2"))
    want = (2 * product + b[0]).clip(0).reshape(30, 4, 16).transpose(1, 0, 2)
    np.testing.assert_array_equal(got, want)


def test_the_compiler_adds_no_sync_on_the_cube():
    a, b, _ = factors("f2")
    [race] = PROGRAM.run(BIAS, a, b, np.zeros((4, 30, 16), "f2"), 1).findings
    assert race["kind"] == "race"
    assert all(line.startswith("Mmad(") for line in PROGRAM.text_at(race))


QUANTISED = on_cube("""
  Bytes p(x, y);
  p.multiply();
  p.drain.quantPre = QuantMode_t::REQ8;
  p.drain.deqScalar = 0x40200000 | (uint64_t{512 - 5} << 37) | (uint64_t{1} << 46);
  Fixpipe(global<int8_t>(out), p.c, p.drain);""")

BY_COLUMN = on_cube("""
  Bytes p(x, y);
  LocalTensor<uint64_t> table(C1, 65536, 64);
  DataCopy(table, global<uint64_t>(out), 64);
  pass<MTE2_FIX>();
  p.multiply();
  p.drain.quantPre = QuantMode_t::VDEQF16;
  // The results overwrite the table.
  const LocalTensor<half> results(C1, 65536, 30 * 64);
  Fixpipe(results, p.c, table, p.drain);
  pass<FIX_MTE3>();
  DataCopy(global<half>(out), results, 30 * 64);""")

CONFIGURED = on_cube("""
  Bytes p(x, y);
  LocalTensor<uint64_t> table(C1, 65536, 64), scales(C2PIPE2GM, 0, 64);
  DataCopy(table, global<uint64_t>(out), 64);
  pass<MTE2_FIX>();
  p.multiply();
  DataCopy(scales, table, {1, 4, 0, 0});
  SetFixPipeConfig(scales);
  SetFixpipeNz2ndFlag(1, 0, 0);
  DataCopy(global<half>(out), p.c,
           DataCopyCO12DstParams(64, 30, 64, 32, QuantMode_t::VDEQF16, 0, false, true));""")


def test_quantisation():
    a, b, product = factors("i1")
    got = PROGRAM.clean(QUANTISED, a, b, np.zeros((30, 64), "i1"))
    np.testing.assert_array_equal(got, (np.rint(2.5 * product) - 5).clip(-128, 127))

    scales = np.arange(64, dtype="f4") / 8
    out = np.zeros((30, 64), "f2")
    out.view("u8").ravel()[:64] = scales.view("u4")
    want = (product * scales).astype("f2")
    for case in (BY_COLUMN, CONFIGURED):
        np.testing.assert_array_equal(PROGRAM.clean(case, a, b, out), want)


UNIT_FLAGS = on_cube("""
  Halves p(x, y);
  p.product.unitFlag = n;
  p.drain.unitFlag = 3;
  for (int i = 0; i < 2; ++i) {
    Mmad(p.c, p.a2, p.b2, p.product);
    Fixpipe(global<float>(out)[i * 30 * 64], p.c, p.drain);
  }""")


def test_unit_flags_stand_for_flags():
    a, b, product = factors("f2")
    out = np.zeros((2, 30, 64), "f4")
    np.testing.assert_array_equal(PROGRAM.clean(UNIT_FLAGS, a, b, out, 3), [product] * 2)
    assert [each["kind"] for each in PROGRAM.run(UNIT_FLAGS, a, b, out, 2).findings] == ["deadlock"]


TOO_SMALL = on_cube("""
  Halves p(x, y);
  p.c = LocalTensor<float>(CO1, 0, 30 * 64);
  p.multiply();""")


def test_whole_fractals_past_the_end_of_a_tensor_are_a_warning():
    a, b, _ = factors("f2")
    result = PROGRAM.run(TOO_SMALL, a, b, a)
    assert result.findings == []
    assert [each["kind"] for each in result.warnings] == ["out-of-bounds"]


NIBBLES = on_cube("""
  LocalTensor<int4b_t> a1(A1, 0, 1024), b1(B1, 512, 4096), a2(A2, 0, 1024), b2(B2, 0, 4096);
  LocalTensor<int32_t> c(CO1, 0, 1024);
  DataCopy(a1, global<int4b_t>(x), 1024);
  DataCopy(b1, global<int4b_t>(y), 4096);
  pass<MTE2_MTE1>();
  LoadData(a2, a1, {0, 1, 1, 0, 0, false, 0});
  LoadDataWithTranspose(b2, b1, {0, 1, 1, 0, 0});
  pass<MTE1_M>();
  Mmad(c, a2, b2, {16, 64, 64, 0, false, true});
  pass<M_FIX>();
  Fixpipe(global<int32_t>(out), c, {64, 16, 16, 64, false});""")


def test_four_bit_product():
    a, b = random((16, 64), int, -9, 8), random((64, 64), int, -9, 8, seed=1)
    x, y = (((m[:, ::2] & 15) | (m[:, 1::2] & 15) << 4).astype("u1") for m in (a, b))
    np.testing.assert_array_equal(PROGRAM.clean(NIBBLES, x, y, np.zeros((16, 64), "i4")), a @ b)


# A 3x3 filter with a stride of 2 over 7x9 pixels of 32 channels, in queues.
CONVOLUTION = on_cube("""
  TPipe pipe;
  TQue<A1, 1> image; TQue<B1, 1> filter; TQue<A2, 1> left; TQue<B2, 1> right; TQue<CO1, 1> sums;
  pipe.InitBuffer(image, 1, 4032); pipe.InitBuffer(filter, 1, 9216);
  pipe.InitBuffer(left, 1, 18432); pipe.InitBuffer(right, 1, 9216); pipe.InitBuffer(sums, 1, 2048);
  auto a1 = image.AllocTensor<half>(), b1 = filter.AllocTensor<half>();
  DataCopy(a1, global<half>(x), 2016);
  DataCopy(b1, global<half>(y), 4608);
  image.EnQue(a1); filter.EnQue(b1);
  auto a2 = left.AllocTensor<half>(), b2 = right.AllocTensor<half>();
  const uint8_t pads[4] = {1, 1, 1, 1};
  LoadData(a2, image.DeQue<half>(),
           LoadData3DParamsV2<half>(pads, 7, 9, 32, 288, 20, 0, 0, 2, 2, 3, 3, 1, 1,
                                    false, false, 2));
  LoadData(b2, filter.DeQue<half>(), {0, 18, 1, 0, 0, true, 0});
  left.EnQue(a2); right.EnQue(b2); image.FreeTensor(a1); filter.FreeTensor(b1);
  auto c = sums.AllocTensor<float>();
  Mmad(c, left.DeQue<half>(), right.DeQue<half>(), {20, 16, 288, 0, false, true});
  sums.EnQue(c); left.FreeTensor(a2); right.FreeTensor(b2);
  Fixpipe(global<float>(out), sums.DeQue<float>(), {16, 20, 32, 16, false});
  sums.FreeTensor(c);""")


def test_convolution():
    image, weights = random((2, 7, 9, 16), int), random((2, 3, 3, 16, 16), int, seed=1)
    padded = np.pad(image, ((0, 0), (1, 1), (1, 1), (0, 0)), constant_values=2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))[:, ::2, ::2]
    got = PROGRAM.clean(
        CONVOLUTION, image.astype("f2"), weights.astype("f2"), np.zeros((4, 5, 16), "f4")
    )
    np.testing.assert_array_equal(got, np.einsum("byxcij,bijcn->yxn", windows, weights))


# Both kinds of core run all of this, and pass over each other's calls.
FUSED = PROGRAM.add("""
  Halves p(x, y);
  p.multiply();
  Fixpipe(global<float>(out), p.c, p.drain);
  if (n == 0) SyncAll<false>();
  if (n == 1) {
    if ASCEND_IS_AIC CrossCoreSetFlag<2, PIPE_FIX>(3);
    if ASCEND_IS_AIV CrossCoreWaitFlag(3);
  }
  const auto half_of_it = global<float>(out)[GetBlockIdx() * 15 * 64];
  LocalTensor<float> t(VECCALC, 0, 15 * 64);
  DataCopy(t, half_of_it, 15 * 64);
  pass<MTE2_V>();
  Abs(t, t, 15 * 64);
  pass<V_MTE3>();
  DataCopy(half_of_it, t, 15 * 64);""")


def test_cube_and_vector_cores_together():
    a, b, product = factors("f2")
    out = np.zeros((30, 64), "f4")
    for n in (0, 1):
        np.testing.assert_array_equal(PROGRAM.clean(FUSED, a, b, out, n), abs(product))
    assert {each["kind"] for each in PROGRAM.run(FUSED, a, b, out, 2).findings} == {"race"}

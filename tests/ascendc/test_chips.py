"""What differs on the 310P and the 950, and that clang builds the headers too."""

import shutil

import numpy as np
import pytest
from programs import Program, random

PROGRAM = Program(
    "chips",
    "__aicore__",
    "template <class T>\nLocalTensor<T> as(uint32_t address) { return {VECCALC, address, 128}; }\n",
)
X = random(2048, int).astype("f2")

SUM = PROGRAM.add("""
  TPipe pipe;
  TQue<VECIN, 1> in;
  TQue<VECOUT, 1> results;
  TBuf<VECCALC> work;
  pipe.InitBuffer(in, 1, 4096);
  pipe.InitBuffer(results, 1, 32);
  pipe.InitBuffer(work, 256);
  auto a = in.AllocTensor<half>();
  if (n == 0) DataCopy(a, global<half>(x), 2048);
  if (n == 1) DataCopyPad(a, global<half>(x), {1, 4096, 0, 0, 0}, {});
  in.EnQue(a);
  a = in.DeQue<half>();
  auto d = results.AllocTensor<half>();
  Duplicate(d, 0, 16);
  Relu(a, a, 2048);
  ReduceSum(d, a, work.Get<half>(), 1000);
  results.EnQue(d);
  in.FreeTensor(a);
  if ASCEND_IS_NOT_AIC {
    if (GetBlockIdx() == 0) DataCopy(global<half>(out), results.DeQue<half>(), 16);
    else results.DeQue<half>();
  } else {
    results.DeQue<half>();
  }
  results.FreeTensor(d);""")

# 32x32 times 32x32. The 310P drains its sums through UB, and the 950's L0A is by columns.
PRODUCT = PROGRAM.add("""
  LocalTensor<half> a1(A1, 0, 1024), b1(B1, 2048, 1024), a2(A2, 0, 1024), b2(B2, 0, 1024);
  LocalTensor<float> c(CO1, 0, 1024), u(VECOUT, 0, 1024);
  DataCopy(a1, global<half>(x), Nd2NzParams(1, 32, 32, 0, 32, 32, 1, 0));
  DataCopy(b1, global<half>(y), Nd2NzParams(1, 32, 32, 0, 32, 32, 1, 0));
  pass<MTE2_MTE1>();
#if __NPU_ARCH__ == 3510
  LoadData(a2, a1, LoadData2DParamsV2(0, 0, 2, 2, 2, 2, false, 0));
  LoadData(b2, b1, LoadData2DParamsV2(0, 0, 2, 2, 2, 2, true, 0));
#else
  for (int i = 0; i < 2; ++i) {
    LoadData(a2[i * 512], a1[i * 256], {0, 2, 2, 0, 0, false, 0});
    LoadData(b2[i * 512], b1[i * 256], {0, 2, 2, 0, 0, true, 0});
  }
#endif
  pass<MTE1_M>();
  Mmad(c, a2, b2, {32, 32, 32, 0, false, true});
#if __NPU_ARCH__ == 2002
  pass<M_V>();
  DataCopyEnhancedParams as_matrix;
  as_matrix.blockMode = BlockMode::BLOCK_MODE_MATRIX;
  DataCopy(u, c, {2, 2, 0, 0}, as_matrix);
  pass<V_MTE3>();
  for (int i = 0; i < 2; ++i) DataCopy(global<float>(out)[i * 16], u[i * 512], {32, 2, 0, 2});
#else
  pass<M_FIX>();
  Fixpipe(global<float>(out), c, FixpipeParamsC310<>(32, 32, 32, 32));
#endif""")


INTEGERS = PROGRAM.add("""
  LocalTensor<int32_t> a(VECCALC, 0, 1000), d(VECCALC, 4096, 16), work(VECCALC, 8192, 256);
  DataCopy(a, global<int32_t>(x), 1000);
  pass<MTE2_V>();
  Duplicate(d, 0, 16);
  ReduceSum(d, a, work, 1000);
  ReduceMax(d[8], a, work, 1000, true);
  pass<V_MTE3>();
  if (GetBlockIdx() == 0) DataCopy(global<int32_t>(out), d, 16);""")

A310P, A950 = "Ascend310P3", "Ascend950PR_9599"
LACKS = [
    (A310P, "Brcb(as<bfloat16_t>(0), as<bfloat16_t>(512), 1, {1, 8});", "Brcb of bf16"),
    (A310P, "ReadGmByPassDCache((__gm__ int32_t*)x);", "ReadGmByPassDCache"),
    (A310P, "SetHF32Mode(HF32Mode::ENABLE);", "SetHF32Mode"),
    (A950, "Mul(as<int8_t>(0), as<int8_t>(0), as<int8_t>(0), 32);", "Mul of i8"),
    (A950, "Abs(as<bfloat16_t>(0), as<bfloat16_t>(0), 32);", "Abs of bf16"),
    (A950, "Cast(as<float>(0), as<int8_t>(512), CAST_NONE, 32);", "Cast from i8 to f32"),
]
ENVIRONMENTS = {A310P: {}, A950: {"CXX": "clang++"} if shutil.which("clang++") else {}}


def on(soc):
    return {"soc": soc, "environment": ENVIRONMENTS[soc]}


@pytest.mark.parametrize(
    ("soc", "case", "words"),
    [pytest.param(soc, PROGRAM.add(body), words, id=words) for soc, body, words in LACKS],
)
def test_a_type_that_the_chip_lacks_is_refused_by_name(soc, case, words):
    [finding] = PROGRAM.run(case, X, X, X, **on(soc)).findings
    assert finding["kind"] == "unsupported"
    assert f"{soc} has no {words}" in finding["message"]


def test_the_950_reduces_integers():
    x = random(1000, "i4", -(10**6), -5)
    got = PROGRAM.clean(INTEGERS, x, x, np.zeros(16, "i4"), **on(A950))
    assert got[[0, 8, 9]].tolist() == [x.sum(), x.max(), x.argmax()]


@pytest.mark.parametrize("soc", ENVIRONMENTS)
def test_a_sum_and_a_product(soc):
    options = on(soc)
    assert PROGRAM.clean(SUM, X, X, np.ones(16, "f2"), **options)[0] == X[:1000].clip(0).sum()
    a, b = X.reshape(2, 32, 32)
    got = PROGRAM.clean(PRODUCT, a, b, np.zeros((32, 32), "f4"), **options)
    np.testing.assert_array_equal(got, a.astype(float) @ b)


def test_a_call_that_the_chip_lacks_is_refused_by_name():
    [finding] = PROGRAM.run(SUM, X, X, np.ones(16, "f2"), 1, soc="Ascend310P3").findings
    assert finding["kind"] == "unsupported"
    assert "Ascend310P3 has no DataCopyPad" in finding["message"]
    assert "DataCopyPad(" in PROGRAM.text_at(finding)[0]

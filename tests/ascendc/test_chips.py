"""What differs on the 310P and the 950, and that clang builds the headers too."""

import shutil

import numpy as np
import pytest
from programs import Program, random

PROGRAM = Program("chips", "__aicore__")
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


@pytest.mark.parametrize(
    ("soc", "compiler"), [("Ascend310P3", None), ("Ascend950PR_9599", "clang++")]
)
def test_a_sum_and_a_product(soc, compiler):
    options = {
        "soc": soc,
        "environment": {"CXX": compiler} if compiler and shutil.which(compiler) else {},
    }
    assert PROGRAM.clean(SUM, X, X, np.ones(16, "f2"), **options)[0] == X[:1000].clip(0).sum()
    a, b = X.reshape(2, 32, 32)
    got = PROGRAM.clean(PRODUCT, a, b, np.zeros((32, 32), "f4"), **options)
    np.testing.assert_array_equal(got, a.astype(float) @ b)


def test_a_call_that_the_chip_lacks_is_refused_by_name():
    [finding] = PROGRAM.run(SUM, X, X, np.ones(16, "f2"), 1, soc="Ascend310P3").findings
    assert finding["kind"] == "unsupported"
    assert "Ascend310P3 has no DataCopyPad" in finding["message"]
    assert "DataCopyPad(" in PROGRAM.text_at(finding)[0]

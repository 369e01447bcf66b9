"""The sync that queues and the compiler imply, and the findings of kernels that lack some."""

import numpy as np
import pytest
from programs import Program, random

PROGRAM = Program(
    "sync",
    prelude="""#include "utils/debug/asc_dump.h"
struct Tiling { uint32_t count; float scale; uint8_t last; };
""",
)
X = random(2048, "f4")
ZEROS = np.zeros(2048, "f4")

# Each value of n but 0 brings in one fault.
QUEUED = PROGRAM.add("""
  TPipe pipe;
  TQue<VECIN, 1> in;
  TQue<VECOUT, 1> results;
  pipe.InitBuffer(in, n == 9 ? 1 : 2, n == 5 ? 200000 : 1024);
  pipe.InitBuffer(results, n == 9 ? 1 : 2, n == 6 ? 1000 - 8 : 1000);
  for (int i = 0; i < 8; ++i) {
    auto a = in.AllocTensor<float>();
    DataCopy(a, global<float>(x)[i * 256 + (n == 7 ? 8 : 0)], 256);
    if (n != 1 && n != 2) in.EnQue(a);
    if (n != 1 && n != 3) a = in.DeQue<float>();
    auto d = results.AllocTensor<float>();
    if (n == 8) in.FreeTensor(a);
    Muls(d, a, 2.0f, 256);
    Add(d, d, a, 256);
    results.EnQue(d);
    if (n != 4 && n != 8) in.FreeTensor(a);
    d = results.DeQue<float>();
    DataCopy(global<float>(out)[i * 256], d, 256);
    results.FreeTensor(d);
  }""")


def test_queues_order_the_pipes_and_two_buffers_overlap_them():
    double, single = (PROGRAM.run(QUEUED, X, X, ZEROS, n) for n in (0, 9))
    for result in (double, single):
        assert result.findings + result.warnings == []
        np.testing.assert_array_equal(result.out, 2 * X + X)
    assert double.cycles < single.cycles


def first_finding(result):
    finding = result.findings[0]
    return finding["kind"], " | ".join(PROGRAM.text_at(finding))


@pytest.mark.parametrize(
    ("n", "kind", "calls"),
    [
        (1, "race", ["Muls(d", "DataCopy(a"]),
        (2, "flag", ["in.DeQue"]),
        (3, "race", ["Muls(d", "DataCopy(a"]),
        (4, "deadlock", ["in.AllocTensor"]),
        (5, "capacity", ["InitBuffer(in"]),
        (6, "out-of-bounds", ["Muls(d"]),
        (7, "out-of-bounds", ["DataCopy(a"]),
        (8, "race", ["DataCopy(a", "Add(d"]),
    ],
)
def test_a_fault_with_queues(n, kind, calls):
    found, lines = first_finding(PROGRAM.run(QUEUED, X, X, ZEROS, n))
    assert found == kind
    assert all(call in lines for call in calls), lines


STATIC = """
  LocalTensor<float> a(VECCALC, 0, 256), d(VECCALC, 1024, 256);
  const auto from = global<float>(x), to = global<float>(out);
  DataCopy(a, from, 256);
"""
STORE = "\n  pass<V_MTE3>();\n  DataCopy(to, d, 256);"

SCALARS = PROGRAM.add(
    STATIC
    + """  const float first = a.GetValue(0);
  Adds(d, a, first, 256);
  d.SetValue(1, d.GetValue(2));
  Mul(d, d, d, 256);
  d(3) = 5;"""
    + STORE
)
OFF = {"TILEWRIGHT_CXXFLAGS": "--cce-auto-sync=off"}


def test_the_compiler_syncs_vector_calls_and_scalars_unless_told_not_to():
    want = (X[:256] + X[0]) ** 2
    want[[1, 3]] = want[2], 5
    np.testing.assert_array_equal(PROGRAM.clean(SCALARS, X, X, ZEROS)[:256], want)

    findings = PROGRAM.run(SCALARS, X, X, ZEROS, environment=OFF).findings
    assert {each["kind"] for each in findings} == {"race"}
    pairs = [PROGRAM.text_at(each) for each in findings]
    assert ["const float first = a.GetValue(0);", "DataCopy(a, from, 256);"] in pairs
    assert ["Mul(d, d, d, 256);", "Adds(d, a, first, 256);"] in pairs


FAULTS = [
    ("race", "Abs(d, a, 256);"),
    ("race", "pass<MTE2_V>(); Abs(d, a, 256);\nDataCopy(to, d, 256);"),
    # A scalar read of other bytes is no reason for the compiler to wait.
    ("race", "d.SetValue(0, 1); d.GetValue(0);\nAbs(d, a, 256);"),
    ("race", "pass<MTE2_MTE3>(); DataCopy(to, a, 256);\nto.SetValue(0, 1);"),
    ("flag", "SetFlag<MTE2_V>(1);"),
    ("flag", "SetFlag<MTE2_V>(1);\nSetFlag<MTE2_V>(1); WaitFlag<MTE2_V>(1);"),
    ("flag", "SetFlag<MTE2_V>(8);"),
    ("flag", "TPipe pipe;\nfor (int i = 0; i < 9; ++i) pipe.AllocEventID<V_S>();"),
    ("deadlock", "WaitFlag<V_MTE3>(2);"),
    ("alignment", "Duplicate(d[1], 0.0f, 8);"),
    ("out-of-bounds", "Duplicate(d, 0.0f, 257);"),
    ("out-of-bounds", "d.SetValue(256, 0);"),
    ("out-of-bounds", "Duplicate(LocalTensor<float>(), 0.0f, 8);"),
    (
        "out-of-bounds",
        "auto at = d.ReinterpretCast<uint32_t>(); Duplicate(at, 1024, 8);"
        "pass<MTE2_V>();\nGather(d[8], a, at, 0, 8);",
    ),
    ("overlap", "pass<MTE2_V>();\nAbs(a[8], a, 128);"),
    ("overlap", "TPipe one;\nTPipe two;"),
    ("uninitialised", "DataCopy(to, d, 256);"),
    ("uninitialised", "to.SetValue(0, d.GetValue(0));"),
    ("capacity", "LocalMemAllocator<Hardware::UB>().Alloc<float, 50000>();"),
    # Counts that have wrapped round, with strides of 0 that keep the call inside its memory.
    ("limit", "DataCopy(to, d, Nz2NdParamsFull(-1, 16, 16, 0, 0, 16, 0));"),
    ("limit", "SetMaskCount();\nCopy(d, d, 1 << 30, 1, {0, 0, 0, 0});"),
    ("trap", 'ascendc_assert(n == 1, "n is %d", n);'),
    ("trap", "TQue<VECIN, 1>().AllocTensor<float>();"),
    ("unsupported", "auto b = d.ReinterpretCast<bfloat16_t>();\nAdd(b, b, b, 8);"),
    ("unsupported", "Cast(d.ReinterpretCast<int32_t>(), a, CAST_NONE, 8);"),
    ("unsupported", "Scatter(d, a, a.ReinterpretCast<uint32_t>(), 0, 8);"),
    ("unsupported", "DataCopy(to, d, Nz2NdParamsFull(-1, 1, -1, 0, 0, 0, 0));"),
    ("unsupported", "uint64_t k;\nGatherMask(d, a, uint8_t(1), true, 99999, {0, 65535, 0, 0}, k);"),
    ("unsupported", "Erf<float, false>(d, a, 8);"),
]


@pytest.mark.parametrize(
    ("case", "kind", "body"),
    [pytest.param(PROGRAM.add(STATIC + body), kind, body, id=body) for kind, body in FAULTS],
)
def test_a_fault_is_found_at_its_line(case, kind, body):
    finding = PROGRAM.run(case, X, X, ZEROS).findings[0]
    assert finding["kind"] == kind
    culprit = body.splitlines()[-1]
    assert PROGRAM.text_at(finding)[0] == culprit
    if kind == "unsupported":
        assert culprit.replace("<", "(").partition("(")[0] in finding["message"]


POOLS = PROGRAM.add("""
  TPipe pipe;
  TBufPool<VECCALC> pools[2];
  pipe.InitBufPool(pools[0], 2048);
  pipe.InitBufPool(pools[1], 2048, pools[0]);
  for (int i = 0; i < 4; ++i) {
    TQueBind<VECIN, VECOUT, 1> through;
    pools[i % 2].InitBuffer(through, 1, 2048);
    auto t = through.AllocTensor<float>();
    DataCopy(t, global<float>(x)[i * 512], 512);
    t.SetUserTag(i * 512);
    through.EnQue(t);
    t = through.DeQue<float>();
    DataCopy(global<float>(out)[t.GetUserTag()], t, 512);
    through.FreeTensor(t);
    if (n == 0) pools[i % 2].Reset();
    if (unlikely(n == 1 && i == 1)) break;
  }""")


def test_pools_share_memory_once_they_are_reset():
    np.testing.assert_array_equal(PROGRAM.clean(POOLS, X, X, ZEROS), X)
    assert PROGRAM.run(POOLS, X, X, ZEROS, 1).findings[0]["kind"] == "race"


# Each block adds its number to what the one before it has stored.
CHAIN = PROGRAM.add("""
  const int me = GetBlockIdx();
  const auto workspace = global<int32_t>(y);
  LocalTensor<int32_t> local(VECCALC, 0, 64);
  LocalTensor<float> t(VECCALC, 256, 8);
  GroupBarrier<PipeMode::MTE3_MODE> barrier(y + 512 * me, 1, 1), before(y + 512 * (me - 1), 1, 1);
  for (int turn = 0; turn < GetBlockNum(); ++turn) {
    if (turn == me) {
      if (n == 3 && me > 0) IBWait(workspace, local, me - 1, 0);
      if (n == 4) WaitPreBlock(workspace, local);
      if (n == 5 && me > 0) before.Wait(0);
      DataCopy(t, global<float>(out), 8);
      pass<MTE2_V>();
      Adds(t, t, me, 8);
      pass<V_MTE3>();
      DataCopy(global<float>(out), t, 8);
      if (n == 3) IBSet(workspace, local, me, 0);
      if (n == 4) NotifyNextBlock(workspace, local);
      if (n == 5) barrier.Arrive(0);
    }
    if (n == 1) SyncAll();
    if (n == 2) SyncAll(workspace, local);
  }""")


@pytest.mark.parametrize("n", range(1, 6))
def test_cores_wait_for_each_other(n):
    assert PROGRAM.clean(CHAIN, X, X, ZEROS, n, blocks=5)[:9].tolist() == [10] * 8 + [0]


def test_cores_that_do_not_wait_race():
    assert PROGRAM.run(CHAIN, X, X, ZEROS, 0, blocks=5).findings[0]["kind"] == "race"


# Block 0 stores data and then a word, for which block 1 waits. Each n from 2 on brings in a fault.
POLLS = PROGRAM.add("""
  const auto words = global<int32_t>(out), data = words[64];
  LocalTensor<int32_t> t(VECCALC, 0, 8);
  using enum CacheLine;
  const auto flush = [&] { DataCacheCleanAndInvalid<int32_t, SINGLE_CACHE_LINE>(words); };
  if (GetBlockIdx() == 0) {
    Duplicate(t, 7, 8);
    pass<V_MTE3>();
    if (n == 5) { words.SetValue(0, 1); flush(); }
    DataCopy(data, t, 8);
    if (n != 2) pass<MTE3_S>();
    words.SetValue(0, n == 5 ? 2 : 1);
    flush();
    return;
  }
  if (n == 1) while (ReadGmByPassDCache((__gm__ int32_t*)out) != 1) {}
  else if (n == 3) { for (int i = 0; i < 99; ++i) flush(); words.GetValue(0); }
  else if (n == 4) while (words.GetValue(0) != 1) {}
  else do flush(); while (words.GetValue(0) < 1);
  DataCopy(t, data, 8);
  pass<MTE2_MTE3>();
  DataCopy(words[128], t, 8);""")


@pytest.mark.parametrize("n", [0, 1])
def test_a_core_that_polls_a_word_is_ordered_after_its_writer(n):
    got = PROGRAM.clean(POLLS, X, X, np.zeros(136, "i4"), n, blocks=2)
    assert got[128:].tolist() == [7] * 8


@pytest.mark.parametrize("n", [2, 3, 4, 5], ids=["early", "no loop", "no flush", "first value"])
def test_a_poll_that_proves_nothing_leaves_a_race(n):
    findings = PROGRAM.run(POLLS, X, X, np.zeros(136, "i4"), n, blocks=2).findings
    races = [sorted(PROGRAM.text_at(each)) for each in findings if each["kind"] == "race"]
    assert ["DataCopy(data, t, 8);", "DataCopy(t, data, 8);"] in races


PRINTS = PROGRAM.add("""
  REGISTER_TILING_DEFAULT(Tiling);
  GET_TILING_DATA(tiling, y);
  LocalTensor<half> t(VECCALC, 32, 16);
  CreateVecIndex(t, tiling.scale, tiling.count);
  AscendC::printf("%d and %.1f\\n", tiling.last, t.GetValue(1));
  DumpTensor(t, 5, 3);
  asc_dump((__ubuf__ half*)t.GetPhyAddr() + 2, 6, 2);
  asc_dump((__gm__ uint32_t*)y, 7, 1);""")


def test_tiling_and_printing():
    tiling = np.array([16, np.float32(0.5).view("u4"), 9], "u4")
    printed = PROGRAM.run(PRINTS, X, tiling, ZEROS).printed
    assert "9 and 1.5\nDumpTensor: desc=5, addr=32, data_type=f16, position=UB" in printed
    lists = [line for line in printed.splitlines() if line.startswith("[")]
    assert lists == ["[0.5, 1.5, 2.5]", "[2.5, 3.5]", "[16]"]

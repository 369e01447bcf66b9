"""Vector calls and copies against NumPy. Lanes that a call must not write keep their 7s."""

import numpy as np
import pytest
from programs import Program, c_type, random

F16, F32, I16, I32, U8, U16, U32 = map(np.dtype, ("f2", "f4", "i2", "i4", "u1", "u2", "u4"))

PROGRAM = Program(
    "vector",
    prelude="""
template <class T>
__aicore__ LocalTensor<T> fetch(GM_ADDR from, uint32_t address, uint32_t count) {
  const LocalTensor<T> tensor(VECCALC, address, count);
  DataCopy(tensor, global<T>(from), count);
  return tensor;
}
""",
)
CASES = []
N = 512


def case(body, a, b, expected, dtype=None, tolerance=0):
    """`body` computes `d` from `a` and `b`. `expected` is its first lanes, or fills it in."""
    b = a if b is None else b
    out = np.full(2 * N, 7, dtype or a.dtype)
    index = PROGRAM.add(f"""
  using T = {c_type(a)};
  auto a = fetch<T>(x, 0, {a.size});
  auto b = fetch<{c_type(b)}>(y, 65536, {b.size});
  auto d = fetch<{c_type(out)}>(out, 81920, {out.size});
  LocalTensor<T> w(VECCALC, 98304, 2048);
  uint64_t odd[2] = {{0xaaaaaaaaaaaaaaaa, 0xaaaaaaaaaaaaaaaa}}, kept = 0;
  PipeBarrier<PIPE_ALL>();
  {body};
  PipeBarrier<PIPE_ALL>();
  DataCopy(global<{c_type(out)}>(out), d, {out.size});""")
    want = out.copy()
    if callable(expected):
        expected(want)
    else:
        want[: np.size(expected)] = np.ravel(expected)
    CASES.append(pytest.param(index, a, b, out, want, tolerance, id=f"{body[:60]}-{a.dtype}"))


def put(where, values):
    return lambda d: d.__setitem__(where, values)


def each(*calls):
    """Runs several calls in one kernel, each into the next 96 lanes of `d`."""
    return "; ".join(call.replace("(d,", f"(d[{96 * i}],") for i, call in enumerate(calls))


def stacked(*results):
    def fill(d):
        for i, result in enumerate(results):
            d[96 * i : 96 * i + len(result)] = result

    return fill


for dtype in (F16, F32, I16, I32):
    a, b = random(N, dtype, -40, 40), random(N, dtype, -40, 40, seed=1)
    p, q, three = a[:77], b[:77], dtype.type(3)
    case(
        each(
            *(f"{name}(d, a, b, 77)" for name in ("Add", "Sub", "Mul", "Max", "Min")),
            *(f"{name}(d, a, T(3), 77)" for name in ("Adds", "Muls", "Maxs", "Mins")),
            "CreateVecIndex(d, T(3), 77)",
        ),
        a,
        b,
        stacked(
            *(f(p, q) for f in (np.add, np.subtract, np.multiply, np.maximum, np.minimum)),
            *(f(p, three) for f in (np.add, np.multiply, np.maximum, np.minimum)),
            np.arange(3, 80),
        ),
    )

for dtype, tolerance in ((F16, 2e-3), (F32, 1e-6)):
    a, b = random(N, dtype, 0.5, 4), random(N, dtype, seed=1)
    p, q = a[:90].astype(float), b[:90].astype(float)
    case(
        each(
            *(f"{name}(d, a, 90)" for name in ("Exp", "Ln", "Sqrt", "Rsqrt", "Reciprocal")),
            *("Abs(d, b, 90)", "Relu(d, b, 90)", "Div(d, b, a, 90)"),
            *("LeakyRelu(d, b, T(0.25), 90)", "Duplicate(d, T(1.5), 90)"),
        ),
        a,
        b,
        stacked(
            *(np.exp(p), np.log(p), p**0.5, p**-0.5, 1 / p, abs(q), q.clip(0), q / p),
            *(np.where(q > 0, q, q / 4), np.full(90, 1.5)),
        ),
        tolerance=tolerance,
    )
    # In place, each block less the first, which the repeat has read by the time it is zeroed.
    lanes = 256 // dtype.itemsize
    case(
        f"Sub(a, a, a, {lanes}, 1, {{1, 1, 0, 8, 8, 0}}); Adds(d, a, T(0), {lanes})",
        a,
        b,
        a[:lanes].reshape(8, -1).astype(float) - a[: lanes // 8],
        tolerance=tolerance,
    )
    fused = ("AddRelu", "SubRelu", "MulAddDst", "FusedMulAdd", "MulAddRelu")
    case(
        each(*(f"{name}(d, a, b, 90)" for name in fused), "Axpy(d, a, T(2), 90)"),
        a,
        b,
        stacked(
            (p + q).clip(0), (p - q).clip(0), p * q + 7, 7 * p + q, (7 * p + q).clip(0), 2 * p + 7
        ),
        tolerance=4 * tolerance,
    )

for dtype, tolerance in ((F16, 1e-3), (F32, 2e-6)):
    a, b = random(N, dtype, 0.5, 4), random(N, dtype, -9, 9, seed=1)
    p, q = a[:90].astype(float), b[:90].astype(float)
    gelu = q / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (q + 0.044715 * q**3)))
    case(
        each(
            *(f"{name}(d, b, 90)" for name in ("Sigmoid", "Silu", "Gelu", "Tanh", "Cosh", "Floor")),
            *("Log2(d, a, w.ReinterpretCast<uint8_t>(), 90)", "Power(d, a, T(1.5), 90)"),
            *("Swish(d, b, 90, T(2))", "ClampMax(d, b, T(1), 90)"),
        ),
        a,
        b,
        stacked(
            *(
                1 / (1 + np.exp(-q)),
                q / (1 + np.exp(-q)),
                gelu,
                np.tanh(q),
                np.cosh(q),
                np.floor(q),
            ),
            *(np.log2(p), p**1.5, q / (1 + np.exp(-2 * q)), q.clip(max=1)),
        ),
        tolerance=tolerance,
    )


def softmax_of(rows, pitch):
    """Also the rows' sums and maxima, a block of each, from lanes 640 and 768."""

    def fill(d):
        (count, length), block = rows.shape, 32 // d.itemsize
        powers = np.exp(rows - rows.max(1, keepdims=True))
        d[: count * pitch].reshape(count, pitch)[:, :length] = powers / powers.sum(1)[:, None]
        d[640:][: count * block] = powers.sum(1).repeat(block)
        d[768:][: count * block] = rows.max(1).repeat(block)

    return fill


for dtype, tolerance in ((F16, 2e-3), (F32, 1e-5)):
    a = random(N, dtype)
    rows = a[:480].reshape(6, 80)[:, :75].astype(float)
    case(
        "const uint32_t shape[] = {6, 75}; using namespace Pattern::Reduce;"
        + each(
            *("Sum(d, a, {6, 80, 75})", "Mean(d, a, w.ReinterpretCast<uint8_t>(), {6, 80, 75})"),
            *("ReduceMax<T, AR>(d, a, shape, true)", "ReduceMin<T, RA>(d, a, shape, true)"),
        ),
        a,
        None,
        stacked(rows.sum(1), rows.mean(1), rows.max(1), rows.min(0)),
        tolerance=tolerance,
    )
    case(
        "SoftMax(d, d[640], d[768], a, SoftMaxTiling(), {6, 80, 6, 75})",
        a,
        None,
        softmax_of(rows, 80),
        tolerance=tolerance,
    )

a = random(2 * 4200, F32)
case(
    "const uint32_t wide[] = {2, 4200}, tall[] = {100, 80}; using namespace Pattern::Reduce;"
    + each("ReduceSum<T, AR, true>(d, a, wide, true)", "ReduceMean<T, RA>(d, a, tall, true)"),
    a,
    a[:8],
    stacked(a.reshape(2, -1).sum(1, float), a[:8000].reshape(100, 80).mean(0, float)),
    tolerance=1e-4,
)

h, g = random(N, F16), random(N, F16, seed=1)
f, e = random(N, F32), random(N, F32, seed=1)
u, v = random(N, U16, 0, 65535), random(N, U16, 0, 65535, seed=1)

case(
    each("And(d, a, b, 90)", "Or(d, a, b, 90)", "Not(d, a, 90)", "ShiftRight(d, a, T(3), 90)"),
    u,
    v,
    stacked((u & v)[:90], (u | v)[:90], ~u[:90], u[:90] >> 3),
)
case("MulAddDst(d, a, b, 300)", h, g, h[:300].astype(F32) * g[:300] + 7, F32, 1e-6)
case("AddReluCast(d, a, b, 300)", f, e, (f + e)[:300].clip(0), F16)
case("d.SetSize(200); d = a * b; d.SetSize(1024)", f, e, (f * e)[:200])

# Masks, repeats and strides.
case(
    "Add(d, a, b, 20, 3, {1, 1, 1, 8, 8, 0})",
    f,
    e,
    lambda d: put(np.s_[:3, :20], f.reshape(-1, 64)[:3, :20] + e[:20])(d.reshape(-1, 64)),
)
case("Muls(d, a, T(2), odd, 2, {1, 1, 8, 8})", h, g, put(np.s_[1:256:2], 2 * h[1:256:2]))
case(
    "Abs(d, a, 64, 2, {2, 1, 16, 8})",
    f,
    e,
    lambda d: put(np.s_[:32:2], abs(f).reshape(-1, 8)[:16])(d.reshape(-1, 8)),
)
case(
    "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>(333);"
    "Sub<T, false>(d, a, b, MASK_PLACEHOLDER, 1, {}); SetMaskNorm(); ResetMask()",
    f,
    e,
    (f - e)[:333],
)
case("SetVectorMask<T>(5); Duplicate<T, false>(d, 1, 0, 2, 1, 1)", f, e, put(np.r_[:5, 8:13], 1))
# A call in count form leaves the mask full.
case("SetVectorMask<T>(5); Abs(w, a, 8); Abs<T, false>(d, a, 0, 1, {})", f, e, abs(f[:64]))
case("Copy(d, a, 64, 2, {1, 0, 8, 1})", f, e, np.tile(f[:16].reshape(2, 1, 8), (1, 8, 1)))
case(
    "SetMaskCount(); Copy(d, a, 80, 2, {1, 2, 10, 32}); SetMaskNorm()",
    f,
    e,
    f.reshape(2, 16, 2, 8)[:, :10, 0],
)

# Casts.
ties = np.resize(np.array([0.5, 1.5, 2.5, -0.5, -1.5, 2.7, -2.7, 3e9], F32), N)
away = np.trunc(ties + np.copysign(0.5, ties))
case(
    each(*(f"Cast(d, a, CAST_{m}, 8)" for m in ("RINT", "FLOOR", "CEIL", "ROUND", "TRUNC"))),
    ties,
    None,
    stacked(
        *(
            whole[:8].astype(float).clip(max=2**31 - 1)
            for whole in (np.rint(ties), np.floor(ties), np.ceil(ties), away, np.trunc(ties))
        )
    ),
    I32,
)
case(
    "Cast(d, a, CAST_NONE, 300)", f * 3e4, None, (f[:300] * F32.type(3e4)).clip(-65504, 65504), F16
)
case("Cast(d, a, CAST_NONE, 64, 3, {1, 1, 8, 4})", h, None, h[:192], F32)
case("Cast(d, a, CAST_NONE, 300)", h * 100, None, np.rint(h[:300] * 100).clip(0, 255), U8)
case(
    "auto n4 = w.ReinterpretCast<int4b_t>(); Cast(n4, a, CAST_FLOOR, 384);"
    "Cast(d, n4, CAST_NONE, 384)",
    h * 3,
    None,
    np.floor(h[:384] * 3).clip(-8, 7),
)
case(
    "SetDeqScale(0.5); Cast(d, a, CAST_NONE, 99)",
    np.arange(N, dtype=I32),
    None,
    np.arange(99) / 2,
    F16,
)
case(
    "d.SetValue(0, ScalarCast<float, int32_t, CAST_FLOOR>(-2.5f)); d(1) = GetBitCount<1>(0xf3)",
    f,
    None,
    [-3, 6],
    I32,
)


# Comparisons. Only whole repeats are compared.
def bits(truths):
    return np.packbits(truths, bitorder="little")


case("Compare(d, a, b, CMPMODE::LT, 200)", f, e, bits((f < e)[:192]), U8)
case("Compares(d, a, T(1), CMPMODE::GE, 256)", h, g, bits(h[:256] >= 1), U8)
CHOOSE = "auto m = w.ReinterpretCast<uint8_t>(); Compare(m, a, b, CMPMODE::GT, 512);"
case(
    CHOOSE + "Select(d, m, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 300)",
    f,
    e,
    np.maximum(f, e)[:300],
)
case(
    CHOOSE + "Select(d, m, a, T(0), SELMODE::VSEL_TENSOR_SCALAR_MODE, 300)",
    h,
    g,
    np.where(h > g, h, 0)[:300],
)
case(
    CHOOSE + "Select(d, m, a, b, SELMODE::VSEL_CMPMASK_SPR, 512)",
    f,
    e,
    np.where(np.tile((f > e)[:64], 8), f, e),
)
case(
    "Compare(a, b, CMPMODE::LE, 64, {}); Select<T, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 1, {})",
    f,
    e,
    np.minimum(f, e)[:64],
)

# Reductions. Whole numbers add up exactly in any order.
many = random(9000, I32, -9, 9).astype(F32)
many[8500] = 20
rows = many[:512].reshape(8, 64)
case("ReduceSum(d, a, w, 8999); d(1) = GetAccVal<T>()", many, e, [many[:8999].sum()] * 2)
case("ReduceSum(d, a, w, 50, 8, 8)", many, e, rows[:, :50].sum())
case("ReduceMin(d, a, w, 8999)", many, e, many.min())
case("ReduceMax(d, a, w, 8999, true)", many, e, [20, U32.type(8500).view(F32)])
case(
    "ReduceMin(d, a, a, odd, 4, 8, true)",
    h,
    g,
    [h[1::2].min(), U16.type(2 * h[1::2].argmin() + 1).view(F16)],
)
case("WholeReduceSum(d, a, 50, 8, 2, 1, 8)", many, e, put(np.s_[:16:2], rows[:, :50].sum(1)))
case(
    "ReduceRepeat<ReduceType::MAX>(d, a, 64, 8, 1, 1, 8)",
    many,
    e,
    np.stack([rows.max(1), rows.argmax(1).astype(U32).view(F32)], 1),
)
case("BlockReduceMin(d, a, 4, 128, 1, 1, 8)", h, g, h.reshape(-1, 16).min(1))
case("PairReduceSum(d, a, 4, 128, 1, 1, 8)", h, g, h[::2] + h[1::2])

# Moving lanes.
order = np.random.default_rng(0).permutation(N).astype(U32)
case(
    "const uint32_t to[] = {5, 12}, from[] = {5, 1}; Broadcast<T, 2, 1>(d, a, to, from)",
    f,
    e,
    np.repeat(f[:5], 12),
)
case("Brcb(d, a, 3, {1, 8})", f, e, np.repeat(f[:24], 8))
case("Gather(d, a, b, 4, 300)", many, order * 4, many[order[:300] + 1])
case("Gatherb(d, a, b, 2, {1, 8})", f, order % 64 * 32, f.reshape(64, 8)[order[:16] % 64])
case("GatherMask(d, a, 4, false, 0, {1, 4, 8, 0}, kept); d(64) = kept", f, e, [*f[1:256:4], 64])
chosen = np.unpackbits(u.view(U8), bitorder="little")[:300] != 0
case("GatherMask(d, a, b, true, 300, {1, 1, 8, 0}, kept); d(kept) = 0", h, u, [*h[:300][chosen], 0])
case("Transpose(d, a)", h, g, h[:256].reshape(16, 16).T)
case(
    "Transpose(d, a, w.ReinterpretCast<uint8_t>(),"
    "{2, 3, 4, 8, TransposeType::TRANSPOSE_NCHW2NHWC})",
    h,
    g,
    h[:192].reshape(2, 3, 32).transpose(0, 2, 1),
)
case(
    "LocalTensor<T> to[16], from[16];"
    "for (int i = 0; i < 16; ++i) { to[i] = d[8 * i]; from[i] = a[32 * i]; }"
    "TransDataTo5HD(to, from, {false, false, 4, 16, 1})",
    f,
    e,
    f.reshape(16, 32).T,
)
best = np.argsort(-f[:288], kind="stable")
case("Sort<T, true>(d, a, b, w, 9)", f, order, np.stack([f[best], order[best].view(F32)], 1))
case(
    "Sort32(w, a, b, 2); const uint16_t lengths[4] = {32, 32};"
    "MrgSort(w[128], MrgSortSrcList<T>{w, w[64]}, MrgSort4Info(lengths, false, 3, 1));"
    "Extract(d, b, w[128], 2)",
    f,
    order,
    -np.sort(-f[:64]),
)

# Copies. Counts round down to blocks, and strides are gaps.
X = "global<T>(x)"
case(f"DataCopy(d, {X}[3], 23); DataCopy(d[32], {X}, 7)", f, e, f[3:19])
case("DataCopy(d, a, {2, 1, 2, 1})", f, e, put(np.r_[:8, 16:24], f[np.r_[:8, 24:32]]))
case(
    f"DataCopyPad(d, {X}, {{2, 20, 4, 1, 0}}, {{true, 1, 2, -1}})",
    f,
    e,
    [-1, *f[:5], -1, -1, *[7] * 8, -1, *f[6:11], -1, -1],
)
case(
    f"DataCopyPad(d, {X}, {{2, 20, 0, 0, 0}}, {{}})",
    f,
    e,
    [*f[:5], *[f[0]] * 3, *f[5:10], *[f[5]] * 3],
)
case(
    f"SetPadValue(T(2)); DataCopyPad(d, {X}, {{1, 20, 0, 0, 0}}, {{false, 0, 3, 0}})",
    f,
    e,
    [*f[:5], 2, 2, 2],
)
BACK = "; PipeBarrier<PIPE_ALL>(); DataCopy(d, global<T>(out), 1024)"
OUT = "global<T>(out)"
case(f"DataCopyPad({OUT}[1], a, {{2, 12, 1, 8, 0}})" + BACK, f, e, [7, *f[:3], 7, 7, *f[16:19]])
case(f"SetAtomicAdd<T>(); DataCopy({OUT}, a, 64); SetAtomicNone()" + BACK, f, e, f[:64] + 7)
case(
    f"SetAtomicMin<T>(); DataCopy({OUT}, a, 64); DisableDmaAtomic()" + BACK,
    3 * f,
    e,
    (3 * f[:64]).clip(max=7),
)
case(f"InitOutput({OUT}, 1001, T(3))" + BACK, f, e, np.full(1001, 3))
case(
    f"DataCopy(d, {X}, Nd2NzParams(1, 8, 32, 0, 64, 8, 1, 0))",
    h,
    g,
    h.reshape(8, 4, 16)[:, :2].transpose(1, 0, 2),
)
case(
    f"DataCopy({OUT}, a, Nz2NdParamsFull(1, 16, 32, 1, 16, 32, 1))" + BACK,
    h,
    g,
    h.reshape(2, 16, 16).transpose(1, 0, 2),
)
case(
    "const SliceInfo to[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}},"
    "from[] = {{3, 20, 2, 1, 64}, {1, 3, 1, 1, 8}};"
    f"DataCopy(d, {X}, to, from, 2)",
    f,
    e,
    f.reshape(8, 64)[1:4:2, np.r_[3:11, 13:21]],
)


@pytest.mark.parametrize(("index", "a", "b", "out", "want", "tolerance"), CASES)
def test_gives_what_numpy_does(index, a, b, out, want, tolerance):
    got = PROGRAM.clean(index, a, b, out)
    if tolerance == 0:
        np.testing.assert_array_equal(got, want)
    else:
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)

"""The 8-bit floats, against ml_dtypes and against NumPy in float64."""

import numpy as np
import pytest
import torch
from kernels import normal, on_tiles, whole
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2, float8_e8m0fnu

import tilewright as tw

FACTORS = [float8_e4m3fn, float8_e5m2]
ALL = [*FACTORS, float8_e8m0fnu]

pytestmark = pytest.mark.filterwarnings("ignore:.*encountered in:RuntimeWarning")


def every(dtype):
    size = np.dtype(dtype).itemsize
    return np.arange(256**size).astype(f"u{size}").view(dtype)


def assert_same(got, expected):
    """Bit for bit, but any NaN stands for another."""
    assert got.dtype == expected.dtype
    got, expected = got.astype(np.float64), expected.astype(np.float64)
    np.testing.assert_array_equal(got, expected)
    is_number = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(got[is_number]), np.signbit(expected[is_number]))


@tw.jit
def convert(x: tw.Tensor, out: tw.Tensor):
    for at in range(0, x.shape[0], 2048):
        tw.copy_out(tw.copy_in(x, [at], [2048]).to(out.dtype), out, [at])


def converted(x, dtype):
    out = np.zeros(x.shape, dtype)
    convert[1](x, out)
    return out


def near_ties(dtype, wide):
    """Each value and each midpoint of two, with their neighbours in a wider type."""
    values = np.unique(every(dtype).astype(np.float64))
    values = values[np.isfinite(values)]
    beyond = values[-1] + (values[-1] - values[-2])
    values = np.concatenate([[-beyond], values, [beyond, 2 * values[-1]]])
    points = np.concatenate([values, (values[1:] + values[:-1]) / 2]).astype(wide)
    points = np.concatenate([points, np.array([-0.0, np.inf, -np.inf, np.nan], wide)])
    return np.concatenate([points, np.nextafter(points, np.inf), np.nextafter(points, -np.inf)])


@pytest.mark.parametrize("dtype", ALL)
def test_every_pattern_widens(target, dtype):
    for wide in (np.float32, np.float16, bfloat16, *ALL):
        expected = every(dtype).astype(np.float32).astype(wide)
        assert_same(converted(every(dtype), wide), expected)


@pytest.mark.parametrize("dtype", ALL)
def test_narrowing_rounds_to_nearest(target, dtype):
    noise = np.random.default_rng(0).integers(0, 2**32, 4096, np.uint32).view(np.float32)
    for x in (every(np.float16), every(bfloat16), np.append(near_ties(dtype, np.float32), noise)):
        assert_same(converted(x, dtype), x.astype(np.float32).astype(dtype))


@pytest.mark.parametrize("dtype", FACTORS)
def test_float64_rounds_once(dtype):
    x = near_ties(dtype, np.float64)
    assert_same(converted(x, dtype), x.astype(dtype))
    assert_same(converted(every(dtype), np.float64), every(dtype).astype(np.float64))


def test_integers(target):
    x = np.arange(-500, 500, dtype=np.int32)
    assert_same(converted(x, float8_e4m3fn), x.astype(np.float32).astype(float8_e4m3fn))
    exact = np.nan_to_num(every(float8_e5m2).astype(np.float64))
    expected = np.clip(np.trunc(exact), -(2**15), 2**15 - 1)
    np.testing.assert_array_equal(converted(every(float8_e5m2), np.int16), expected)
    below_a_tie = np.array([3 * 2**28 - 1, 3 * 2**28], np.int32)
    assert list(converted(below_a_tie, float8_e8m0fnu).astype(float)) == [2**29, 2**30]


@pytest.mark.parametrize("dtype", ALL)
def test_moving_keeps_the_bits(target, dtype):
    @tw.jit
    def rearrange(x: tw.Tensor, out: tw.Tensor, fill):
        tile = tw.copy_in(x, [0, 0], [8, 40], pad_value=4.0).T
        for _ in range(2):
            tile = tw.where(tw.arange(8) < 7, tile, fill)
        tw.copy_out(tile, out, [0, 0])

    x, out = every(dtype).reshape(8, 32), np.zeros((40, 8), dtype)
    rearrange[1](x, out, dtype(0.5))
    expected = np.full((40, 8), 4.0, dtype)
    expected[:32], expected[:, 7] = x.T, 0.5
    np.testing.assert_array_equal(out.view(np.uint8), expected.view(np.uint8))


def test_scalars_comparisons_and_printing(target, capfd):
    @tw.jit(debug=True)
    def inspect(x: tw.Tensor, out: tw.Tensor, limit):
        first = tw.copy_in(x, [0])
        tile = tw.copy_in(x, [0], [4])
        print(first, tile, tile > limit)
        tw.copy_out(first.cast(tw.float32) * 3, out, [0])

    out = np.zeros(1, float8_e5m2)
    inspect[1](np.array([1.125, -448, 2**-9], float8_e4m3fn), out, 1.0)
    printed = "1.125 [1.125, -448, 0.001953125, 0] [true, false, false, false]\n"
    assert (capfd.readouterr().out, float(out[0])) == (printed, 3.5)


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"])
def test_pytorch_tensors(name):
    x = torch.arange(256, dtype=torch.uint8).view(getattr(torch, name))
    out = torch.zeros(256)
    convert[1](x, out)
    assert_same(out.numpy(), x.float().numpy())


@pytest.mark.parametrize(
    "types", [FACTORS, FACTORS[:1] * 2, FACTORS[1:] * 2, (float8_e5m2, bfloat16)]
)
def test_matmul(target, types):
    a, b = normal(33, 70, dtype=types[0]), normal(70, 20, dtype=types[1], seed=1)
    got = on_tiles(tw.matmul, a, b, shape=(33, 20), dtype=np.float32)
    np.testing.assert_allclose(got, a.astype(float) @ b.astype(float), rtol=0, atol=1e-5)


def scaled_factors(m, k, n, dtype):
    """The factors, their scales with a row for each of M and of N, and the product."""
    a, b = normal(m, k, dtype=dtype), normal(k, n, dtype=dtype, seed=1)
    random = np.random.default_rng(2)
    # Beyond the range of float16.
    of_a = random.integers(145, 150, (m, -(-k // 32)), np.uint8)
    of_b = random.integers(105, 110, (n, -(-k // 32)), np.uint8)
    left, right = (np.repeat(2.0 ** (each - 127.0), 32, 1)[:, :k] for each in (of_a, of_b))
    return a, b, of_a, of_b, (a.astype(float) * left) @ (b.astype(float) * right.T)


@pytest.mark.parametrize("dtype", FACTORS)
def test_scales_in_a_loop_past_the_edges(target, dtype):
    @tw.jit
    def product(a: tw.Tensor, b: tw.Tensor, of_a: tw.Tensor, of_b: tw.Tensor, out: tw.Tensor):
        total = tw.zeros_acc([48, 32])
        for k in range(0, a.shape[1], 64, unroll_factor=2):
            left = tw.bind_scale(
                tw.copy_in(a, [0, k], [48, 64]), tw.copy_in(of_a, [0, k // 32], [48, 2])
            )
            right = tw.bind_scale(
                tw.copy_in(b, [k, 0], [64, 32]), tw.copy_in(of_b, [k // 32, 0], [2, 32])
            )
            tw.matmul_acc(total, left, right)
        tw.copy_out(total, out, [0, 0])

    a, b, of_a, of_b, expected = scaled_factors(41, 150, 30, dtype)
    out = np.zeros((41, 30), np.float32)
    product[1](a, b, of_a.view(float8_e8m0fnu), of_b.T.copy().view(float8_e8m0fnu), out)
    np.testing.assert_allclose(out, expected, rtol=0, atol=1e-6 * abs(expected).max())


@pytest.mark.parametrize(("m", "k", "n"), [(31, 64, 32), (128, 128, 32), (20, 80, 128)])
def test_scales_packed_for_the_cube(target, m, k, n):
    @tw.jit
    def product(
        a: tw.Tensor,
        b: tw.Tensor,
        of_a: tw.Tensor,
        of_b: tw.Tensor,
        out: tw.Tensor,
        shapes: tw.ConstExpr,
    ):
        left = tw.bind_scale(whole(a, shapes[0]).to("L0A"), whole(of_a, shapes[2]))
        right = tw.bind_scale(whole(b, shapes[1]), whole(of_b, shapes[3]).to("L0B"))
        tw.copy_out(left @ right, out, [0, 0])

    def packed(scales):
        padded = np.pad(scales, [(0, -len(scales) % 16), (0, scales.shape[1] % 2)])
        blocks = padded.reshape(len(padded) // 16, 16, -1, 2)
        return blocks.transpose(0, 2, 1, 3).copy().view(np.int8)

    a, b, of_a, of_b, expected = scaled_factors(m, k, n, float8_e4m3fn)
    arrays, out = [a, b, packed(of_a), packed(of_b)], np.zeros((m, n), np.float32)
    product[1](*arrays, out, [each.shape for each in arrays])
    np.testing.assert_allclose(out, expected, rtol=0, atol=1e-6 * abs(expected).max())


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, float8_e8m0fnu])
def test_packed_scales_past_their_tensor_are_1(target, dtype):
    @tw.jit
    def product(a: tw.Tensor, b: tw.Tensor, scales: tw.Tensor, out: tw.Tensor):
        of_a = tw.copy_in(scales, [0] * 4, [2, 1, 16, 2], "L1")
        left = tw.bind_scale(tw.copy_in(a, [0, 0], [32, 64], "L0A"), of_a)
        tw.copy_out(left @ whole(b, [64, 16]), out, [0, 0])

    a, b = np.ones((32, 64), float8_e5m2), np.ones((64, 16), float8_e5m2)
    out = np.zeros((32, 16), np.float32)
    product[1](a, b, np.full((1, 1, 16, 2), 4, float8_e8m0fnu).view(dtype), out)
    assert (out.T == [256] * 16 + [64] * 16).all()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x + x, "add: expected floats of at least 16 bits, got 64x64xf8e4m3; cast"),
        (lambda x: x.max(), "reduce: expected floats of at least 16 bits"),
        (lambda x: x.softmax(), "softmax: expected floats of at least 16 bits"),
        (lambda x: x.to(tw.float8_e5m2, tw.RoundMode.Floor), "only rounding to nearest even"),
        (lambda x: tw.bind_scale(x, tw.zeros([64, 4], tw.int8)), "64x2xf8e8m0 for a left"),
        (lambda x: tw.bind_scale(x.to(tw.float16), x), "of f8e4m3 or f8e5m2, got 64x64xf16"),
        (lambda x: tw.bind_scale(x, tw.zeros([4, 1, 16, 2], tw.int8)), "either factor"),
        (lambda x: tw.bind_scale(x, tw.zeros([4, 2, 16, 2], tw.int8)), r"\[4, 1, 16, 2\] in L0A"),
    ],
)
def test_mistakes(function, message):
    with pytest.raises(tw.CompileError, match=message):
        on_tiles(function, np.zeros((64, 64), float8_e4m3fn))

"""float64: all of the language on the cpu, and data movement on Ascend."""

import math
from fractions import Fraction

import numpy as np
import pytest
import torch
from kernels import normal, on_tiles
from ml_dtypes import bfloat16

import tilewright as tw

pytestmark = pytest.mark.filterwarnings("ignore:.*encountered in:RuntimeWarning")

SPECIAL = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, -1e-310, 1.7e308, 1, -1])


def doubles(*shape, seed=0):
    return normal(*shape, dtype=np.float64, seed=seed)


def test_moving_keeps_the_bits(target):
    @tw.jit
    def rearrange(x, rows: tw.Tensor, out: tw.Tensor, fill):
        matrix = tw.global_tensor(x, [6, 7])
        padded = tw.copy_in(matrix, [0, 0], [8, 8], pad_value=0.1)
        gathered = tw.gather(matrix, [0], 0, tw.copy_in(rows, [0], [3]), pad_value=-0.3)
        repeated = tw.copy_in(matrix, [2, 0], [1, 8]).broadcast_to(2, 8)
        filled = tw.full([2, 4], fill).reshape(1, 8)
        tw.copy_out(tw.concat(padded.T, gathered, repeated, filled), out, [0, 0])
        tw.copy_out(tw.copy_in(matrix, [5, 6]), out, [14, 0])

    x = np.random.default_rng(0).integers(0, 2**64, (6, 7), np.uint64).view(np.float64)
    out = np.zeros((15, 8))
    rearrange[1](x, np.array([4, 9, 0], np.int32), out, math.pi)
    expected = np.zeros((15, 8))
    expected[:8] = np.pad(x, [(0, 2), (0, 1)], constant_values=0.1).T
    expected[8:11] = -0.3
    expected[[8, 10, 11, 12], :7] = x[[4, 0, 2, 2]]
    expected[13], expected[14, 0] = math.pi, x[5, 6]
    np.testing.assert_array_equal(out.view(np.uint64), expected.view(np.uint64))


@pytest.mark.parametrize(
    ("name", "function"),
    [("mul", lambda x: x * 2), ("cast", lambda x: x.to(tw.float32)), ("matmul", lambda x: x @ x)],
)
def test_ascend_refuses_to_compute(name, function):
    @tw.jit
    def kernel(x: tw.Tensor, FUNCTION: tw.ConstExpr):
        tile = tw.copy_in(x, [0, 0], [16, 16])
        tile = FUNCTION(tile)
        tw.copy_out(tile.to(x.dtype), x, [0, 0])

    tw.set_platform("Model")
    with pytest.raises(tw.CompileError, match=f"{name}: .* can move f64.* on the cpu") as caught:
        kernel[1](doubles(16, 16), function)
    assert "tile = FUNCTION(tile)" in str(caught.value)


@pytest.mark.parametrize(
    ("function", "reference"),
    [
        (lambda a, b: (a + b) * 0.1 - a / b, None),
        (lambda a, b: a / 3 + abs(-b) ** 2, None),
        (lambda a, b: a % b, None),
        (lambda a, b: a / b.max(1, keep_dims=True), lambda a, b: a / b.max(1, keepdims=True)),
        (lambda a, b: a.sqrt() + b.floor(), lambda a, b: np.sqrt(a) + np.floor(b)),
        (tw.maximum, np.maximum),
        (
            lambda a, b: tw.where(a > b * (1 + 1e-15), a, 0.1),
            lambda a, b: np.where(a > b * (1 + 1e-15), a, 0.1),
        ),
        (lambda a, b: a * b.to(tw.float16), lambda a, b: a * b.astype(np.float16)),
        (lambda a, b: tw.sort(a)[0], lambda a, b: np.sort(a)),
    ],
)
def test_exact_operations(function, reference):
    a, b = doubles(3, 37), doubles(3, 37, seed=1)
    a[0, :10], b[1, :10], b[2, :5] = SPECIAL, SPECIAL, a[2, :5]
    np.testing.assert_array_equal(on_tiles(function, a, b), (reference or function)(a, b))


@pytest.mark.parametrize(
    "name",
    [
        "exp",
        "exp2",
        "log",
        "log2",
        "rsqrt",
        "sin",
        "cos",
        "tan",
        "sinh",
        "cosh",
        "tanh",
        "sigmoid",
        "erf",
    ],
)
def test_functions_are_within_4_ulp(name):
    random = np.random.default_rng(0)
    spread = np.ldexp(doubles(1000), random.integers(-1074, 1020, 1000))
    x = np.concatenate([SPECIAL, spread, doubles(1000), random.uniform(-1100, 1100, 2000), [710.4]])
    reference = {
        "rsqrt": lambda x: 1 / np.sqrt(x),
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
        "erf": lambda x: torch.erf(torch.tensor(x.astype(float))).numpy(),
    }.get(name) or getattr(np, name)
    if name == "sigmoid":
        x = np.maximum(x, -709)
    got, exact = on_tiles(getattr(tw, name), x), reference(x.astype(np.longdouble))
    is_finite = np.isfinite(exact.astype(float))
    np.testing.assert_array_equal(got[~is_finite], exact.astype(float)[~is_finite])
    errors = abs(got - exact) / np.spacing(abs(exact.astype(float)))
    assert errors[is_finite].max() <= 4


def test_pow_refuses_what_it_cannot_do_well():
    with pytest.raises(tw.CompileError, match=r"pow: on f64, .* exp\(y \* log\(x\)\)"):
        on_tiles(lambda x: x**1.5, doubles(4))


@pytest.mark.parametrize(
    ("function", "reference"),
    [
        (lambda x: x.sum(1), lambda x: x.sum(1)),
        (lambda x: x.prod(0), lambda x: x.prod(0)),
        (lambda x: x.sum(0, 1), lambda x: x.sum().reshape(1)),
        (lambda x: x.min(1), lambda x: x.amin(1)),
        (lambda x: x.argmax(1).to(tw.float64), lambda x: x.argmax(1).double()),
        (lambda x: x.softmax(), lambda x: x.softmax(1)),
        (
            lambda x: tw.layer_norm(x, 1.1, 0.1, 0.3)[0],
            lambda x: torch.layer_norm(x, [75], eps=0.3) * 1.1 + 0.1,
        ),
        (lambda x: tw.matmul(x, x.T, x.max(1)), lambda x: x @ x.T + x.amax(1)),
        (lambda x: x.T @ x.to(tw.float32), lambda x: x.T @ x.float().double()),
    ],
)
def test_reductions_and_matmul(function, reference):
    x = doubles(19, 75)
    expected = reference(torch.tensor(x)).numpy()
    got = on_tiles(function, x, shape=expected.shape)
    np.testing.assert_allclose(got, expected, rtol=1e-14, atol=1e-13)


def rounded(x, mode, fraction_bits):
    """By exact arithmetic, for a result that is normal."""
    x = Fraction(x)
    exponent = x.numerator.bit_length() - x.denominator.bit_length()
    unit = Fraction(2) ** (exponent - fraction_bits)
    steps = x / unit
    down, up = math.floor(steps), math.ceil(steps)
    away = math.floor(abs(steps) + Fraction(1, 2)) * (1 if x > 0 else -1)
    choices = {"Rint": round(steps), "Round": away, "Floor": down, "Ceil": up}
    choices |= {"Trunc": math.trunc(steps), "Odd": down if down % 2 else up}
    return float(choices[mode] * unit)


@pytest.mark.parametrize("mode", ["Rint", "Round", "Floor", "Ceil", "Trunc", "Odd"])
def test_casts_round_once(mode):
    def check(x, dtype, fraction_bits):
        got = on_tiles(lambda t: t.to(dtype, tw.RoundMode[mode]), x, dtype=dtype).astype(float)
        assert list(got) == [rounded(each, mode, fraction_bits) for each in x.tolist()]

    for dtype, bits in [(np.float32, 23), (np.float16, 10), (bfloat16, 7)]:
        ties = 1 + np.arange(8) * 2.0 ** -(bits + 1)
        x = np.concatenate([ties, np.nextafter(ties, 2), np.nextafter(ties, 0)])
        check(np.concatenate([x, -x]), dtype, bits)
    whole = 2**60 + np.arange(0, 1024, 64) + np.array([[0], [1], [-1]])
    check(np.concatenate([whole, -whole]).ravel(), np.float64, 52)


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.uint32, np.int64])
def test_casts_to_integers_saturate(dtype):
    x = np.array([-2.7, 2**31 - 0.5, 2**31 + 1, 2**53 - 1, 1e300, -1e300, np.nan, 2**24 + 1])
    limits = np.iinfo(dtype)
    expected = [min(max(int(each), limits.min), limits.max) for each in np.nan_to_num(x)]
    got = on_tiles(lambda t: t.to(dtype), x, dtype=dtype)
    assert got.tolist() == expected
    assert on_tiles(lambda t: t.to(tw.float64), got, dtype=float).tolist() == [
        *map(float, expected)
    ]


def test_numbers_keep_all_their_bits(capfd):
    @tw.jit(debug=True)
    def accumulate(x: tw.Tensor, gain):
        total = 0.1
        for i in range(2):
            total += tw.copy_in(x, [i]) * (1 / float(gain))
        print(total)
        tw.atomic_add(tw.full([1], total), x, [2])

    x = torch.tensor([0.7, 0.9, 1e-12], dtype=torch.float64)
    accumulate[1](x, 0.3)
    total = 0.1 + 0.7 * (1 / 0.3) + 0.9 * (1 / 0.3)
    assert (float(x[2]), capfd.readouterr().out) == (total + 1e-12, f"{total}\n")


def test_a_float_argument_is_as_wide_as_the_arrays():
    seen = []

    @tw.jit
    def kernel(x, number):
        seen.append(number.dtype)

    for array, number in [("f8", np.float32(1)), ("f8", 1.0), ("f4", 1.0), ("f4", np.float64(1))]:
        kernel[1](np.zeros(1, array), number)
    assert seen[:3] == [tw.float32, tw.float64, tw.float32]
    assert tw.float64 not in seen[3:]

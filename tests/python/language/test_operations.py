"""Operations on tiles, against NumPy and PyTorch in float64."""

import math
import operator

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from kernels import normal, on_tiles

import tilewright as tw

INTEGERS = [np.int8, np.int16, np.int32, np.int64, np.uint8]
DTYPES = [*INTEGERS, np.float16, np.float32]
SHAPES = arrays.array_shapes(max_dims=3, max_side=11)


def small(shape, dtype, seed=0):
    return np.random.default_rng(seed).integers(1, 10, shape).astype(dtype)


UNARY = {
    **{name: getattr(np, name) for name in "exp exp2 log log2 sqrt sin cos tan".split()},  # noqa: SIM905
    **{name: getattr(np, name) for name in "sinh cosh tanh floor ceil abs".split()},  # noqa: SIM905
    "rsqrt": lambda x: x**-0.5,
    "erf": np.vectorize(math.erf),
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}


@pytest.mark.parametrize("name", UNARY)
def test_unary_as_function_and_method(target, name):
    x = np.linspace(0.1 if name in ("log", "log2", "sqrt", "rsqrt") else -1.4, 1.4, 21, dtype="f4")
    out = on_tiles(lambda t: tw.concat(getattr(tw, name)(t), getattr(t, name)()), x, shape=(2, 21))
    np.testing.assert_allclose(out, [UNARY[name](x.astype(float))] * 2, rtol=1e-5, atol=1e-6)


BINARY = [
    *((op, op) for op in (operator.add, operator.sub, operator.mul)),
    *((tw.maximum, np.maximum), (tw.minimum, np.minimum)),
    *((tw.less, np.less), (tw.greater_equal, np.greater_equal), (operator.ne, np.not_equal)),
]


@settings(max_examples=12)
@given(
    arrays.mutually_broadcastable_shapes(num_shapes=2, min_dims=1, max_dims=3, max_side=11),
    st.sampled_from(DTYPES),
    st.sampled_from(BINARY),
)
def test_binary_broadcasts(target, shapes, dtype, ops):
    a, b = (small(shape, dtype, seed) for seed, shape in enumerate(shapes.input_shapes))
    expected = ops[1](a, b)
    out = on_tiles(ops[0], a, b, shape=expected.shape, dtype=expected.dtype)
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (7 - x) * (x // 3) + x % -4 + 20 // (x | 1),
        lambda x: (x << 2) ^ (x >> 1) & ~x | (3 & x),
        lambda x: -(x**2) + 2 ** abs(x) + (+x),
        lambda x: x * ((0 < x) & (x != 4) | (x < -5)),  # noqa: SIM300
    ],
)
def test_integer_operators_are_numpys(target, function):
    x = np.arange(-9, 10, dtype=np.int32)
    np.testing.assert_array_equal(on_tiles(function, x), function(x))


def test_division_follows_asctile(target):
    x = np.array([-7, 7, 1], np.int32)
    assert on_tiles(lambda t: t / 2, x).tolist() == [-3, 3, 0]
    assert on_tiles(lambda t: t // 2, x.astype("f4")).tolist() == [-3.5, 3.5, 0.5]


def test_numbers_of_numpy_and_functions_of_scalars(target):
    x = normal(8)
    out = on_tiles(lambda t: np.float32(2) * t / tw.sqrt(16) + tw.exp(tw.block_idx()), x)
    np.testing.assert_allclose(out, x / 2 + 1, rtol=1e-6)


def test_where_takes_scalars_on_either_side(target):
    x = np.array([-2, 0, 3], np.int32)
    assert on_tiles(lambda t: tw.where(t > 0, tw.block_num() + 4, -1), x).tolist() == [-1, -1, 5]
    assert on_tiles(lambda t: tw.where(t.reshape(3, 1) < t, t, 9), x, shape=(3, 3)).tolist() == [
        *([9, 0, 3], [9, 9, 3], [9, 9, 9])
    ]


@settings(max_examples=12)
@given(SHAPES, st.sampled_from([np.int32, np.float16, np.float32]), st.booleans(), st.data())
def test_reductions(target, shape, dtype, keep, data):
    name = data.draw(st.sampled_from(["sum", "max", "min"]))
    axes = data.draw(arrays.valid_tuple_axes(len(shape)))
    x = small(shape, dtype)
    expected = getattr(x.astype(float), name)(axes or None, keepdims=keep and bool(axes))
    expected = np.atleast_1d(expected).astype(dtype)

    def reduce(tile):
        result = getattr(tile, name)(*axes, keep_dims=keep)
        assert result.shape == expected.shape if axes else isinstance(result, tw.PlainValue)
        return result

    np.testing.assert_array_equal(on_tiles(reduce, x, shape=expected.shape), expected)


def test_product_argmin_and_sort(target):
    x = normal(3, 10)
    np.testing.assert_allclose(on_tiles(lambda t: t.prod(0), x, shape=10), x.prod(0), rtol=1e-5)
    found = on_tiles(lambda t: t.argmin(1), x, shape=3, dtype=np.int32)
    assert found.tolist() == x.argmin(1).tolist()
    np.testing.assert_array_equal(on_tiles(lambda t: tw.sort(t)[0], x), np.sort(x))
    order = on_tiles(lambda t: tw.sort(t, descending=True)[1], x, dtype=np.int32)
    np.testing.assert_array_equal(order, np.argsort(-x))


@settings(max_examples=12)
@given(SHAPES, st.sampled_from(DTYPES), st.data())
def test_transpose_and_slice(target, shape, dtype, data):
    order = data.draw(st.permutations(range(len(shape))))
    starts = [data.draw(st.integers(0, extent - 1)) for extent in shape]
    sizes = [data.draw(st.integers(1, e - s)) for e, s in zip(shape, starts, strict=True)]
    x = np.arange(math.prod(shape)).reshape(shape).astype(dtype)
    window = tuple(slice(start, start + size) for start, size in zip(starts, sizes, strict=True))
    expected = x[window].transpose(order)
    out = on_tiles(lambda t: tw.copy(t, starts, sizes).transpose(*order), x, shape=expected.shape)
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(
    ("ours", "numpys"),
    [
        (lambda t: t.reshape(-1, 2).T, lambda x: x.reshape(-1, 2).T),
        (lambda t: t.expand_dims(0, -1), lambda x: np.expand_dims(x, (0, -1))),
        (lambda t: t.squeeze(), np.squeeze),
        (lambda t: tw.ravel(t), np.ravel),
        (lambda t: t.broadcast_to([2, 3, 4, 6]), lambda x: np.broadcast_to(x, (2, 3, 4, 6))),
        (lambda t: tw.concat(t, t + 1, dim=1), lambda x: np.concatenate([x, x + 1], 1)),
        (lambda t: tw.reindex(t, 17 - tw.arange(5) * 3), lambda x: x.ravel()[17::-3][:5]),
        (lambda t: tw.broadcast_tensors(t, tw.arange(2, 8))[1], lambda x: x * 0 + range(2, 8)),
        (lambda t: tw.full_like(t, 3) + tw.zeros_like(t), lambda x: x * 0 + 3),
        (lambda t: tw.bitcast(t.to(tw.float32), tw.int32), lambda x: x.astype("f4").view("i4")),
    ],
)
def test_shapes(target, ours, numpys):
    x = np.arange(18, dtype=np.int32).reshape(3, 1, 6)
    expected = numpys(x)

    def checked(tile):
        result = ours(tile)
        assert (result.shape, result.rank) == (expected.shape, expected.ndim)
        return result

    np.testing.assert_array_equal(on_tiles(checked, x, shape=expected.shape), expected)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("Default", [-2, -1, 0, 1, 2]),
        ("Rint", [-2, -2, 0, 2, 3]),
        ("Round", [-3, -2, 1, 2, 3]),
        ("Floor", [-3, -2, 0, 1, 2]),
        ("Ceil", [-2, -1, 1, 2, 3]),
        ("Trunc", [-2, -1, 0, 1, 2]),
    ],
)
def test_round_modes(target, mode, expected):
    x = np.array([-2.5, -1.5, 0.5, 1.5, 2.7], np.float32)
    out = on_tiles(lambda t: t.to(tw.int32, tw.RoundMode[mode]), x, dtype=np.int32)
    assert out.tolist() == expected


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16])
def test_narrowing_saturates(target, dtype):
    x = np.array([-70000, -5, 100, 300, 70000], np.int32)
    expected = x.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    assert on_tiles(lambda t: t.to(dtype), x, dtype=dtype).tolist() == expected.tolist()


def test_a_cast_there_and_back_rounds(target):
    out = on_tiles(lambda t: t.to(tw.float16).to(tw.float32), np.array([2049], np.float32))
    assert out.tolist() == [2048]


def test_normalisations(target):
    x, gamma, beta = normal(3, 20), normal(20, seed=1), normal(20, seed=2)
    exact = [torch.tensor(each, dtype=torch.float64) for each in (x, gamma, beta)]
    functional = torch.nn.functional

    def check(function, expected):
        out = on_tiles(function, x, gamma, beta, shape=expected.shape)
        np.testing.assert_allclose(out, expected, rtol=1e-4, atol=1e-5)

    check(lambda t, g, b: tw.softmax(t), exact[0].softmax(-1))
    check(
        lambda t, g, b: tw.rms_norm(t, g, 0.1), functional.rms_norm(exact[0], [20], exact[1], 0.1)
    )
    check(
        lambda *t: tw.layer_norm(*t, 0.1)[0], functional.layer_norm(exact[0], [20], *exact[1:], 0.1)
    )
    variance = exact[0].var(1, correction=0)
    check(lambda *t: tw.layer_norm(*t, 0.1)[1], exact[0].mean(1))
    check(lambda *t: tw.layer_norm(*t, 0.1)[2], (variance + 0.1).rsqrt())
    check(lambda *t: tw.layer_norm(*t, 0.1, output_rstd=False)[2], variance)


@pytest.mark.parametrize(
    ("limit", "lanes"),
    [
        ({"count": 70}, range(70)),
        ({"bits": [0, 1 << 63 | 0b101]}, [0, 2, 63, 64, 66]),
    ],
)
def test_mask_limits_arithmetic(target, limit, lanes):
    @tw.jit
    def function(tile):
        with tw.mask(**limit, other=7):
            inside = tile * 2
        return inside + 1

    x = normal(100)
    expected = np.full(100, 8, np.float32)
    expected[lanes] = x[lanes] * 2 + 1
    np.testing.assert_array_equal(on_tiles(function, x), expected)


def test_bfloat16_has_all_arithmetic(target):
    @tw.jit
    def kernel(x: tw.Tensor):
        t = tw.copy_in(x, [0, 0], [3, 5])
        tw.copy_out(t.exp() / t.sum(1, keep_dims=True), x, [0, 0])

    x = torch.linspace(0.5, 2, 15).reshape(3, 5).bfloat16()
    expected = x.double().exp() / x.double().sum(1, keepdim=True)
    kernel[1](x)
    torch.testing.assert_close(x.double(), expected, rtol=2e-2, atol=0)


def test_names_that_work_on_the_host():
    assert [tw.ceildiv(x, 2) for x in (-7, 0, 7, 8)] == [-3, 0, 4, 4]
    assert tw.broadcast_shapes([3, 1], [4], [2, 1, 1]) == (2, 3, 4)
    assert tw.DataType("bfloat16") == tw.bfloat16 != tw.float16
    assert (tw.bfloat16.bitwidth, tw.int64.sizeof(), tw.float8_e5m2.sizeof()) == (16, 8, 1)
    assert (tw.int8.is_int(), tw.int8.is_signed(), tw.bfloat16.is_float()) == (True, True, True)

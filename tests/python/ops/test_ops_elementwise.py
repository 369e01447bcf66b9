import functools

import pytest
import torch
from checking import BF16, F16, INF, NAN, assert_close, cases, check, randn
from references import rotated
from torch.nn import functional

import tilewright as tw
from tilewright import ops

pytestmark = pytest.mark.usefixtures("target")


@pytest.mark.parametrize(
    ("first", "second", "dtype"),
    cases(
        ((40_001,), (40_001,)),
        ((37, 131), (131,)),
        ((3, 19, 1), (3, 1, 70)),
        ((), ()),
        ((2, 1, 3, 1, 2, 5), (4, 1, 2, 1, 5)),
        ((0, 5), (1, 5)),
    ),
)
def test_add_broadcasts(first, second, dtype):
    check(ops.add, torch.add, randn(*first, dtype=dtype), randn(*second, dtype=dtype))


def test_any_strides():
    x = randn(40, 90)
    check(ops.add, torch.add, x[3:, 5:80], x[:-3, 15:])
    check(ops.add, torch.add, x[:, ::3].T, x[:30, :40])
    backwards = x.numpy()[::-1, ::-1]
    assert (ops.add(backwards, x.numpy()) == backwards + x.numpy()).all()


@pytest.mark.parametrize(("bias", "scale", "dtype"), cases(((77,), (9, 1)), ((), ())))
def test_add_relu_mul(bias, scale, dtype):
    x, bias, scale = (randn(*shape, dtype=dtype) for shape in ((9, 77), bias, scale))
    check(ops.add_relu_mul, lambda x, b, s: (x + b).relu() * s, x, bias, scale)


def test_numbers_are_not_rounded_to_the_array():
    x = randn(100, dtype=BF16)
    check(ops.add_relu_mul, lambda x, b, s: (x + b).relu() * s, x, 0.3, 1001)


@pytest.mark.parametrize(
    ("name", "options", "dtype"),
    [
        ("gelu", {}, torch.float32),
        *cases(("silu", {}), ("gelu", {}), ("gelu", {"approximate": "tanh"})),
    ],
)
def test_activations(name, options, dtype):
    extremes = torch.tensor([NAN, INF, -INF, 0, 1e4, -1e4, 1e30, -1e30])
    x = torch.cat([torch.linspace(-20, 20, 40_001), extremes]).to(dtype)
    check(getattr(ops, name), getattr(functional, name), x, atol=1e-6, **options)


def test_swiglu_of_two_halves():
    gate, up = randn(13, 2 * 345, dtype=F16).chunk(2, -1)
    check(ops.swiglu, lambda gate, up: functional.silu(gate) * up, gate, up)


@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize(
    ("shape", "angles", "dtype"),
    cases(((2, 3, 41, 64), (41, 32)), ((2, 7, 5, 22), (7, 1, 11)), ((0, 4), (2,))),
)
def test_rotary_embedding(shape, angles, dtype, interleaved):
    turn = 3 * randn(*angles)
    x = randn(*shape, dtype=dtype)
    check(ops.rotary_embedding, rotated, x, turn.cos(), turn.sin(), interleaved)


@pytest.mark.parametrize(
    ("shape", "axes", "dtype"),
    cases(
        ((131, 77), (1, 0)),
        ((3, 70, 5), (0, 2, 1)),
        ((2, 9, 3, 20), (0, 2, 1, 3)),
        ((2, 3, 4, 5), (3, 1, 0, 2)),
        ((4, 0), (1, 0)),
    ),
)
def test_transpose(shape, axes, dtype):
    x = randn(*shape, dtype=dtype)
    result = ops.transpose(x, axes)
    assert result.is_contiguous()
    assert torch.equal(result, x.permute(axes))


@pytest.mark.parametrize("dtype", [torch.bool, torch.float8_e4m3fn, torch.int16, torch.float64])
def test_any_type_can_be_moved(dtype):
    x = (9 * randn(150, 131)).round().to(dtype)
    assert torch.equal(ops.transpose(x).double(), x.T.double())
    assert torch.equal(ops.copy(x[:, 1:]).double(), x[:, 1:].double())


def test_copy_fills_only_its_part_of_a_cache():
    cache, new = torch.zeros(3, 20, 11, dtype=F16), randn(3, 2, 11, dtype=F16)
    ops.copy(new, out=cache[:, 5:7])
    assert torch.equal(cache, functional.pad(new, (0, 0, 5, 13)))


@pytest.mark.parametrize(
    ("ids", "width", "index", "dtype"),
    cases(((3, 45), 77, torch.int64), ((2,), 9001, torch.int32), ((0,), 5, torch.int64)),
)
def test_embedding(ids, width, index, dtype):
    table, ids = randn(50, width, dtype=dtype), torch.randint(50, ids, dtype=index)
    assert torch.equal(ops.embedding(ids, table), table[ids])


@pytest.mark.parametrize("bad", [-1, 50, 2**32 + 1])
def test_an_id_outside_the_table(bad):
    ids = torch.zeros(135, dtype=torch.int64)
    ids[100] = bad
    with pytest.raises(tw.KernelError, match="embedding: an id lies outside the table") as caught:
        ops.embedding(ids, randn(50, 77))
    assert caught.value.location.file == __file__


def test_the_result_may_overlap_the_input():
    x = randn(50_000)
    for source, place in (x, x), (x[:-7], x[7:]):
        expected = 2 * source.double()
        assert ops.add(source, source, out=place) is place
        assert_close(place, expected, x.dtype)
    turned = randn(30, 70).T
    check(functools.partial(ops.silu, out=turned), functional.silu, turned)
    wide, angles = randn(3, 6002), randn(2, 3001)
    check(functools.partial(ops.rotary_embedding, out=wide), rotated, wide, *angles, False)
    square = randn(100, 100)
    check(functools.partial(ops.transpose, out=square), lambda x: x.T, square)

import pytest
import torch
from checking import F16, F32, INF, NAN, assert_close, cases, check, randn
from references import REDUCTIONS, layer_norm, rms_norm
from torch.nn import functional

import tilewright as tw
from tilewright import ops

pytestmark = pytest.mark.usefixtures("target")

# Longer than any chip's UB.
LONG = 70_001


@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
@pytest.mark.parametrize(
    ("shape", "axis", "dtype"),
    cases(((3, LONG), -1), ((5, 21, 777), -1), ((2, 45, 70), 1), ((100, 3), 1), ((4, 0), 1)),
)
def test_softmax(name, shape, axis, dtype):
    x = 3 * randn(*shape, dtype=dtype)
    atol = 1e-7 if name == "softmax" else 4e-6
    check(getattr(ops, name), getattr(torch, name), x, axis, atol=atol)


@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
@pytest.mark.parametrize("length", [3, LONG])
def test_softmax_of_what_is_not_finite(name, length):
    x = randn(5, length)
    x[0], x[1, :-1], x[2, 1], x[3, -1] = -INF, -INF, NAN, INF
    x[4] *= 1e30
    check(getattr(ops, name), getattr(torch, name), x, -1)


@pytest.mark.parametrize(
    ("shape", "dtype"), cases(((2, LONG),), ((3, 11, 777),), ((9, 4096),), ((70, 5),), ((0, 8),))
)
def test_norms(shape, dtype):
    x = randn(*shape, dtype=dtype) + 2
    weight, bias = randn(2, shape[-1], dtype=dtype)
    check(ops.layer_norm, layer_norm, x, weight, bias, 1e-3, atol=1e-5)
    check(ops.rms_norm, rms_norm, x, weight)


def test_norms_without_weights_far_from_zero():
    x = randn(6, 100) + 1000
    x[0], x[1, 5], x[2, 7] = 0, NAN, INF
    check(ops.layer_norm, layer_norm, x, atol=3e-4)
    check(ops.rms_norm, rms_norm, x)


@pytest.mark.parametrize(
    ("name", "shape", "axis", "dtype"),
    cases(
        ("sum", (LONG,), None),
        ("mean", (37, 300), 0),
        ("max", (5, 9, 131), -1),
        ("min", (4, 5, 6), (0, 2)),
        ("max", (2, LONG), 1),
        ("sum", (3, 0), 1),
        ("mean", (0, 3), 0),
        ("min", (0, 3), 1),
        ("sum", (), None),
    ),
)
def test_reductions(name, shape, axis, dtype):
    x = randn(*shape, dtype=dtype)
    for keepdims in False, True:
        check(getattr(ops, name), REDUCTIONS[name], x, axis, keepdims, atol=1e-4)


def test_long_columns_lose_no_accuracy():
    check(ops.mean, torch.mean, torch.full((300_000, 3), 0.1), 0, atol=1e-5)


def test_softmax_down_long_columns_loses_no_accuracy():
    x = torch.full((300_001, 2), 0.1)
    x[0] = 0.7
    torch.testing.assert_close(ops.softmax(x, 0).double(), x.double().softmax(0), rtol=2e-5, atol=0)


def test_prod_and_nan():
    x = 1 + randn(7, 50) / 10
    x[3, 20] = NAN
    check(ops.prod, torch.prod, x, 1)
    check(ops.max, torch.amax, x, 1)


def test_a_narrow_sum_is_added_up_in_f32():
    assert ops.sum(torch.ones(3000, dtype=F16)) == 3000


@pytest.mark.parametrize(
    ("shape", "axis", "dtype"), cases(((6, LONG), 1), ((6, 3, 45), -1), ((70, 130), 0))
)
def test_argmax_finds_the_first(shape, axis, dtype):
    x = randn(*shape, dtype=dtype).round()
    x[1], x[2, ..., -1], x[3, ..., 9::20] = -INF, 9, NAN
    assert torch.equal(ops.argmax(x, axis), x.double().argmax(axis))


def test_argmax_of_all_counts_in_row_major_order():
    x = randn(30, 40).T
    assert ops.argmax(x) == x.argmax()
    assert ops.argmax(x, keepdims=True).shape == (1, 1)


@pytest.mark.parametrize(
    ("shape", "k", "axis", "largest", "dtype"),
    cases(
        ((2, 50_257), 50, -1, True),
        ((3, 5, 19), 19, -1, True),
        ((300, 4), 3, 0, False),
        ((1, 4500), 3000, 1, True),
        ((4, 6), 0, 1, True),
    ),
)
def test_top_k_is_a_stable_sort(shape, k, axis, largest, dtype):
    x = (20 * randn(*shape, dtype=dtype)).round() + 0.5
    x.view(-1)[[3, 5, 10, 17]] = torch.tensor([NAN, -INF, INF, -INF], dtype=dtype)
    values, indices = ops.top_k(x, k, axis, largest)
    expected = x.double().sort(dim=axis, descending=largest, stable=True)
    assert torch.equal(indices, expected.indices.narrow(axis, 0, k))
    assert_close(values, expected.values.narrow(axis, 0, k), dtype, atol=0)


@pytest.mark.parametrize(
    ("shape", "reduction", "dtype"),
    cases(((3, LONG), "mean"), ((4, 25, 10), "none"), ((33, 777), "sum"), ((0, 4), "mean")),
)
def test_cross_entropy(shape, reduction, dtype):
    logits, targets = 2 * randn(*shape, dtype=dtype), torch.randint(shape[-1], shape[:-1])
    targets.view(-1)[::3] = -100
    expected = functional.cross_entropy(
        logits.double().movedim(-1, 1), targets, reduction=reduction
    )
    assert_close(ops.cross_entropy(logits, targets, reduction), expected, dtype)


def test_a_target_that_is_no_class():
    with pytest.raises(tw.KernelError, match="cross_entropy: a target is no class"):
        ops.cross_entropy(randn(3, 10, dtype=F32), torch.tensor([1, 10, 2]))

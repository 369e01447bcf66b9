"""Kinds of arrays, and mistakes."""

import re

import ml_dtypes
import numpy as np
import pytest
import torch
from checking import F16, randn

import tilewright as tw
from tilewright import ops


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_numpy_in_numpy_out(dtype):
    result = ops.softmax(np.zeros((2, 4), dtype))
    assert type(result) is np.ndarray
    assert result.dtype == dtype
    assert (result == 0.25).all()


def test_a_parameter_gives_a_plain_tensor():
    result = ops.add(torch.nn.Parameter(torch.ones(3)), np.ones(3, np.float32))
    assert type(result) is torch.Tensor
    assert result.tolist() == [2, 2, 2]


def test_a_number_may_be_numpys_or_come_first():
    x = torch.ones(2, dtype=F16)
    assert torch.equal(ops.add(x, np.sqrt(4)), x + 2)
    assert torch.equal(ops.add(2, x), x + 2)


def test_the_profiler_sees_cycles():
    tw.set_platform("Model")
    profiler = tw.profiling.Profiler()
    with profiler.profile():
        ops.softmax(randn(4, 100))
    (task,) = profiler.last_result.tasks
    assert (task.name, task.type) == ("softmax", "model")
    assert task.cycles > 100


X, READ_ONLY = randn(4, 8), np.zeros((4, 8), np.float32)
READ_ONLY.flags.writeable = False
MISTAKES = [
    (lambda: ops.add(X, randn(3)), "add: expected shapes that .*, but x is 4x8 f32 and y is 3 f32"),
    (lambda: ops.add(X, X.half()), "add: expected one element type, .*f32 and y is 4x8 f16"),
    (lambda: ops.add(X, [1]), "add: expected an array as y, got a list"),
    (lambda: ops.silu(X.int()), "silu: expected f32, f16 or bf16, but x is 4x8 i32"),
    (lambda: ops.silu(X.double()), "silu: expected f32, .* x is 4x8 f64; convert it"),
    (lambda: ops.silu(X, out=X.T), "silu: expected room for 4x8 f32, but out is 8x4 f32"),
    (lambda: ops.silu(X, out=READ_ONLY), "silu: cannot write out, which is read-only"),
    (lambda: ops.silu(X, out=X[:1].expand(4, 8)), "silu: cannot write out, which is broadcast"),
    (lambda: ops.silu(X, out=randn(11).unfold(0, 8, 1)), "silu: cannot write out, .* overlap"),
    (lambda: ops.gelu(X, "fast"), "gelu: expected one of .* as approximate, got 'fast'"),
    (lambda: ops.softmax(X, 2), "softmax: expected an array with an axis 2, but x is 4x8 f32"),
    (lambda: ops.softmax(X, "1"), "softmax: expected an integer as axis, got '1'"),
    (lambda: ops.sum(X, [0.5]), r"sum: expected integers as axis, got \[0.5\]"),
    (lambda: ops.layer_norm(X, eps=None), "layer_norm: expected a number as eps, got None"),
    (lambda: ops.attention(X, X, X, X > 0), "attention: expected True or False as causal, got an"),
    (lambda: ops.layer_norm(X, X[:, 0]), "layer_norm: .* x is 4x8 f32 and weight is 4 f32"),
    (lambda: ops.max(X[:0], 0), "max: expected an element to choose, but x is 0x8 f32"),
    (lambda: ops.sum(X, (1, -1)), "sum: expected axis 1 only once"),
    (lambda: ops.top_k(X, 9), "top_k: .*9.*, but x is 4x8 f32"),
    (lambda: ops.transpose(X, (0, 0)), r"transpose: expected the order \[0, 0\] to name each"),
    (lambda: ops.embedding(X, X), "embedding: expected indices of i32 or i64, but ids is 4x8 f32"),
    (lambda: ops.rotary_embedding(X, X, X), "rotary_embedding: .* x is 4x8 f32 and cos is 4x8"),
    (lambda: ops.cross_entropy(X, X[0].long()), "cross_entropy: .*4x8 f32 and targets is 8 i64"),
    (lambda: ops.matmul(X, X), "matmul: expected as many .*, but a is 4x8 f32 and b is 4x8 f32"),
    (lambda: ops.matmul(X, X.T, X[0]), "matmul: .* b is 8x4 f32 and bias is 8 f32"),
    (lambda: ops.matmul(randn(2, 4, 4), randn(3, 4, 4)), "matmul: expected batch axes"),
    (lambda: ops.matvec(X, X.T), "matvec: expected a matrix and a vector"),
    (lambda: ops.attention(X, X.T, X.T), "attention: .* q is 4x8 f32 and k is 8x4 f32"),
    (lambda: ops.attention(X, X, X[1:]), "attention: .* k is 4x8 f32 and v is 3x8 f32"),
    (lambda: ops.attention(X, X, X.to(F16)), "attention: expected one element type"),
    (lambda: ops.attention(X, X, X, mask=X), "attention: expected a mask that .* mask is 4x8"),
    (lambda: ops.attention(X, X, X, mask=True), "attention: expected an array as mask, got True"),
    (lambda: ops.attention(X, X, X, first_position=0), "attention: first_position .* causal"),
    (lambda: ops.sum(X, out=0.0), "sum: expected an array as out, got a float"),
    (lambda: ops.attention(randn(3, 1, 8), *randn(2, 2, 1, 8)), "attention: .* query heads"),
]


@pytest.mark.parametrize(("mistake", "message"), MISTAKES)
def test_a_mistake_names_the_operation_both_sides_and_the_line(mistake, message):
    with pytest.raises(tw.UsageError) as caught:
        mistake()
    assert re.match(message, caught.value.message)
    place = caught.value.location
    assert (place.file, place.line) == (__file__, mistake.__code__.co_firstlineno)

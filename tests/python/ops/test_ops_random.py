"""Every operation on seeded random shapes, empty ones included, in every type and memory layout."""

import os
import random

import pytest
import torch
from checking import IS_LONG, TYPES, assert_close, check, check_attention, randn
from references import ACTIVATIONS, REDUCTIONS, layer_norm, rms_norm, rotated
from torch.nn import functional

from tilewright import ops


class Draw(random.Random):
    def __init__(self, name, seed):
        super().__init__(f"{name} {seed}")
        self.dtype = TYPES[(seed + len(name)) % 3]
        torch.manual_seed(seed)

    def size(self, most, least=0):
        """Small sizes are the likeliest, and those next to a power of two come often."""
        size = round(most ** self.random())
        near = self.choice([size, 2 ** (size.bit_length() - 1) + self.randint(-1, 1)])
        return max(0 if self.random() < 0.04 else near, least)

    def shape(self, least=0):
        """Of up to about 100,000 elements, with its long axis anywhere."""
        long = self.size(40_000, least)
        shape = [self.size(4, least) for _ in range(self.randint(0, 2))]
        shape += [self.size(max(40_000 // (long + 1), 2), least)] * (self.random() < 0.8)
        shape.insert(self.choice([len(shape), self.randint(0, len(shape))]), long)
        return shape

    def axis(self, x):
        return self.choice([-1, self.randrange(x.dim())])

    def array(self, shape):
        """Row-major, or with gaps between its rows, or with its axes in any order in memory."""
        order = list(range(len(shape)))
        if self.random() < 0.25:
            self.shuffle(order)
        gaps = [0, 0, 0, 0, 3]
        stored = randn(*(shape[axis] + self.choice(gaps) for axis in order), dtype=self.dtype)
        turned = stored.permute([order.index(axis) for axis in range(len(shape))])
        return turned[tuple(map(slice, shape))]

    def narrower(self, shape):
        """A shape that broadcasts to this one."""
        return [self.choice([size, size, 1]) for size in shape][self.randint(0, len(shape)) :]

    def maybe(self, value):
        return self.choice([value, value, None])


def add(draw):
    shape = draw.shape()
    check(ops.add, torch.add, draw.array(draw.narrower(shape)), draw.array(shape))


def add_relu_mul(draw):
    shape = draw.shape()
    arrays = map(draw.array, [shape, draw.narrower(shape), draw.narrower(shape)])
    check(ops.add_relu_mul, lambda x, bias, scale: (x + bias).relu() * scale, *arrays)


def gelu(draw):
    approximate = draw.choice(["none", "tanh"])
    check(ops.gelu, functional.gelu, draw.array(draw.shape()), approximate=approximate)


def silu(draw):
    check(ops.silu, functional.silu, draw.array(draw.shape()))


def swiglu(draw):
    arrays = map(draw.array, [draw.shape()] * 2)
    check(ops.swiglu, lambda gate, up: functional.silu(gate) * up, *arrays)


def rotary_embedding(draw):
    *outer, half = draw.shape(least=1)
    angles = map(draw.array, [[*draw.narrower(outer), half]] * 2)
    x = draw.array([*outer, 2 * half])
    check(ops.rotary_embedding, rotated, x, *angles, draw.random() < 0.5)


def transpose(draw):
    x = draw.array(draw.shape())
    axes = draw.sample(range(x.dim()), x.dim())
    assert torch.equal(ops.transpose(x, axes), x.permute(axes))


def copy(draw):
    x, out = map(draw.array, [draw.shape()] * 2)
    assert torch.equal(ops.copy(x, out=out), x)


def embedding(draw):
    *outer, width = draw.shape()
    table = draw.array([draw.size(30, least=1), width])
    ids = torch.randint(len(table), outer, dtype=draw.choice([torch.int32, torch.int64]))
    assert torch.equal(ops.embedding(ids, table), table[ids])


def softmax(draw):
    x = draw.array(draw.shape()).mul_(3)
    check(ops.softmax, torch.softmax, x, draw.axis(x), atol=1e-7)


def log_softmax(draw):
    x = draw.array(draw.shape()).mul_(3)
    check(ops.log_softmax, torch.log_softmax, x, draw.axis(x), atol=1e-5)


def layer_norms(draw):
    x = draw.array(draw.shape())
    weight, bias = (draw.maybe(draw.array(x.shape[-1:])) for _ in range(2))
    check(ops.layer_norm, layer_norm, x, weight, bias, 1e-2, atol=1e-5)


def rms_norms(draw):
    x = draw.array(draw.shape())
    check(ops.rms_norm, rms_norm, x, draw.maybe(draw.array(x.shape[-1:])))


def reductions(draw):
    name = draw.choice(list(REDUCTIONS))
    x = draw.array(draw.shape(least=name in ("max", "min")))
    axes = draw.sample(range(x.dim()), draw.randint(1, x.dim()))
    check(getattr(ops, name), REDUCTIONS[name], x, axes, draw.random() < 0.5, atol=1e-3)


def prod(draw):
    x = draw.array(draw.shape()).div_(100).add_(1)
    axis = draw.axis(x)
    expected = x.double().prod(axis)
    scale = expected.abs().max().item() if expected.numel() else 1
    assert_close(ops.prod(x, axis), expected, x.dtype, atol=1e-4 * scale)


def argmax(draw):
    x = draw.array(draw.shape(least=1))
    axis = draw.maybe(draw.axis(x))
    assert torch.equal(ops.argmax(x, axis), x.double().argmax(axis))


def top_k(draw):
    x = draw.array(draw.shape())
    axis, largest = max(range(x.dim()), key=x.size), draw.random() < 0.5
    k = min(draw.size(2000), x.size(axis))
    expected = x.double().sort(dim=axis, descending=largest, stable=True)
    values, indices = ops.top_k(x, k, axis, largest)
    assert torch.equal(indices, expected.indices.narrow(axis, 0, k))
    assert torch.equal(values.double(), expected.values.narrow(axis, 0, k))


def cross_entropy(draw):
    *outer, classes = draw.shape()
    logits = draw.array([*outer, classes + 1])
    targets = torch.randint(-1, classes + 1, outer)
    reduction = draw.choice(["mean", "sum", "none"])
    flat = logits.double().reshape(-1, classes + 1), targets.flatten()
    expected = functional.cross_entropy(*flat, reduction=reduction, ignore_index=-1)
    result = ops.cross_entropy(logits, targets, reduction, -1)
    assert_close(result, expected.view(outer if reduction == "none" else ()), logits.dtype, 1e-5)


def matmul(draw):
    batch = [draw.size(3) for _ in range(draw.choice([0, 0, 1, 2]))]
    m, n, k = (draw.size(600) for _ in range(3))
    a, b = draw.array([*batch, m, k]), draw.array([*draw.narrower(batch), k, n])
    bias, activation = draw.maybe(draw.array([n])), draw.choice(list(ACTIVATIONS))
    expected = a.double() @ b.double() + (0 if bias is None else bias.double())
    result = ops.matmul(a, b, bias, activation)
    assert_close(result, ACTIVATIONS[activation](expected), a.dtype, atol=2e-4)


def matmul_of_int8(draw):
    m, n, k = (draw.size(600) for _ in range(3))
    a, b = (draw.array(shape).mul_(30).to(torch.int8) for shape in ([m, k], [k, n]))
    assert torch.equal(ops.matmul(a, b), a.int() @ b.int())


def matvec(draw):
    *outer, length = [draw.size(2), *draw.shape()]
    check(ops.matvec, torch.matmul, draw.array([*outer, length]), draw.array([length]), atol=1e-3)


def attention(draw):
    batch, heads, group = draw.size(2, least=1), draw.size(3, least=1), draw.choice([1, 1, 3])
    queries, keys, width = draw.size(300), draw.size(400, least=1), draw.size(256, least=1)
    q = draw.array([batch, heads * group, queries, width])
    k = draw.array([batch, heads, keys, width])
    v = draw.array([batch, heads, keys, draw.choice([width, draw.size(256, least=1)])])
    seen = torch.rand([*draw.narrower([batch, heads * group]), queries, keys]) < 0.7
    check_attention(q, k, v, draw.random() < 0.5, mask=draw.choice([None, None, seen]))


OPERATIONS = [
    *(add, add_relu_mul, gelu, silu, swiglu, rotary_embedding, transpose, copy, embedding),
    *(softmax, log_softmax, layer_norms, rms_norms, reductions, prod, argmax, top_k, cross_entropy),
    *(matmul, matmul_of_int8, matvec, attention),
]
SEEDS = os.environ.get("TILEWRIGHT_TEST_SEEDS", "0:9" if IS_LONG else "0:1")


@pytest.mark.parametrize("seed", range(*map(int, SEEDS.split(":"))))
@pytest.mark.parametrize("operation", OPERATIONS)
def test_random(target, operation, seed):
    operation(Draw(operation.__name__, seed))

"""The arithmetic that compilers of tile languages tend to get wrong."""

import mmap

import numpy as np
import pytest
import torch
from kernels import on_tiles

import tilewright as tw


@pytest.mark.parametrize("wrap", [int, tw.ConstExpr])
@pytest.mark.parametrize(("a", "b", "expected"), [(-7, 2, [-4, 1, -3]), (7, -2, [-4, -1, -3])])
def test_negative_division(target, wrap, a, b, expected):
    @tw.jit
    def kernel(out: tw.Tensor, a, b):
        for i, result in enumerate([a // b, a % b, tw.ceildiv(a, b)]):
            tw.copy_out(result, out, [i])

    out = np.zeros(3, np.int32)
    kernel[1](out, wrap(a), wrap(b))
    assert out.tolist() == expected


def test_scalars_are_wide_and_mix_with_floats(target):
    @tw.jit
    def kernel(out: tw.Tensor, n, h):
        results = [n * n / 2**31, n / 4, n * 0.5, h + tw.cast(2.25, tw.float16), n.min(3).max(1)]
        for i, result in enumerate(results):
            tw.copy_out(result, out, [i])

    out = np.zeros(5, np.float32)
    kernel[1](out, 2**17 + 1, np.float16(1.5))
    assert out.tolist() == [8, 32768, 65536.5, 3.75, 3]


def test_a_whole_quotient_of_constants_keeps_a_run_time_integer_whole(target):
    @tw.jit
    def kernel(out: tw.Tensor, i, heads: tw.ConstExpr):
        group = heads / 2
        tw.copy_out(i / group, out, [0])
        tw.copy_out(i / 4.0, out, [1])
        tw.copy_out(i * (heads / 16), out, [2])
        tw.copy_out(tw.full([1], group) / 8 + group * (i / 2.0), out, [3])
        for at in range(group, group + 1):
            tw.copy_out(at, out, [i % (group * 2) - 3])

    out = np.zeros(5, np.float32)
    kernel[1](out, 7, 8)
    assert out.tolist() == [1, 1.75, 3.5, 14.5, 4]


def test_offsets_past_32_bits(target):
    @tw.jit
    def kernel(pointer, out: tw.Tensor, columns):
        tw.copy_out(tw.copy_in(tw.global_tensor(pointer, [3, columns]), [2, 0], [1, 2]), out, [0])

    columns = 2**30 + 8
    sparse = np.frombuffer(mmap.mmap(-1, 3 * columns, mmap.MAP_PRIVATE), np.int8)
    sparse[2147483664] = 42
    out = np.ones(2, np.int8)
    kernel[1](sparse, out, columns)
    assert out.tolist() == [42, 0]


@pytest.mark.parametrize("source", [torch.float32, torch.int32])
@pytest.mark.parametrize(
    ("dtype", "mode", "numbers", "expected"),
    [
        (torch.float16, "Default", [2049, 2051, 65519, 65520], [2048, 2052, 65504, float("inf")]),
        (torch.bfloat16, "Default", [257, 259], [256, 260]),
        (torch.float16, "Trunc", [2051, -2051], [2050, -2050]),
    ],
)
def test_rounding_of_tiles_and_constants(target, source, dtype, mode, numbers, expected):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        how = tw.RoundMode[mode]
        tw.copy_out(tw.copy_in(x, [0], [len(numbers)]).to(out.dtype, how), out, [0, 0])
        for i, number in enumerate(numbers):
            tw.copy_out(tw.cast(number, out.dtype, how), out, [1, i])

    out = torch.zeros(2, len(numbers), dtype=dtype)
    kernel[1](torch.tensor(numbers, dtype=source), out)
    assert out.tolist() == [expected] * 2


def test_a_sum_of_halves_accumulates_in_float32(target):
    assert on_tiles(tw.reduce_sum, np.ones(3000, np.float16), shape=1).tolist() == [3000]


@pytest.mark.parametrize("position", [0, 1, 2])
def test_nan_is_kept(target, position):
    x = np.insert(np.array([1, 3], np.float32), position, np.nan)
    assert np.isnan(on_tiles(tw.reduce_max, x, shape=1)).all()
    assert on_tiles(tw.argmax, x, shape=1, dtype=np.int32).tolist() == [position]
    assert on_tiles(lambda t: t != t, x, dtype=bool).tolist() == np.isnan(x).tolist()


def test_online_softmax_over_minus_infinity(target):
    @tw.jit
    def kernel(x: tw.Tensor):
        top, total = float("-inf"), 0
        for i in range(0, 4, 2):
            block = tw.copy_in(x, [i], [2])
            new_top = max(top, block.max())
            shift = 0 if new_top == float("-inf") else new_top
            total = total * tw.exp(top - shift) + (block - shift).exp().sum()
            top = new_top
        tw.copy_out((tw.copy_in(x, [0], [4]) - top).exp() / total, x, [0])

    x = np.array([-np.inf, -np.inf, 0, 0], np.float32)
    kernel[1](x)
    assert x.tolist() == [0, 0, 0.5, 0.5]

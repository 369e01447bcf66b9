"""Small kernels for the tests of launches, arrays and caches."""

import numpy as np

import tilewright as tw


@tw.jit
def scale(x, out, size, factor=2, tile: tw.ConstExpr[int] = 64):
    source, target = tw.global_tensor(x, [size]), tw.global_tensor(out, [size])
    for start in range(tw.block_idx() * tile, size, tw.block_num() * tile):
        tw.copy_out(tw.copy_in(source, [start], [tile]) * factor, target, [start])


@tw.jit
def copy_flat(x, out, size):
    source, target = tw.global_tensor(x, [size]), tw.global_tensor(out, [size])
    for start in range(0, size, 64):
        tw.copy_out(tw.copy_in(source, [start], [64]), target, [start])


@tw.jit
def copy_matrix(x: tw.Tensor, out: tw.Tensor):
    for row in range(0, x.shape[0], 4):
        for column in range(0, x.shape[1], 32):
            tw.copy_out(tw.copy_in(x, [row, column], [4, 32]), out, [row, column])


@tw.jit
def put(out, value):
    tw.copy_out(value, tw.global_tensor(out, [1]), [0])


def result_of(kernel, *args, **kwargs):
    """What a kernel stores in the one f32 that is its first argument."""
    out = np.zeros(1, np.float32)
    kernel[1](out, *args, **kwargs)
    return out.item()


def check_scale(size=100, factor=2):
    x = np.arange(size, dtype=np.float32)
    out = np.zeros_like(x)
    report = scale[2](x, out, size, factor)
    np.testing.assert_array_equal(out, x * factor)
    return report

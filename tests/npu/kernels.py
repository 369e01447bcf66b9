"""A kernel for each way in which a card starts its cores, with a check against NumPy."""

import numpy as np

import tilewright as tw


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


@tw.jit
def axpy(x_ptr: tw.GlobalAddress, y_ptr: tw.GlobalAddress, a, size, tile: tw.ConstExpr[int] = 256):
    x, y = tw.global_tensor(x_ptr, [size]), tw.global_tensor(y_ptr, [size])
    for at in range(tw.block_idx() * tile, size, tw.block_num() * tile):
        tw.copy_out(a * tw.copy_in(x, [at], [tile]) + tw.copy_in(y, [at], [tile]), y, [at])


@tw.jit
def product(a: tw.Tensor, b: tw.Tensor, c: tw.Tensor, takes_abs: tw.ConstExpr[bool]):
    row = tw.block_idx() * 16
    result = tw.copy_in(a, [row, 0], [16, 32]) @ tw.copy_in(b, [0, 0], [32, 32])
    tw.copy_out(tw.abs(result) if takes_abs else result, c, [row, 0])


@tw.jit
def reverse_rows(x: tw.Tensor, middle: tw.Tensor, out: tw.Tensor):
    mine = tw.block_idx()
    tw.copy_out(tw.copy_in(x, [mine, 0], [1, 64]), middle, [mine, 0])
    tw.sync_all()
    tw.copy_out(tw.copy_in(middle, [tw.block_num() - 1 - mine, 0], [1, 64]), out, [mine, 0])


@tw.jit
def shift(x: tw.Tensor, out: tw.Tensor, half, small, large, negates):
    for at in range(0, x.shape[0], 64):
        value = tw.copy_in(x, [at], [64]) + half + small + (large >> 40)
        if negates:
            value = -value
        tw.copy_out(value, out, [at])


def check_vector():
    x, y = normal(1003), normal(1011)
    expected = y.astype(np.float64)
    expected[:1003] += 1.5 * x.astype(np.float64)
    axpy[3](x, y, 1.5, x.size)
    np.testing.assert_allclose(y, expected, atol=1e-6)


def check_product(takes_abs):
    """It has more blocks than a chip has cube cores."""
    a, b = normal(630, 32, dtype=np.float16), normal(32, 30, dtype=np.float16)
    c = np.zeros((630, 30), np.float32)
    product[40](a, b, c, takes_abs)
    expected = a.astype(np.float64) @ b
    np.testing.assert_allclose(c, abs(expected) if takes_abs else expected, atol=1e-4)


def check_barrier():
    x = normal(4, 64)
    out = np.zeros_like(x)
    reverse_rows[4](x, np.zeros_like(x), out)
    np.testing.assert_array_equal(out, x[::-1])


def check_overlap():
    """Each trip reads what the one before has written. Its numbers have several widths."""
    memory = np.zeros(64 * 4, np.float32)
    shift[1](memory[:-64], memory[64:], np.float16(0.5), np.int8(-3), 7 << 40, False)
    np.testing.assert_array_equal(memory, np.repeat([0, 4.5, 9, 13.5], 64))


CHECKS = {
    "vector": check_vector,
    "cube": lambda: check_product(False),
    "mixed": lambda: check_product(True),
    "barrier": check_barrier,
    "overlap": check_overlap,
}

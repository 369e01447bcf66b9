"""The cpu device cuts a long unrolled kernel into functions. Values and exits cross the cuts."""

import numpy as np
import pytest

import tilewright as tw

STEPS, LANES = 80, 72


@tw.jit(debug=True)
def decay(x: tw.Tensor, y: tw.Tensor, rounds: int, last: int):
    first = tw.copy_in(x, [0], [LANES])
    is_large = first > 0.5
    total = first * 0
    for _ in range(rounds):
        for i in tw.static_range(STEPS):
            total = total * 0.5 + tw.copy_in(x, [i * LANES], [LANES])
            tw.copy_out(tw.where(is_large, total, first), y, [i * LANES])
            if i % 16 == 7:
                tw.device_assert(i != last, "the last step")


def test_many_steps():
    x = np.random.default_rng(0).random((STEPS, LANES), np.float32)
    y = np.zeros_like(x)
    arrays = x.ravel(), y.ravel()
    assert decay.emit("llvm", *arrays, 2, -1).count("\ndefine ") > 2

    decay[1](*arrays, 2, -1)
    total, expected = np.zeros(LANES), np.zeros(x.shape)
    for i in [*range(STEPS)] * 2:
        total = total * 0.5 + x[i]
        expected[i] = np.where(x[0] > 0.5, total, x[0])
    np.testing.assert_allclose(y, expected, rtol=1e-6)

    y[:] = -1
    with pytest.raises(tw.KernelError, match="the last step"):
        decay[1](*arrays, 2, 39)
    assert (y[:40] != -1).all()
    assert (y[40:] == -1).all()


def test_one_long_expression():
    @tw.jit
    def swing(x: tw.Tensor):
        tile = first = tw.copy_in(x, [0], [64])
        for _ in tw.static_range(5500):
            tile = (tile + first) ^ first
        tw.copy_out(tile, x, [0])

    x = np.arange(64, dtype=np.int32)
    assert swing.emit("llvm", x).count("\ndefine ") > 2
    expected = x.astype(np.int64)
    for _ in range(5500):
        expected = (expected + x) ^ x
    swing[1](x)
    np.testing.assert_array_equal(x, expected)

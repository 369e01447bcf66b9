"""The twins of the kernels in kernels.h, as an AscTile program would have them.

As a script, it prints the seconds from having NumPy to the first result of vector add.
"""

import time

import numpy as np

start = time.perf_counter()

import tilewright as tw  # noqa: E402

TILE = 2048


@tw.jit
def add(
    x: tw.GlobalAddress,
    y: tw.GlobalAddress,
    out: tw.GlobalAddress,
    size: int,
    tile: tw.ConstExpr[int],
) -> None:
    at = [tw.block_idx() * tile]
    left = tw.copy_in(tw.global_tensor(x, [size]), at, [tile])
    right = tw.copy_in(tw.global_tensor(y, [size]), at, [tile])
    tw.copy_out(left + right, tw.global_tensor(out, [size]), at)


@tw.jit
def softmax(
    x: tw.GlobalAddress, out: tw.GlobalAddress, rows: int, columns: int, width: tw.ConstExpr[int]
) -> None:
    at, shape = [tw.block_idx() * (TILE // width), 0], [TILE // width, width]
    tile = tw.copy_in(tw.global_tensor(x, [rows, columns]), at, shape, pad_value=float("-inf"))
    powers = tw.exp(tile - tile.max(1, keep_dims=True))
    tw.copy_out(powers / powers.sum(1, keep_dims=True), tw.global_tensor(out, [rows, columns]), at)


if __name__ == "__main__":
    ones, result = np.ones(8192, np.float32), np.zeros(8192, np.float32)
    add[64](ones, ones, result, 8192, 128)
    print(time.perf_counter() - start)
    np.testing.assert_array_equal(result, 2)

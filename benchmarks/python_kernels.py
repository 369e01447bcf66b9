"""The twins of the kernels in kernels.h, on tensors and, as AscTile has them, on pointers.

As a script, it prints the seconds from having NumPy to the first result of vector add.
"""

import time

import numpy as np

start = time.perf_counter()

import tilewright as tw  # noqa: E402

TILE = 2048


@tw.jit
def add(x: tw.Tensor, y: tw.Tensor, out: tw.Tensor, tile: tw.ConstExpr[int] = TILE) -> None:
    at = [tw.block_idx() * tile]
    tw.copy_out(tw.copy_in(x, at, [tile]) + tw.copy_in(y, at, [tile]), out, at)


@tw.jit
def softmax(x: tw.Tensor, out: tw.Tensor, width: tw.ConstExpr[int]) -> None:
    at = [tw.block_idx() * (TILE // width), 0]
    tile = tw.copy_in(x, at, [TILE // width, width], pad_value=float("-inf"))
    powers = tw.exp(tile - tile.max(1, keep_dims=True))
    tw.copy_out(powers / powers.sum(1, keep_dims=True), out, at)


@tw.jit
def add_at(
    x: tw.GlobalAddress,
    y: tw.GlobalAddress,
    out: tw.GlobalAddress,
    size: int,
    tile: tw.ConstExpr[int] = TILE,
) -> None:
    shape = [size]
    add(tw.global_tensor(x, shape), tw.global_tensor(y, shape), tw.global_tensor(out, shape), tile)


@tw.jit
def softmax_at(
    x: tw.GlobalAddress, out: tw.GlobalAddress, rows: int, columns: int, width: tw.ConstExpr[int]
) -> None:
    softmax(tw.global_tensor(x, [rows, columns]), tw.global_tensor(out, [rows, columns]), width)


if __name__ == "__main__":
    ones, result = np.ones(8192, np.float32), np.zeros(8192, np.float32)
    add_at[64](ones, ones, result, 8192, 128)
    print(time.perf_counter() - start)
    np.testing.assert_array_equal(result, 2)

"""Kernels that the Ascend compiler rewrites for speed give the same results, and gain."""

import numpy as np
import pytest
from kernels import normal, on_tiles

import tilewright as tw


@tw.jit
def faded_products(x: tw.Tensor, w: tw.Tensor, out: tw.Tensor, trips, twist: tw.ConstExpr):
    """With no twist, the vector cores take each product a trip late."""
    weights = tw.copy_in(w, [0, 0], [32, 32])
    for part in range(2):
        total = tw.full([32, 32], 1, tw.float32)
        earlier = tw.zeros([32, 32], tw.float32)
        for i in range(part, trips, unroll_factor=2):
            rows = tw.copy_in(x, [i * 32, 0], [32, 32])
            fade = rows.max(1, keep_dims=True) / 4
            if twist == "feedback":
                rows = rows + total / 64
            earlier = total
            total = total * fade + tw.abs(rows) @ weights * (i + 1)
            if twist == "barrier":
                tw.sync_all()
        tw.copy_out(total - earlier, out, [part * 32, 0])


@pytest.mark.parametrize("twist", [None, "feedback", "barrier"])
def test_a_product_that_is_taken_a_trip_late(target, twist):
    x, w = normal(5 * 32, 32), normal(32, 32, seed=1)
    for trips in 0, 1, 2, 5:
        out = np.empty((2, 32, 32), np.float32)
        faded_products[1](x, w, out.reshape(64, 32), trips, twist)
        for part, result in enumerate(out):
            total, earlier = np.ones((32, 32)), 0
            for i in range(part, trips):
                rows = x[i * 32 : (i + 1) * 32].astype(float)
                product = abs(rows + (twist == "feedback") * total / 64) @ w * (i + 1)
                earlier, total = total, total * rows.max(1, keepdims=True) / 4 + product
            np.testing.assert_allclose(result, total - earlier, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize(("rows", "dtype"), [(1, np.float32), (3, np.float32), (2, np.float16)])
@pytest.mark.parametrize("name", ["sum", "max", "min"])
def test_a_few_long_rows_are_reduced_in_parts(target, name, rows, dtype):
    x = normal(rows, 2304, dtype=dtype)
    x[1:2, 2000] = np.nan
    result = on_tiles(lambda tile: getattr(tile, name)(1), x, shape=[rows])
    expected = getattr(x.astype(float), name)(1)
    np.testing.assert_allclose(result, expected, rtol=8 * np.finfo(dtype).eps, atol=1e-4)

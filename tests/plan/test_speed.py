"""Forms that cost an estimate of many times the cycles, if the lowering takes the plain way."""

import numpy as np
from tile_text import kernel


def test_whole_tiles_of_any_tensor_are_reduced_as_quickly_as_fixed_ones(a2):
    body = """
  scf.for %i = %c0 to %c256 step %c8 : i64 {
    %a = load %i
    %peak = tile.reduce max %a axis 1 : !t -> !tile<8x1xf32>
    %peaks = tile.broadcast %peak : !tile<8x1xf32> -> !t
    %b = tile.sub %a, %peaks
    store %i, %b
  } {tile.buffers = 2}"""

    def vector_cycles(shape, shapes=None):
        x = np.random.default_rng(0).integers(-99, 0, shape).astype(float)
        run = a2.run(kernel(body, "8x1024", shapes=shapes), x, x)
        padded = np.pad(x, [(0, 0), (0, 1024 - shape[1])])
        np.testing.assert_array_equal(run.last, x - padded.max(1, keepdims=True))
        return run.busy("V")

    fixed = vector_cycles((256, 1024), [(256, 1024)] * 2)
    assert vector_cycles((256, 1024)) < 1.05 * fixed
    assert vector_cycles((253, 1024)) < 1.1 * fixed
    assert vector_cycles((256, 1000)) > fixed


def test_a_ragged_transpose_uses_the_transposer(a2):
    body = """
  %a = load %c0
  %turned = tile.transpose %a [1, 0] : !t -> !t
  store %c0, %turned"""

    def vector_cycles(size):
        x = np.arange(float(size * size)).reshape(size, size)
        return a2.run(kernel(body, f"{size}x{size}"), x, x).busy("V")

    assert vector_cycles(40) <= vector_cycles(48)


def test_a_long_iota_is_not_counted_lane_by_lane(a2):
    body = """
  %lanes = tile.iota axis 1 : !tile<1x4096xi32>
  %a = tile.cast %lanes : !tile<1x4096xi32> -> !t
  store %c0, %a"""
    x = np.zeros((1, 4096))
    run = a2.run(kernel(body, "1x4096"), x, x)
    np.testing.assert_array_equal(run.last[0], np.arange(4096))
    assert run.busy("S") < 4096

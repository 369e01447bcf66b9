"""Copies between tensors and tiles, at every kind of edge."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernels import normal

import tilewright as tw

DTYPES = st.sampled_from([np.int8, np.int16, np.int64, np.float16, np.float32])
# For each axis: the tensor's size, the tile's extent, its offset and its real extent.
AXES = st.lists(
    st.tuples(st.integers(1, 13), st.integers(2, 9), st.integers(-3, 14), st.integers(0, 9)),
    min_size=1,
    max_size=3,
)


def covered(axes):
    """The lanes that move, in the tensor and in the tile."""
    in_tensor, in_tile = [], []
    for size, extent, offset, real in axes:
        start = max(offset, 0)
        stop = max(start, min(size, offset + min(extent, real)))
        in_tensor.append(slice(start, stop))
        in_tile.append(slice(start - offset, stop - offset))
    return tuple(in_tensor), tuple(in_tile)


@tw.jit
def move(pointer, tile: tw.Tensor, hidden, axes: tw.ConstExpr, loads: tw.ConstExpr):
    """`hidden` is 0, as a constant or at run time."""
    sizes, shape, offsets, real = zip(*axes, strict=True)
    tensor = tw.global_tensor(pointer + 3, [size + hidden for size in sizes])
    offsets = [offset + hidden for offset in offsets]
    real = [min(pair) + hidden for pair in zip(shape, real, strict=True)]
    origin = [0] * len(shape)
    if loads:
        tw.copy_out(tw.copy_in(tensor, offsets, shape, real_shape=real, pad_value=-1), tile, origin)
    else:
        tw.copy_out(tw.copy_in(tile, origin, shape), tensor, offsets, real_shape=real)


@settings(max_examples=25)
@given(AXES, DTYPES, st.sampled_from([0, tw.ConstExpr(0)]), st.booleans())
def test_copies_are_clipped(target, axes, dtype, hidden, loads):
    sizes, shape = [axis[0] for axis in axes], [axis[1] for axis in axes]
    memory = (np.arange(np.prod(sizes) + 6) % 100).astype(dtype)
    tile = (np.arange(np.prod(shape)) % 20 + 101).reshape(shape).astype(dtype)
    expected_memory, expected_tile = memory.copy(), tile.copy()
    tensor, (in_tensor, in_tile) = expected_memory[3:-3].reshape(sizes), covered(axes)
    if loads:
        expected_tile[...] = -1
        expected_tile[in_tile] = tensor[in_tensor]
    else:
        tensor[in_tensor] = tile[in_tile]
    move[1](memory, tile, hidden, axes, loads)
    np.testing.assert_array_equal(memory, expected_memory)
    np.testing.assert_array_equal(tile, expected_tile)


def test_ragged_rows_reduce_with_their_pad(target):
    @tw.jit
    def kernel(src, dst, rows, columns):
        a, s = tw.global_tensor(src, [rows, columns]), tw.global_tensor(dst, [rows])
        for row in range(tw.block_idx() * 8, rows, tw.block_num() * 8):
            top = tw.full([8], float("-inf"))
            for column in range(0, columns, 24, unroll_factor=2):
                top = max(top, tw.copy_in(a, [row, column], [8, 24], pad_value=-np.inf).max(1))
            tw.copy_out(top, s, [row])

    x, out = -abs(normal(21, 50)), np.ones(22, np.float32)
    kernel[2](x, out, 21, 50)
    assert out.tolist() == [*x.max(1), 1]


def test_one_element_is_cast_to_the_tensor(target):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        tw.copy_out(tw.copy_in(x, [1]), out, [0, 0])
        tw.copy_out(tw.copy_in(x, [2], [1]).reshape(1, 1, 1), out, [0, 1])
        tw.copy_out(-4.5, out, [0, 2])

    out = np.zeros((1, 3), np.int32)
    kernel[1](np.array([0, 1.5, 2.5], np.float32), out)
    assert out.tolist() == [[1, 2, -4]]


def test_a_tensor_parameter_has_its_own_shape_and_strides(target):
    @tw.jit
    def kernel(x: tw.Tensor[tw.float32], out: tw.Tensor):
        tw.copy_out(tw.copy_in(x, [0, 0], [4, 4]) + x.shape[-1] * x.rank, out, [0, 0])

    x, out = normal(2, 6)[:, ::2].T, np.zeros((3, 2), np.float32)
    kernel[1](x, out)
    np.testing.assert_array_equal(out, x + 4)


def test_a_tensor_tells_what_is_known_while_recording():
    @tw.jit
    def kernel(x, rows):
        some, fixed = tw.global_tensor(x, [rows, 4]), tw.global_tensor(x, [2, 4])
        tw.static_assert([some.shape.is_dynamic_dim(axis) for axis in (0, 1)] == [True, False])
        tw.static_assert(fixed.shape.is_static() and not some.shape.is_static())
        tw.static_assert(x.dtype.is_unsigned())

    kernel.emit("tile", np.zeros(8, np.uint8), 2)
    with pytest.raises(tw.CompileError, match="static assertion failed"):
        kernel.emit("tile", np.zeros(8, np.int8), 2)


@pytest.mark.parametrize(
    ("atomic", "ufunc"),
    [(tw.atomic_add, np.add), (tw.atomic_max, np.maximum), (tw.atomic_min, np.minimum)],
)
def test_atomics(target, atomic, ufunc):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        atomic(tw.copy_in(x, [tw.block_idx(), 0], [16]), out, offsets=[0])

    x, out = (normal(4, 13) * 50).astype(np.int32), np.full(13, 3, np.int32)
    kernel[4](x, out)
    assert out.tolist() == ufunc.reduce(x, initial=3).tolist()


def test_gather_pads_rows_and_skips_those_outside(target):
    @tw.jit
    def kernel(pointer, ids: tw.Tensor, out: tw.Tensor, count):
        table = tw.global_tensor(pointer, [2, 6, 5])
        index = tw.copy_in(ids, [0], [5])
        rows = tw.gather(table, [1, 1], 1, index, num_indices=count, pad_value=-1)
        tw.static_assert(rows.shape == (5, 8))
        tw.copy_out(rows, out, [0, 0])

    table, out = normal(2, 6, 5), np.zeros((5, 8), np.float32)
    kernel[1](table, np.array([4, 5, -1, 0, 2], np.int16), out, 4)
    expected = np.full((5, 8), -1, np.float32)
    expected[[0, 3], :5] = table[1, [5, 1]]
    np.testing.assert_array_equal(out, expected)


def test_scatter_drops_slack_and_rows_outside(target):
    @tw.jit
    def kernel(x: tw.Tensor, ids: tw.Tensor, pointer):
        rows, index = tw.copy_in(x, [0, 0], [4, 8]), tw.copy_in(ids, [0], [4])
        tw.scatter(rows, 0, index, tw.global_tensor(pointer, [6, 5]), [1], num_indices=3)

    x, out = normal(4, 8), np.zeros((6, 5), np.float32)
    kernel[1](x, np.array([3, 9, 0, 1], np.int32), out)
    expected = np.zeros_like(out)
    expected[[4, 1]] = x[[0, 2], :5]
    np.testing.assert_array_equal(out, expected)


def test_earlier_spellings(target):
    @tw.jit
    def kernel(pointer, n):
        x = tw.tensor(pointer, [n])
        for i in tw.range(tw.num_tiles(x, 0, [8]), parallel=True):
            tile = tw.load(x, [8], tile_id=[i], location=tw.TileLocation.UB)
            tile = tw.copy(tw.concat(tile + 5, tile), [8], offsets=[8])
            tw.store(tile + i * tw.number(1.0, x.dtype), x, offsets=[i * 8 + tw.get_block_idx()])

    x = np.zeros(20, np.int32)
    kernel[1](x, 19)
    assert x.tolist() == [0] * 8 + [1] * 8 + [2] * 3 + [0]

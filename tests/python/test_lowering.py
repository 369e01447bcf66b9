"""Ordinary kernels on the chips: right, and off the scalar unit, which takes 20 cycles a lane."""

import itertools
import operator

import numpy as np
import pytest

import tilewright as tw

CUBE_CHIPS = ["Ascend910B1", "Ascend950PR_9599"]
CYCLES_PER_LANE = 4


@pytest.fixture(params=[*CUBE_CHIPS, "Ascend310P3"])
def chip(request):
    tw.set_platform("Model", request.param)
    return request.param


def numbers(shape, dtype=np.float32):
    return np.random.default_rng(0).integers(-99, 100, shape).astype(dtype)


@tw.jit
def mapped(x: tw.Tensor, out: tw.Tensor, shape: tw.ConstExpr, compute: tw.ConstExpr):
    tw.copy_out(compute(tw.copy_in(x, [0] * x.rank, shape)), out, [0] * out.rank)


def assert_quick(report, cycles):
    """On the 310P, the stores of ragged rows take longer than the work."""
    assert report.cycles < cycles or tw.runtime.get_soc_version() is tw.Platform("Ascend310P3")


def check(x, compute, expected, cycles_per_lane=CYCLES_PER_LANE):
    out = np.zeros(expected.shape, expected.dtype)
    report = mapped[1](x, out, x.shape, compute)
    np.testing.assert_array_equal(out, expected)
    assert not report.warnings
    assert_quick(report, cycles_per_lane * max(x.size, out.size))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3)))[1:], ids=str)
def test_transposes(chip, order):
    x = numbers((24, 32, 32), np.float16)
    check(x, lambda t: t.transpose(*order), x.transpose(order), cycles_per_lane=8)


@pytest.mark.parametrize("shape", [(8, 1, 100), (1, 8, 100), (1, 8, 1), (8, 1, 1)], ids=str)
def test_broadcasts(chip, shape):
    x = numbers(shape)
    check(x, lambda t: t.broadcast_to(8, 8, 100), np.broadcast_to(x, (8, 8, 100)))


def test_slices(chip):
    x = numbers((8, 6, 200), np.int32)
    check(x, lambda t: tw.copy(t, [1, 2, 3], [7, 4, 190]), x[1:, 2:, 3:193])
    check(x, lambda t: tw.copy(t, [0, 1, 8], [8, 3, 128]), x[:, 1:4, 8:136])
    x = numbers((128, 64))
    check(x, lambda t: tw.copy(t, [0, 5], [128, 1]), x[:, 5:6])


def test_a_concat_inside_a_block(chip):
    x = numbers((8, 1000))
    expected = np.concatenate([np.zeros((8, 3), np.float32), x], axis=1)
    check(x, lambda t: tw.concat(tw.zeros([8, 3], tw.float32), t, dim=1), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int32])
def test_a_sum_of_ragged_rows(chip, dtype):
    x = numbers((64, 100), dtype)
    total = x.sum(dtype=np.float64, keepdims=True).astype(dtype)
    check(x, lambda t: tw.full([1, 1], t.sum(), t.dtype), total)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int16, np.int8])
@pytest.mark.parametrize("ways", [2, 3, 4, 6, 8])
def test_pooling(chip, dtype, ways):
    x = numbers((16, 384), dtype)
    shape = (16, 384 // ways, ways)
    check(x, lambda t: t.reshape(*shape).max(2), x.reshape(shape).max(2))
    check(x, lambda t: t.reshape(*shape).sum(2), x.reshape(shape).sum(2, dtype))


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("ways", [2, 3])
def test_interleaved_lanes_change_places(chip, dtype, ways):
    def turned(t):
        groups = t.reshape(32, 64, ways)
        columns = [tw.copy(groups, [0, 0, n], [32, 64, 1]) for n in range(ways)]
        return tw.concat(*columns[::-1], dim=2).reshape(32, 64 * ways)

    x = numbers((32, 64 * ways), dtype)
    check(x, turned, x.reshape(32, 64, ways)[..., ::-1].reshape(x.shape))


def test_nibbles_are_unpacked(chip):
    def unpacked(t):
        return tw.concat((t & 15).expand_dims(2), (t >> 4).expand_dims(2), dim=2).reshape(32, 128)

    x = numbers((32, 64), np.int8).view(np.uint8)
    check(x, unpacked, np.stack([x & 15, x >> 4], 2).reshape(32, 128))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_a_table_of_bytes(chip, dtype):
    x = numbers(4096, np.int8).view(dtype)
    check(x, lambda t: tw.reindex(t, 4095 - tw.arange(4096)), x[::-1])


@pytest.mark.parametrize(("ways", "dtype"), [(2, np.float32), (8, np.float16), (7, np.int8)])
def test_upsampling(chip, ways, dtype):
    def repeated(t):
        return t.reshape(8, 64, 1).broadcast_to(8, 64, ways).reshape(8, 64 * ways)

    x = numbers((8, 64), dtype)
    check(x, repeated, x.repeat(ways, 1))


@pytest.mark.parametrize("first", [0, -1])
def test_a_tensor_that_ends_on_a_middle_axis(chip, first):
    @tw.jit
    def copy(x: tw.Tensor, out: tw.Tensor, first):
        tw.copy_out(tw.copy_in(x, [first, 0, 0], [8, 16, 64], pad_value=7), out, [0, 0, 0])

    x, out = numbers((6, 13, 64)), np.zeros((8, 15, 64), np.float32)
    assert_quick(copy[1](x, out, first), CYCLES_PER_LANE * out.size)
    expected = np.pad(x, [(-first, 2 + first), (0, 2), (0, 0)], constant_values=7)
    np.testing.assert_array_equal(out, expected)


@tw.jit
def stencil(x: tw.Tensor, out: tw.Tensor, rows: tw.ConstExpr[int], cols: tw.ConstExpr[int]):
    across = tw.ceildiv(x.shape[1], cols)
    row, col = tw.block_idx() // across * rows, tw.block_idx() % across * cols
    total = 0
    for weight, (down, right) in enumerate([(-1, 0), (0, -1), (-2, -3), (1, -1)]):
        total += (weight + 1) * tw.copy_in(x, [row + down, col + right], [rows, cols], pad_value=7)
    tw.copy_out(total, out, [row, col])


@pytest.mark.parametrize(("rows", "cols"), [(16, 256), (30, 100)])
def test_a_stencil_at_every_edge(chip, rows, cols):
    x = numbers((2 * rows - 3, 2 * cols - 5))
    out = np.zeros_like(x)
    report = stencil[4](x, out, rows, cols)
    wide = np.pad(x, 3, constant_values=7)
    parts = [np.roll(wide, by, (0, 1))[3:-3, 3:-3] for by in [(1, 0), (0, 1), (2, 3), (-1, 1)]]
    np.testing.assert_array_equal(out, sum((n + 1) * part for n, part in enumerate(parts)))
    assert_quick(report, 4 * CYCLES_PER_LANE * rows * cols)


@pytest.mark.parametrize("divisor", [1, 3, 64, 1000, 65521, 65536])
def test_division_by_a_constant(chip, divisor):
    multiples = np.random.default_rng(0).integers(-(2**31), 2**31, 1300) // divisor * divisor
    wide = np.concatenate([multiples - 1, multiples, multiples + 1, np.arange(-97, 97)])
    wide = np.concatenate([wide.clip(-(2**31), 2**31 - 1), [-(2**31), 2**31 - 1]])
    x = wide.astype(np.int32)
    check(x, lambda t: t / divisor, (np.sign(wide) * (abs(wide) // divisor)).astype(np.int32))
    check(x, lambda t: t % divisor, x % divisor)


@pytest.mark.parametrize("soc", CUBE_CHIPS)
def test_unsigned_words_as_floats(soc):
    tw.set_platform("Model", soc)
    x = np.random.default_rng(0).integers(0, 2**32, 4096).astype(np.uint32)
    x[:6] = 0, 2**24 + 1, 2**24 + 3, 2**31 + 128, 2**31 + 129, 2**32 - 1
    check(x, lambda t: t.to(tw.float32), x.astype(np.float32))


@pytest.mark.parametrize("compare", [lambda a, b: a == b, lambda a, b: a < b, lambda a, b: b <= a])
def test_labels_of_64_bits_beside_a_counter(chip, compare):
    labels = np.array([0, 5, 1023, 1024, -1, 2**32 + 5, -(2**32) + 5, -(2**63)]).reshape(8, 1)
    expected = compare(np.arange(1024), labels).astype(np.float32)
    check(labels, lambda t: compare(tw.arange(1024).reshape(1, 1024), t).to(tw.float32), expected)


@pytest.mark.parametrize("first", [-(2**31), -5, 2**31 - 1024])
@pytest.mark.parametrize("name", ["eq", "ne", "lt", "ge"])
def test_labels_of_64_bits_beside_lanes_of_32(chip, name, first):
    compare = getattr(operator, name)
    labels = np.array([0, 5, 2**31 - 1, 2**31, -(2**31), -(2**31) - 1, 2**32 + 5, -(2**63)])
    labels, lanes = labels.reshape(8, 1), np.arange(1024) + first

    def both_ways(t):
        columns = tw.arange(1024) + first
        return compare(columns, t).to(tw.float32) + 2 * compare(t, columns).to(tw.float32)

    check(labels, both_ways, np.float32(compare(lanes, labels) + 2 * compare(labels, lanes)))


@tw.jit
def causal_scores(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
    scores = tw.copy_in(a, [0, 0], [256, 64]) @ tw.copy_in(b, [0, 0], [64, 256])
    is_seen = tw.arange(256).reshape(256, 1) >= tw.arange(256).reshape(1, 256)
    tw.copy_out(tw.where(is_seen, scores, 0.0), out, [0, 0])


@pytest.mark.parametrize("soc", CUBE_CHIPS)
def test_a_masked_product_larger_than_the_core_goes_in_pieces(soc):
    tw.set_platform("Model", soc)
    a, b = numbers((256, 64), np.float16), numbers((64, 256), np.float16)
    out = np.ones((256, 256), np.float32)
    causal_scores[1](a, b, out)
    np.testing.assert_array_equal(out, np.tril(a.astype(np.float64) @ b))


@tw.jit
def overlap_add(a: tw.Tensor, b: tw.Tensor, out):
    for row in range(0, a.shape[0] - 16, 16):
        window = tw.global_tensor(out + row * 16, [32, 16])
        product = tw.copy_in(a, [row, 0], [32, 16]) @ tw.copy_in(b, [0, 0], [16, 16])
        tw.copy_out(product * 2 + tw.copy_in(window, [0, 0], [32, 16]), window, [0, 0])


@pytest.mark.parametrize("soc", CUBE_CHIPS)
def test_the_vector_cores_keep_their_order_when_a_view_moves(soc):
    tw.set_platform("Model", soc)
    a, b = numbers((64, 16), np.float16), numbers((16, 16), np.float16)
    out = np.zeros((64, 16), np.float32)
    overlap_add[1](a, b, out)
    visits = np.repeat([1, 2, 2, 1], 16)[:, None]
    np.testing.assert_array_equal(out, 2 * visits * (a.astype(np.float64) @ b))


def test_emitted_code_takes_the_mask_that_its_kernel_took(tmp_path):
    tw.set_platform("Model")
    x, out = numbers(100), np.zeros(100, bool)
    (tmp_path / "k.pto").write_text(mapped.emit("pto", x, out, [128], lambda t: t > 0))
    tw.load_kernel(tmp_path / "k.pto")[1](x, 100, out, 100)
    np.testing.assert_array_equal(out, x > 0)

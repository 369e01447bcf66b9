"""Known faults of tails and numerics, with exact results. tests/faults/README.md lists them."""

import mmap
import tempfile

import numpy as np
import pytest
import torch

import tilewright as tw

inf, nan = float("inf"), float("nan")


@pytest.fixture(params=["cpu", "Ascend310P3", "Ascend910B1", "Ascend950PR_9599"])
def anywhere(request):
    tw.set_platform(*(["CPU"] if request.param == "cpu" else ["Model", request.param]))
    return request.param


def assert_clean(report):
    assert (report.findings, report.warnings) == ([], [])


def test_four_cores_store_one_element_each(target):
    @tw.jit
    def kernel(out: tw.Tensor):
        tw.copy_out(tw.block_idx() + 1, out, [tw.block_idx()])

    out = np.zeros(4, np.int32)
    assert_clean(kernel[4](out))
    assert out.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("blocks", [1, 2])
def test_exactly_n_elements_change(anywhere, blocks):
    @tw.jit
    def kernel(x: tw.Tensor):
        for i in range(tw.block_idx() * 64, x.shape[0], tw.block_num() * 64):
            tw.copy_out(tw.copy_in(x, [i], [64]) + 1, x, [i])

    for n in (0, 1, 63, 65):
        guarded = np.full(n + 128, 7, np.float32)
        assert_clean(kernel[blocks](guarded[64 : 64 + n]))
        assert guarded.tolist() == [7] * 64 + [8] * n + [7] * 64


def test_padding_is_neutral_in_a_reduction(anywhere):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        tw.copy_out(tw.copy_in(x, [0], [8], pad_value=-inf).max(), out, [0])
        tw.copy_out(tw.copy_in(x, [0], [8], pad_value=0).sum(), out, [1])

    out = np.zeros(2, np.float32)
    assert_clean(kernel[1](np.array([-5, -3, -9], np.float32), out))
    assert out.tolist() == [-3, -17]


def test_rows_of_one_element(anywhere):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        tw.copy_out(tw.reduce_max(tw.copy_in(x, [0, 0], [6, 8]), 1, keep_dims=True), out, [0, 0])

    out = np.zeros((6, 1), np.float32)
    assert_clean(kernel[1](np.arange(48, dtype=np.float32).reshape(6, 8), out))
    assert out[:, 0].tolist() == [7, 15, 23, 31, 39, 47]


def test_rows_that_start_inside_a_block(anywhere):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        tw.copy_out(tw.copy_in(x, [0, 0], [5, 11]), out, [0, 1])

    x, out = np.arange(55, dtype=np.float16).reshape(5, 11), np.full((5, 13), 99, np.float16)
    assert_clean(kernel[1](x, out))
    assert (out == np.pad(x, [(0, 0), (1, 1)], constant_values=99)).all()


def constant_tile(numbers, dtype=tw.float32):
    lanes = tw.arange(len(numbers))
    tile = tw.full([len(numbers)], numbers[0], dtype)
    for i, number in enumerate(numbers):
        tile = tw.where(lanes == i, tw.full([len(numbers)], number, dtype), tile)
    return tile


def test_division_of_constants_in_the_kernel(anywhere):
    @tw.jit
    def kernel(out: tw.Tensor):
        for row, (a, b) in enumerate([(-7, 2), (7, -2)]):
            x, y = tw.cast(a, tw.int64), tw.cast(b, tw.int64)
            for i, result in enumerate([x // y, x % y, tw.ceildiv(x, y)]):
                tw.copy_out(result, out, [row, i])

    out = np.zeros((2, 3), np.int32)
    assert_clean(kernel[1](out))
    assert out.tolist() == [[-4, 1, -3], [-4, -1, -3]]


def test_a_constant_offset_past_32_bits(anywhere):
    columns = 2**30 + 8

    @tw.jit
    def kernel(pointer, out: tw.Tensor):
        tw.copy_out(tw.copy_in(tw.global_tensor(pointer, [3, columns]), [2, 0]), out, [0])

    sparse = np.frombuffer(mmap.mmap(-1, 3 * columns, mmap.MAP_PRIVATE), np.int8)
    sparse[2147483664] = 42
    out = np.zeros(1, np.int8)
    assert_clean(kernel[1](sparse, out))
    assert out.tolist() == [42]


@pytest.mark.parametrize("lanes", [16, 5000])
def test_a_cast_to_f16_overflows_to_infinity(anywhere, lanes):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        tw.copy_out(tw.copy_in(x, [0], [lanes]).to(tw.float16), out, [0])

    sizes = torch.tensor([0, 2049, 2051, 65519, 65519.996, 65520, 3e38, inf])
    x = torch.cat([sizes, -sizes]).repeat(lanes // 16 + 1)[:lanes]
    out = torch.zeros(lanes, dtype=torch.float16)
    assert_clean(kernel[1](x, out))
    assert out[:8].tolist() == [0, 2048, 2052, 65504, 65504, inf, inf, inf]
    assert out.view(torch.int16).equal(x.half().view(torch.int16))


def test_a_sum_of_constant_halves(anywhere):
    @tw.jit
    def kernel(out: tw.Tensor):
        tw.copy_out(tw.full([3000], 1, tw.float16).sum(), out, [0])

    out = np.zeros(1, np.float16)
    assert_clean(kernel[1](out))
    assert out.tolist() == [3000]


@pytest.mark.parametrize("position", [0, 1, 2])
def test_nan_among_constants_is_kept(anywhere, position):
    numbers = [1.0, 3.0]
    numbers.insert(position, nan)

    @tw.jit
    def kernel(out: tw.Tensor):
        tile = constant_tile(numbers)
        a, b, c = [tw.cast(number, tw.float32) for number in numbers]
        for i, result in enumerate([tile.max(), max(max(a, b), c), tw.argmax(tile)]):
            tw.copy_out(result, out, [i])

    out = np.zeros(3, np.float32)
    assert_clean(kernel[1](out))
    np.testing.assert_array_equal(out, [nan, nan, position])


def test_online_softmax_of_constants(anywhere):
    @tw.jit
    def kernel(out: tw.Tensor):
        top, total = tw.cast(-inf, tw.float32), 0
        blocks = [tw.full([2], -inf), tw.full([2], 0.0)]
        for block in blocks:
            new_top = max(top, block.max())
            shift = 0 if new_top == -inf else new_top
            total = total * tw.exp(top - shift) + (block - shift).exp().sum()
            top = new_top
        for i, block in enumerate(blocks):
            tw.copy_out((block - top).exp() / total, out, [2 * i])

    out = np.ones(4, np.float32)
    assert_clean(kernel[1](out))
    assert out.tolist() == [0, 0, 0.5, 0.5]


def test_an_impossible_pad_is_refused(anywhere):
    @tw.jit
    def kernel(x: tw.Tensor):
        tw.copy_out(tw.copy_in(x, [0], [8], pad_value=-inf), x, [0])

    with pytest.raises(tw.CompileError, match="i32 cannot hold -inf") as caught:
        kernel[1](np.zeros(3, np.int32))
    assert caught.value.location.file == __file__


def test_a_mismatch_of_shapes_is_told_in_the_authors_terms(anywhere, capfd):
    @tw.jit
    def kernel(x: tw.Tensor):
        tw.copy_out(tw.zeros([4, 8]) + tw.zeros([4, 16]), x, [0, 0])

    with pytest.raises(tw.CompileError, match=r"4x8.*4x16") as caught:
        kernel[1](np.zeros((4, 16), np.float32))
    said = str(caught.value).replace(__file__, "")
    assert "tw.zeros([4, 8]) + tw.zeros([4, 16])" in said
    assert not any(words in said for words in ["%", "!tile", "tile.", tempfile.gettempdir()])
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("rows", [1, 3, 4, 13])
def test_the_library_stays_inside_a_small_result(anywhere, rows):
    x = np.random.default_rng(rows).random((rows, 5000), np.float32)
    assert tw.ops.argmax(x, 1).tolist() == x.argmax(1).tolist()
    for report in tw._native.ops.take_reports():
        assert_clean(report)

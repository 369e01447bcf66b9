"""Auto mode, and the instructions that only C++ has, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from programs import Program


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program.of_file("automatic.cpp", tmp_path_factory.mktemp("auto"), "-D__PTO_AUTO__")


@pytest.fixture
def rng():
    return np.random.default_rng(6)


def small(rng, shape, dtype):
    return rng.integers(-9, 10, shape).astype(dtype)


def test_fused_arithmetic(program, rng):
    a, b, d = x = small(rng, (3, 280), "f4")
    _, y, narrow = program.results("fused", x, np.zeros((4, 280), "f4"), np.zeros((2, 280), "f2"))
    first = a * b + d
    second = a * first + b
    assert_array_equal(y, [first, second, np.maximum(a * second + b, 0), np.maximum(a - b, 0)])
    assert_array_equal(narrow, np.maximum([a + b, a - b], 0))


def test_a_sum_of_integers_is_scaled(program, rng):
    x = small(rng, (2, 128), "i4")
    _, y = program.results("dequantize_sum", x, np.zeros(128, "f2"))
    assert_array_equal(y, np.maximum(x.sum(0) / 4, 0))


def test_pair_sums(program, rng):
    x = small(rng, (3, 68, 2), "f4")
    assert_array_equal(program.results("pair_sums", x, np.zeros((3, 68), "f4"))[1], x.sum(2))


def test_extremes_with_their_indices(program, rng):
    x = rng.standard_normal((16, 144)).astype("f2")
    _, values, indices = program.results("extremes", x, np.zeros(160, "f2"), np.zeros(160, "u2"))
    assert_array_equal(values, [*x.max(1), *x.min(0)])
    assert_array_equal(indices, [*x.argmax(1), *x.argmin(0)])


def test_gather_by_comparison(program, rng):
    x, keys = small(rng, (4, 72), "f4"), np.array([-10, 0, 5, 9], "i4")
    blank = np.zeros((4, 72), "u4")
    *_, places, counts = program.results("find_above", x, keys, blank, np.zeros(4, "u4"))
    for row in range(4):
        found = 1000 + 72 * row + np.flatnonzero(x[row] > keys[row])
        assert counts[row] == len(found)
        assert_array_equal(places[row], np.pad(found, (0, 72 - len(found))))


def test_a_merge_stops_when_a_list_runs_out(program):
    x = np.zeros((2, 16, 2), "f4")
    x[:, :, 0] = 40 - np.arange(16), 50.5 - 3 * np.arange(16)
    _, y, taken = program.results(
        "merge_until_exhausted", x, np.zeros((32, 2), "f4"), np.zeros(2, "i4")
    )
    merged = sorted((value for value in x[:, :, 0].ravel() if value >= 25), reverse=True)
    assert_array_equal(y[:, 0], np.pad(merged, (0, 32 - len(merged))))
    assert list(taken) == [16, 9]


def test_int4(program, rng):
    x = rng.uniform(-10, 10, (2, 192)).astype("f2")
    back, packed = program.results("nibbles", x, np.zeros((2, 96), "u1"))
    whole = np.clip(np.rint(x), -8, 7).astype(int)
    assert_array_equal(back, whole)
    assert_array_equal(packed, (whole[:, ::2] & 15) + 16 * (whole[:, 1::2] & 15))


def test_a_custom_pad_value(program, rng):
    x = small(rng, (3, 5), "f4")
    _, y = program.results("custom_pad", x, np.zeros((4, 16), "f4"))
    assert_array_equal(y, np.pad(x, ((0, 1), (0, 11)), constant_values=-1.5))


def test_tables_in_global_memory(program, rng):
    table, places = small(rng, (6, 8), "f4"), rng.integers(0, 100, (8, 8)).astype("i4")
    rows = places[0] = [5, 0, 6, 2, 2, 99, 1, 2]
    *_, y, sums = program.results(
        "tables", table, places, np.zeros((3, 8, 8), "f4"), np.zeros((6, 8), "f4")
    )
    clamped = table.take(rows, 0, mode="clip")
    assert_array_equal(y[0], clamped * (places[0, :, None] < 6))
    assert_array_equal(y[1], clamped)
    assert_array_equal(y[2], table.take(places, mode="wrap"))
    assert_array_equal(sums, table * np.bincount(rows)[:6, None])


def test_image_layouts(program, rng):
    x = small(rng, (3, 20, 16), "f2")
    _, blocks, filters = program.results(
        "channels_into_blocks", x, np.ones((3, 2, 16, 16), "f2"), np.ones((2, 16, 16, 16), "f2")
    )
    padded = np.pad(x, ((0, 13), (0, 12), (0, 0))).reshape(16, 2, 16, 16)
    assert_array_equal(blocks, padded[:3].transpose(0, 1, 3, 2))
    assert_array_equal(filters, padded.transpose(1, 3, 0, 2))


def test_groups_of_pictures_lie_as_far_apart_as_their_filters(program, rng):
    x = small(rng, (2, 4, 4, 16), "f2")
    _, filters = program.results("groups_into_filters", x, np.ones_like(x))
    x[:, 3] = 0
    assert_array_equal(filters, x.transpose(0, 2, 1, 3))


def test_convolution(program, rng):
    x, weights = small(rng, (4, 4, 16), "f2"), small(rng, (3, 3, 32, 16), "f2")
    *_, y = program.results("convolution", x, weights, np.zeros((2, 4, 4, 16), "f4"))
    padded = np.pad(x.astype("f8"), ((1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1))
    expected = np.einsum("hwcij,ijnc->hwn", windows, weights.astype("f8"))
    assert_array_equal(y, expected.reshape(4, 4, 2, 16).transpose(2, 0, 1, 3))


def test_scaled_sums(program, rng):
    x = small(rng, (2, 32, 32), "i1")
    factors = 2.0 ** rng.integers(-4, 1, 32)
    words = factors.astype("f4").view("u4").astype("u8") | np.uint64(1 << 46)
    blanks = [np.zeros((32, 32), dtype) for dtype in ("f2", "i1", "i2")]
    *_, halves, small_ones, shorts = program.results("scaled_sums", x, words, *blanks)
    sums = x[0].astype(int) @ x[1]
    assert_array_equal(halves, sums / 2)
    assert_array_equal(small_ones, np.clip(np.rint(sums * factors), -128, 127))
    assert_array_equal(shorts, sums >> 2)


def test_factors_are_rounded_to_hf32(program, rng):
    x = rng.uniform(1, 2, (2, 32, 32)).astype("f4")
    a, b = np.rint(x.astype("f8") * 2**11) / 2**11
    _, y = program.results("rounded_factors", x, np.zeros((32, 32), "f4"))
    assert_allclose(y, a @ b, rtol=1e-6)


def test_dead_tiles_give_up_their_place(program, rng):
    x = small(rng, (64, 256), "f4")
    assert_array_equal(program.results("long_chain", x)[0], x + 10)


def test_live_tiles_that_do_not_fit_are_a_finding(program):
    outcome = program.launch("too_many_alive", np.zeros((64, 256), "f4"))
    assert outcome.status == 1 and "auto mode has no room for the 65536 bytes" in outcome.messages

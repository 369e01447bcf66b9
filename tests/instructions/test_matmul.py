"""Matrix products, and the moves into and out of the cube's buffers."""

import itertools

import numpy as np
import pytest
from cube import (
    DN,
    FACTORS,
    NZ,
    ZN,
    as_fractals,
    boxed,
    expect_mat,
    load_mat,
    multiply,
    operand,
    small,
    sum_type,
    sums_of,
)
from fuzz.elements import BF16, F16, F32, FLOATS, I8, I32, U64
from harness import round_up, rounded

RELU = "{reluPreMode = #pto<relu_pre_mode normal_relu>}"


def random_factor(rng, element, shape):
    values = rng.normal(0, 2, shape) if element in FLOATS else rng.integers(-128, 128, shape)
    return rounded(element, values)


def expect_product(k, tile, a, b, start=0):
    """Each of k additions in f32 is off by at most half a unit of the largest sum."""
    bound = a.shape[1] * 2.0**-24 * (abs(a) @ abs(b) + abs(start))
    k.expect(tile, a @ b + start, error=bound if tile.element is F32 else None)


def bias_of(k, element, values, table_element):
    shape = (1, round_up(values.size, 32))
    row = k.load(element, values, shape, loc="mat")
    return k.op("tmov", row, out=k.tile(table_element, row.valid, shape, loc="bias"))


def test_products_of_ragged_shapes_from_either_layout(k, rng):
    shapes = [(1, 1, 1), (16, 32, 16), (5, 3, 7), (33, 70, 47), (64, 96, 80)]
    for element, (m, depth, n) in itertools.product(FACTORS, shapes):
        for turns in itertools.product([False, True], repeat=2):
            k.case(element, m, depth, n, turns)
            a, b = random_factor(rng, element, (m, depth)), random_factor(rng, element, (depth, n))
            left = operand(k, "left", element, a, transposed=turns[0], compact=True)
            right = operand(k, "right", element, b, transposed=turns[1], compact=True)
            expect_product(k, multiply(k, left, right), a, b)
    k.check()


def test_products_add_to_sums_and_to_a_bias(k, rng):
    for element, bias_element in [*((e, sum_type(e)) for e in FACTORS), (F16, F16)]:
        k.case(element, bias_element)
        a, b = small(rng, element, (30, 64)), small(rng, element, (64, 59))
        bias = small(rng, bias_element, (1, 59))
        left, right = operand(k, "left", element, a), operand(k, "right", element, b)
        sums = boxed(k, "acc", sum_type(element), (30, 59))
        k.op("tmatmul.bias", left, right, bias_of(k, bias_element, bias, sums.element), out=sums)
        k.expect(sums, a @ b + bias)
        k.expect(k.op("tmatmul.acc", sums, left, right, out=sums), 2 * (a @ b) + bias)
    k.check()


def test_a_row_times_a_matrix(k, rng):
    for element in FACTORS:
        k.case(element)
        a, b = small(rng, element, (1, 150)), small(rng, element, (150, 27))
        bias = small(rng, sum_type(element), (1, 27))
        shape = (1, round_up(150, 512 // element.size))
        row = k.load(element, a, shape, loc="mat")
        left = k.op("tmov", row, out=boxed(k, "left", element, a.shape, shape))
        right = operand(k, "right", element, b)
        sums = boxed(k, "acc", sum_type(element), (1, 27))
        k.expect(k.op("tgemv", left, right, out=sums), a @ b)
        k.expect(k.op("tgemv.acc", sums, left, right, out=sums), 2 * (a @ b))
        table = bias_of(k, sums.element, bias, sums.element)
        k.expect(k.op("tgemv.bias", left, right, table, out=sums), a @ b + bias)
    k.check()


def test_a_sum_takes_fused_products_in_the_order_of_k(k, rng):
    # A product of these needs 34 bits, so float64 holds each step exactly until it is rounded.
    a, b = (rng.integers(-(2**17), 2**17, shape).astype(float) for shape in [(16, 48), (48, 32)])
    expected = np.zeros((16, 32))
    for step in range(48):
        expected = rounded(F32, expected + np.outer(a[:, step], b[step]))
    k.expect(multiply(k, operand(k, "left", F32, a), operand(k, "right", F32, b)), expected)
    k.check()


def test_extreme_factors(k):
    k.case("subnormals, infinity and NaN")
    a, b = np.zeros((3, 16)), np.zeros((16, 2))
    a[:, 0], b[0] = [2.0**-24, np.inf, np.nan], [2.0**-24, 0]
    k.expect(multiply(k, operand(k, "left", F16, a), operand(k, "right", F16, b)), a[:, :1] * b[:1])
    k.case("integer sums past 2^24")
    a, b = np.full((16, 2047), -127), np.full((2047, 16), 127)
    left, right = (operand(k, *each, compact=True) for each in [("left", I8, a), ("right", I8, b)])
    k.expect(multiply(k, left, right), a @ b)
    k.check()


def test_stale_data_past_k_does_not_enter_a_tail(k):
    nan, sums = np.full((32, 32), np.nan), boxed(k, "acc", F32, (32, 32))
    for step, depth in enumerate([32, 5]):
        factors = []
        for loc, valid in [("left", (32, depth)), ("right", (depth, 32))]:
            stale = load_mat(k, F32, nan)
            k.op("tmov", stale, out=boxed(k, loc, F32, (32, 32), address=0))
            mat = load_mat(k, F32, np.ones(valid), (32, 32), address=stale.address)
            tile = boxed(k, loc, F32, valid, (32, 32), address=0, compact=True)
            factors.append(k.op("tmov", mat, out=tile))
        k.op(*(["tmatmul.acc", sums] if step else ["tmatmul"]), *factors, out=sums)
    k.expect(sums, 37)
    k.check()


@pytest.mark.parametrize(
    ("corner", "is_spoiled"), [((0, 0), False), ((5, 0), True), ((0, 16), True)]
)
def test_garbage_spoils_only_its_own_rows_and_columns(k, corner, is_spoiled):
    # Only 5 rows of a and 16 columns of b are loaded, but all are multiplied.
    factors = []
    for loc, loaded, shape in [("left", (5, 16), (16, 16)), ("right", (16, 16), (16, 32))]:
        address = load_mat(k, F16, np.ones(loaded), shape).address
        mat = boxed(k, "mat", F16, shape, address=address)
        factors.append(k.op("tmov", mat, out=boxed(k, loc, F16, shape)))
    sums = multiply(k, *factors)
    part = boxed(k, "mat", F16, (5, 16))
    k.op("textract", sums, *map(k.index, corner), out=part)
    expect_mat(k, part, 16)
    if is_spoiled:
        assert k.run().kinds == ["uninitialised"]
    else:
        k.check()


def test_gaps_between_fractals_are_a_warning(k, rng):
    a, b = small(rng, F16, (20, 20)), small(rng, F16, (20, 20))
    left, right = operand(k, "left", F16, a, (64, 64)), operand(k, "right", F16, b, (64, 64))
    k.expect(k.op("tmatmul", left, right, out=boxed(k, "acc", F32, (20, 20), (64, 64))), a @ b)
    done = k.check(strict=False)
    assert done.warnings == ["unsupported"] and "compact=1" in done.output


def test_a_compact_acc_tile_packs_its_valid_rows(k, rng):
    a, b = small(rng, F16, (20, 16)), small(rng, F16, (16, 48))
    sums = boxed(k, "acc", F32, (20, 48), (64, 48), compact=True)
    k.op("tmatmul", operand(k, "left", F16, a), operand(k, "right", F16, b), out=sums)
    k.expect(sums, a @ b)
    k.expect(boxed(k, "acc", F32, (20, 48), address=0), a @ b)
    k.check()


def test_adding_to_other_sums_is_a_warning(k, rng):
    a, b = small(rng, F16, (32, 16)), small(rng, F16, (16, 32))
    factors = operand(k, "left", F16, a), operand(k, "right", F16, b)
    start = multiply(k, *factors)
    k.expect(k.op("tmatmul.acc", start, *factors, out=boxed(k, "acc", F32, (32, 32))), 2 * (a @ b))
    assert k.check(strict=False).warnings == ["unsupported"]


def test_extracts_from_either_layout(k, rng):
    for element, transposed in itertools.product(FACTORS, [False, True]):
        k.case(element, transposed)
        values = small(rng, element, (96, 128))
        mat = load_mat(k, element, values, transposed=transposed)
        left = k.op(
            "textract", mat, k.index(64), k.index(32), out=boxed(k, "left", element, (32, 64))
        )
        right = k.op(
            "textract", mat, k.index(32), k.index(64), out=boxed(k, "right", element, (64, 64))
        )
        k.expect(multiply(k, left, right), values[64:, 32:96] @ values[32:, 64:])
    k.check()


@pytest.mark.parametrize(
    ("corner", "kind"),
    [((8, 0), "alignment"), ((0, 32), "out-of-bounds"), ((-16, 0), "out-of-bounds")],
)
def test_an_extract_starts_on_a_fractal_inside_its_source(k, corner, kind):
    mat = load_mat(k, F16, np.ones((32, 32)))
    row, col = (
        k.define(f"arith.addi {k.index(n).name}, {k.index(0).name}", "index") for n in corner
    )
    k.op("textract", mat, row, col, out=boxed(k, "left", F16, (16, 16)))
    assert k.run().kinds == [kind]


def test_a_product_must_fit_its_sums(k):
    left, right = (operand(k, loc, F16, np.ones((32, 32))) for loc in ["left", "right"])
    k.op("tmatmul", left, right, out=boxed(k, "acc", F32, (16, 32), is_dynamic=True))
    done = k.run()
    assert done.kinds == ["out-of-bounds"] and "holds 16x32" in done.output


def test_an_nz_tile_is_also_its_transpose_as_zn(k, rng):
    for element in FACTORS:
        k.case(element)
        values = small(rng, element, (32, 64))
        mat = load_mat(k, element, values)
        turned = boxed(k, "mat", element, (64, 32), address=mat.address, **ZN)
        left = k.op("tmov", mat, out=boxed(k, "left", element, (32, 64)))
        right = k.op("tmov", turned, out=boxed(k, "right", element, (64, 32)))
        k.expect(multiply(k, left, right), values @ values.T)
    k.check()


def test_the_left_tile_is_zz_on_a2_and_nz_on_a5(k, rng):
    values = small(rng, F16, (32, 32))
    operand(k, "left", F16, values)
    second = boxed(k, "left", F16, (16, 16), address=512)
    product = multiply(k, second, operand(k, "right", F16, np.eye(16)))
    k.expect(product, values[16:, :16] if k.is_a5 else values[:16, 16:])
    k.check()


def test_parts_of_tiles_keep_the_strides_of_the_whole(k, rng):
    values = small(rng, F32, (48, 64))
    k.expect(k.subview(sums_of(k, values), (16, 32), (16, 32)), values[16:32, 32:])
    k.case("mat")
    whole = load_mat(k, F16, values)
    expect_mat(k, k.subview(whole, (16, 16), (32, 32)), values[16:, 16:48])
    k.case("a load into a part")
    whole = load_mat(k, F16, values)
    values = values.copy()
    values[16:32, 32:] = small(rng, F16, (16, 32))
    k.load_into(k.subview(whole, (16, 32), (16, 32)), values[16:32, 32:])
    expect_mat(k, whole, values)
    k.check()


def test_sums_go_back_to_l1(k, rng):
    values = rounded(F32, rng.normal(0, 100, (32, 48)))
    for element in [F16, BF16]:
        narrow = rounded(element, values)
        k.case(element, "tmov")
        mat = boxed(k, "mat", element, (32, 48))
        expect_mat(
            k, k.op("tmov", sums_of(k, values), out=mat, attributes=RELU), np.maximum(narrow, 0)
        )
        k.case(element, "textract")
        mat = boxed(k, "mat", element, (16, 32))
        k.op("textract", sums_of(k, values), k.index(16), k.index(16), out=mat)
        expect_mat(k, mat, narrow[16:, 16:])
        k.case(element, "tinsert")
        expected = np.ones((48, 64))
        mat = load_mat(k, element, expected)
        k.op("tinsert", sums_of(k, values), k.index(16), k.index(16), out=mat)
        expected[16:, 16:] = narrow
        expect_mat(k, mat, expected)
    k.check()


def test_sums_go_to_ub_on_a5(a5, rng):
    k, values = a5, small(rng, F32, (32, 48))
    for element in [F32, F16, BF16]:
        for layout in [{}, DN]:
            k.case(element, layout)
            sums = sums_of(k, values)
            k.expect(k.op("tmov", sums, out=k.tile(element, (32, 48), **layout)), values)
            part = k.op(
                "textract", sums, k.index(3), k.index(16), out=k.tile(element, (7, 21), **layout)
            )
            k.expect(part, values[3:10, 16:37])
        k.case(element, "nz")
        width = 32 // element.size
        k.op("tmov", sums_of(k, values), out=k.tile(element, (32, 48), (32, 48), **NZ))
        blocks = as_fractals(values, width).reshape(-1, width)
        k.expect(k.tile(element, blocks.shape, address=0), blocks)
    k.case("tinsert of i32")
    a, b, expected = small(rng, I8, (16, 32)), small(rng, I8, (32, 32)), np.ones((20, 48), object)
    whole = k.load(I32, expected)
    sums = multiply(k, operand(k, "left", I8, a), operand(k, "right", I8, b))
    expected[3:19, 8:40] = a @ b
    k.expect(k.op("tinsert", sums, k.index(3), k.index(8), out=whole), expected)
    k.check()


def test_vec_tiles_go_to_l1_on_a5(a5, rng):
    k = a5
    for element, is_boxed in itertools.product(FACTORS, [False, True]):
        values, width = small(rng, element, (32, 64)), 32 // element.size

        def source(element=element, is_boxed=is_boxed, values=values, width=width):
            if not is_boxed:
                return k.load(element, values)
            k.load(element, as_fractals(values, width).reshape(-1, width))
            return boxed(k, "vec", element, (32, 64), address=0)

        k.case(element, is_boxed, "tmov")
        expect_mat(k, k.op("tmov", source(), out=boxed(k, "mat", element, (32, 64))), values)
        k.case(element, is_boxed, "textract")
        mat = k.op(
            "textract", source(), k.index(0), k.index(32), out=boxed(k, "mat", element, (32, 32))
        )
        expect_mat(k, mat, values[:, 32:])
        k.case(element, is_boxed, "tinsert")
        expected = np.ones((64, 96), values.dtype)
        mat = k.op(
            "tinsert", source(), k.index(16), k.index(32), out=load_mat(k, element, expected)
        )
        expected[16:48, 32:] = values
        expect_mat(k, mat, expected)
    k.check()


def test_mat_tiles_are_filled_and_padded(k, rng):
    for element in FACTORS if k.is_a5 else [F16, BF16, F32]:
        k.case(element, "texpands")
        whole = k.op("texpands", k.scalar(element, -3), out=boxed(k, "mat", element, (32, 96)))
        expect_mat(k, whole, -3)
        k.case(element, "tfillpad")
        whole = load_mat(k, element, np.full((32, 96), 5))
        expected = np.zeros((32, 96), int)
        expected[:19, :35] = small(rng, element, (19, 35))
        part = load_mat(k, element, expected[:19, :35], whole.shape, address=0, pad=1)
        k.op("tfillpad", part, out=part)
        expect_mat(k, whole, expected)
    k.check()


@pytest.mark.parametrize("scale", ["scalar", "tile"])
def test_a_move_scales_sums_to_bytes(k, scale):
    sums = multiply(k, *(operand(k, loc, I8, np.ones((32, 32), int)) for loc in ["left", "right"]))
    # A factor of 0.25, and a signed result.
    word = 0x3E800000 | 1 << 46
    factor = k.define(f"arith.constant {word}", "i64")
    if scale == "tile":
        row = k.load(U64, np.full((1, 32), word), loc="mat")
        factor = k.op("tmov", row, out=k.tile(U64, (1, 32), loc="scaling"))
    mat = k.op("tmov", sums, factor, out=boxed(k, "mat", I8, (32, 32)))
    expect_mat(k, mat, np.full((32, 32), 8))
    k.check()


def test_an_extract_takes_the_scales_of_its_own_columns(k, rng):
    values = small(rng, F32, (32, 64))
    factors = rng.integers(1, 4, (1, 64))
    words = factors.astype("f4").view("u4").astype("u8") | np.uint64(1 << 46)
    table = k.op("tmov", k.load(U64, words, loc="mat"), out=k.tile(U64, (1, 64), loc="scaling"))
    corner = k.index(0), k.index(32)
    mat = k.op("textract", sums_of(k, values), *corner, table, out=boxed(k, "mat", I8, (32, 32)))
    expect_mat(k, mat, (values.astype(int) * factors)[:, 32:])
    k.check()


def test_a_product_costs_a_cycle_for_each_triple_of_fractals(a2a3):
    def cycles(element, repeats):
        a2a3.lines.clear()
        a2a3.case()
        factors = [operand(a2a3, loc, element, np.ones((64, 64))) for loc in ["left", "right"]]
        sums = multiply(a2a3, *factors)
        a2a3.op("tmatmul.acc", sums, *factors, out=sums)
        a2a3.lines[-2:-1] *= repeats
        return a2a3.run().report["cycles"]

    assert cycles(F16, 11) - cycles(F16, 1) == pytest.approx(10 * 4 * 4 * 4, abs=1)
    assert cycles(F32, 11) - cycles(F32, 1) == pytest.approx(10 * 4 * 4 * 8 * 2, abs=1)

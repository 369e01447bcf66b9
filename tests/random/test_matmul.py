"""Kernels with a matmul agree with NumPy in float64 on the model, with no finding.

TILEWRIGHT_TEST_SEEDS=FIRST:END picks other random ones.
"""

import math
import os

import numpy as np
import pytest
from fuzz.check import assert_agreement
from fuzz.devices import MODELS
from fuzz.elements import F16, F32, I32, I64, U16, U32
from fuzz.products import generate_product, load, loop, matmul, small_numbers, store
from fuzz.program import Program, Tensor

DEFAULT_SEEDS = "0:300" if os.environ.get("TILEWRIGHT_TEST_LONG") else "0:80"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))

pytestmark = pytest.mark.model


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]


def result_of(model, p, tensor):
    [outcome] = model.run([p])
    assert outcome.memory is not None and not outcome.printed, outcome.printed
    return tensor.element.decode(outcome.memory[tensor.buffer]).reshape(tensor.sizes)


def test_random_products(model):
    assert_agreement(model, [generate_product(seed) for seed in SEEDS])


def test_random_products_that_must_be_split(model):
    assert_agreement(model, [generate_product(seed, is_large=True) for seed in SEEDS[::5]])


def test_a_depth_tail_holds_zeros_and_not_what_was_there(model):
    p = Program("tail")
    nans = p.add_array(F16, F16.encode(np.full((32, 64), np.nan)))
    a, b = (p.add_array(F16, F16.encode(np.ones(shape))) for shape in [(32, 40), (40, 32)])
    c = p.add_array(F32, F32.encode(np.zeros((32, 32))))
    spoiled = load(p, nans, [0, 0], (32, 32)), load(p, nans, [0, 32], (32, 32))
    store(p, c, [0, 0], matmul(p, *spoiled))

    def trip(k, total):
        return [matmul(p, load(p, a, [0, k], (32, 32)), load(p, b, [k, 0], (32, 32)), total)]

    store(p, c, [0, 0], *loop(p, 40, 32, [p.constant(0, F32, (32, 32))], trip))
    assert (result_of(model, p, c) == 40).all()


@pytest.mark.parametrize("element", [U16, I32, U32], ids=lambda element: element.name)
def test_wide_integers_wrap(model, element):
    p = Program("wide")
    values = np.random.default_rng(0).integers(element.lowest, element.highest, (2, 20, 20))
    values[:, 0, :2] = element.lowest, element.highest
    a, b = (p.add_array(element, element.encode(each)) for each in values)
    c = p.add_array(I32, np.zeros((20, 20)))
    store(p, c, [0, 0], matmul(p, load(p, a, [0, 0], (20, 20)), load(p, b, [0, 0], (20, 20))))
    assert_agreement(model, [p])


def in_turns(is_aliased):
    """Each core loads what the other has just stored, trip after trip."""
    p = Program(f"in turns, aliased: {is_aliased}")
    x, y = small_numbers(p, F32, (16, 16)), small_numbers(p, F32, (16, 16))
    shift = p.add_array(F32, F32.encode(np.roll(np.eye(16), 1, 0)))
    x_again, y_again = (
        p.add_tensor(Tensor(t.buffer, t.sizes, t.strides)) if is_aliased else t for t in (x, y)
    )

    def trip(_):
        operands = (load(p, tensor, [0, 0], (16, 16)) for tensor in (x, shift))
        store(p, y, [0, 0], matmul(p, *operands))
        store(p, x_again, [0, 0], p.with_constant("add", load(p, y_again, [0, 0], (16, 16)), 1))

    loop(p, 4, 1, [], trip)
    return p


def test_loads_see_the_other_cores_stores(model):
    assert_agreement(model, [in_turns(False), in_turns(True)])


def test_a_scalar_load_sees_the_cube_cores_store(model):
    p = Program("scalar")
    x, y, sums = (small_numbers(p, F32, (16, 16)) for _ in range(3))

    def trip(i):
        store(p, y, [0, 0], matmul(p, load(p, x, [i, 0], (16, 16)), load(p, x, [0, 0], (16, 16))))
        corner = p.read("load_scalar", y, [p.constant(0)] * 2, p.constant(0, F32), ())
        p.write("store_scalar", sums, [i, i], corner)

    loop(p, 4, 1, [], trip)
    assert_agreement(model, [p])


def across_a_barrier(blocks, is_mixed):
    p = Program(f"barrier, mixed: {is_mixed}", blocks)
    x, middle, y = (small_numbers(p, F32, (16 * blocks, 16)) for _ in range(3))
    block = p.op("block_idx", element=I64, shape=())
    row = p.with_constant("mul", block, 16)
    own = load(p, x, [row, 0], (16, 16))
    store(p, middle, [row, 0], p.op("neg", own) if is_mixed else matmul(p, own, own))
    p.add_op("barrier", [])
    others = load(p, middle, [p.op("sub", p.constant(16 * (blocks - 1)), row), 0], (16, 16))
    store(p, y, [row, 0], matmul(p, own, others))
    return p


def test_a_barrier_joins_both_kinds_of_core(model):
    assert_agreement(model, [across_a_barrier(5, False), across_a_barrier(5, True)])
    [outcome] = model.run([across_a_barrier(100, True)])
    assert outcome.memory is None and "no more blocks than the chip has cube" in outcome.printed


def test_a_sum_larger_than_ub_is_added_to_in_place(model):
    p = Program("in place")
    a, b = small_numbers(p, F16, (200, 40)), small_numbers(p, F16, (40, 250))
    c = small_numbers(p, F32, (200, 250))

    def trip(k, total):
        return [matmul(p, load(p, a, [0, k], (256, 32)), load(p, b, [k, 0], (32, 256)), total)]

    store(p, c, [0, 0], *loop(p, 40, 32, [load(p, c, [0, 0], (256, 256))], trip))
    assert_agreement(model, [p])


def test_vector_cores_share_rows_only_where_their_order_cannot_matter(model):
    def sliding(step):
        """With a step below 32, a trip's first rows replace the last of the trip before."""
        p = Program(f"stores {step} rows apart")
        a, b = small_numbers(p, F16, (160, 16)), small_numbers(p, F16, (16, 16))
        c = small_numbers(p, F32, (130, 16))

        def trip(i):
            product = matmul(p, load(p, a, [i, 0], (32, 16)), load(p, b, [0, 0], (16, 16)))
            rows = p.cast(p.op("iota", element=I32, shape=(32, 16), axis=0), F32)
            total = p.op("add", p.op("add", product, rows), load(p, c, [i, 0], (32, 16)))
            store(p, c, [i, 0], total)

        loop(p, 128, step, [], trip, buffers=2)
        return p

    assert_agreement(model, [sliding(step) for step in (32, 16, 24)])


def test_products_that_are_made_a_trip_early(model):
    def chained(trips):
        p = Program(f"{trips} trips")
        q, k = small_numbers(p, F16, (16, 16)), small_numbers(p, F16, (70, 16))
        out = small_numbers(p, F32, (32, 16))

        def outer(row):
            query = load(p, q, [0, 0], (16, 16))

            def trip(i, total):
                scores = matmul(p, query, load(p, k, [i, 0], (16, 16)))
                weights = p.cast(p.op("abs", scores), F16)
                return [matmul(p, weights, load(p, k, [i, 0], (16, 16)), total)]

            zeros = p.constant(0, F32, (16, 16))
            store(p, out, [row, 0], *loop(p, 16 * trips, 16, [zeros], trip, buffers=2))

        loop(p, 32, 16, [], outer)
        return p

    assert_agreement(model, [chained(trips) for trips in (0, 1, 2, 5)])


def test_a_long_epilogue_fits_beside_its_product(model):
    p = Program("gelu")
    a, b = small_numbers(p, F16, (200, 40)), small_numbers(p, F16, (40, 250))
    c = p.add_array(F32, np.zeros((200, 250)))
    x = p.with_constant(
        "mul", matmul(p, load(p, a, [0, 0], (255, 48)), load(p, b, [0, 0], (48, 256))), 0.125
    )
    gate = p.with_constant("add", p.op("erf", p.with_constant("mul", x, 0.5**0.5)), 1)
    store(p, c, [0, 0], p.op("mul", p.with_constant("mul", x, 0.5), gate))

    lhs, rhs = (F16.decode(each.buffer.data).reshape(each.sizes) for each in (a, b))
    x = lhs @ rhs / 8
    expected = x / 2 * (1 + np.vectorize(math.erf)(x * 0.5**0.5))
    np.testing.assert_allclose(result_of(model, p, c), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("queries", "keys", "width", "rows", "cols", "buffers"),
    [(100, 150, 64, 64, 64, 1), (700, 30, 24, 17, 20, 2), (200, 300, 128, 128, 128, 2)],
)
def test_flash_attention(model, queries, keys, width, rows, cols, buffers):
    p = Program("attention", blocks=-(-queries // rows))
    random = np.random.default_rng(queries)
    stored = [F16.encode(random.standard_normal((n, width))) for n in (queries, keys, keys)]
    q, k, v = (p.add_array(F16, each) for each in stored)
    out = p.add_array(F32, np.zeros((queries, width)))
    row = p.with_constant("mul", p.op("block_idx", element=I64, shape=()), rows)
    query = load(p, q, [row, 0], (rows, width))

    def spread(column, count):
        return p.op("broadcast", column, shape=(rows, count))

    def trip(first, largest, total, result):
        key = p.op(
            "transpose", load(p, k, [first, 0], (cols, width)), shape=(width, cols), order=[1, 0]
        )
        scores = p.with_constant("mul", matmul(p, query, key), width**-0.5)
        left = p.op("splat", p.cast(p.op("sub", p.constant(keys), first), I32), shape=(rows, cols))
        is_key = p.compare("lt", p.op("iota", element=I32, shape=(rows, cols), axis=1), left)
        scores = p.op("select", is_key, scores, p.constant(-np.inf, F32, (rows, cols)))
        new_largest = p.op("max", largest, p.reduce("reduce", "max", scores, 1))
        powers = p.op("exp", p.op("sub", scores, spread(new_largest, cols)))
        scale = p.op("exp", p.op("sub", largest, new_largest))
        total = p.op("add", p.op("mul", total, scale), p.reduce("reduce", "add", powers, 1))
        result = p.op("mul", result, spread(scale, width))
        value = load(p, v, [first, 0], (cols, width))
        return [new_largest, total, matmul(p, p.cast(powers, F16), value, result)]

    initial = [(-np.inf, F32, (rows, 1)), (0, F32, (rows, 1)), (0, F32, (rows, width))]
    initial = [p.constant(*each) for each in initial]
    _, total, result = loop(p, keys, cols, initial, trip, buffers=buffers)
    store(p, out, [row, 0], p.op("div", result, spread(total, width)))

    q, k, v = map(F16.decode, stored)
    powers = np.exp(q @ k.T * width**-0.5)
    # The weights are rounded to f16.
    bound = 2.0**-11 * np.abs(v).max()
    assert (
        np.abs(result_of(model, p, out) - powers / powers.sum(1, keepdims=True) @ v).max() < bound
    )

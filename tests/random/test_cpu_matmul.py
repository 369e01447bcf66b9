"""The processor's three ways to multiply, and the lanes at a tensor's edge that they leave out."""

import itertools
import os

import numpy as np
from fuzz.check import assert_agreement
from fuzz.elements import BF16, F16, F32, F64, I8, I16, I32, U8, sum_type
from fuzz.products import generate_product, load, loop, matmul, small_numbers, store
from fuzz.program import Program

SEEDS = range(150 if os.environ.get("TILEWRIGHT_TEST_LONG") else 30)


def test_random_products(device):
    programs = [generate_product(seed) for seed in SEEDS]
    assert_agreement(device, programs + [generate_product(seed, True) for seed in SEEDS[::6]])


def test_each_way_on_ragged_tensors(device):
    def case(rows, columns, is_transposed, element):
        p = Program(f"{rows}x{columns} {element.name}, transposed: {is_transposed}")
        sizes = (max(rows - 1, 1), max(columns - 9, 1))
        a = small_numbers(p, element, (sizes[0], 50))
        b = small_numbers(p, element, (sizes[1], 50) if is_transposed else (50, sizes[1]))

        def trip(k, total):
            if is_transposed:
                rhs = load(p, b, [0, k], (columns, 37))
                rhs = p.op("transpose", rhs, shape=(37, columns), order=[1, 0])
            else:
                rhs = load(p, b, [k, 0], (37, columns))
            return [matmul(p, load(p, a, [0, k], (rows, 37)), rhs, total)]

        start = p.constant(1, sum_type(element), (rows, columns))
        store(p, small_numbers(p, start.element, sizes), [0, 0], *loop(p, 50, 37, [start], trip))
        return p

    elements = itertools.cycle([F32, I8, BF16, U8, F16])
    shapes = list(itertools.product([1, 3, 4, 5, 29], [1, 43], [False, True]))
    cases = [case(*shape, next(elements)) for shape in shapes]
    assert_agreement(device, cases + [case(*shape, F64) for shape in shapes[1::3]])


def test_several_slabs_of_columns(device):
    p = Program("slabs")
    a, b = small_numbers(p, F32, (13, 1500)), small_numbers(p, F32, (1500, 140))
    product = matmul(p, load(p, a, [0, 0], (14, 1600)), load(p, b, [0, 0], (1600, 150)))
    store(p, small_numbers(p, F32, (13, 147)), [0, 0], product)
    assert_agreement(device, [p])


def test_pairs_of_the_lowest_integers_wrap(device):
    p = Program("lowest")
    x = load(p, p.add_array(I16, I16.encode(np.full((8, 8), I16.lowest))), [0, 0], (7, 7))
    store(p, small_numbers(p, I32, (7, 7)), [0, 0], matmul(p, x, x))
    assert_agreement(device, [p])


def test_lanes_that_a_store_drops_still_reach_other_uses(device):
    def case(name, use):
        p = Program(name)
        x = load(p, small_numbers(p, F32, (40, 40)), [0, 0], (40, 40))
        product = matmul(p, x, x)
        store(p, small_numbers(p, F32, (3, 3)), [0, 0], product)
        store(p, small_numbers(p, F32, (5, 5)), [0, 0], use(p, x, product))
        return p

    uses = {
        "rows summed": lambda p, x, y: p.reduce("reduce", "add", y, 1),
        "columns summed": lambda p, x, y: p.reduce("reduce", "add", y, 0),
        "as lhs": lambda p, x, y: matmul(p, y, x),
        "as rhs": lambda p, x, y: matmul(p, x, y),
        "reshaped": lambda p, x, y: p.op("reshape", y, shape=(4, 400)),
    }
    assert_agreement(device, [case(*each) for each in uses.items()])


def test_a_product_that_the_next_trip_stores_elsewhere(device):
    p = Program("stored late")
    x = load(p, small_numbers(p, F32, (40, 40)), [0, 0], (40, 40))
    out = small_numbers(p, F32, (40, 40))

    def trip(i, earlier):
        store(p, out, [p.op("sub", p.constant(39), i), 0], earlier)
        return [matmul(p, x, x)]

    loop(p, 40, 39, [p.constant(0, F32, (40, 40))], trip)
    assert_agreement(device, [p])


def test_a_depth_that_only_one_operand_lacks(device):
    def case(pad):
        p = Program(f"pad {pad}")
        a = small_numbers(p, F32, (8, 3))
        b = p.add_array(F32, F32.encode(np.where(np.eye(32, 8, -20), np.inf, 1)))
        lhs = p.read("load", a, [p.constant(0)] * 2, p.constant(pad, F32), (8, 32))
        store(p, small_numbers(p, F32, (8, 8)), [0, 0], matmul(p, lhs, load(p, b, [0, 0], (32, 8))))
        return p

    assert_agreement(device, [case(0), case(1)])

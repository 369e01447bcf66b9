"""Tiles that the processor reads or updates where they lie, without a copy."""

import itertools

from fuzz.check import assert_agreement
from fuzz.elements import BF16, F32, I8, MASK
from fuzz.products import load, matmul, small_numbers, store
from fuzz.program import Program

# Long enough to be read in the tensor up to its edge, with any registers.
LANES = 272


def test_windows_that_hang_over_each_edge(device):
    def case(sizes, starts):
        p = Program(f"{sizes} from {starts}")
        x = load(p, small_numbers(p, F32, sizes), starts, (2, 3, LANES))
        store(p, small_numbers(p, F32, (2, 3, LANES)), [0, 0, 0], x)
        store(p, small_numbers(p, F32, sizes), starts, p.with_constant("add", x, 5))
        store(p, small_numbers(p, F32, (2, 1, LANES)), [0, 0, 0], p.reduce("reduce", "add", x, 1))
        return p

    sizes = itertools.product([1, 2], [2, 3], [70, 300])
    starts = itertools.cycle([[0, 0, 0], [0, 1, 3], [0, 0, 0], [0, -1, 0], [1, 0, 40]])
    assert_agreement(device, [case(each, next(starts)) for each in list(sizes) * 2])


def test_operands_of_a_matmul_that_hang_over(device):
    def case(rows, element, is_transposed):
        p = Program(f"{rows} rows of {element.name}, transposed: {is_transposed}")
        lanes = LANES * (4 if element is I8 else 1)
        a = small_numbers(p, element, (max(rows - 2, 1), lanes - 37))
        b = small_numbers(p, element, (20, lanes - 5) if is_transposed else (lanes - 5, 200))
        if is_transposed:
            rhs = load(p, b, [0, 0], (32, lanes))
            rhs = p.op("transpose", rhs, shape=(lanes, 32), order=[1, 0])
        else:
            rhs = load(p, b, [0, 0], (lanes, LANES))
        product = matmul(p, load(p, a, [0, 0], (rows, lanes)), rhs)
        store(p, small_numbers(p, product.element, product.shape), [0, 0], product)
        return p

    elements = itertools.cycle([F32, BF16, F32, I8, F32])
    ways = itertools.product([1, 3, 15], [False, True])
    assert_agreement(device, [case(rows, next(elements), turned) for rows, turned in ways])


def test_a_branch_that_changes_a_tile_or_leaves_it(device):
    def turn(p, x):
        return p.op("transpose", x, order=[1, 0])

    def triple(p, x):
        return p.with_constant("mul", x, 3)

    changes = {
        "lane for lane": triple,
        "with its transpose": lambda p, x: p.op("add", x, turn(p, x)),
        "squared": lambda p, x: matmul(p, x, x),
    }

    def case(name, taken, other_use):
        p = Program(f"{name}, taken: {taken}, other use: {other_use}")
        x = load(p, small_numbers(p, F32, (20, 20)), [0, 0], (20, 20))
        old = matmul(p, x, x)
        derived = p.with_constant("add", old, 1) if other_use == "inside" else x
        with p.region() as change:
            new = changes[name](p, old)
            change.yielded = [new, derived]
        with p.region() as leave:
            leave.yielded = [old, x]
        types = [(F32, (20, 20))] * 2
        results = p.add_op("if", [p.add_scalar(MASK, taken)], types, branches=[change, leave])
        for each in [*results, *([old] if other_use == "after" else [])]:
            store(p, small_numbers(p, F32, (20, 20)), [0, 0], each)
        return p

    cases = itertools.product(changes, [0, 1], [None, "inside", "after"])
    assert_agreement(device, [case(*each) for each in cases])

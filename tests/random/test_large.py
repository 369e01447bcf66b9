"""Tiles that take much of UB. A kernel fits if its own tiles do, whatever the compiler adds."""

import numpy as np
from fuzz.check import assert_agreement
from fuzz.elements import BF16, F16, F32, I8, I16, I32, INTEGERS, U16
from fuzz.program import Program


def large(title, element, values, compute, tolerance=None):
    """Loads all the values as one tile, and stores each result of `compute`."""
    p = Program(f"{title} of {values.shape} {element.name}")
    origin = [p.constant(0)] * values.ndim
    source = p.add_array(element, element.encode(values))
    x = p.read("load", source, origin, p.constant(0, element), values.shape)
    for y in compute(p, x):
        p.write("store", p.add_array(y.element, np.zeros(y.shape), tolerance), origin, y)
    return p


def whole_numbers(element, shape):
    """Their sums are exact in any order."""
    return np.random.default_rng(0).integers(0 if element == U16 else -3, 4, shape)


def test_one_operation_with_many_temporaries(any_device):
    def case(name, element, shape):
        rng = np.random.default_rng(0)
        is_integer = element in INTEGERS
        values = rng.integers(-99, 99, shape) if is_integer else rng.normal(0, 3, shape)

        def compute(p, x):
            return [p.with_constant(name, x, 7) if name in ("mul", "rem") else p.op(name, x)]

        return large(name, element, values, compute, None if is_integer else 4)

    cases = [("tanh", F32, (16384,)), ("erf", F32, (18, 1000)), ("sin", F32, (2, 8201))]
    cases += [("cos", BF16, (1000, 21)), ("mul", BF16, (36865,)), ("rem", I8, (3, 700, 30))]
    assert_agreement(any_device, [case(*each) for each in cases])


def test_reductions_that_widen(any_device):
    def case(element, shape, axis, kinds):
        def compute(p, x):
            return [p.reduce("reduce", kind, x, axis) for kind in kinds]

        return large(f"{kinds} along {axis}", element, whole_numbers(element, shape), compute, 0)

    cases = [(BF16, (65536,), 0, ["add", "max"]), (F16, (7, 8001), 1, ["add"])]
    cases += [(F16, (400, 150), 0, ["add"]), (BF16, (1500, 32), 1, ["min"])]
    cases += [(I8, (3, 600, 64), 1, ["add", "min"]), (U16, (60000,), 0, ["max"])]
    assert_agreement(any_device, [case(*each) for each in cases])


def test_argmax_takes_the_first_of_all_parts(any_device):
    def case(element, peaks):
        values = np.zeros(50000, int if element in INTEGERS else float)
        values[list(peaks)] = list(peaks.values())

        def compute(p, x):
            return [p.reduce("arg_reduce", kind, x, 0) for kind in ("max", "min")]

        return large(f"peaks {peaks}", element, values, compute)

    ties = {9000: 5, 30000: 5, 49999: -2, 20000: -2}
    nans = {100: 7, 10000: np.nan, 20000: 9, 40000: np.nan}
    assert_agreement(any_device, [case(BF16, ties), case(BF16, nans), case(I16, ties)])


def test_comparisons_and_selections_that_widen(any_device):
    def clip(p, x):
        low = p.constant(-1, x.element, x.shape)
        return [p.op("select", p.compare("lt", x, low), low, x)]

    def is_positive(p, x):
        return [p.compare("gt", x, p.constant(0, x.element, x.shape))]

    cases = [(clip, I8, (100000,)), (clip, BF16, (500, 101)), (is_positive, I8, (30, 1000))]
    programs = [large(f.__name__, e, whole_numbers(e, shape), f) for f, e, shape in cases]
    assert_agreement(any_device, programs)


def test_an_expression_needs_no_room_for_its_steps(any_device):
    def compute(p, x):
        wide = p.cast(x, F32)
        rows, cols = (
            p.op("iota", element=I32, shape=shape, axis=axis)
            for axis, shape in enumerate([(x.shape[0], 1), (1, x.shape[1])])
        )
        row, col = (p.op("broadcast", p.cast(each, F32), shape=x.shape) for each in (rows, cols))
        mixed = p.op("add", p.op("mul", wide, row), p.op("mul", p.op("abs", wide), col))
        # The second expression reads the tile that the first might have overwritten.
        return [p.cast(mixed, F16), p.cast(p.op("neg", wide), F16)]

    shapes = [(5, 5003), (120, 200), (27, 1024)]
    assert_agreement(
        any_device, [large("mix", F16, whole_numbers(F16, s), compute) for s in shapes]
    )


def test_long_iotas(any_device):
    def case(element, shape, axis):
        def compute(p, x):
            return [p.op("iota", element=element, shape=shape, axis=axis)]

        return large("iota", element, np.zeros(shape, int), compute)

    cases = [(I32, (4096,), 0), (I32, (2, 1001), 1), (U16, (700, 1), 0), (I8, (300,), 0)]
    assert_agreement(any_device, [case(*each) for each in cases])

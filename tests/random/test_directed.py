"""Corners that random programs seldom or never reach."""

import numpy as np
from fuzz.check import assert_agreement
from fuzz.data import edge_values
from fuzz.elements import BF16, ELEMENTS, F32, I8, I16, I32, I64, MASK, U8, U16
from fuzz.program import Buffer, Program, Tensor


def copy(title, source):
    p = Program(title)
    output = p.add_array(I32, np.zeros((2, 4)))
    origin = [p.constant(0)] * 2
    tile = p.read("load", p.add_tensor(source), origin, p.constant(7, I32), (2, 4))
    p.write("store", output, origin, tile)
    return p


def test_an_empty_tensor_fits_any_fixed_strides(any_device):
    buffer = Buffer(I32, np.zeros(1, np.int32))
    empty = Tensor(buffer, sizes=(0, 5), strides=(5, 1), has_fixed_strides=True)
    assert_agreement(any_device, [copy("empty", empty)])


def test_a_quotient_just_below_overflow_is_finite(any_device):
    p = Program("quotient")
    below_highest = float.fromhex("0x1.fffffcp127")
    values = np.resize([below_highest, -below_highest, F32.highest, np.inf, -np.inf, -0.0], 64)
    tensor = p.add_array(F32, F32.encode(values))
    divisor = p.op("splat", p.add_scalar(F32, F32.encode(1 - 2.0**-24)), shape=(64,))
    x = p.read("load", tensor, [p.constant(0)], p.constant(0, F32), (64,))
    p.write("store", tensor, [p.constant(0)], p.op("div", x, divisor))
    assert_agreement(any_device, [p])


def counting(bounds, are_constant):
    """Stores the number of trips and the last index. It fails rather than loop for ever."""
    p = Program(f"loop over {bounds}")
    output = p.add_array(I64, [0, 0])
    index, trips = p.new_value(I64), p.new_value(I64)
    with p.region([index, trips]) as body:
        p.add_op("assert", [p.compare("lt", trips, p.constant(9))], message="the loop ends")
        p.write("store_scalar", output, [p.constant(1)], index)
        body.yielded = [p.with_constant("add", trips, 1)]
    operands = [p.constant(n) if are_constant else p.add_scalar(I64, n) for n in bounds]
    [total] = p.add_op("for", [*operands, p.constant(0)], [(I64, ())], body=body)
    p.write("store_scalar", output, [p.constant(0)], total)
    return p


def test_a_loop_index_does_not_wrap(any_device):
    low, high = I64.lowest, I64.highest
    ranges = [(high - 3, high, 2), (low, high, 2**62), (1, 5, high), (high, low, 1)]
    assert_agreement(any_device, [counting(r, known) for r in ranges for known in (False, True)])


def narrowing(source, target, length):
    p = Program(f"{length} of {source.name} to {target.name}")
    tensor = p.add_array(source, source.encode(np.arange(length)))
    output = p.add_array(target, target.encode(np.full(length + 8, 99)))
    x = p.read("load", tensor, [p.constant(0)], p.constant(0, source), (length,))
    p.write("store", output, [p.constant(0)], p.cast(x, target))
    return p


def test_a_narrowed_tail_of_one_lane_leaves_its_neighbours(any_device):
    casts = [(I32, I8), (I32, I16), (I64, I32), (I16, I8), (F32, BF16)]
    assert_agreement(
        any_device, [narrowing(*cast, n) for cast in casts for n in (9, 17, 25, 33, 65)]
    )


def mapped(title, element, stored, shape, compute):
    """Loads a tile from the start of an array, and stores each value that `compute` makes of it."""
    p = Program(title)
    origin = [p.constant(0)] * len(shape)
    x = p.read("load", p.add_array(element, stored), origin, p.constant(0, element), shape)
    for value in compute(p, x):
        p.write("store", p.add_array(value.element, np.zeros(value.shape)), origin, value)
    return p


def test_tall_tiles(any_device):
    """More rows than one transfer takes, and columns whose lanes would not fit a block each."""

    def tall(rows, shape):
        stored = np.arange(rows * shape[1]).reshape(rows, -1)
        return mapped(f"{rows} rows in {shape}", I32, stored, shape, lambda p, x: [x])

    cases = [(4100, (4100, 8)), (4097, (5000, 5)), (9, (4096, 3)), (9000, (10000, 1))]
    assert_agreement(any_device, [tall(*case) for case in cases])


def test_a_narrow_type_does_not_widen_other_rows(any_device):
    def both(p, x):
        return [x, p.cast(p.op("iota", element=I32, shape=(1, 40), axis=1), I8)]

    p = mapped("8 lanes beside bytes", F32, F32.encode(np.ones((2000, 8))), (2000, 8), both)
    assert_agreement(any_device, [p])


def test_long_sorts(any_device):
    """Each length leaves the last merge another number of runs."""
    rng = np.random.default_rng(0)

    def sorting(element, length, descending):
        def sort(p, x):
            types = [(element, x.shape), (I32, x.shape)]
            return p.add_op("sort", [x], types, axis=1, descending=descending)

        stored = rng.choice(edge_values(element), (2, length))
        return mapped(f"sort of {length} {element.name}", element, stored, stored.shape, sort)

    cases = [(F32, n) for n in (32, 33, 96, 128, 129, 200, 512, 545, 1000, 2048, 2049)]
    cases += [(element, 150) for element in ELEMENTS if element is not MASK]
    assert_agreement(any_device, [sorting(*c, down) for c in cases for down in (False, True)])


def test_every_quotient_of_bytes_and_the_closest_of_words(any_device):
    def dividing(element, dividends, divisors):
        def divide(p, x):
            origin, pad = [p.constant(0)], p.constant(0, element)
            y = p.read("load", p.add_array(element, element.encode(divisors)), origin, pad, x.shape)
            return [p.op("div", x, y), p.op("rem", x, y)]

        stored = element.encode(dividends)
        return mapped(f"division of {element.name}", element, stored, stored.shape, divide)

    pairs = [part.reshape(16, -1) for part in np.meshgrid(np.arange(256), np.arange(256))]
    programs = [dividing(e, *row) for e in (I8, U8) for row in zip(*pairs, strict=True)]
    divisors = np.random.default_rng(0).integers(1, 2 ** np.arange(1, 16).repeat(200))
    for element in (I16, U16):
        multiples = element.highest // divisors * divisors
        programs += [dividing(element, multiples - step, divisors) for step in (0, 1)]
    assert_agreement(any_device, programs)

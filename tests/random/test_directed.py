"""Corners that random programs seldom or never reach."""

import numpy as np
from fuzz.check import assert_agreement
from fuzz.elements import BF16, F32, I8, I16, I32, I64
from fuzz.program import Buffer, Program, Tensor


def copy(title, source):
    p = Program(title)
    output = p.add_array(I32, np.zeros((2, 4)))
    origin = [p.constant(0)] * 2
    tile = p.read("load", p.add_tensor(source), origin, p.constant(7, I32), (2, 4))
    p.write("store", output, origin, tile)
    return p


def test_an_empty_tensor_fits_any_fixed_strides(device):
    buffer = Buffer(I32, np.zeros(1, np.int32))
    empty = Tensor(buffer, sizes=(0, 5), strides=(5, 1), has_fixed_strides=True)
    assert_agreement(device, [copy("empty", empty)])


def test_a_quotient_just_below_overflow_is_finite(device):
    p = Program("quotient")
    below_highest = float.fromhex("0x1.fffffcp127")
    values = np.resize([below_highest, -below_highest, F32.highest, np.inf, -np.inf, -0.0], 64)
    tensor = p.add_array(F32, F32.encode(values))
    divisor = p.op("splat", p.add_scalar(F32, F32.encode(1 - 2.0**-24)), shape=(64,))
    x = p.read("load", tensor, [p.constant(0)], p.constant(0, F32), (64,))
    p.write("store", tensor, [p.constant(0)], p.op("div", x, divisor))
    assert_agreement(device, [p])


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


def test_a_loop_index_does_not_wrap(device):
    low, high = I64.lowest, I64.highest
    ranges = [(high - 3, high, 2), (low, high, 2**62), (1, 5, high), (high, low, 1)]
    assert_agreement(device, [counting(r, known) for r in ranges for known in (False, True)])


def narrowing(source, target, length):
    p = Program(f"{length} of {source.name} to {target.name}")
    tensor = p.add_array(source, source.encode(np.arange(length)))
    output = p.add_array(target, target.encode(np.full(length + 8, 99)))
    x = p.read("load", tensor, [p.constant(0)], p.constant(0, source), (length,))
    p.write("store", output, [p.constant(0)], p.cast(x, target))
    return p


def test_a_narrowed_tail_of_one_lane_leaves_its_neighbours(device):
    casts = [(I32, I8), (I32, I16), (I64, I32), (I16, I8), (F32, BF16)]
    assert_agreement(device, [narrowing(*cast, n) for cast in casts for n in (9, 17, 25, 33, 65)])

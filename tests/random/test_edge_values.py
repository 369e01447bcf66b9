"""Every cast and every exact operation, for every type, on the values where they go wrong.

There are too many combinations for random programs to meet each with the values that matter.
"""

import numpy as np
from fuzz.arithmetic import ON_INTEGERS, PREDICATES
from fuzz.check import assert_agreement
from fuzz.data import edge_values
from fuzz.elements import ANY_ELEMENT, ELEMENTS, F64, FLOATS, I64, INTEGERS, MASK, ROUNDINGS
from fuzz.program import Program
from fuzz.rules.elementwise import EXACT_ON_FLOATS, ON_MASKS, UNARY

# Whole vectors and a tail, on any target.
TILE = 19


def sweep(element, inputs, shape, compute):
    """Stores each value and tolerance that `compute` yields for each tile, or each scalar."""
    p = Program(f"{compute.__name__} of {element.name}, shape {shape}")
    tensors = [p.add_array(element, stored) for stored in inputs]
    load, store = ("load", "store") if shape else ("load_scalar", "store_scalar")
    index, count = p.new_value(I64), len(inputs[0])
    with p.region([index]) as body:
        operands = [p.read(load, t, [index], p.constant(0, element), shape) for t in tensors]
        for result, tolerance in compute(p, *operands):
            output = p.add_array(result.element, np.zeros(count), tolerance)
            p.write(store, output, [index], result)
    p.add_op("for", [p.constant(n) for n in (0, count, TILE if shape else 1)], body=body)
    return p


def casts(p, x, targets=ELEMENTS):
    for target in targets:
        rounds = x.element in FLOATS or target in FLOATS
        for rounding in ROUNDINGS if rounds else [None]:
            if rounding != "odd" or target in FLOATS:
                yield p.cast(x, target, rounding), None


def operations(p, x, y):
    names = ON_MASKS if x.element is MASK else EXACT_ON_FLOATS
    for name in ON_INTEGERS if x.element in INTEGERS else names:
        result = p.op(name, x) if name in UNARY else p.op(name, x, y)
        yield result, 0 if name in ("max", "min", "relu") else None
    for predicate in PREDICATES:
        yield p.compare(predicate, x, y), None


def thinned(stored, shape):
    """The reference is slow on scalars, so they get a sample."""
    return stored if shape else stored[:: -(-len(stored) // 24)]


def test_casts(any_device):
    def program(element, shape):
        return sweep(element, [thinned(edge_values(element), shape)], shape, casts)

    assert_agreement(any_device, [program(e, shape) for e in ELEMENTS for shape in ((TILE,), ())])


def on_pairs(element, shape):
    rng = np.random.default_rng(0)
    if element in FLOATS:
        corners = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan]
    else:
        width = 8 * element.size
        corners = [0, 1, -1, width - 1, width, 2 ** (width - 1) - 1, 2 ** (width - 1)]
    pairs = np.meshgrid(*[element.encode(corners)] * 2)
    others = (thinned(rng.choice(edge_values(element), 500), shape) for _ in pairs)
    inputs = [np.append(a, b) for a, b in zip(pairs, others, strict=True)]
    return sweep(element, inputs, shape, operations)


def test_operations(any_device):
    assert_agreement(any_device, [on_pairs(e, shape) for e in ELEMENTS for shape in ((TILE,), ())])


def test_f64(device):
    def casts_of_f64(p, x):
        return casts(p, x, ELEMENTS if x.element is F64 else [F64])

    for shape in ((TILE,), ()):
        programs = [
            sweep(element, [thinned(edge_values(element), shape)], shape, casts_of_f64)
            for element in ANY_ELEMENT
        ]
        assert_agreement(device, [*programs, on_pairs(F64, shape)])

"""What the operations on values mean, as src/ir/tile/ops.td states it. It knows no back end.

Integers are computed as Python's, and floats in float64. That has more than twice the precision of
f32, so rounding a sum, product, quotient or root a second time still gives the nearest value.
"""

import math
import operator

import numpy as np

from .elements import FLOATS, MASK, round_to_integer


def quotient(a, b):
    if b == 0:
        return 0
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


# Their last bits depend on the device.
INEXACT = {
    "exp": np.exp,
    "log": np.log,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "tanh": np.tanh,
    "erf": np.vectorize(math.erf, otypes=[float]),
    "sin": np.sin,
    "cos": np.cos,
}

ON_FLOATS = INEXACT | {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
    "neg": np.negative,
    "abs": np.abs,
    "relu": lambda x: np.maximum(x, 0),
    "floor": np.floor,
    "ceil": np.ceil,
    "sqrt": np.sqrt,
}

ON_INTEGERS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": quotient,
    "rem": lambda a, b: a - b * quotient(a, b) if b else 0,
    "max": max,
    "min": min,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    # A count from the type's width up to 64 also shifts every bit out, once the result wraps.
    "shl": lambda a, count: a << (count if 0 <= count < 64 else 64),
    "shr": lambda a, count: a >> (count if 0 <= count < 64 else 64),
    "neg": operator.neg,
    "abs": abs,
    "relu": lambda a: max(a, 0),
    "not": operator.invert,
}

PREDICATES = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
COMBINERS = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


def elementwise(name, element, *stored):
    values = [element.decode(operand) for operand in stored]
    if element in FLOATS:
        return element.encode(ON_FLOATS[name](*values))
    result = np.frompyfunc(ON_INTEGERS[name], len(values), 1)(*values)
    return element.encode(result & 1 if element is MASK else result)


def cast(stored, source, target, rounding):
    values = source.decode(stored)
    if target in FLOATS:
        # A long double holds any 64-bit integer.
        exact = values if source in FLOATS else stored.astype(np.longdouble)
        return target.encode(exact, rounding or "nearest_even")
    if source not in FLOATS or target is MASK:
        return target.encode(values)

    def saturate(x):
        return 0 if math.isnan(x) else int(min(max(x, target.lowest), target.highest))

    whole = round_to_integer(values, rounding or "toward_zero").astype(object)
    return target.encode(np.frompyfunc(saturate, 1, 1)(whole))


def reduce(stored, element, kind, axis):
    return element.encode(COMBINERS[kind].reduce(element.decode(stored), axis, keepdims=True))


def arg_reduce(stored, element, kind, axis):
    # NumPy too gives the first extreme, or the first NaN.
    find = np.argmax if kind == "max" else np.argmin
    return find(element.decode(stored), axis, keepdims=True).astype(np.int32)


def sort(stored, element, axis, descending):
    def order(line):
        keys = [(1, 0) if x != x else (0, x) for x in line.tolist()]
        return sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)

    indices = np.apply_along_axis(order, axis, element.decode(stored))
    return np.take_along_axis(stored, indices, axis), indices.astype(np.int32)


def matmul(lhs, rhs, acc, element, sum_element):
    products = element.decode(lhs)[:, :, None] * element.decode(rhs)[None, :, :]
    return sum_element.encode(sum_element.decode(acc) + products.sum(1))

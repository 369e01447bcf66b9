"""Rules for reductions, sorting and matmul."""

import numpy as np

from .. import data
from ..elements import ANY_NUMBER, FLOATS, I32, MASK, sum_type
from .elementwise import offer_either_zero

MATMUL_EXTENTS = (1, 2, 3, 5, 6, 7, 8, 13, 16, 17, 24, 32, 33, 48, 64, 70)


def multipliable(g, x, axis):
    """Floats whose product is exact in any order: -1 or 1, and 2 in at most 100 lanes."""
    choices = g.constant(-1, x.element, x.shape), g.constant(1, x.element, x.shape)
    signs = g.op("select", g.cast(g.low_bits(x, 1), MASK), *choices)
    limit = g.constant(g.random.choice([3, 12, 100]), I32, x.shape)
    is_early = g.compare("lt", g.iota(I32, x.shape, axis), limit)
    return g.op("select", is_early, g.op("add", signs, signs), signs)


def reduce_along(g, x, axis):
    kinds = ["max", "min"] if x.element is MASK else ["max", "min", "add", "add", "mul", "arg"]
    kind = g.random.choice(kinds)
    if kind == "arg":
        g.offer(g.reduce("arg_reduce", g.random.choice(["max", "min"]), x, axis))
    elif kind in ("max", "min"):
        offer_either_zero(g, g.reduce("reduce", kind, x, axis))
    elif kind == "add":
        g.offer(g.reduce("reduce", kind, g.summable(x), axis))
    else:
        # Odd integers, whose product does not soon wrap to 0.
        x = multipliable(g, x, axis) if x.element in FLOATS else g.with_constant("or", x, 1)
        g.offer(g.reduce("reduce", kind, x, axis))


def random_axis(g, x):
    return len(x.shape) - 1 if g.chance(0.4) else g.random.randrange(len(x.shape))


def reduce(g):
    x = g.tile()
    reduce_along(g, x, random_axis(g, x))


def sinks_side_by_side(g):
    """Reductions and stores of one shape, which a back end may put in one loop."""
    x = g.tile()
    axis = random_axis(g, x)
    for _ in range(g.random.choice([2, 2, 3, 4, 8])):
        y = x if g.chance(0.5) else g.value(g.element(), x.shape)
        if g.chance(0.35):
            g.observe(y)
        else:
            reduce_along(g, y, axis if g.chance(0.85) else random_axis(g, x))


def normalise(g):
    """As in softmax, a tile is used again after its own reduction."""
    x = g.summable(g.tile(ANY_NUMBER))
    total = g.reduce("reduce", "add", x, random_axis(g, x))
    name = g.random.choice(["sub", "div", "mul"])
    g.offer(g.op(name, x, g.op("broadcast", total, shape=x.shape)))


def ragged_rows(g):
    """Rows that end inside their tile, and whose padding may be the identity of their reduction."""
    element, shape = g.element(ANY_NUMBER), g.usual_shape
    kind = g.random.choice(["add", "max", "min"])
    limits = (-np.inf, np.inf) if element in FLOATS else (element.lowest, element.highest)
    pads = {"add": 0, "max": limits[0], "min": limits[1]}
    pad = g.constant(pads[kind] if g.chance(0.8) else g.random.choice([1, *limits]), element)
    sizes = [g.random.choice([n, g.random.randint(0, n)]) for n in shape]
    fill = data.summable_values if element in FLOATS else data.random_values
    tensor = g.new_tensor(element, sizes, fill=fill)
    origin = [g.index(0) for _ in shape]
    x = g.read("load", tensor, origin if g.chance(0.7) else g.window(tensor, shape), pad, shape)
    total = g.reduce("reduce", kind, x, len(shape) - 1)
    if element in FLOATS and kind != "add":
        total = g.with_constant("add", total, 0.0)
    y = g.op("sub", x, g.op("broadcast", total, shape=shape))
    if g.blocks > 1:
        g.offer(y)
        return
    for value in g.random.sample([y, total], g.random.randint(1, 2)):
        sizes = [g.random.choice([n, g.random.randint(0, n)]) for n in value.shape]
        g.write("store", g.new_tensor(element, sizes), origin, value)


def sort(g):
    x = g.tile(ANY_NUMBER)
    types = [(x.element, x.shape), (I32, x.shape)]
    g.offer(*g.add_op("sort", [x], types, axis=random_axis(g, x), descending=g.chance(0.5)))


def matmul(g):
    element = g.element([e for e in ANY_NUMBER if e.size <= 4 or e in FLOATS])
    m, k, n = g.random.choices(MATMUL_EXTENTS, k=3)
    sum_element = sum_type(element)
    if found := g.find(lambda v: len(v.shape) == 2 and max(v.shape) <= 128):
        m, k, n = g.random.choice([(*found.shape, n), (m, *found.shape), (m, k, n)])

    def operand(element, shape):
        if not g.chance(0.25):
            return g.summable(g.value(element, shape))
        return g.op("transpose", operand(element, shape[::-1]), shape=shape, order=[1, 0])

    lhs, rhs = operand(element, (m, k)), operand(element, (k, n))
    acc = g.constant(0, sum_element, (m, n)) if g.chance(0.3) else operand(sum_element, (m, n))
    if g.chance(0.6):
        g.offer(g.op("matmul", lhs, rhs, acc))
        return

    # As in a loop over K, where a back end would update the accumulator in place.
    bounds = g.constant(0), g.index(g.random.randrange(4)), g.constant(1)
    index, carried = g.new_value(bounds[0].element), g.new_value(sum_element, (m, n))
    with g.region([index, carried]) as body, g.scope():
        body.yielded = [g.op("matmul", lhs, operand(element, (k, n)), carried)]
        if g.chance(0.3):
            g.observe(carried)
    g.offer(*g.add_op("for", [*bounds, acc], [(sum_element, (m, n))], body=body))


RULES = {reduce: 9, sinks_side_by_side: 3, normalise: 2, ragged_rows: 3, sort: 1.5, matmul: 2.5}

"""Rules for operations that work lane by lane."""

import numpy as np

from ..arithmetic import INEXACT, ON_INTEGERS, PREDICATES
from ..elements import ANY_NUMBER, BF16, F16, F32, FLOATS, I64, INTEGERS, MASK, ROUNDINGS

UNARY = ("neg", "abs", "relu", "not", "floor", "ceil", "sqrt")
EXACT_ON_FLOATS = ("add", "sub", "mul", "div", "max", "min", *(n for n in UNARY if n != "not"))
ON_MASKS = ("and", "or", "xor", "not")
# Loose, as test_accuracy.py holds the functions to their own bounds.
INEXACT_ULPS = 4


def offer_either_zero(g, value):
    """For a maximum or minimum, which may be either of two zeros."""
    if value.element not in FLOATS:
        g.offer(value)
    elif g.chance(0.25):
        g.observe(value, tolerance=0)
    else:
        g.offer(g.with_constant("add", value, 0.0))


def divide_tiles(g, x, y):
    """A divisor that is uniform across a row may misround a quotient that is tiny or near a tie."""
    if g.chance(0.4):
        g.observe(g.op("div", x, y), tolerance=1)
        return
    # A quotient by a small whole number is far from any tie.
    is_tiny = g.compare("lt", g.op("abs", x), g.constant(2.0**-90, x.element, x.shape))
    x = g.op("select", is_tiny, g.constant(1, x.element, x.shape), x)
    g.offer(g.op("div", x, g.summable(y)))


def arithmetic(g):
    x = g.tile_or_scalar()
    names = ON_MASKS if x.element is MASK else EXACT_ON_FLOATS
    name = g.random.choice(list(ON_INTEGERS) if x.element in INTEGERS else names)
    operands = [x] if name in UNARY else [x, g.value(x.element, x.shape, unlike=x)]
    if g.chance(0.3):
        operands.reverse()
    if name == "div" and x.shape and x.element in (F32, BF16):
        divide_tiles(g, *operands)
        return
    result = g.op(name, *operands)
    if name in ("max", "min", "relu"):
        offer_either_zero(g, result)
    else:
        g.offer(result)


def compare(g):
    x = g.tile_or_scalar()
    other = g.value(x.element, x.shape, unlike=x)
    g.offer(g.compare(g.random.choice(list(PREDICATES)), x, other))


def select(g):
    x = g.tile_or_scalar()
    g.offer(g.op("select", g.value(MASK, x.shape), x, g.value(x.element, x.shape, unlike=x)))


def cast(g):
    element = g.element()
    modes = g.roundings_to_f16 if element is F16 else ROUNDINGS
    rounding = g.random.choice([None, *(r for r in modes if r != "odd" or element in FLOATS)])
    g.offer(g.cast(g.tile_or_scalar(), element, rounding))


def bitcast(g):
    x = g.tile_or_scalar(ANY_NUMBER)
    if x.element in FLOATS:
        x = g.op("select", g.compare("eq", x, x), x, g.constant(1, x.element, x.shape))
    element = g.element([e for e in ANY_NUMBER if e.size == x.element.size])
    g.offer(g.op("bitcast", x, element=element))


def inexact(g):
    result = g.op(g.random.choice(list(INEXACT)), g.tile_or_scalar(FLOATS))
    g.observe(result, tolerance=INEXACT_ULPS if result.element.size >= 4 else 1)


def inexact_then_rounded(g):
    """A costly value that later rules can use: its error vanishes in a `floor`."""
    name = g.random.choice(list(INEXACT))
    possible = INEXACT[name]((np.arange(16) + 1) / 8) * 1.7 + 0.4
    assert np.abs(possible - np.rint(possible)).min() > 1e-4, "an error could change the floor"

    steps = g.cast(g.with_constant("add", g.low_bits(g.tile_or_scalar(), 4), 1), F32)
    y = g.op(name, g.with_constant("mul", steps, 1 / 8))
    result = g.op("floor", g.with_constant("add", g.with_constant("mul", y, 1.7), 0.4))
    result.sums_exactly = True
    g.offer(result)


def long_chain(g):
    """More than a back end would put in one loop."""
    if not g.chance(0.3):
        return
    x = g.cast(g.tile(), F32)
    for _ in range(g.random.randint(20, 70)):
        x = g.op("sqrt", g.op("abs", x))
        x = g.op("mul", x, g.with_constant("sub", x, 3))
    g.offer(x)


def grid(g):
    g.offer(g.op(g.random.choice(["block_idx", "block_num"]), element=I64, shape=()))


RULES = {
    arithmetic: 26,
    compare: 4,
    select: 4,
    cast: 8,
    bitcast: 2,
    inexact: 2,
    inexact_then_rounded: 3,
    long_chain: 0.3,
    grid: 1,
}

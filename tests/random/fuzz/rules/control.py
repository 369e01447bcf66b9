"""Rules for loops, branches, barriers and debugging."""

import math
from contextlib import contextmanager

from ..elements import I64, INTEGERS, MASK
from ..program import Region

MAX_DEPTH = 3


@contextmanager
def nested(g, arguments=(), in_step=False):
    """A region, which all blocks run equally often if `in_step`."""
    outer = g.blocks_run_in_step
    g.blocks_run_in_step = outer and (in_step or g.blocks == 1)
    with g.region(arguments) as region, g.scope():
        yield region
    g.blocks_run_in_step = outer


def yield_values(g, region, types):
    for element, shape in types:
        region.yielded.append(g.value(element, shape))
        region.yielded[-1].is_used = True


def carried_types(g):
    """Often the same twice, so that the two can trade places."""
    values = [g.tile_or_scalar() for _ in range(g.random.choice(g.carried_counts))]
    return [(v.element, v.shape) for v in values + values[: g.random.randrange(2)]]


def loop(g):
    if len(g.open_regions) > MAX_DEPTH:
        return
    start, step = g.random.choice([0, 0, 1, -2]), g.random.choice([1, 1, 2, 3])
    end = start + g.random.choice([-1, 0, 1, 2, 2, 3, 3, 4]) * step - g.random.randrange(step)
    in_step = g.chance(0.7)
    bounds = [g.index(start), g.index(end) if in_step else g.varying_index(end - 1), g.index(step)]
    types = carried_types(g)
    initial = [g.value(*type_) for type_ in types]
    index, *carried = (g.new_value(*type_) for type_ in [(I64, ()), *types])

    with nested(g, [index, *carried], in_step) as body:
        g.offer(index, *carried)
        index.is_used = True
        g.grow(g.random.randint(1, 4))
        for old in carried:
            new = g.value(old.element, old.shape, unlike=old)
            if g.chance(0.5):
                new = g.op("xor" if old.element is MASK else "add", old, new)
            new.is_used = True
            body.yielded.append(new)
        if len(types) > 1 and types[0] == types[-1] and g.chance(0.5):
            body.yielded[0], body.yielded[-1] = carried[-1], body.yielded[0]
            if g.chance(0.5):
                body.yielded[-1] = carried[0]
    buffers = g.random.choice([None, None, 2, 3])
    g.offer(*g.add_op("for", bounds + initial, types, body=body, buffers=buffers))


def branch(g):
    if len(g.open_regions) > MAX_DEPTH:
        return
    if g.chance(0.6):
        condition = g.cast(g.with_constant("and", g.value(I64, ()), 1), MASK)
    else:
        condition = g.value(MASK, ())
    types = carried_types(g)
    branches = []
    for least_steps in (1, 0):
        with nested(g) as region:
            g.grow(g.random.randint(least_steps, 2))
            yield_values(g, region, types)
        branches.append(region)
    g.offer(*g.add_op("if", [condition], types, branches=branches))


def exchange(g):
    """Each block reads what the others wrote, which they then overwrite while it holds the tile."""
    if not g.blocks_run_in_step:
        return
    x = g.tile()
    tensor, own = g.own_rows(x.element, x.shape)
    g.write("store", tensor, own, x)
    g.add_op("barrier", [])
    offsets = g.window(tensor, x.shape) if g.chance(0.4) else [g.index(0) for _ in x.shape]
    theirs = g.offer(g.read("load", tensor, offsets, g.scalar(x.element), x.shape))
    g.add_op("barrier", [])
    if g.chance(0.7):
        # Last used before this block's own store, so that only the other blocks endanger it.
        g.observe(theirs)
        g.in_scope.remove(theirs)
    with nested(g) as overwrite:
        g.write("store", tensor, own, g.value(x.element, x.shape, unlike=x))
    g.add_op("if", [g.add_scalar(MASK, 1)], branches=[overwrite, Region()])


def debug(g):
    x = g.find(lambda v: v.element in INTEGERS and math.prod(v.shape) <= 64)
    if x and g.blocks == 1:
        g.add_op("print", [x], format="x = {};")
    number = g.value(g.element(INTEGERS), ())
    g.add_op("assert", [g.compare("eq", number, number)], message="a number is itself")


RULES = {loop: 6, branch: 3, exchange: 2.5, debug: 0.7}

"""Rules for operations that rearrange lanes."""

import math

from ..elements import I64
from ..generator import HUGE_INDICES, MAX_LANES


def offer_view(g, name, source, *operands, **attributes):
    view = g.op(name, source, *operands, element=source.element, **attributes)
    view.sums_exactly = source.sums_exactly
    return g.offer(view)


def broadcast(g):
    x = g.find(lambda v: 1 in v.shape) or g.tile()
    wider = g.shape(len(x.shape))
    shape = tuple(b if a == 1 else a for a, b in zip(x.shape, wider, strict=True))
    offer_view(g, "broadcast", x, shape=shape if math.prod(shape) <= MAX_LANES else x.shape)


def transpose(g):
    x = g.tile()
    order = g.random.sample(range(len(x.shape)), len(x.shape))
    offer_view(g, "transpose", x, shape=[x.shape[axis] for axis in order], order=order)


def reshape(g):
    x = g.tile()
    if g.chance(0.5):
        shape = [extent for extent in x.shape if extent > 1] or [1]
        for _ in range(g.random.randint(0, min(2, 5 - len(shape)))):
            shape.insert(g.random.randint(0, len(shape)), 1)
    else:
        shape = [math.prod(x.shape)]
        for _ in range(g.random.randrange(4)):
            rest = shape.pop()
            factor = g.random.choice([n for n in range(1, rest + 1) if rest % n == 0])
            shape += [factor, rest // factor]
    offer_view(g, "reshape", x, shape=shape)


def slice_of(g, x, shape):
    def offset(room):
        if g.chance(0.5):
            return g.constant(g.random.randint(0, room))
        if g.chance(0.3) and (found := g.find(lambda v: v.element is I64 and not v.shape)):
            return found
        numbers = HUGE_INDICES if g.chance(0.1) else range(-1, room + 3)
        return g.add_scalar(I64, g.random.choice(numbers))

    offsets = [offset(whole - part) for whole, part in zip(x.shape, shape, strict=True)]
    return offer_view(g, "slice", x, *offsets, shape=shape)


def slice_(g):
    x = g.tile()
    slice_of(g, x, [g.random.choice([n, n, -(-n // 2), g.random.randint(1, n)]) for n in x.shape])


def item(g):
    x = g.tile()
    lane = x if math.prod(x.shape) == 1 else slice_of(g, x, [1] * len(x.shape))
    g.offer(g.op("item", lane, shape=()))


def concat(g):
    parts = [x := g.tile()]
    axis = g.random.randrange(len(x.shape))

    def with_extent(extent):
        return (*x.shape[:axis], extent, *x.shape[axis + 1 :])

    for _ in range(g.random.choice([0, 1, 1, 1, 2]) if math.prod(x.shape) < MAX_LANES else 0):
        extent = g.random.choice([x.shape[axis], g.random.randint(1, x.shape[axis])])
        parts.append(g.value(x.element, with_extent(extent)))
    g.random.shuffle(parts)
    shape = with_extent(sum(part.shape[axis] for part in parts))
    g.offer(g.op("concat", *parts, shape=shape, axis=axis))


def beside_its_own_view(g):
    """One expression that reads a tile at two different lanes."""
    x = g.tile()
    order = list(range(len(x.shape)))
    pairs = [(a, b) for a in order for b in order[:a] if x.shape[a] == x.shape[b]]
    if pairs:
        a, b = g.random.choice(pairs)
        order[a], order[b] = b, a
        view = g.op("transpose", x, order=order)
    else:
        part = slice_of(g, x, [g.random.choice([1, extent]) for extent in x.shape])
        view = g.op("broadcast", part, shape=x.shape)
    g.offer(g.op("select", g.compare("lt", x, view), x, view))


RULES = {
    broadcast: 3,
    transpose: 4,
    reshape: 4,
    slice_: 4,
    item: 1,
    concat: 2,
    beside_its_own_view: 2,
}

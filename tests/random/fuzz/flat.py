"""Random programs in the style of kernels that get flat pointers.

An ordinary random program is rewritten: its dense tensors become views of their buffers, some
accesses are clipped, and some loops become `scf.while`. None of that adds a race.
"""

import math
import random
from collections import Counter

from . import model
from .elements import FLOATS, I32, I64, INTEGERS, NUMBERS
from .generator import HUGE_INDICES
from .products import generate_product
from .program import Tensor
from .rules import ALL_RULES, control, memory


def take(g):
    x = g.tile()
    lanes = math.prod(x.shape)
    line = g.op("reshape", x, shape=(lanes,))
    shape = g.usual_shape if g.chance(0.6) else g.shape()
    indices = g.cast(memory.index_tile(g, shape, lanes, False), I32)
    g.offer(g.op("take", line, indices, element=x.element))


def row_indices(g, shape, sizes):
    """Index tiles that name whole rows, or parts of them."""

    def same_along_rows(size):
        if g.chance(0.3):
            return g.op("splat", g.varying_index(g.random.randint(-1, size)), shape=shape)
        column = memory.index_tile(g, (*shape[:-1], 1), size, False)
        return g.op("broadcast", column, shape=shape)

    element = g.random.choice([I32, I32, I64, g.element(INTEGERS)])
    columns = g.iota(element, shape, len(shape) - 1)
    if g.chance(0.4):
        start = g.cast(same_along_rows(3), element)
        columns = g.op("add", *g.random.sample([columns, start], 2))
    return [*map(same_along_rows, sizes[:-1]), columns]


def gather_rows(g):
    element, shape = g.element(), g.usual_shape
    tensor = g.shared_tensor(g.readable, element, shape[-3:])
    g.offer(g.read("gather", tensor, row_indices(g, shape, tensor.sizes), g.scalar(element), shape))


def scatter_rows(g):
    if g.blocks == 1:
        x = g.tile()
        tensor = g.shared_tensor(g.writable, x.element, x.shape[-3:])
        g.write("scatter", tensor, row_indices(g, x.shape, tensor.sizes), x)


RULES = ALL_RULES | {take: 5, gather_rows: 8, scatter_rows: 8, memory.atomic: 6}


class FlatGenerator(model.CompactGenerator):
    atomic_kinds = ("add", "max", "min")
    atomic_elements = tuple(e for e in NUMBERS if e.size <= 4 and (e in FLOATS or e.lowest < 0))
    carried_counts = (0, 1, 2)


def step_of(tensor):
    """The innermost stride, if the others follow from it as those of a view do."""
    step = tensor.strides[-1]
    dense = [step * math.prod(tensor.sizes[axis + 1 :]) for axis in range(len(tensor.sizes))]
    return step if dense == list(tensor.strides) else None


class Rewriter:
    def __init__(self, program, seed):
        self.p = program
        self.random = random.Random(seed)
        self.views = {}
        self.made_at_top = {}

    def chance(self, probability):
        return self.random.random() < probability

    def index(self, number):
        return self.p.constant(number) if self.chance(0.5) else self.p.add_scalar(I64, number)

    def flatten_parameters(self):
        p, wholes = self.p, {}
        tensors, p.tensors = p.tensors, []
        users = Counter(tensor.buffer for tensor in tensors)
        for tensor in tensors:
            buffer, step = tensor.buffer, step_of(tensor)
            if step is None or self.chance(0.1):
                p.add_tensor(tensor)
            elif step == 1:
                if buffer not in wholes or self.chance(0.3):
                    whole = Tensor(buffer, (len(buffer.data),), (1,), 0, self.chance(0.3))
                    wholes[buffer] = p.add_tensor(whole)
                self.views[tensor] = wholes[buffer], tensor.offset
            else:
                line = Tensor(buffer, (math.prod(tensor.sizes),), (step,), tensor.offset)
                line.has_fixed_strides = users[buffer] > 1 or self.chance(0.5)
                self.views[tensor] = p.add_tensor(line), 0

    def view(self, tensor):
        if tensor in self.made_at_top or tensor not in self.views:
            return self.made_at_top.get(tensor, tensor)
        source, offset = self.views[tensor]
        if self.chance(0.15):
            skipped = self.random.randint(0, offset)
            rest = [self.index(skipped), self.index(source.sizes[0] - skipped)]
            source, offset = self.p.part("view", source, rest), offset - skipped
        return self.p.part("view", source, [self.index(n) for n in (offset, *tensor.sizes)])

    def clip(self, op, tensor, sizes):
        if op.name in ("load", "prefetch", "store", "atomic") and self.chance(0.7):
            *starts, last = op.operands
            shape = (op.results or [last])[0].shape
            counts = [self.random.choice([n, n, n - 1, self.random.randint(0, n)]) for n in shape]
            ends = [self.p.op("add", a, self.index(n)) for a, n in zip(starts, counts, strict=True)]
        else:
            near = [[n, n, n + 1, n - 1, n // 2, self.random.choice(HUGE_INDICES)] for n in sizes]
            ends = [self.index(self.random.choice(choices)) for choices in near]
        return self.p.part("clip", tensor, ends)

    def as_while(self, op):
        p, body = self.p, op.attributes["body"]
        lower, upper, step, *initial = op.operands
        with p.region([p.new_value(v.element, v.shape) for v in body.arguments]) as test:
            test.yielded = [p.compare("lt", test.arguments[0], upper)]
        p.open_regions.append(body)
        body.yielded = [p.op("add", body.arguments[0], step), *body.yielded]
        p.open_regions.pop()
        op.name, op.operands = "while", (lower, *initial)
        op.results, op.attributes = [p.new_value(I64), *op.results], {"test": test, "body": body}

    def rewrite(self, region, ops):
        self.p.open_regions.append(region)
        for op in ops:
            get = op.attributes.get
            for inner in get("branches") or [get("body")] * (op.name == "for"):
                inner_ops, inner.ops = inner.ops, []
                self.rewrite(inner, inner_ops)
            if op.name == "for" and self.chance(0.4):
                self.as_while(op)
            if tensor := get("tensor"):
                part = self.view(tensor)
                is_clipped = self.chance(0.25)
                op.attributes["tensor"] = self.clip(op, part, tensor.sizes) if is_clipped else part
            region.ops.append(op)
        self.p.open_regions.pop()

    def run(self):
        p = self.p
        ops, p.body.ops = p.body.ops, []
        self.flatten_parameters()
        self.made_at_top = {t: self.view(t) for t in self.views if self.chance(0.6)}
        self.rewrite(p.body, ops)
        p.title = f"flat {p.title}"
        return p


def generate_flat(seed):
    g = FlatGenerator(seed, RULES)
    with g.scope():
        g.random.choice([control.loop, lambda g: g.grow(1)])(g)
        g.observe(g.tile())
    model.fix_strides_of_aliases(g)
    return Rewriter(g, seed).run()


def generate_flat_product(seed, is_large=False):
    return Rewriter(generate_product(seed, is_large), seed).run()

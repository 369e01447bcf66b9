"""The state from which rules grow a random program: what is in scope, and how to get more.

Every program has one right answer. The rules see to that: blocks never race, and what a device is
free to choose (the sign of a maximum of zeros, a NaN's bits, the order of a sum, the last bits of
`exp`) is erased before it is used again, or else goes to a buffer that has a tolerance.
"""

import math
import random
from contextlib import contextmanager

import numpy as np

from . import data, layouts
from .elements import ANY_ELEMENT, ANY_NUMBER, ELEMENTS, F32, FLOATS, I32, I64, INTEGERS, ROUNDINGS
from .program import Buffer, Program, Tensor

MAX_LANES = 3000
SHORT_EXTENTS = (1, 1, 2, 2, 3, 4, 5, 7, 8)
LONG_EXTENTS = (1, 3, 4, 8, 9, 15, 16, 16, 17, 24, 31, 32, 33, 48, 64, 65, 100, 128, 200, 256, 333)
HUGE_INDICES = (2**31, -(2**31), 2**32, 2**32 + 1, 2**61, 2**62, 2**63 - 1, 2**63 - 9, -(2**63))


class Generator(Program):
    max_lanes = MAX_LANES
    atomic_kinds = ("add", "max", "min")
    atomic_elements = ANY_NUMBER
    carried_counts = (0, 1, 2)
    roundings_to_f16 = ROUNDINGS

    def __init__(self, seed, rules, elements=ELEMENTS):
        """`rules` gives the weight of each function that adds operations to a generator."""
        self.random = random.Random(seed)
        self.numpy_random = np.random.default_rng(seed)
        super().__init__(f"seed {seed}", blocks=self.random.choice([1, 1, 1, 1, 2, 3, 5]))
        # Each program dwells on a few rules, types and shapes, so that its values meet.
        self.rules = {r: w * self.random.choice([0.2, 1, 1, 4]) for r, w in rules.items()}
        self.elements = elements
        self.usual_elements = self.random.choices([*elements, F32, F32, F32, I32], k=2)
        self.usual_shape = self.shape()
        self.in_scope = []
        self.readable = []
        # A single block may also write these, through any of the tensors that share a buffer.
        self.writable = []
        self.blocks_run_in_step = True

    def chance(self, probability):
        return self.random.random() < probability

    def element(self, allowed=ANY_ELEMENT):
        usual = [e for e in self.usual_elements if e in allowed]
        others = [e for e in self.elements if e in allowed]
        return self.random.choice(usual if usual and self.chance(0.7) else others or allowed)

    def shape(self, rank=None):
        rank = rank or self.random.choice([1, 1, 2, 2, 2, 2, 3, 3, 4, 5])
        while True:
            odds = [0.25] * (rank - 1) + [0.8]
            kinds = [LONG_EXTENTS if self.chance(p) else SHORT_EXTENTS for p in odds]
            shape = tuple(map(self.random.choice, kinds))
            if math.prod(shape) <= self.max_lanes:
                return shape

    def grow(self, steps):
        for rule in self.random.choices(list(self.rules), self.rules.values(), k=steps):
            rule(self)

    def offer(self, *values):
        """Lets later rules use the values. Those that none uses are stored."""
        self.in_scope += values
        return values[0] if values else None

    @contextmanager
    def scope(self):
        outer = len(self.in_scope)
        yield
        for value in self.in_scope[outer:]:
            if not value.is_used:
                self.observe(value)
        del self.in_scope[outer:]

    def find(self, condition):
        """A value in scope, most likely a recent one, or None."""
        found = [value for value in self.in_scope if condition(value)]
        return found[int(len(found) * self.random.random() ** 0.4)] if found else None

    def tile(self, allowed=ANY_ELEMENT):
        found = self.find(lambda v: v.shape and v.element in allowed)
        if found and self.chance(0.9):
            return found
        shape = self.usual_shape if self.chance(0.7) else self.shape()
        return self.value(self.element(allowed), shape)

    def tile_or_scalar(self, allowed=ANY_ELEMENT):
        return self.tile(allowed) if self.chance(0.88) else self.value(self.element(allowed), ())

    def value(self, element, shape, unlike=None):
        """A value of this type: an old one, one derived from an old one, or a new one."""

        def stretches(v):
            ranks_match = len(v.shape) == len(shape)
            return ranks_match and all(a in (1, b) for a, b in zip(v.shape, shape, strict=True))

        found = self.find(lambda v: stretches(v) and v.element is element and v is not unlike)
        if not found and self.chance(0.4):
            found = self.find(stretches)
        if found and self.chance(0.75):
            found = found if found.element is element else self.cast(found, element)
            return found if found.shape == shape else self.op("broadcast", found, shape=shape)
        if not shape:
            return self.scalar(element)
        if self.chance(0.12):
            return self.op("splat", self.value(element, ()), shape=shape)
        if element in INTEGERS and self.chance(0.12):
            return self.iota(element, shape, self.random.randrange(len(shape)))
        if self.chance(0.15):
            narrow = tuple(self.random.choice([1, extent]) for extent in shape)
            return self.op("broadcast", self.offer(self.load(element, narrow)), shape=shape)
        return self.offer(self.load(element, shape))

    def iota(self, element, shape, axis):
        return self.op("iota", element=element, shape=shape, axis=axis)

    def scalar(self, element):
        stored = data.random_values(self.numpy_random, element, 1).reshape(())
        if self.chance(0.5):
            return self.op("constant", element=element, shape=(), stored=stored)
        # A launch takes numbers, not bits, so it need not keep those of a NaN.
        return self.add_scalar(element, element.encode(element.decode(stored)))

    def index(self, number):
        """The number, known to the compiler or not."""
        return self.constant(number) if self.chance(0.6) else self.add_scalar(I64, number)

    def varying_index(self, number):
        """An index near the number, which may change with the trip, the block or the data."""
        found = self.find(lambda v: v.element is I64 and not v.shape)
        if found and self.chance(0.25):
            return self.with_constant("add", self.with_constant("and", found, 3), number)
        return self.index(number)

    def window(self, tensor, shape):
        """Offsets that put a tile inside the tensor if it fits, or over some of the edges."""
        strays = self.chance(0.3)
        offsets = []
        for size, extent in zip(tensor.sizes, shape, strict=True):
            if not (strays and self.chance(1.5 / len(shape))):
                room = max(size - extent, 0)
                start = self.random.choice([0, room, self.random.randint(0, room)])
                offsets.append(self.varying_index(0) if room >= 3 else self.index(start))
            elif self.chance(0.12):
                offsets.append(self.index(self.random.choice(HUGE_INDICES)))
            else:
                near = [-1, 1, size - extent + 1, self.random.randint(-extent, size)]
                offsets.append(self.varying_index(self.random.choice(near)))
        return offsets

    def new_tensor(self, element, sizes, tolerance=None, may_repeat=False, fill=data.random_values):
        """A tensor in a buffer of its own, with random guard elements around and between."""
        strides = layouts.random_strides(self.random, sizes, may_repeat)
        below, above = layouts.reach(sizes, strides)
        before, after = (self.random.choice([0, 0, 1, 7, 64]) for _ in range(2))
        contents = fill(self.numpy_random, element, before + below + 1 + above + after)
        buffer = Buffer(element, contents, tolerance, touches_upper_fence=self.chance(0.7))
        fixed = self.chance(0.2), self.chance(0.2)
        return self.add_tensor(Tensor(buffer, tuple(sizes), strides, before + below, *fixed))

    def sizes_around(self, shape):
        sizes = [extent + self.random.choice([0, 0, 0, 1, 3]) for extent in shape]
        if self.chance(0.15):
            axis = self.random.randrange(len(shape))
            sizes[axis] = 0 if self.chance(0.15) else self.random.randint(1, shape[axis])
        return sizes

    def shared_tensor(self, pool, element, shape):
        """A tensor for tiles of this type, from `readable` or `writable`; perhaps a new one."""

        def suits(t):
            is_like = t.element is element and len(t.sizes) == len(shape)
            return is_like and all(2 * a >= b for a, b in zip(t.sizes, shape, strict=True))

        if (found := list(filter(suits, pool))) and self.chance(0.7):
            return self.random.choice(found)
        is_writable = self.blocks == 1 and (pool is self.writable or self.chance(0.6))
        tensor = self.new_tensor(element, self.sizes_around(shape), may_repeat=not is_writable)
        views = [tensor]
        if is_writable and self.chance(0.5):
            views.append(self.add_tensor(layouts.random_alias(self.random, tensor)))
        self.readable += views
        self.writable += views if is_writable else []
        return tensor

    def load(self, element, shape):
        tensor = self.shared_tensor(self.readable, element, shape)
        name = "prefetch" if self.chance(0.1) else "load"
        return self.read(name, tensor, self.window(tensor, shape), self.scalar(element), shape)

    def own_rows(self, element, shape, tolerance=None):
        """A new tensor, and offsets in it at which the tiles of different blocks lie apart."""
        sizes = [shape[0] * self.blocks, *shape[1:]]
        if self.chance(0.15):
            sizes[self.random.randrange(len(sizes))] += self.random.choice([-1, 1, 5])
        block = self.op("block_idx", element=I64, shape=())
        row = self.with_constant("mul", block, shape[0]) if self.blocks > 1 else self.index(0)
        offsets = [row, *(self.constant(0) for _ in shape[1:])]
        return self.new_tensor(element, sizes, tolerance), offsets

    def observe(self, value, tolerance=None):
        """Stores the value where nothing else does."""
        tensor, offsets = self.own_rows(value.element, value.shape or (1,), tolerance)
        self.write("store" if value.shape else "store_scalar", tensor, offsets, value)

    def low_bits(self, value, count):
        """An i32 of `count` bits that depends on the value."""
        return self.with_constant("and", self.cast(value, I32), 2**count - 1)

    def summable(self, value):
        """The value if its sums are exact; else another of its type whose sums are."""
        element, shape = value.element, value.shape
        if element not in FLOATS or value.sums_exactly:
            return value
        if self.chance(0.5):
            return self.load_summable(element, shape)
        result = self.cast(self.with_constant("sub", self.low_bits(value, 4), 8), element)
        result.sums_exactly = True
        return self.offer(result)

    def load_summable(self, element, shape):
        sizes = self.sizes_around(shape)
        tensor = self.new_tensor(element, sizes, may_repeat=True, fill=data.summable_values)
        pad = self.constant(self.random.randrange(3), element)
        result = self.read("load", tensor, self.window(tensor, shape), pad, shape)
        result.sums_exactly = True
        return self.offer(result)

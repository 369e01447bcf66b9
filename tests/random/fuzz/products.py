"""Random kernels around a matmul, as people write them.

All data are small whole numbers, so every sum is exact in any order.
"""

import random

import numpy as np

from .elements import BF16, F16, F32, FLOATS, I8, I16, I32, I64, U8, sum_type
from .program import Program

SMALL = (1, 2, 5, 8, 16, 17, 31, 32, 40, 48, 64)
# Each overflows something: the steps in L0A and L0B, a block of the sum, L0C, UB or L1.
LARGE = (
    (128, 200, 256),
    (300, 40, 70),
    (20, 33, 530),
    (256, 32, 256),
    (290, 20, 330),
    (48, 4000, 40),
)


def load(p, tensor, starts, shape):
    starts = [p.constant(start) if isinstance(start, int) else start for start in starts]
    return p.read("load", tensor, starts, p.constant(0, tensor.element), shape)


def store(p, tensor, starts, value):
    starts = [p.constant(start) if isinstance(start, int) else start for start in starts]
    p.write("store", tensor, starts, value)


def matmul(p, lhs, rhs, total=None):
    element = sum_type(lhs.element)
    return p.op("matmul", lhs, rhs, total or p.constant(0, element, (lhs.shape[0], rhs.shape[1])))


def loop(p, end, step, initial, trip, **attributes):
    index = p.new_value(I64)
    carried = [p.new_value(value.element, value.shape) for value in initial]
    with p.region([index, *carried]) as body:
        body.yielded = trip(index, *carried) or []
    operands = [p.constant(0), p.add_scalar(I64, end), p.constant(step), *initial]
    types = [(value.element, value.shape) for value in initial]
    return p.add_op("for", operands, types, body=body, **attributes)


def small_numbers(p, element, shape):
    values = np.random.default_rng(len(p.tensors)).integers(-2, 3, shape)
    return p.add_array(element, element.encode(values), tolerance=0)


class Products:
    def __init__(self, seed, is_large=False):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.is_large = is_large
        pick = self.random.choice
        self.element = pick([F16, F16, F16, BF16, F32, I8] + [U8, I16] * (not is_large))
        self.sum = F32 if self.element in FLOATS else I32
        self.m, self.k, self.n = pick(LARGE) if is_large else self.random.choices(SMALL, k=3)
        self.trips = pick([0, 1, 2] if is_large else [0, 1, 2, 3, 5])
        blocks = 1 if is_large else pick([1, 1, 2, 3] * 4 + [50])
        self.p = Program(f"product {seed}" + " (large)" * is_large, blocks)

    def chance(self, probability):
        return self.random.random() < probability

    def array(self, element, sizes):
        low = 0 if element is U8 else -2
        values = element.encode(self.numbers.integers(low, 3, sizes))
        tensor = self.p.add_array(element, values, tolerance=0 if element in FLOATS else None)
        tensor.has_fixed_sizes = tensor.has_fixed_strides = self.chance(0.3)
        return tensor

    def place(self, element, starts, shape, reach):
        """A tensor of about that reach, and the offsets and shape of a tile of it."""
        p = self.p
        ragged = [
            r + self.random.randint(-e, 3) * self.chance(0.4)
            for r, e in zip(reach, shape, strict=True)
        ]
        sizes, starts, shape = [max(size, 1) for size in ragged], list(starts), list(shape)
        if self.chance(0.12):
            axis = self.random.randrange(2)
            shift = p.add_scalar(I64, self.random.choice([-3, 0, 2]))
            starts[axis] = p.op("add", starts[axis], shift)
        if self.chance(0.2):
            axis = self.random.randrange(2)
            sizes.insert(axis, 2)
            starts.insert(axis, p.constant(self.random.choice([0, 1, 1, 2])))
            shape.insert(axis, 1)
        return self.array(element, sizes), starts, tuple(shape)

    def load(self, element, starts, shape, reach):
        p = self.p
        tensor, starts, full_shape = self.place(element, starts, shape, reach)
        pad = p.constant(int(self.chance(0.08)), element)
        return p.op("reshape", p.read("load", tensor, starts, pad, full_shape), shape=shape)

    def operand(self, starts, shape, reach):
        p = self.p
        if self.chance(0.3):
            flipped = self.load(self.element, starts[::-1], shape[::-1], reach[::-1])
            return p.op("transpose", flipped, shape=shape, order=[1, 0])
        value = self.load(self.element, starts, shape, reach)
        if self.element in FLOATS and not self.is_large and self.chance(0.2):
            return p.with_constant("add", value, 1)
        return value

    def bias(self):
        p = self.p
        element = F16 if self.sum is F32 and self.chance(0.4) else self.sum
        row = self.load(element, [p.constant(0)] * 2, (1, self.n), (1, self.n))
        row = row if element is self.sum else p.cast(row, self.sum)
        return p.op("broadcast", row, shape=(self.m, self.n))

    def tile(self):
        starts = [self.row, self.p.constant(0)]
        return self.load(self.sum, starts, (self.m, self.n), (self.m * self.p.blocks, self.n))

    def zeros(self, shape=None):
        return self.p.constant(0, self.sum, shape or (self.m, self.n))

    def step(self, depth, total):
        p, reach = self.p, self.k * max(self.trips, 1)
        lhs = self.operand([self.row, depth], (self.m, self.k), (self.m * p.blocks, reach))
        rhs = self.operand([depth, p.constant(0)], (self.k, self.n), (reach, self.n))
        if self.chance(0.2):
            return p.op("add", total, p.op("matmul", lhs, rhs, self.zeros()))
        return p.op("matmul", lhs, rhs, total)

    def condition(self, index):
        """On the loop's index, or on data that only the vector core has."""
        p = self.p
        if self.chance(0.5):
            return p.compare("ne", p.with_constant("rem", index, 3), p.constant(1))
        tensor = self.array(F32, (6, 8))
        row = p.read("load", tensor, [index, p.constant(0)], p.constant(0, F32), (1, 8))
        total = p.op("item", p.reduce("reduce", "add", row, 1), shape=())
        return p.compare("ge", total, p.constant(0, F32))

    def trip(self, index, total):
        p = self.p
        depth = p.with_constant("mul", index, self.k)
        if not self.is_large and self.chance(0.15):
            total = p.op("neg", total) if self.sum is F32 else p.with_constant("add", total, 1)
        if self.is_large or self.chance(0.7):
            return self.step(depth, total)
        condition = self.condition(index)
        with p.region() as taken:
            taken.yielded = [self.step(depth, total)]
        with p.region() as other:
            other.yielded = [self.step(depth, total) if self.chance(0.3) else total]
        return p.add_op("if", [condition], [(self.sum, total.shape)], branches=[taken, other])[0]

    def accumulate(self, total):
        p = self.p
        if self.chance(0.25):
            return self.step(p.constant(0), total)
        end = p.constant(self.trips) if self.chance(0.3) else p.add_scalar(I64, self.trips)
        index, carried = p.new_value(I64), p.new_value(self.sum, total.shape)
        with p.region([index, carried]) as body:
            body.yielded = [self.trip(index, carried)]
        operands = [p.constant(0), end, p.constant(1), total]
        has_room = not self.is_large and self.element not in (U8, I16)
        buffers = self.random.choice([None, 2, 2, 3]) if has_room else None
        return p.add_op("for", operands, [(self.sum, total.shape)], body=body, buffers=buffers)[0]

    def finish(self, total):
        p = self.p
        if self.chance(0.3):
            total = p.op("add", total, self.bias())
        if self.chance(0.15):
            total = p.op("sub", total, self.tile())
        if self.chance(0.4):
            total = p.op("relu", total)
        if self.sum is F32 and self.chance(0.4):
            total = p.cast(total, self.random.choice([F16, BF16]))
        return total

    def multiply_again(self, lhs):
        p, (rows, depth) = self.p, lhs.shape
        cols = self.random.choice(SMALL)
        rhs = self.load(lhs.element, [p.constant(0)] * 2, (depth, cols), (depth, cols))
        return p.op("matmul", lhs, rhs, self.zeros((rows, cols)))

    def store(self, value):
        """Each block has its own rows. Returns a function that loads the tile again."""
        p, (rows, cols) = self.p, value.shape
        starts, reach = [self.row, p.constant(0)], (rows * p.blocks, cols)
        tensor, starts, shape = self.place(value.element, starts, value.shape, reach)
        shaped = p.op("reshape", value, shape=shape)
        if value.element in (F32, I32) and self.chance(0.15):
            p.write("atomic", tensor, starts, shaped, kind="add")
        else:
            p.write("store", tensor, starts, shaped)
        pad = p.constant(0, value.element)
        return lambda: p.op(
            "reshape", p.read("load", tensor, starts, pad, shape), shape=(rows, cols)
        )

    def build(self):
        p = self.p
        self.row = p.with_constant("mul", p.op("block_idx", element=I64, shape=()), self.m)
        total = self.accumulate(self.random.choice([self.zeros] * 3 + [self.bias, self.tile])())
        if not self.is_large and self.chance(0.15):
            self.store(total)
            total = self.step(p.constant(0), total)
        result = self.finish(total)
        load_again = self.store(result)
        if self.is_large or self.chance(0.5):
            return p
        source = load_again() if self.chance(0.5) else result
        if self.sum is F32 and self.chance(0.6):
            self.store(self.multiply_again(source))
        else:
            self.store(p.op("add", source, source))
        return p


def generate_product(seed, is_large=False):
    return Products(seed, is_large).build()

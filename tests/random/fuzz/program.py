"""A kernel together with the arguments of one launch, and the builder that makes it."""

from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from .elements import I32, I64, MASK, Element


@dataclass(eq=False)
class Value:
    name: str
    element: Element
    # Empty for a scalar.
    shape: tuple
    is_used: bool = False
    # Whole numbers below 16, infinities or NaN, and no -0: their sums are exact in any order.
    sums_exactly: bool = False


@dataclass(eq=False)
class Buffer:
    element: Element
    data: np.ndarray
    # How many representable values a result may be off by, with both zeros as one. With None,
    # every bit must match. A kernel never reads a buffer that has a tolerance.
    tolerance: int | None = None
    touches_upper_fence: bool = True


@dataclass(eq=False)
class Tensor:
    buffer: Buffer
    sizes: tuple
    strides: tuple
    offset: int = 0
    has_fixed_sizes: bool = False
    has_fixed_strides: bool = False
    name: str = ""

    @property
    def element(self):
        return self.buffer.element


@dataclass(eq=False)
class Part:
    """A view or a clip. Where it lies is known only when it is made."""

    name: str
    element: Element
    rank: int


@dataclass
class Region:
    arguments: list = field(default_factory=list)
    ops: list = field(default_factory=list)
    yielded: list = field(default_factory=list)


@dataclass
class Op:
    name: str
    operands: tuple
    results: list
    attributes: dict


class Program:
    def __init__(self, title, blocks=1):
        self.title = title
        self.blocks = blocks
        self.tensors = []
        self.scalars = {}
        self.body = Region()
        self.open_regions = [self.body]
        self.value_count = 0

    @property
    def buffers(self):
        return list(dict.fromkeys(tensor.buffer for tensor in self.tensors))

    def new_value(self, element, shape=()):
        self.value_count += 1
        return Value(f"%{self.value_count}", element, tuple(shape))

    def add_tensor(self, tensor):
        tensor.name = f"%t{len(self.tensors)}"
        self.tensors.append(tensor)
        return tensor

    def add_array(self, element, stored, tolerance=None):
        """A row-major tensor parameter."""
        stored = np.ascontiguousarray(stored, element.storage)
        strides = tuple(stride // element.size for stride in stored.strides)
        buffer = Buffer(element, stored.ravel(), tolerance)
        return self.add_tensor(Tensor(buffer, stored.shape, strides))

    def add_scalar(self, element, stored):
        parameter = self.new_value(element)
        self.scalars[parameter] = np.asarray(stored, element.storage)
        return parameter

    def add_op(self, name, operands, types=(), **attributes):
        """Appends an operation whose results have these (element, shape) types."""
        results = [self.new_value(*type_) for type_ in types]
        self.open_regions[-1].ops.append(Op(name, tuple(operands), results, attributes))
        for operand in operands:
            operand.is_used = True
        return results

    def op(self, name, *operands, element=None, shape=None, **attributes):
        """An operation with one result, which by default has the type of the last operand."""
        element = element or operands[-1].element
        shape = operands[-1].shape if shape is None else shape
        return self.add_op(name, operands, [(element, shape)], **attributes)[0]

    @contextmanager
    def region(self, arguments=()):
        region = Region(list(arguments))
        self.open_regions.append(region)
        yield region
        for value in region.yielded:
            value.is_used = True
        self.open_regions.pop()

    def constant(self, number, element=I64, shape=()):
        scalar = self.op("constant", element=element, shape=(), stored=element.encode(number))
        return self.op("splat", scalar, shape=shape) if shape else scalar

    def with_constant(self, name, value, number):
        return self.op(name, value, self.constant(number, value.element, value.shape))

    def compare(self, predicate, lhs, rhs):
        return self.op("cmp", lhs, rhs, element=MASK, predicate=predicate)

    def cast(self, value, element, rounding=None):
        return self.op("cast", value, element=element, rounding=rounding)

    def reduce(self, name, kind, value, axis):
        shape = (*value.shape[:axis], 1, *value.shape[axis + 1 :])
        element = I32 if name == "arg_reduce" else value.element
        return self.op(name, value, element=element, shape=shape, kind=kind, axis=axis)

    def part(self, name, tensor, operands):
        """A view, given its offset and sizes, or a clip, given its ends."""
        rank = len(operands) - (name == "view")
        made = Part(self.new_value(I64).name, tensor.element, rank)
        self.add_op(name, operands, tensor=tensor, made=made)
        return made

    def read(self, name, tensor, indices, pad, shape):
        return self.op(name, *indices, pad, shape=shape, tensor=tensor)

    def write(self, name, tensor, indices, value, **attributes):
        self.add_op(name, [*indices, value], tensor=tensor, **attributes)

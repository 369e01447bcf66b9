"""Making tiles."""

from __future__ import annotations

from collections.abc import Sequence

from .._errors import CompileError
from .._native import record
from . import values
from ._context import compute
from .dtypes import DataType, element_of, int32
from .enums import TensorLocation, member
from .values import LocalTensor, PlainValue, Scalar


def full(shape: Sequence[int], value: Scalar, dtype: DataType | None = None) -> LocalTensor:
    """A tile with a number or a run-time scalar in every lane, by default of that one's type."""
    extents, filler = values.constants("full", "the shape", shape), values.scalar("full", value)
    dtype = values.lane_dtype(filler) if dtype is None else dtype
    if isinstance(filler, PlainValue):
        filler = filler.cast(dtype)
    return LocalTensor(compute(record.full, extents, filler, element_of(dtype)))


def zeros(shape: Sequence[int], dtype: DataType = int32) -> LocalTensor:
    """A tile of zeros."""
    return full(values.constants("zeros", "the shape", shape), 0, dtype)


def full_like(input: LocalTensor, value: Scalar) -> LocalTensor:
    """`full`, with the shape and type of another tile."""
    return full(values.tile("full_like", input).shape, value, input.dtype)


def zeros_like(input: LocalTensor) -> LocalTensor:
    """`zeros`, with the shape and type of another tile."""
    return full_like(values.tile("zeros_like", input), 0)


def empty(
    shape: Sequence[int], dtype: DataType, location: TensorLocation | str = TensorLocation.Auto
) -> LocalTensor:
    """A tile whose lanes do not matter. They are 0."""
    return LocalTensor(zeros(shape, dtype)._parts, member(TensorLocation, location))


def empty_like(tensor: LocalTensor, location: TensorLocation | str | None = None) -> LocalTensor:
    """`empty`, with the shape and type of another tile."""
    return empty(values.tile("empty_like", tensor).shape, tensor.dtype, location or tensor.location)


def arange(start: int, stop: int | None = None, *, dtype: DataType = int32) -> LocalTensor:
    """The tile of the integers from 0 up to `start`, or from `start` up to `stop`."""
    first, end = values.constants(
        "arange", "a bound", (0, start) if stop is None else (start, stop)
    )
    if end <= first:
        raise CompileError(f"arange: expected at least one number, got none from {first} to {end}")
    lanes = compute(record.iota, [end - first], 0, element_of(dtype))
    return LocalTensor(compute(record.binary, "add", lanes[0], first) if first else lanes)

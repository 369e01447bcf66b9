"""Operations along the axes of a tile. A negative axis counts from the end."""

from __future__ import annotations

from typing import Any

from .._native import record
from . import shapes, values
from ._context import VECTOR, compute
from .values import Extents, LocalTensor, Operand, PlainValue, Scalar


def _reduce(name: str, op: str, input: LocalTensor, dims: tuple[Any, ...], keep: bool) -> Any:
    axes = values.spread(name, "an axis", dims)
    parts = compute(record.reduce_axes, op, values.tile(name, input), axes, bool(keep), on=VECTOR)
    return LocalTensor(parts) if axes else PlainValue(parts)


def reduce_sum(input: LocalTensor, *dims: Extents, keep_dims: bool = False) -> Any:
    """The sum along these axes, or with none a scalar. It keeps the dtype."""
    return _reduce("reduce_sum", "add", input, dims, keep_dims)


def reduce_prod(input: LocalTensor, *dims: Extents, keep_dims: bool = False) -> Any:
    """The product along these axes, or with none a scalar."""
    return _reduce("reduce_prod", "mul", input, dims, keep_dims)


def reduce_max(input: LocalTensor, *dims: Extents, keep_dims: bool = False) -> Any:
    """The maximum along these axes, or with none a scalar. It is NaN if any lane is."""
    return _reduce("reduce_max", "max", input, dims, keep_dims)


def reduce_min(input: LocalTensor, *dims: Extents, keep_dims: bool = False) -> Any:
    """The minimum along these axes, or with none a scalar. It is NaN if any lane is."""
    return _reduce("reduce_min", "min", input, dims, keep_dims)


def _position(op: str, input: LocalTensor, dim: int | None, keep_dims: bool) -> Any:
    axis = None if dim is None else values.constant(op, "the axis", dim)
    parts = compute(record.reduce, op, values.tile(op, input), axis, on=VECTOR)
    if axis is None:
        return PlainValue(parts)
    return LocalTensor(parts) if keep_dims else shapes.squeeze(LocalTensor(parts), axis)


def argmax(input: LocalTensor, dim: int | None = None, *, keep_dims: bool = False) -> Any:
    """The int32 index of the first maximum or NaN along an axis, or with none in the whole tile."""
    return _position("argmax", input, dim, keep_dims)


def argmin(input: LocalTensor, dim: int | None = None, *, keep_dims: bool = False) -> Any:
    """The int32 index of the first minimum or NaN along an axis, or with none in the whole tile."""
    return _position("argmin", input, dim, keep_dims)


def _tiles(results: tuple[list[record.Handle], ...]) -> list[LocalTensor]:
    return [LocalTensor(parts) for parts in zip(*results, strict=True)]


def sort(
    input: LocalTensor, dim: int = -1, *, descending: bool = False
) -> tuple[LocalTensor, LocalTensor]:
    """The sorted values and the int32 indices that they came from. It is stable; NaN is largest."""
    source, axis = values.tile("sort", input), values.constant("sort", "the axis", dim)
    ordered, origins = _tiles(compute(record.sort, source, axis, bool(descending), on=VECTOR))
    return ordered, origins


def softmax(input: LocalTensor, dim: int = -1) -> LocalTensor:
    """The softmax along an axis, computed in at least float32."""
    source, axis = values.tile("softmax", input), values.constant("softmax", "the axis", dim)
    return LocalTensor(compute(record.softmax, source, axis, on=VECTOR))


def rms_norm(input: LocalTensor, gamma: Operand, epsilon: Scalar) -> LocalTensor:
    """`input * gamma / sqrt(mean(input * input) + epsilon)` along the last axis."""
    source = values.tile("rms_norm", input)
    rest = values.operand("rms_norm", gamma), values.scalar("rms_norm", epsilon)
    return LocalTensor(compute(record.rms_norm, source, *rest, on=VECTOR))


def layer_norm(
    input: LocalTensor, gamma: Operand, beta: Operand, epsilon: Scalar, output_rstd: bool = True
) -> tuple[LocalTensor, LocalTensor, LocalTensor]:
    """Normalises along the last axis.

    Gives the result, and for each row the unrounded mean and `rsqrt(variance + epsilon)`, or the
    variance itself.
    """
    source = values.tile("layer_norm", input)
    rest = [values.operand("layer_norm", value) for value in (gamma, beta, epsilon)]
    result, mean, rstd, variance = _tiles(compute(record.layer_norm, source, *rest, on=VECTOR))
    return result, mean.squeeze(-1), (rstd if output_rstd else variance).squeeze(-1)
